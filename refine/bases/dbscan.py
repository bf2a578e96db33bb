"""DBSCAN so tight that its clusters are pure."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from refine.arrays import Ints, by_size
from refine.settings import Settings
from refine.space import Space

TIGHT = 0.62


def cluster(space: Space, settings: Settings) -> Ints:
    """With two faces to a core point, DBSCAN's clusters are the components of the graph of close pairs."""
    a, rank = np.nonzero((space.similarity >= TIGHT) & space.usable[:, None] & space.usable[space.neighbours])
    graph = coo_array((np.ones(len(a)), (a, space.neighbours[a, rank])), shape=(len(space.unit),) * 2)
    return by_size(connected_components(graph, directed=False)[1])
