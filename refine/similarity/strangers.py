"""How alike different people are under the album's face model."""

import numpy as np

from refine.arrays import Floats, unit_rows
from refine.faces import Faces

FEW = 20
"""With fewer faces or pairs than this, typical values are better than measured ones."""
USUAL_LEVEL = 0.1
"""The mean cosine of strangers in most models."""
NARROW = 0.75
"""A higher level is much more often a model that puts all faces in a narrow cone than it is one person."""
BURST, SITTING = 0.72, 600
"""Faces this alike once centred, or this few seconds apart, may be alike through pose and light alone."""
LOPSIDED, BARELY_LOPSIDED, NOISE_SPREAD = 1.4, 1.12, 0.2
"""In albums of one person the best match is under this many times the worst, and the cosines spread no wider.
Many people give better matches, and two or three people a wider spread."""


def stranger_level(faces: Faces, unit: Floats, cosines: Floats) -> float:
    """The mean cosine between different people, although most pairs may show one person."""
    low, middle, high = np.quantile(
        cosines[:400, :400][np.triu_indices(min(len(unit), 400), 1)], [0.1, 0.5, 0.8]
    )
    if (photo := faces.photo) is not None:
        together = cosines[np.triu((photo[:, None] == photo) & (photo >= 0), 1)]
        # Faces in one photo are strangers, unless they are more alike than most: twins or collages.
        if len(together) >= FEW and np.median(together) < high:
            return float(np.clip(np.median(together), 0.01, 0.999))
    level = float(np.clip(min(middle, low + 0.13 * (1 - low)), 0.01, 0.999))
    lopsided = LOPSIDED if level < NARROW else BARELY_LOPSIDED
    return USUAL_LEVEL if level > USUAL_LEVEL and _one_person(faces, unit, lopsided) else level


def _one_person(faces: Faces, unit: Floats, lopsided: float) -> bool:
    """All faces are alike if they show one person, but also if they show children, or under some models.
    Only one person leaves little more than noise once the mean is gone."""
    centred = unit_rows(unit - unit.mean(0))
    similarity = centred @ centred.T
    apart = similarity < BURST
    if (time := faces.taken_at) is not None:
        sitting = np.abs(time[:, None] - time) < SITTING
        if sitting.mean() < 0.5:
            apart &= ~sitting
    best, worst = np.max(similarity, axis=1, where=apart, initial=0).mean(), -similarity.min(axis=1).mean()
    return bool(best < lopsided * worst and similarity[apart].std() < NOISE_SPREAD)
