import numpy as np
import pytest

from refine.errors import InputError
from refine.evaluation.study import draw_sample, run_study
from refine.metrics import score


def test_a_sample_leaves_out_bystanders_and_people_seen_once():
    assert draw_sample(np.array([5, -1, 5, 6, -1, 7, 7, 7, -2]), 100, 0).tolist() == [0, 2, 5, 6, 7]


def test_nobody_fills_a_sample_while_there_are_others():
    person = np.repeat(np.arange(21), [500] + [5] * 20)
    for seed in range(5):
        rows = draw_sample(person, 100, seed)
        assert len(set(rows)) == 100
        assert np.bincount(person[rows]).max() <= 10


def test_every_method_separates_distinct_people_and_dbscan_calls_pairs_noise():
    random, person = np.random.default_rng(0), np.repeat(np.arange(10), [6] * 6 + [2] * 4)
    embedding = (random.normal(size=(10, 64))[person] + 0.1 * random.normal(size=(44, 64))).astype("f4")
    (sample,) = run_study(embedding, person, sizes=(500, 1000), components=12)
    assert (sample.size, sample.points.shape, sample.eps) == (44, (44, 12), sample.curve[sample.knee])
    labels = {result.method: result.labels for result in sample.results}
    assert score(person, labels["k-means"]).f == score(person, labels["agglomerative"]).f == 1
    assert score(person, labels["dbscan"]).precision == 1
    assert (labels["dbscan"][36:] == -1).all()
    assert len(set(labels["dbscan"][:36]) - {-1}) == 6


def test_too_few_repeated_faces_are_refused():
    with pytest.raises(InputError, match="at least two each"):
        run_study(np.eye(4, dtype="f4"), np.array([0, 0, 1, 2]))
