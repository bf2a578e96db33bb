"""Finds two people who were made one only because they were tagged with the same name."""

from typing import NamedTuple

import numpy as np

from refine.arrays import Floats, Ints, Mask, unit_rows
from refine.split import SAMPLE, propose_split

LEAST_FACES = 3
"""With fewer, a side may be only a few poor shots."""
UNLIKE = 0.35
"""The mean cosine between the sides, as a share of that within them, below which they look like two."""
NO_LINK = 0.75
"""The same share for the closest two faces. A person who aged has faces in between, which link the sides."""
LEAST_COHESION = 0.4
"""Mean cosine within a side. Poor shots of one person are unlike each other too, not only the rest."""


class Namesakes(NamedTuple):
    larger: Ints
    smaller: Ints
    """The rows of each side."""
    is_clear: bool
    """False if the smaller side could also be poor shots, or the same person at another age."""


def find_namesakes(embedding: Floats, photo: Ints, tagged: Mask) -> Namesakes | None:
    """Two unlike sides among one name's (n, d) faces, each with a `tagged` face; None if there are none."""
    if len(embedding) < 2 * LEAST_FACES:
        return None
    split = propose_split(embedding, photo)
    sides = split.larger, split.smaller
    if split.likeness >= UNLIKE or not all(len(side) >= LEAST_FACES and tagged[side].any() for side in sides):
        return None
    one, other = (unit_rows(embedding[side[:: -(-len(side) // SAMPLE)]]) for side in sides)
    cohesion = [((each @ each.T).sum() - len(each)) / (len(each) * (len(each) - 1)) for each in (one, other)]
    is_clear = min(cohesion) >= LEAST_COHESION and (one @ other.T).max() < NO_LINK * np.sqrt(
        np.prod(cohesion)
    )
    return Namesakes(*sides, bool(is_clear))
