from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refine.arrays import with_singletons
from refine.errors import InputError
from refine.faces import Faces, Known
from refine.grouping import group_faces
from refine.metrics import score
from refine.settings import Settings
from refine.simulate import simulate_album

OFF = Settings(without=("constraints",))
STRANGERS = [person for person in range(1, 9) for _ in range(5)]


def together(labels, rows):
    return labels[rows[0]] >= 0 and len(set(labels[list(rows)])) == 1


def test_twins_side_by_side_stay_apart(embed):
    people = [0] * 16 + STRANGERS
    faces = Faces(embedding=embed(people, 0.7), photo=np.r_[np.arange(16) // 2, 100 : 100 + len(STRANGERS)])
    labels = with_singletons(group_faces(faces).labels)
    assert (labels[0:16:2] == labels[1:16:2]).sum() <= 1
    assert together(group_faces(faces, OFF).labels, range(16))


def test_without_photos_one_second_is_one_photo(embed):
    people = [0] * 16 + STRANGERS
    faces = Faces(embedding=embed(people, 0.7), taken_at=7 + 600.0 * np.r_[np.arange(16) // 2, 100:140])
    labels = with_singletons(group_faces(faces).labels)
    assert (labels[0:16:2] == labels[1:16:2]).sum() <= 1
    assert together(group_faces(replace(faces, taken_at=faces.taken_at - 7)).labels, range(16))


def test_one_reflection_joins_its_person(embed):
    people = [0] * 30 + STRANGERS
    faces = Faces(embedding=embed(people, 0.7), photo=np.r_[0, 0 : len(people) - 1])
    assert together(group_faces(faces).labels, range(30))


def test_copies_of_a_photo_with_a_mirror_count_once(embed):
    embedding = embed([0] * 30 + STRANGERS, 0.7)
    copies = np.tile(embedding[:2], (5, 1)) + np.random.default_rng(0).normal(0, 0.01, (10, 128)).astype(
        np.float32
    )
    photo = np.r_[np.arange(12) // 2, 100 : 98 + len(embedding)]
    assert together(
        group_faces(Faces(embedding=np.vstack([copies, embedding]), photo=photo)).labels, range(40)
    )


@pytest.mark.parametrize(("hours", "one_person"), [(0.5, False), (30, True)])
def test_nobody_is_in_paris_and_sydney_within_the_hour(embed, hours, one_person):
    away = np.arange(12) >= 6
    faces = Faces(
        embedding=embed([0] * 12, 0.6),
        taken_at=60.0 * np.arange(12) + 3600 * hours * away,
        latitude=np.where(away, -33.9, 48.9),
        longitude=np.where(away, 151.2, 2.4),
    )
    labels = group_faces(faces).labels
    assert (labels[0] == labels[-1] >= 0) == one_person


def test_a_face_with_no_place_does_not_bridge_an_impossible_journey(embed):
    faces = Faces(
        embedding=embed([0, 0, 0], [0.5, 0.1, 0.5]),
        taken_at=np.array([0.0, 60, 120]),
        latitude=np.array([48.9, np.nan, -33.9]),
        longitude=np.array([2.4, np.nan, 151.2]),
    )
    assert sorted(group_faces(faces).labels) == [-1, 0, 0]


@pytest.mark.parametrize("fault", ["wrong positions", "a stopped clock"])
def test_faulty_times_and_places_veto_nothing(simulated, fault):
    faces = simulated.faces
    if fault == "wrong positions":
        faces = replace(faces, latitude=np.where(faces.photo % 40 == 7, -faces.latitude, faces.latitude))
    else:
        faces = replace(faces, taken_at=np.full(len(faces), 1e9))
    assert score(simulated.truth, group_faces(faces).labels).f > 0.94


def test_one_pair_kept_apart_leaves_the_rest_of_its_cluster_whole(embed):
    faces, known = Faces(embedding=embed([0] * 30 + STRANGERS)), Known(different=np.array([[0, 1]]))
    labels = group_faces(faces, known=known).labels
    assert together(labels, range(2, 30))
    assert (labels[:2] == labels[2]).sum() == 1


def test_no_difference_in_attributes_parts_one_person(embed):
    people = np.array([0] * 10 + STRANGERS)
    trait = np.where(np.arange(len(people)) < 10, np.arange(len(people)) // 5, people % 2)
    faces = Faces(embedding=embed(people, 0.6), attributes=trait[:, None].astype(np.float32))
    assert together(group_faces(faces, base=np.arange(50) // 5).labels, [0, 5])


@pytest.mark.parametrize("pictures", [2, 4])
def test_collages_do_not_split_a_person(embed, pictures):
    people = [0] * (8 + 3 * pictures) + STRANGERS
    photo = np.r_[np.arange(3 * pictures) // pictures, 100 : 108 + len(STRANGERS)]
    labels = group_faces(Faces(embedding=embed(people, 0.65), photo=photo)).labels
    assert together(labels, range(8 + 3 * pictures))


def test_no_photo_from_before_a_birth_joins_that_person(embed):
    taken_at = 1e9 + 1e7 * np.arange(10)
    name, born = np.full(10, -1), np.full(10, np.nan)
    name[9], born[9] = 0, taken_at[4]
    faces = Faces(embedding=embed([0] * 10), taken_at=taken_at)
    labels = group_faces(faces, known=Known(name=name, born=born)).labels
    assert together(labels, range(4, 10))
    assert together(labels, range(4))
    assert labels[0] != labels[9]


def test_decisions_beat_the_faces(embed):
    faces = Faces(embedding=embed([0] * 8 + [1] * 4))
    name = np.array([0, 0, -1, -1, 1, 1, -1, -1, 1, -1, -1, -1])
    labels = group_faces(faces, known=Known(name=name)).labels
    assert together(labels, [0, 1])
    assert together(labels, [4, 5, 8])
    assert together(labels, [9, 10, 11])
    assert labels[0] != labels[4]


def test_contradictory_decisions_are_refused(embed):
    known = Known(name=np.array([3, 3, -1]), different=np.array([[0, 1]]))
    with pytest.raises(InputError, match="rows 1 and 2"):
        group_faces(Faces(embedding=embed([0, 0, 1])), known=known)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.booleans())
def test_any_decisions_hold_through_chains_of_merges(seed, given_base):
    rng, album = np.random.default_rng(seed), simulate_album(people=5, events=4, seed=seed % 3)
    count = len(album.faces)
    name, same, excluded = np.full(count, -1), np.full(count, -1), np.zeros(count, bool)
    rows = rng.permutation(count)
    name[rows[:8]], same[rows[8:14]], excluded[rows[14:18]] = (
        rng.integers(4, size=8),
        rng.integers(2, size=6),
        True,
    )
    different = np.column_stack([rows[18:28], rng.choice(rows[:18], 10)])
    known = Known(name=name, same=same, different=different, excluded=excluded)
    grouping = group_faces(
        album.faces, Settings(wrong_merge_cost=0.2), known, album.truth if given_base else None
    )
    labels = with_singletons(grouping.labels)
    named, tied = rows[:8], rows[8:14]
    assert ((labels[named, None] == labels[named]) == (name[named, None] == name[named])).all()
    assert (labels[tied, None] == labels[tied])[same[tied, None] == same[tied]].all()
    assert (labels[different[:, 0]] != labels[different[:, 1]]).all()
    assert (grouping.labels[excluded] == -1).all()
    assert not any(
        (name[s.a] >= 0 and name[s.b] >= 0) or excluded[[s.a, s.b]].any() for s in grouping.suggestions
    )
