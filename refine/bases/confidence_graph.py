"""Infomap on the graph of confidence edges, with nothing trained."""

from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import numpy as np

from refine.arrays import Ints, by_size
from refine.bases.edges import Edges, Lists, determine, fuse, neighbour_lists, overlap, select
from refine.errors import InputError
from refine.settings import Settings
from refine.similarity.space import Space

MARKOV_TIME = 3.0
"""At Infomap's own 1, a person with hundreds of faces falls into one cluster for each look."""
FLOOR_WEIGHT = 0.05
"""An edge at the floor weighs this, and gains its similarity above the floor."""


def cluster(space: Space, settings: Settings) -> Ints:
    require_infomap()
    lists = neighbour_lists(space)
    fused = fuse(lists, overlap(lists))
    return communities(space, lists, select(lists, fused, determine(lists, fused)), settings.seed)


def communities(space: Space, lists: Lists, edges: Edges, seed: int) -> Ints:
    """Infomap's clusters over the edges that reach the floor; a poor face then follows its nearest."""
    labels, strong = np.full(len(space.usable), -1), edges.similarity >= lists.floor
    if strong.any():
        weight = edges.similarity[strong].astype(float) - lists.floor + FLOOR_WEIGHT
        network = require_infomap().Infomap(two_level=True, markov_time=MARKOV_TIME, seed=seed + 1)
        network.add_links(np.column_stack([edges.source[strong], edges.target[strong], weight]))
        # Reading the result in memory crashes if Faiss was loaded after Infomap: they share SWIG's iterator.
        with TemporaryDirectory() as folder:
            path = Path(folder, "modules.clu")
            network.run().write_clu(str(path))
            node, module = np.loadtxt(path, np.int64, usecols=(0, 1), ndmin=2).T
        labels[lists.faces[node]] = module
        # False detections resemble each other, so the nearest face to one is rarely a good face.
        closest = space.neighbours[:, 0]
        joining = ~space.usable & (space.similarity[:, 0] >= lists.floor)
        labels[joining] = labels[closest[joining]]
    return by_size(labels)


def require_infomap() -> ModuleType:
    try:
        import infomap
    except ImportError as error:
        raise InputError(
            "the confidence bases need Infomap, which is under the GPL: pip install 'facekin[graph]'"
        ) from error
    module: ModuleType = infomap
    return module
