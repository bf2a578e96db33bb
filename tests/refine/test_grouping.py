from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facekin.pipeline.tables.faces import read_faces
from refine.arrays import by_size, unit_rows
from refine.errors import InputError
from refine.faces import Faces, Known
from refine.grouping import group_faces
from refine.metrics import score
from refine.settings import CUES, Settings
from refine.simulate import simulate_album

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def grouped(simulated):
    return group_faces(simulated.faces)


@pytest.fixture(scope="module")
def confusable(simulated):
    """The album through a model so weak that mistakes are certain."""
    return replace(simulated.faces, embedding=simulated.faces.embedding[:, :28])


def f_of(album, faces=None, **options):
    return score(album.truth, group_faces(faces or album.faces, Settings(**options)).labels).f


def test_merging_mends_the_pure_clusters(simulated, grouped):
    before, after = score(simulated.truth, grouped.base), score(simulated.truth, grouped.labels)
    assert before.precision > 0.995
    assert before.recall < 0.7
    assert after.precision > 0.98
    assert after.recall > 0.92


def test_context_removes_errors_that_faces_leave(simulated, grouped):
    assert 1 - score(simulated.truth, grouped.labels).f < 0.7 * (1 - f_of(simulated, without=("context",)))


def test_without_context_is_like_having_none(simulated):
    bare = replace(
        Faces(embedding=simulated.faces.embedding), box=simulated.faces.box, score=simulated.faces.score
    )
    off = group_faces(simulated.faces, Settings(without=("context",)))
    assert score(off.labels, group_faces(bare).labels).f > 0.99


@pytest.mark.parametrize("name", [*CUES, "bootstrap"])
def test_each_part_can_be_switched_off(simulated, name):
    assert f_of(simulated, without=(name,)) > 0.92


def test_the_bootstrap_alone_gains(simulated, grouped):
    assert f_of(simulated, without=("prior",)) > score(simulated.truth, grouped.base).f + 0.15


def test_the_cost_of_a_wrong_merge_trades_recall_for_precision(simulated, confusable):
    eager, cautious = (group_faces(confusable, Settings(wrong_merge_cost=cost)) for cost in (0.05, 50))
    assert score(simulated.truth, eager.labels).recall > score(simulated.truth, cautious.labels).recall
    assert score(simulated.truth, eager.labels).precision < score(simulated.truth, cautious.labels).precision
    assert cautious.merges.confidence.min() >= 50 / 51 - 1e-6


def test_it_is_deterministic_and_leaves_its_input_alone(simulated, grouped):
    embedding = simulated.faces.embedding.copy()
    again = group_faces(simulated.faces)
    assert (again.labels == grouped.labels).all()
    assert again.suggestions == grouped.suggestions
    assert (simulated.faces.embedding == embedding).all()


def test_the_order_of_rows_hardly_matters(simulated, grouped):
    order = np.random.default_rng(0).permutation(len(simulated.faces))
    shuffled = group_faces(simulated.faces.take(order)).labels
    assert score(grouped.labels[order], shuffled).f > 0.995


@pytest.mark.parametrize("change", ["normalised", "tiny", "huge", "longer", "narrow cone"])
def test_other_models_scales_are_calibrated(simulated, change):
    rng, embedding = np.random.default_rng(0), simulated.faces.embedding
    embedding = {
        "normalised": lambda: unit_rows(embedding),
        "tiny": lambda: embedding * np.float32(1e-25),
        "huge": lambda: embedding * np.float32(1e25),
        "longer": lambda: embedding @ rng.normal(size=(128, 512)).astype(np.float32),
        # As with dlib's model, where even strangers have a cosine of 0.8.
        "narrow cone": lambda: unit_rows(embedding) + 2 * unit_rows(rng.normal(size=(1, 128))),
    }[change]()
    assert f_of(simulated, replace(simulated.faces, embedding=embedding)) > 0.93


def test_another_detectors_scores_are_calibrated(simulated, grouped):
    lower = group_faces(replace(simulated.faces, score=simulated.faces.score - 0.2))
    assert (lower.usable == grouped.usable).mean() > 0.99
    assert score(grouped.labels, lower.labels).f > 0.99


def test_confidence_is_lower_for_misplaced_faces(simulated, confusable):
    grouping = group_faces(confusable, Settings(wrong_merge_cost=0.1))
    placed, truth = np.flatnonzero(grouping.labels >= 0), simulated.truth
    right = np.array(
        [
            truth[i] >= 0 and (truth[grouping.labels == grouping.labels[i]] == truth[i]).mean() > 0.5
            for i in placed
        ]
    )
    assert np.isnan(grouping.confidence[grouping.labels < 0]).all()
    assert grouping.confidence[placed[right]].mean() > grouping.confidence[placed[~right]].mean() + 0.15


def test_suggestions_join_two_clusters_best_first(simulated):
    grouped = group_faces(simulated.faces, Settings(wrong_merge_cost=20))
    suggestions, labels, truth = grouped.suggestions, grouped.labels, simulated.truth
    assert [s.gain for s in suggestions] == sorted((s.gain for s in suggestions), reverse=True)
    assert all(labels[s.a] != labels[s.b] or labels[s.a] < 0 for s in suggestions)
    assert all("faces" in s.reasons[0] for s in suggestions)
    assert sum(truth[s.a] == truth[s.b] >= 0 for s in suggestions[:10]) >= 7


@pytest.mark.parametrize(
    ("people", "expected"),
    [
        ([], []),
        ([0], [-1]),
        ([0, 1], [-1, -1]),
        ([0, 0], [0, 0]),
        ([0, 1, 1, 2, 0, 1], [1, 0, 0, -1, 1, 0]),
        ([0] * 60, [0] * 60),
        (list(range(60)), [-1] * 60),
        ([0] * 50 + [1] * 3, [0] * 50 + [1] * 3),
    ],
)
def test_small_and_odd_albums(embed, people, expected):
    embedding = embed(people, 0.8) if people else np.empty((0, 128), np.float32)
    assert group_faces(Faces(embedding=embedding)).labels.tolist() == expected


@pytest.mark.parametrize("table", ["film", "artemis", "lfw"])
def test_a_real_album_of_one_person_is_one_group(shared_data, table):
    given = read_faces(shared_data / "tables" / f"{table}.parquet", truth_column="person")
    faces = given.faces.take(given.truth == np.bincount(given.truth[given.truth >= 0]).argmax())
    assert (group_faces(faces).labels == 0).mean() > 0.85


@pytest.mark.parametrize("how", ["copied photos", "repeated rows"])
def test_having_everything_twice_changes_little(simulated, grouped, how):
    faces, count = simulated.faces, len(simulated.faces)
    twice = faces.take(np.tile(np.arange(count), 2))
    if how == "copied photos":
        noise = np.random.default_rng(0).normal(0, 0.05 * faces.embedding.std(), twice.embedding.shape)
        twice = replace(
            twice,
            embedding=twice.embedding + noise.astype(np.float32),
            photo=np.r_[faces.photo, faces.photo + count],
        )
    labels = group_faces(twice).labels
    assert (labels[:count] == labels[count:])[grouped.labels >= 0].mean() > 0.99
    assert score(grouped.labels, labels[:count]).f > 0.98


def test_one_face_between_two_large_people_does_not_join_them(embed):
    embedding = embed([0] * 150 + [1] * 150 + [*range(2, 200)], 0.45)
    embedding[0] = unit_rows(embedding[[1]] + embedding[[151]])
    labels = group_faces(Faces(embedding=embedding)).labels
    assert {*labels[1:150]} | {*labels[150:300]} == {0, 1}
    assert labels[1] != labels[151]


def test_many_exact_copies_stay_together(embed):
    embedding = np.repeat(embed([0, 1, 2]), 40, axis=0)
    assert group_faces(Faces(embedding=embedding)).labels.tolist() == [0] * 40 + [1] * 40 + [2] * 40


def test_given_clusters_are_merged_but_never_split(embed):
    people = [0] * 6 + [1] * 6 + [2] * 2
    base = np.array([7, 7, 7, 3, 3, -1, 5, 5, 5, 5, 5, 5, 5, -1])
    labels = group_faces(Faces(embedding=embed(people), photo=np.r_[0:12, 11, 13]), base=base).labels
    assert len(set(labels[:6])) == len(set(labels[6:13])) == 1
    assert 0 <= labels[0] != labels[6]


def test_input_of_the_wrong_length_is_refused(embed):
    faces = Faces(embedding=embed([0, 0, 1]))
    with pytest.raises(InputError, match="2 base labels for 3 faces"):
        group_faces(faces, base=np.array([0, 0]))
    with pytest.raises(InputError, match="from 0 to 2"):
        group_faces(faces, known=Known(different=np.array([[0, 3]])))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 120), st.sampled_from([0, 0.3, 0.9, 1]))
def test_any_mix_of_missing_values_gives_a_valid_grouping(seed, count, share):
    rng, faces = np.random.default_rng(seed), simulate_album(people=6, events=6, seed=seed % 3).faces
    faces, holes = faces.take(rng.permutation(len(faces))[:count]), {}
    for name, column in vars(faces).items():
        if name != "embedding" and column is not None and column.dtype != bool:
            holes[name] = column.copy()
            holes[name][rng.random(len(column)) < share * rng.integers(2)] = (
                -1 if column.dtype.kind == "i" else np.nan
            )
    grouping = group_faces(replace(faces, **holes))
    assert (grouping.labels == by_size(grouping.labels)).all()
    confidence = grouping.confidence[grouping.labels >= 0]
    assert ((confidence > 0) & (confidence <= 1)).all()
