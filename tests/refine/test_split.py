import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refine.split import propose_split


def mixed(*sizes, seed=0):
    rng = np.random.default_rng(seed)
    person = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return (rng.normal(size=(len(sizes), 64))[person] + 0.7 * rng.normal(size=(len(person), 64))), person


@pytest.mark.parametrize("sizes", [(3, 2), (40, 39), (30, 1), (5000, 8)])
def test_the_second_person_leaves(sizes):
    embedding, person = mixed(*sizes)
    leaving = propose_split(embedding).smaller
    assert sorted(leaving) == np.flatnonzero(person == 1).tolist()


def test_likeness_tells_one_person_from_two():
    assert propose_split(mixed(20, 20)[0]).likeness < 0.3 < 0.8 < propose_split(mixed(40)[0]).likeness


def test_a_former_person_is_cut_off_again_unless_they_look_like_the_rest():
    embedding, person = mixed(30, 20, 4)
    assert (
        sorted(propose_split(embedding, former=person == 2).smaller) == np.flatnonzero(person == 2).tolist()
    )
    embedding, person = mixed(60, 4)
    half = (person == 0) & (np.arange(64) % 2 == 0)
    assert sorted(propose_split(embedding, former=half).smaller) == np.flatnonzero(person == 1).tolist()


def test_two_faces_in_one_photo_are_parted():
    embedding = np.eye(4)[[0, 0, 1, 1, 2, 2]] + 0.5
    for twin in (0, 2):
        photo = np.where(np.arange(6) >= 4, np.arange(6) - 4 + twin, np.arange(6))
        leaving = propose_split(embedding, photo).smaller
        assert sorted(leaving) in ([twin, twin + 1], [4, 5])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(*[st.integers(-1, 1)] * 3), min_size=2, max_size=12))
def test_any_faces_fall_on_two_sides_the_larger_first(rows):
    staying, leaving, _ = propose_split(np.array(rows, np.float32))
    assert sorted([*staying, *leaving]) == list(range(len(rows)))
    assert len(staying) >= len(leaving) >= 1
