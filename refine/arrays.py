"""Array types, and the few operations on labelled arrays that every stage uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64)))


def unit_rows(vectors: Floats) -> Floats:
    """Each row scaled to length 1; a row of zeros stays as it is."""
    length = lengths(vectors).astype(np.float32)
    return np.asarray(vectors / np.where(length > 0, length, 1)[:, None], dtype=np.float32)


def chance(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def with_singletons(labels: Ints) -> Ints:
    """Labels renumbered from 0 in their order, after the negative ones, each made a cluster of its own."""
    alone = labels < 0
    if labels.max(initial=0) > 4 * len(labels):
        return np.unique(np.where(alone, -1 - np.arange(len(labels)), labels), return_inverse=True)[1]
    number = np.cumsum(np.bincount(labels[~alone], minlength=1) > 0) - 1
    return np.asarray(
        alone.sum() + np.where(alone, -np.cumsum(alone, dtype=np.int64), number[np.maximum(labels, 0)])
    )


def first_rows(labels: Ints) -> Ints:
    """The first row of each cluster, for labels numbered from 0."""
    first = np.full(labels.max(initial=-1) + 1, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return first


def by_size(labels: Ints) -> Ints:
    """Labels renumbered from the largest cluster down, ties by first face; a face on its own gets -1."""
    cluster = with_singletons(labels)
    sizes, first = np.bincount(cluster), first_rows(cluster)
    several, rank = np.flatnonzero(sizes > 1), np.full(len(sizes), -1)
    rank[several[np.lexsort((first[several], -sizes[several]))]] = np.arange(len(several))
    return rank[cluster]


def sum_by(groups: Ints, values: Floats, count: int, weights: Floats | None = None) -> Floats:
    """The weighted sum of the rows of `values` in each of `count` groups."""
    size = len(groups)
    weights = np.ones(size, np.float32) if weights is None else weights.astype(np.float32)
    return np.asarray(csr_array((weights, groups, np.arange(size + 1)), shape=(size, count)).T @ values)


def dots(left: Floats, i: Ints, right: Floats, j: Ints) -> Floats:
    """`left[i[k]] . right[j[k]]` for each k, in blocks that stay in the processor's cache."""
    result = np.empty(len(i), np.float32)
    for start in range(0, len(i), 2048):
        part = slice(start, start + 2048)
        np.einsum("ij,ij->i", left.take(i[part], 0), right.take(j[part], 0), out=result[part])
    return result


def components(count: int, i: Ints, j: Ints) -> Ints:
    """Each node's connected component in the graph with edges from `i` to `j`."""
    if not len(i):
        return np.arange(count)
    graph = csr_array((np.ones(len(i)), (i, j)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def united(groupings: list[Ints]) -> Ints:
    """The finest grouping that keeps together whatever any of these does; -1 binds nothing."""
    firsts = [first_rows(labels)[labels] for labels in map(with_singletons, groupings)]
    count = len(firsts[0])
    return components(count, np.tile(np.arange(count), len(firsts)), np.concatenate(firsts))


def ranks(counts: Ints) -> tuple[Ints, Ints]:
    """For runs of the given lengths laid end to end: each element's run, and its place in that run."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]


def run_starts(keys: Ints) -> Ints:
    """Where each run of equal keys begins."""
    return np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))


def places_in_runs(keys: Ints) -> Ints:
    """Each element's place in its run of equal keys."""
    return ranks(np.diff(run_starts(keys), append=len(keys)))[1]


def consecutive(rows: Ints, key: Ints) -> Ints:
    """Consecutive rows with one key, as (m, 2)."""
    return np.asarray(np.column_stack([rows[:-1], rows[1:]])[key[rows[:-1]] == key[rows[1:]]])


def distinct(keys: Ints) -> Ints:
    """Sorted distinct keys; on millions of integers this is several times faster than `np.unique`."""
    keys = np.sort(keys)
    return keys[run_starts(keys)]


def find(sorted_keys: Ints, keys: Ints) -> Ints:
    """Each key's position in `sorted_keys`, or -1."""
    if not len(sorted_keys):
        return np.full(keys.shape, -1)
    position = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[position] == keys, position, -1)


def ratio(top: Floats | Ints, bottom: Floats | Ints) -> Floats:
    """`top / bottom`, and NaN where `bottom` is not above 0."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan), np.float32)
