"""Finding faces that lie on their side or upside down, each by itself: prints on a page, people in bed."""

import math
from collections.abc import Sequence

from facekin.features.detection.detections import Detection, apart_from, distinct, same_face
from facekin.features.detection.looks import QUARTER, Looks

SIDEWAYS_VIEW = 384
"""One view on its side is enough: a face that is then upside down still leaves a trace."""
CERTAIN = 0.91
"""A turned face that is mistaken for upright scores less than this, so above it no turn is tried."""
TRACES = 6
"""The most traces that are tried at every turn."""
ASKEW, PROMISING = 0.7, 0.8
"""The scores in a glance that earn two more on the diagonals, and that earn close looks."""
SURE = 0.88
"""The score that a turned face needs, since turning finds face-like patterns that are none."""
MARGIN = 0.08
"""How much better it must score than the same face taken as it lies, unless it is nearly `CERTAIN`."""
LEAN, TILT = math.radians(20), math.radians(40)
"""The roll from which a face leans, and from which the upright search no longer copes with it."""


def turned_faces(looks: Looks, faces: Sequence[Detection], traces: Sequence[Detection]) -> list[Detection]:
    """The faces that are better seen turned, among `faces` and the `traces` that the upright search left."""
    unsure = [face for face in faces if face.score < CERTAIN]
    traces = distinct(apart_from([*traces, *looks.quick(SIDEWAYS_VIEW, 1)], faces))[:TRACES]
    needed = [max(SURE, min(face.score + MARGIN, CERTAIN - 0.005)) for face in unsure] + [SURE] * len(traces)
    doubts, found = unsure + traces, []
    for row, (doubt, score, glance) in enumerate(
        zip(doubts, needed, _best_glances(looks, doubts), strict=True)
    ):
        if not (glance and glance.score >= min(PROMISING, doubt.score + 0.02 if row < len(unsure) else 1)):
            continue
        face = looks.settled(glance, glance.roll)
        if face and ASKEW <= face.score < score:  # The first look may only have levelled and centred it.
            face = looks.settled(face, face.roll)
        if face and face.score >= score and abs(face.roll) > TILT and same_face(face, doubt):
            found.append(face)
    return found


def _best_glances(looks: Looks, doubts: Sequence[Detection]) -> list[Detection | None]:
    """The best view of each doubt: at three quarter turns and, if one is fair, on the diagonals beside it."""
    best: dict[int, tuple[float, float, Detection]] = {}

    def glance(tries: list[tuple[int, float]]) -> None:
        seen = looks.glances([(doubts[row], turns) for row, turns in tries])
        for (row, turns), face in zip(tries, seen, strict=True):
            if face and (row not in best or face.score > best[row][0]):
                best[row] = face.score, turns, face

    # A face that seems to lean is often one on the opposite diagonal, with its mouth taken for its eyes.
    leaning = [
        (row, doubt.roll / QUARTER + 2)
        for row, doubt in enumerate(doubts)
        if LEAN < abs(doubt.roll) < QUARTER - LEAN
    ]
    glance([(row, turns) for row in range(len(doubts)) for turns in (1, 2, 3)] + leaning)
    glance(
        [(row, t + half) for row, (s, t, _) in best.items() if ASKEW <= s < CERTAIN for half in (-0.5, 0.5)]
    )
    return [best[row][2] if row in best else None for row in range(len(doubts))]
