"""Describes how a person looks, head and upper body, with the first half of DINOv2-small."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import simplejpeg

from facekin.features.arrays import Floats
from facekin.features.models.files import folded

APPEARANCE_LENGTH = 192
PATCH = 14
SIZE = 84, 126
"""A figure's width and height in pixels: 6 by 9 of the network's patches."""
ACROSS, ABOVE = 2.4, 0.9
"""A figure's width, and its reach above the face's centre, in sides of the face."""
LAYERS = 3, 6
"""The layers whose tokens are pooled. All twelve take twice as long, and place no more faces."""
REGIONS = (((-0.55, 0.45, 0.25), (0.05, 0.25, 0.3)), ((0.9, 0.55, 0.35), (1.6, 0.65, 0.7)))
"""Bells on hair and face, then on neck and torso: how far below the face's centre, how wide and how tall."""
AXES_FILE = "dinov2_axes.npz"


class Describer:
    """Holds the network, so make one for each process. The constructor raises `ModelError`."""

    def __init__(self, weights: Path, threads: int = 1) -> None:
        from facekin.features.models.runtime import Network

        self._network = Network(folded(weights, "dinov2"), threads)
        self._bells = np.array([_bell(*bell) for part in REGIONS for bell in part], np.float32)

    def __call__(self, figures: Sequence[bytes]) -> Floats:
        """(figures, `APPEARANCE_LENGTH`): the head's whitened principal components, then the upper body's."""
        mean, axes = _principal_axes()
        centred = (self.pooled(figures) - mean).transpose(1, 0, 2)
        return np.hstack(list(centred @ axes))

    def pooled(self, figures: Sequence[bytes]) -> Floats:
        """(figures, 2, 1536): for head and upper body, each layer's patch tokens averaged under each bell."""
        pooled = np.empty((len(figures), len(REGIONS), 1536), np.float32)
        # One at a time: the 8-bit scale is set for a whole batch, so a batch would change each result.
        for row, figure in enumerate(figures):
            image = simplejpeg.decode_jpeg(figure).transpose(2, 0, 1)[None].astype(np.float32, order="C")
            patches = np.hstack([tokens[0, 1:] for tokens in self._network(image)])
            pooled[row] = (self._bells @ patches).reshape(len(REGIONS), -1)
        return pooled


@cache
def _principal_axes() -> list[Floats]:
    """The mean (2, 1536) of the pooled tokens, and their whitened axes (2, 1536, 96)."""
    with files(__package__).joinpath(AXES_FILE).open("rb") as file:
        return [values.astype(np.float32) for values in np.load(file).values()]


def _bell(below: float, width: float, height: float) -> Floats:
    """A weight for each patch, row by row, summing to 1."""
    across, down = ((np.arange(side // PATCH) + 0.5) * PATCH * ACROSS / SIZE[0] for side in SIZE)
    squares = ((across - ACROSS / 2) / width) ** 2 + ((down[:, None] - ABOVE - below) / height) ** 2
    bell = np.exp(-squares.clip(max=50) / 2).ravel()
    return np.asarray(bell / bell.sum())
