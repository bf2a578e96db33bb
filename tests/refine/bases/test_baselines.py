import numpy as np
import pytest
from sklearn.cluster import DBSCAN

from refine.arrays import by_size
from refine.bases.baselines import BASELINES, Gate, Graph
from refine.faces import Faces
from refine.simulate import simulate_album

OPEN = Gate(0, 0)


def on_a_circle(method, degrees, within):
    angles = np.radians(degrees)
    faces = Faces(embedding=np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32))
    return BASELINES[method].cluster(Graph(faces, OPEN), np.cos(np.radians(within))).tolist()


@pytest.mark.parametrize(
    ("method", "labels"),
    [
        ("plain-dbscan", [0, 0, 0, 0, 0, 0, 0, 1, 1, -1]),
        ("ente", [0, 0, 0, 1, 1, 1, 0, 2, 2, -1]),
        ("immich", [0, 0, 0, 1, 1, 1, 0, -1, -1, -1]),
        ("chinese-whispers", [0, 0, 0, 1, 1, 1, 0, 2, 2, -1]),
        ("average-linkage", [0, 0, 0, 1, 1, 1, -1, 2, 2, -1]),
    ],
)
def test_two_trios_a_bridge_a_pair_and_a_stranger(method, labels):
    # The face at 11 reaches those at 2 and 20.5, and no others.
    assert on_a_circle(method, [0, 1, 2, 20.5, 22, 23, 11, 90, 91, 180], within=9.7) == labels


@pytest.mark.parametrize("method", BASELINES)
def test_every_method_parts_distant_groups_and_survives_one_face(method):
    assert on_a_circle(method, [0, 1, 2.5, 120, 121, 122.5], within=30) == [0, 0, 0, 1, 1, 1]
    assert on_a_circle(method, [0], within=30) == [-1]


def test_dbscan_equals_scikit_learns():
    faces = simulate_album(events=5).faces
    expected = DBSCAN(eps=0.45, min_samples=2, metric="cosine").fit_predict(faces.embedding)
    assert BASELINES["plain-dbscan"].cluster(Graph(faces, OPEN), 0.55).tolist() == by_size(expected).tolist()


def test_faces_that_fail_the_gate_stay_alone():
    faces = Faces(embedding=np.array([[9.0], [9], [2], [9], [9]]), score=np.array([0.9, 0.5, 0.9, np.nan, 1]))
    labels = BASELINES["plain-dbscan"].cluster(Graph(faces, Gate(0.8, 0.5)), 0.5)
    assert labels.tolist() == [0, -1, -1, 0, 0]


def test_constrained_linkage_keeps_two_faces_of_one_photo_apart():
    angles = np.radians([0, 1, 5, 6])
    faces = Faces(embedding=np.column_stack([np.cos(angles), np.sin(angles)]), photo=np.array([0, -1, 0, -1]))
    graph = Graph(faces, OPEN)
    assert BASELINES["average-linkage"].cluster(graph, 0.5).tolist() == [0, 0, 0, 0]
    assert BASELINES["constrained-linkage"].cluster(graph, -1).tolist() == [0, 0, 1, 1]
