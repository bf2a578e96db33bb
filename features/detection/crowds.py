"""Finding the small faces of a large group photo, by searching closer only around signs of them."""

import itertools
from collections.abc import Sequence

import numpy as np

from facekin.features.detection.detections import Detection, distinct
from facekin.features.detection.looks import FAIR_HINT, STRONG_HINT, Looks

SIGNS = 12
"""The most traces that are tested for being small faces."""
SMALLEST_IN_TILE = 14
"""The side, in a tile's pixels, of the smallest face that is kept."""
TILE, OVERLAP = 320, 48
"""Sides in pixels. The overlap holds any face that is too small for the quick look."""


def crowd_faces(
    looks: Looks, traces: Sequence[Detection], smallest: float, largest: float
) -> list[Detection]:
    """Hints of faces whose sides are from `smallest` to `largest` pixels of the photo.

    The search starts in the tiles where one of `traces` is such a face, and spreads while it finds more.
    """
    signs = sorted((trace for trace in traces if trace.side < largest), key=lambda trace: -trace.score)[
        :SIGNS
    ]
    step = smallest / SMALLEST_IN_TILE
    stride = (TILE - OVERLAP) * step
    waiting: set[tuple[int, ...]] = {
        (int(face.centre[0] // stride), int(face.centre[1] // stride))
        for face in looks.glances([(sign, 0) for sign in signs])
        if face and face.score >= STRONG_HINT and 0.9 * smallest <= face.side < largest
    }
    if not waiting:
        return []
    looks.photo = looks.photo.sharpened(1 / step)
    tiles = set(itertools.product(*(range(int(side // stride) + 1) for side in looks.photo.size)))
    hints: list[Detection] = []
    while waiting := waiting & tiles:
        tiles.remove(tile := min(waiting))
        seen = looks.part((np.array(tile) + 0.5) * stride, step, TILE)
        seen = [hint for hint in seen if 0.9 * smallest <= hint.side < largest]
        if any(hint.score >= FAIR_HINT for hint in seen):
            waiting |= set(itertools.product(*(range(place - 1, place + 2) for place in tile)))
        hints += seen
    return distinct(hints)
