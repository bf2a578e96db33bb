"""Finds two people who were made one only because they were tagged with the same name."""

import numpy as np

from refine.arrays import Floats, Ints, Mask, unit_rows
from refine.split import SAMPLE, propose_split

LEAST_FACES = 3
"""With fewer, a side may be only a few poor shots."""
LEAST_COHESION = 0.4
"""Mean cosine within a side. Poor shots of one person are unlike each other too, not only the rest."""
UNLIKE = 0.35
"""The mean cosine between the sides, as a share of that within them, below which they are two people."""
NO_LINK = 0.75
"""The same share for the closest two faces. A person who aged has faces in between, which link the sides."""


def find_namesake(embedding: Floats, photo: Ints, tagged: Mask) -> tuple[Ints, Ints] | None:
    """The rows of the larger and the smaller of two people among one name's (n, d) faces; None if it is one.

    Each of the two has at least one `tagged` face.
    """
    if len(embedding) < 2 * LEAST_FACES:
        return None
    split = propose_split(embedding, photo)
    sides = split.larger, split.smaller
    if not all(len(side) >= LEAST_FACES and tagged[side].any() for side in sides):
        return None
    one, other = (unit_rows(embedding[side[:: -(-len(side) // SAMPLE)]]) for side in sides)
    cohesion = [((each @ each.T).sum() - len(each)) / (len(each) * (len(each) - 1)) for each in (one, other)]
    if min(cohesion) < LEAST_COHESION:
        return None
    across = one @ other.T / np.sqrt(cohesion[0] * cohesion[1])
    return sides if across.mean() < UNLIKE and across.max() < NO_LINK else None
