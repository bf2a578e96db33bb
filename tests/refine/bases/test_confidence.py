import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest

from refine.arrays import by_size
from refine.bases import base_clusters
from refine.bases.confidence_gcn import Graph, enhance, forward, shipped_weights
from refine.bases.confidence_graph import communities
from refine.bases.edges import Edges, Lists, neighbour_lists
from refine.metrics import score
from refine.settings import Settings
from refine.similarity.space import build_space
from refine.simulate import simulate_album
from scripts import train_gcn

graph_bases = pytest.mark.parametrize("base", ["confidence-graph", "confidence-gcn"])


@pytest.mark.extras
@pytest.mark.usefixtures("infomap")
def test_it_works_when_faiss_is_loaded_after_infomap():
    code = """
import infomap, faiss
from refine import FaceRefiner
labels = FaceRefiner(base="confidence-graph").fit([[1, 0, 0]] * 4 + [[0, 1, 0]] * 3).base_labels_
assert labels.tolist() == [0, 0, 0, 0, 1, 1, 1]
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.extras
@pytest.mark.usefixtures("infomap")
def test_one_edge_does_not_join_two_cliques(space_of):
    pairs = [*combinations(range(6), 2), *combinations(range(6, 11), 2), (5, 6), (10, 11)]
    edges = Edges(*np.array(pairs).T, np.array([0.7] * 25 + [0.45, 0.39]))
    lists = Lists(np.arange(12), np.empty((12, 0), int), np.empty((12, 0)), 0.4)
    assert communities(space_of(np.eye(12)), lists, edges, 0).tolist() == [0] * 6 + [1] * 5 + [-1]


@pytest.mark.extras
@pytest.mark.usefixtures("infomap")
@graph_bases
def test_a_poor_face_follows_its_nearest_and_bridges_nobody(base, on_circle, space_of):
    space = space_of(on_circle(0, 5, 10, 50, 100, 105, 230), [0.9, 0.9, 0.9, 0.5, 0.9, 0.9, 0.9])
    assert base_clusters(space, Settings(base=base)).tolist() == [0, 0, 0, 0, 1, 1, -1]


@pytest.mark.extras
@pytest.mark.usefixtures("infomap")
@graph_bases
@pytest.mark.parametrize("width", [128, 512])
def test_people_of_every_size_are_found_in_any_model(base, width, people, space_of, capfd):
    embedding, person = people([300, 40, 10, 5, 3, 2, 2, *[1] * 20], width)
    assert score(person, base_clusters(space_of(embedding), Settings(base=base))).f > 0.99
    assert capfd.readouterr() == ("", "")


@pytest.mark.extras
@pytest.mark.usefixtures("infomap")
def test_the_graph_matches_the_best_tuned_face_only_methods(shared_data):
    from facekin.pipeline.tables.faces import read_faces

    def f(path):
        table = read_faces(path, truth_column="person")
        labels = base_clusters(build_space(table.faces), Settings(base="confidence-graph"))
        return score(table.truth, labels).f

    assert f(shared_data / "tables" / "lfw.parquet") >= 0.988
    assert np.mean([f(path) for path in shared_data.glob("tables/library*.parquet")]) > 0.927


def test_two_layers_of_even_pulls_by_hand(on_circle, space_of):
    # Zero weights pull by a half: twice, the angle's half-tangent shrinks to (1 - 1/2) / (1 + 1/2) of itself.
    space = space_of(on_circle(0, 60))
    graph, weights = Graph(space, neighbour_lists(space)), shipped_weights()
    for values in weights.values():
        values[:] = 0
    assert forward(graph, weights) == pytest.approx([0.5, 0.5])
    weights["output.similarity"][0] = weights["output.out"][0] = 1
    closer = np.cos(2 * np.arctan(np.tan(np.radians(30)) / 9))
    assert forward(graph, weights) == pytest.approx([0.5 + closer - graph.floor] * 2, abs=1e-4)


def test_the_network_sees_only_similarities(people, space_of):
    embedding = people([6, 5, 4, 2, 1], width=32)[0]
    turned = embedding @ np.linalg.qr(np.random.default_rng(1).normal(size=(64, 32)))[0].T
    first, second = (enhance(space, neighbour_lists(space)) for space in map(space_of, (embedding, turned)))
    assert len(first.similarity) >= 64
    assert np.allclose(first.similarity, second.similarity, atol=1e-4)


def test_a_person_is_wholly_in_one_half():
    names = [f"person {number % 500}" for number in range(1500)]
    half = train_gcn.is_training(names)
    assert (half.reshape(3, 500) == half[:500]).all()
    assert 0.4 < half.mean() < 0.6


@pytest.mark.extras
def test_training_lowers_the_loss_and_numpy_agrees_with_torch():
    torch = pytest.importorskip("torch")
    album = simulate_album()
    graph = train_gcn.TrainingGraph(album.faces, by_size(album.truth))
    weights = train_gcn.train([graph], 30)
    tensors = {name: torch.from_numpy(values) for name, values in weights.items()}
    assert graph.loss(tensors) < 0.9 * graph.loss({name: 0 * values for name, values in tensors.items()})
    space = build_space(album.faces)
    in_numpy = enhance(space, neighbour_lists(space), weights).similarity
    assert np.allclose(in_numpy, forward(graph, tensors), atol=1e-3)
