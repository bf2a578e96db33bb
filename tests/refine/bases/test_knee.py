import numpy as np
import pytest
from sklearn.cluster import DBSCAN
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler, normalize

from refine.arrays import by_size
from refine.bases.knee import find_knee, knee_dbscan, scale
from refine.errors import InputError


@pytest.mark.parametrize(
    ("curve", "knee"),
    [([1, 2, 3, 4, 5, 15, 25, 35], 4), ([1, 2, 3, 20, 21, 21, 21, 21], 2), ([0, 8, 9, 10, 11, 20], 4)],
    ids=["a bend", "a plateau after it", "copies before it"],
)
def test_the_knee_is_the_last_point_before_the_climb(curve, knee):
    assert find_knee(np.array(curve, float)) == knee


def test_two_triples_a_pair_and_a_stranger(on_circle):
    # The second nearest face is 5, 6, 10, 10, 12 and 12 degrees away in the triples, and over 60 elsewhere.
    knee = knee_dbscan(on_circle(0, 5, 10, 80, 86, 92, 180, 182, 270).astype(np.float32))
    assert knee.eps == pytest.approx(2 * np.sin(np.radians(6)), abs=1e-4)
    assert knee.labels.tolist() == [0, 0, 0, 1, 1, 1, -1, -1, -1]


@pytest.mark.parametrize("seed", range(4))
def test_it_is_scikit_learns_dbscan_at_that_radius(people, seed):
    points = scale(people([9, 8, 7, 6, 5, 4, 3, 3, 2, 2, *[1] * 12], seed=seed)[0])
    knee = knee_dbscan(points)
    assert np.array_equal(knee.labels, by_size(DBSCAN(knee.eps + 1e-5, min_samples=3).fit_predict(points)))
    assert knee.labels.max() >= 5


@pytest.mark.parametrize("dimensions", [0, 4])
def test_scaling_and_pca_give_scikit_learns_cosines(people, dimensions):
    embedding = people([5] * 8, width=12)[0] * np.arange(1, 13, dtype=np.float32)
    before, expected = embedding.copy(), StandardScaler().fit_transform(normalize(embedding))
    expected = normalize(PCA(dimensions).fit_transform(expected) if dimensions else expected)
    points = scale(embedding, dimensions)
    assert np.allclose(points @ points.T, expected @ expected.T, atol=1e-4)
    assert np.array_equal(embedding, before)


def test_more_components_than_dimensions_are_refused():
    with pytest.raises(InputError, match="cannot keep 9 dimensions of 8"):
        scale(np.eye(8), 9)
