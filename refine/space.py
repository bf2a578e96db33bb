"""An album's faces, ready to compare."""

from dataclasses import dataclass

import numpy as np

from refine.arrays import Floats, Ints, Mask, unit_rows
from refine.faces import Faces
from refine.neighbours import nearest


@dataclass(frozen=True)
class Space:
    faces: Faces
    unit: Floats
    """(n, d) embeddings of length 1."""
    usable: Mask
    """Faces that pass the quality gate."""
    neighbours: Ints
    """(n, k) rows of each face's nearest faces, best first."""
    similarity: Floats
    """(n, k) similarity to those, on the common scale."""

    def rescale(self, cosine: Floats) -> Floats:
        """Cosines of `unit` rows on the scale common to all models: about 0 for strangers, 1 for a copy."""
        return cosine


def build_space(faces: Faces) -> Space:
    unit = unit_rows(faces.embedding)
    usable = np.ones(len(faces), bool) if faces.score is None else ~(faces.score < 0.8)
    return Space(faces, unit, usable, *nearest(unit, 24))
