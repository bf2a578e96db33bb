"""Single linkage, cut further until the largest cluster is small enough (the facegroups blog post)."""

from bisect import bisect_right

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from refine.arrays import Ints, by_size, components
from refine.settings import Settings
from refine.similarity.space import Space


def cluster(space: Space, settings: Settings) -> Ints:
    """Single linkage is the spanning tree of the neighbour graph; each cut drops its weakest link."""
    count = len(space.usable)
    if count < 2:
        return np.full(count, -1)
    face, rank = np.nonzero(space.usable[:, None] & space.usable[space.neighbours])
    # SciPy reads a distance of 0 as no link, so copies must stay above it.
    distance = 2 - space.similarity[face, rank].astype(float)
    tree = minimum_spanning_tree(csr_array((distance, (face, space.neighbours[face, rank])), (count, count)))
    links = tree.tocoo()
    order = np.argsort(links.data, kind="stable")
    a, b = links.row[order], links.col[order]

    def largest(kept: int) -> int:
        return int(np.bincount(components(count, a[:kept], b[:kept])).max())

    allowed = max(settings.largest_cluster * int(space.usable.sum()), 2)
    kept = bisect_right(range(len(a) + 1), allowed, key=largest) - 1
    return by_size(components(count, a[:kept], b[:kept]))
