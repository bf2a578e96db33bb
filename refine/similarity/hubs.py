"""A guess at which faces are poor, for embeddings that come with no sign of their quality.

A face that a model cannot read resembles every other such face, whoever it shows.
"""

import numpy as np

from refine.arrays import Floats, Ints, unit_rows
from refine.similarity.scale import VERY_LOOSE, Scale, rough_people

COHORT, QUANTILE = 256, 0.8
"""A face is compared with about this many unmatched faces, and this quantile of the cosines is taken."""
PEOPLE = 6, 14
"""Among fewer people than these, a face that resembles many is just the most photographed person's."""
POOR, UNUSABLE = 0.15, 0.2
"""The hubness from which a face is wholly poor, and from which it fails the quality gate."""


def hubness(embedding: Floats, unmatched: Ints, scale: Scale) -> Floats:
    """How much more than the median face each face resembles many of the `unmatched` rows, up to 1."""
    if len(unmatched) <= PEOPLE[0]:
        return np.zeros(len(embedding), np.float32)
    cohort = embedding[unmatched[:: 1 + len(unmatched) // COHORT]]
    scaled, cohort = scale.project(cohort), unit_rows(cohort)
    people = rough_people(scale.rescale(scaled @ scaled.T), VERY_LOOSE).max() + 1
    blocks = np.array_split(embedding, 1 + len(embedding) // 4096)
    alike = np.concatenate([np.quantile(unit_rows(block) @ cohort.T, QUANTILE, axis=1) for block in blocks])
    usual = np.median(alike)
    return np.asarray((alike - usual) / max(1 - usual, 1e-6) * np.interp(people, PEOPLE, (0, 1)), np.float32)
