"""DBSCAN so tight that its clusters are pure."""

import numpy as np

from refine.arrays import Ints, by_size, components
from refine.settings import Settings
from refine.similarity.space import SURE_MATCH, Space

TIGHT = SURE_MATCH
"""Strangers stay far below this, but brothers and sisters often reach 0.6."""
LARGE, TIGHTER = 200, 0.7
"""One false link joins two people, and many faces give it many chances, so large clusters need more."""


def cluster(space: Space, settings: Settings) -> Ints:
    """With two faces to a core point, DBSCAN's clusters are the components of the graph of close pairs."""
    a, rank = np.nonzero((space.similarity >= TIGHT) & space.usable[:, None] & space.usable[space.neighbours])
    b, count = space.neighbours[a, rank], len(space.unit)
    label = components(count, a, b)
    kept = (np.bincount(label)[label[a]] <= LARGE) | (space.similarity[a, rank] >= TIGHTER)
    return by_size(components(count, a[kept], b[kept]))
