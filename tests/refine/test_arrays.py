import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from refine.arrays import by_size, united, with_singletons

quick = settings(max_examples=100, derandomize=True, deadline=None)
labels = st.lists(st.integers(-2, 5) | st.just(10**12), max_size=12).map(
    lambda values: np.array(values, np.int64)
)


def same_cluster(values):
    return ((values[:, None] == values) & (values >= 0)) | np.eye(len(values), dtype=bool)


@quick
@given(labels)
def test_renumbering_keeps_the_clusters(values):
    dense, ranked = with_singletons(values), by_size(values)
    assert (same_cluster(dense) == same_cluster(values)).all()
    assert (same_cluster(ranked) == same_cluster(values)).all()
    assert set(dense) == set(range(len(set(dense))))
    sizes = np.bincount(ranked[ranked >= 0])
    assert (sizes > 1).all()
    assert (np.diff(sizes) <= 0).all()


def test_united_follows_chains():
    assert united([np.array([4, 4, -1, -1, -1]), np.array([-1, 0, 0, -1, -1])]).tolist() == [0, 0, 0, 1, 2]
