"""Finding faces that lie on their side or upside down, each by itself: prints on a page, people in bed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from facekin.features.detection.detections import Detection, apart_from, distinct, same_face
from facekin.features.detection.looks import LEAN, QUARTER, Looks

SIDEWAYS_VIEW, SMALLEST_VIEW = 320, 96
"""Bounds on the sideways view, a third of the photo. One is enough: a face upside down leaves a trace."""
SURE = 0.88
"""A turned face that is taken for upright scores less, and a pattern that only turning makes a face too."""
TURNS = 1, 2, 3, 0.5, -0.5
"""The quarter turns at which a poor face is tried. One that lies on a diagonal may pass for upright."""
TRACES = 4
"""The most traces that are tried at other turns."""
ASKEW, PROMISING = 0.7, 0.8
"""The scores in a glance that earn two more on the diagonals beside it, and that earn close looks."""
MARGIN, CERTAIN = 0.08, 0.905
"""How much better a face must score turned than as it lies, and the score that is always enough."""
TILT = math.radians(30)
"""The roll from which the upright search no longer copes with a face."""


class _Doubt(NamedTuple):
    seen: Detection
    turns: tuple[float, ...]
    """The quarter turns to try first."""
    score: float = 0.0
    """As a face, the way it lies; 0 for a trace."""


def turned_faces(
    looks: Looks, faces: Sequence[Detection], traces: Sequence[Detection] | None
) -> list[Detection]:
    """The faces that are better seen turned, among `faces` and the `traces` that the upright search left.

    With `traces` None, only `faces` are examined.
    """
    view = min(SIDEWAYS_VIEW, max(SMALLEST_VIEW, round(looks.photo.reach / 3)))
    sideways = [] if traces is None else looks.quick(view, 1)
    doubts = [_Doubt(face, (*TURNS, *_opposite(face)), face.score) for face in faces if face.score < SURE]
    for trace in distinct(apart_from([*(traces or ()), *sideways], faces))[:TRACES]:
        doubts.append(_Doubt(trace, (1, 3) if any(trace is each for each in sideways) else (1, 2, 3)))
    found = []
    for doubt, glance in zip(doubts, _best_glances(looks, doubts), strict=True):
        if not (glance and glance.score >= min(PROMISING, doubt.score + 0.02 if doubt.score else 1)):
            continue
        needed = max(SURE, min(doubt.score + MARGIN, CERTAIN))
        face = looks.settled(glance, glance.roll)
        if face and ASKEW <= face.score < needed:  # The first look may only have levelled and centred it.
            face = looks.settled(face, face.roll)
        if face and face.score >= needed and abs(face.roll) > TILT and same_face(face, doubt.seen):
            found.append(face)
    return found


def _opposite(face: Detection) -> tuple[float, ...]:
    """A half turn from a leaning face, which is often one upside down with its mouth taken for eyes."""
    return (face.roll / QUARTER + 2,) if LEAN < abs(face.roll) < QUARTER - LEAN else ()


def _best_glances(looks: Looks, doubts: Sequence[_Doubt]) -> list[Detection | None]:
    """The best view of each doubt: at its turns and, if one is fair, on the diagonals beside that one."""
    best: dict[int, tuple[Detection, float]] = {}

    def glance(tries: list[tuple[int, float]]) -> None:
        seen = looks.glances([(doubts[row].seen, turns) for row, turns in tries])
        for (row, turns), face in zip(tries, seen, strict=True):
            if face and (row not in best or face.score > best[row][0].score):
                best[row] = face, turns

    glance([(row, turns) for row, doubt in enumerate(doubts) for turns in doubt.turns])
    fair = {row: turns for row, (face, turns) in best.items() if ASKEW <= face.score < CERTAIN}
    glance([(row, turns + half) for row, turns in fair.items() for half in (-0.5, 0.5)])
    return [best[row][0] if row in best else None for row in range(len(doubts))]
