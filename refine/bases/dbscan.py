"""DBSCAN so tight that its clusters are pure."""

import numpy as np

from refine.arrays import Ints, by_size, components
from refine.settings import Settings
from refine.space import Space

TIGHT = 0.6
"""Over six standard deviations of strangers: about one pair in a billion, were they normal."""


def cluster(space: Space, settings: Settings) -> Ints:
    """With two faces to a core point, DBSCAN's clusters are the components of the graph of close pairs."""
    a, rank = np.nonzero((space.similarity >= TIGHT) & space.usable[:, None] & space.usable[space.neighbours])
    return by_size(components(len(space.unit), a, space.neighbours[a, rank]))
