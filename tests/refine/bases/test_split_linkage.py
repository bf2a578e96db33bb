import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from refine.arrays import by_size
from refine.bases.split_linkage import cluster
from refine.settings import Settings


@pytest.mark.parametrize(
    ("share", "expected"),
    [
        (1.0, [0, 0, 0, 0, 0, 0, 0, 0]),
        (0.9, [0, 0, 0, 0, 0, 0, 0, -1]),
        (0.5, [0, 0, 0, 0, 1, 1, 1, -1]),
        (0.4, [0, 0, 0, -1, 1, 1, 1, -1]),
        (0.01, [0, 0, -1, -1, 1, 1, -1, -1]),
    ],
)
def test_the_widest_gaps_are_cut_until_the_largest_cluster_fits(on_circle, space_of, share, expected):
    # The gaps are 2, 6, 12, 30, 4, 8 and 60 degrees.
    space = space_of(on_circle(0, 2, 8, 20, 50, 54, 62, 122))
    assert cluster(space, Settings(largest_cluster=share)).tolist() == expected


@pytest.mark.parametrize("seed", range(5))
def test_it_equals_asking_scipy_for_more_and_more_clusters(space_of, seed):
    space = space_of(np.random.default_rng(seed).normal(size=(60, 5)))
    tree = linkage(space.unit, "single", "cosine")
    cuts = (fcluster(tree, count, "maxclust") for count in range(1, 60))
    expected = next(labels for labels in cuts if np.bincount(labels).max() <= 15)
    assert np.array_equal(cluster(space, Settings(largest_cluster=0.25)), by_size(expected))
