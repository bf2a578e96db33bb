import numpy as np
import pytest

from benchmarks.confidence import confidence_ratio
from refine.bases import edges
from refine.bases.edges import Edges, Lists, boundary, determine, fuse, overlap


def lists_of(count, similar, floor=0.4):
    """Every face's list, from the similarities of some pairs; the other pairs are at 0."""
    matrix = -np.eye(count, dtype=np.float32)
    for (a, b), value in similar.items():
        matrix[a, b] = matrix[b, a] = value
    near = np.argsort(-matrix, axis=1, kind="stable")[:, :-1]
    return Lists(np.arange(count), near, np.take_along_axis(matrix, near, axis=1), floor)


def entry(lists, values, a, b):
    return values[a, lists.near[a].tolist().index(b)]


def test_shared_neighbours_lift_a_weak_pair_over_the_floor():
    # Faces 0 and 1 share 2 and 3. Faces 0 and 4 are as similar, and share nobody.
    lists = lists_of(5, {(0, 1): 0.38, (0, 4): 0.38, (0, 2): 0.7, (0, 3): 0.7, (1, 2): 0.7, (1, 3): 0.7})
    shared = overlap(lists)
    assert entry(lists, shared, 0, 1) == pytest.approx(2 / (3 + edges.OVERLAP_DOUBT))
    assert entry(lists, shared, 0, 4) == 0
    kept = determine(lists, fuse(lists, shared))
    assert sorted(lists.near[0, kept[0]]) == [1, 2, 3]
    assert not kept[4].any()


def test_the_overlap_is_that_of_sets(space_of, people):
    lists = edges.neighbour_lists(space_of(people([150, 90, 40, 3, 2, 1], width=24)[0]))
    inside = lists.similarity >= lists.floor - edges.CIRCLE
    circles, expected = [set(row[keep]) for row, keep in zip(lists.near, inside, strict=True)], inside * 0.0
    for a, rank in np.argwhere(inside):
        b = lists.near[a, rank]
        union = (circles[a] | circles[b]) - {a, b}
        expected[a, rank] = len(circles[a] & circles[b]) / (len(union) + edges.OVERLAP_DOUBT)
    assert np.allclose(overlap(lists), expected)


def test_a_list_is_cut_where_it_falls_fastest():
    falling = np.array([[0.90, 0.89, 0.88, 0.87, 0.80, 0.50, 0.43, 0.42, 0.41, 0.40, 0.39, 0.38, 0.37]])
    assert boundary(falling, window=3) == [0.80]
    assert boundary(falling[:, ::-1], window=3) == [0.80]
    assert boundary(falling, window=12) == [-np.inf]


def test_look_alikes_past_the_fall_are_dropped_but_sure_matches_are_not():
    fall = 0.01 * np.r_[np.zeros(20), np.linspace(0, 25, 20), np.full(40, 25)] + 1e-5 * np.arange(80)
    similarity = np.stack([0.66 - fall, 0.95 - fall])
    kept = determine(Lists(np.arange(2), np.zeros((2, 80), int), similarity, 0.4), similarity)
    assert (similarity >= 0.4).all()
    assert kept[0, :30].all()
    assert not kept[0, 40:].any()
    assert kept[1].all()


def test_the_floor_rises_with_the_number_of_people_not_of_faces(space_of, people):
    few, many = (edges.neighbour_lists(space_of(people(sizes)[0])) for sizes in ([60] * 10, [1] * 600))
    assert few.floor == edges.LOWEST_FLOOR
    assert many.floor == pytest.approx(edges.FLOOR + edges.FLOOR_RISE * np.log(3), abs=1e-3)


def test_the_confidence_ratio_counts_high_same_and_low_different_edges():
    person = np.array([7, 7, 7, 8, -1, -1, -2])
    judged = {(0, 1): 0.9, (0, 3): 0.1, (3, 4): 0.2, (0, 2): 0.3, (4, 5): 0.8, (0, 6): 0.9}
    graph = Edges(*np.array(list(judged)).T, np.array(list(judged.values())))
    assert confidence_ratio(lists_of(7, {}), graph, person) == 3 / 5
