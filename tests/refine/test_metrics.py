from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import davies_bouldin_score, silhouette_score

from refine import metrics
from refine.arrays import unit_rows
from refine.errors import InputError
from refine.metrics import score, shape, truth_codes


def test_a_case_worked_by_hand():
    # Clusters {a a b} and {a}, {b} alone. Pairs: 3 claimed, 4 true, 1 right.
    scores = score(truth_codes(list("aabab")), np.array([0, 0, 0, -1, -1]))
    precision, recall = (2 / 3 + 2 / 3 + 1 / 3 + 1 + 1) / 5, (2 / 3 + 2 / 3 + 1 / 2 + 1 / 3 + 1 / 2) / 5
    assert asdict(scores) == pytest.approx(
        {
            "precision": precision,
            "recall": recall,
            "f": 2 * precision * recall / (precision + recall),
            "pairwise_precision": 1 / 3,
            "pairwise_recall": 1 / 4,
            "pairwise_f": 2 / 7,
            "purity": 4 / 5,
            "merges_left": 2,
            "fused": 0,
        }
    )


def test_bystanders_are_each_their_own_person_and_unsure_faces_are_left_out():
    truth = truth_codes(["other", "Other", "not a face", "not_a_face", "unsure", None, ""])
    scores = score(truth, np.zeros(7, int))
    assert (scores.precision, scores.recall, scores.merges_left) == (0.25, 1, 0)


@pytest.mark.parametrize(
    ("labels", "fused"),
    [
        ([0] * 6 + [1] * 5 + [2] * 4, 0),
        ([0] * 15, 1),  # The person of four faces is too small to count.
        ([0] * 9 + [1] * 6, 1),
        ([0] * 8 + [1] * 3 + [2] * 4, 0),
        ([-1] * 15, 0),
    ],
)
def test_a_person_is_fused_when_most_of_their_faces_are_inside_someone_else(labels, fused):
    assert score(np.repeat([0, 1, 2], [6, 5, 4]), np.array(labels)).fused == fused


def test_nothing_to_score_is_an_error():
    with pytest.raises(InputError, match="no face has a true label"):
        score(truth_codes(["unsure"]), np.array([0]))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 3)), min_size=1, max_size=15))
def test_scores_equal_their_definitions_over_all_pairs(rows):
    truth, labels = np.array(rows).T
    itself = np.eye(len(rows), dtype=bool)
    same, together = (((codes[:, None] == codes) & (codes >= 0)) | itself for codes in (truth, labels))
    scores = score(truth, labels)
    assert scores.precision == pytest.approx(((same & together).sum(1) / together.sum(1)).mean())
    assert scores.recall == pytest.approx(((same & together).sum(1) / same.sum(1)).mean())
    claimed = together & ~itself
    assert scores.pairwise_precision == pytest.approx(same[claimed].mean() if claimed.any() else 1)


def test_shape_worked_by_hand():
    # Each face is at distance 1 from its partner, and at 1 and 2 from the other pair.
    result = shape(np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1], [1, 1]]), np.array([0, 0, 1, 1, -1]))
    assert asdict(result) == pytest.approx(
        {"clusters": 2, "noise_share": 0.2, "silhouette": 1 / 3, "davies_bouldin": 1}
    )


def test_one_cluster_has_no_silhouette():
    assert shape(np.eye(3), np.array([4, 4, 7])) == metrics.Shape(1, pytest.approx(1 / 3), None, None)


@pytest.mark.parametrize(("sample", "tolerance"), [(5000, 1e-4), (300, 0.02)])
def test_shape_agrees_with_scikit_learn(monkeypatch, sample, tolerance):
    monkeypatch.setattr(metrics, "SHAPE_SAMPLE", sample)
    monkeypatch.setattr(metrics, "BLOCK_CELLS", 1000)
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 12, 600)
    vectors = rng.normal(size=(12, 16))[labels] + rng.normal(size=(600, 16))
    result = shape(vectors, labels)
    assert result.silhouette == pytest.approx(
        silhouette_score(vectors, labels, metric="cosine"), abs=tolerance
    )
    assert result.davies_bouldin == pytest.approx(davies_bouldin_score(unit_rows(vectors), labels), abs=1e-4)
