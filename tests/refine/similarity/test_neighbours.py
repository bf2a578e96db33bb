import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from refine.arrays import unit_rows
from refine.similarity import neighbours
from refine.similarity.exact import largest
from refine.similarity.leaves import make_leaves
from refine.similarity.neighbours import nearest


def people(count, each, seed=0):
    random = np.random.default_rng(seed)
    centres = np.repeat(random.normal(size=(count, 64)), each, axis=0)
    return unit_rows(centres + 0.7 * random.normal(size=centres.shape))


@pytest.fixture
def approximate(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_BELOW", 0)
    monkeypatch.setattr(neighbours, "LEAF_SIZE", 32)
    monkeypatch.setattr(neighbours, "BLOCK", 700)


def test_four_points_on_a_circle():
    angles = np.radians([0, 10, 40, 90])
    rows, cosines = nearest(np.column_stack([np.cos(angles), np.sin(angles)]), 2)
    assert rows.tolist() == [[1, 2], [0, 2], [1, 0], [2, 1]]
    assert np.degrees(np.arccos(cosines)).round().tolist() == [[10, 40], [10, 30], [30, 40], [50, 80]]


@pytest.mark.parametrize(("count", "k", "width"), [(0, 5, 0), (1, 5, 0), (2, 5, 1), (9, 0, 0), (9, 20, 8)])
def test_lists_are_as_long_as_the_faces_allow(count, k, width):
    rows, cosines = nearest(people(count, 1), k)
    assert rows.shape == cosines.shape == (count, width)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 400), st.integers(1, 6), st.sampled_from([3, 1000]))
def test_selection_equals_sorting(width, k, levels):
    k = min(k, width)
    values = np.random.default_rng(width).integers(levels, size=(5, width)).astype(np.float32)
    columns, found = largest(values, k)
    assert (found == -np.sort(-values)[:, :k]).all()
    assert (np.take_along_axis(values, columns, 1) == found).all()
    assert all(len(set(row)) == k for row in columns)


def test_leaves_find_nearly_what_a_scan_finds(approximate):
    unit = people(400, 8)
    rows, cosines = nearest(unit, 7)
    assert (rows // 8 == np.arange(len(unit))[:, None] // 8).mean() > 0.99
    assert np.allclose(cosines, np.einsum("ij,ikj->ik", unit, unit[rows]), atol=1e-5)
    assert (np.diff(cosines) <= 0).all()
    assert all(len({face, *row}) == 8 for face, row in enumerate(rows))


def test_a_pair_found_from_one_side_is_listed_on_both(approximate):
    rows, cosines = nearest(people(2000, 1), 5)
    a, rank = np.nonzero(cosines > cosines[rows, -1] + 1e-6)
    assert len(a) > 1000
    assert (rows[rows[a, rank]] == a[:, None]).any(axis=1).all()


def test_the_number_of_threads_changes_nothing(approximate):
    unit = people(300, 8)
    with threadpool_limits(1):
        alone = nearest(unit, 10)[0]
    with threadpool_limits(3):
        assert (nearest(unit, 10)[0] == alone).all()


def test_identical_faces_make_bounded_leaves_and_full_lists(approximate):
    unit = np.tile(people(1, 1), (3000, 1))
    assert max(map(len, make_leaves(unit, 32, 3).members)) <= 32 * 4
    rows, cosines = nearest(unit, 24)
    assert np.allclose(cosines, 1)
    assert all(len({face, *row}) == 25 for face, row in enumerate(rows))


def test_only_faces_near_a_boundary_are_copied():
    angles = np.radians([0] * 9 + [44] + [90] * 10)
    leaves = make_leaves(unit_rows(np.column_stack([np.cos(angles), np.sin(angles)])), 15, 2, sparing=True)
    assert sorted(rows.tolist() for rows in leaves.members) == [[*range(10)], [*range(9, 20)]]
