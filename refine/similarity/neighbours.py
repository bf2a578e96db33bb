"""Each face's most similar faces."""

import numpy as np

from refine.arrays import Floats, Ints
from refine.similarity.exact import in_parallel, largest, most_similar
from refine.similarity.leaves import make_leaves, rows_by_label

EXACT_BELOW = 15_000
"""Comparing every pair takes about a second at this size, and four times as long at twice the size."""
MOST_SCANS = 8000
"""Scanning all faces this many times takes about as long as finding everyone's neighbours by leaves."""
LEAF_SIZE = 256
LEAVES = 1500
"""Leaves grow once the faces would fill this many, since every face is compared with every centre."""
COPIES, FEWEST_COPIES = 12, 8
"""How many leaves each face is offered to: fewer as leaves grow, since time rises with both."""
BLOCK = 16_384


def nearest(unit: Floats, k: int) -> tuple[Ints, Floats]:
    """Rows and cosines of each row's k nearest other rows, best first; both (n, min(k, n - 1)).

    From `EXACT_BELOW` rows on, a face is compared only with the members of the leaf nearest to it, and with
    the faces that found it that way. The cosines are still exact, and the result is the same on every run.
    """
    count = len(unit)
    k = max(min(k, count - 1), 0)
    rows, cosines = np.empty((count, k), np.int32), np.empty((count, k), np.float32)
    if k == 0:
        return rows, cosines
    unit = np.ascontiguousarray(unit, np.float32)
    if count < EXACT_BELOW:
        return _without_self(np.arange(count), *most_similar(unit, unit, k + 1))
    leaf_size = max(LEAF_SIZE, k, count // LEAVES)
    leaves = make_leaves(unit, leaf_size, max(COPIES * LEAF_SIZE // leaf_size, FEWEST_COPIES))

    def search_leaf(task: tuple[Ints, Ints]) -> None:
        queries, members = task
        if len(members) <= k:
            members = np.union1d(members, np.arange(k + 1))
        found, products = most_similar(unit[queries], unit[members], k + 1, threads=False)
        rows[queries], cosines[queries] = _without_self(queries, members[found], products)

    in_parallel(
        search_leaf,
        list(zip(rows_by_label(leaves.closest, len(leaves.members)), leaves.members, strict=True)),
    )
    _add_reverse(rows, cosines)
    return rows, cosines


def nearest_to(unit: Floats, queries: Ints, k: int) -> tuple[Ints, Floats]:
    """Like `nearest`, but only for the rows in `queries`, and exact unless they are many."""
    if len(queries) > MOST_SCANS and len(unit) >= EXACT_BELOW:
        rows, cosines = nearest(unit, k)
        return rows[queries], cosines[queries]
    return _without_self(queries, *most_similar(unit[queries], unit, k + 1))


def _without_self(queries: Ints, rows: Ints, cosines: Floats) -> tuple[Ints, Floats]:
    """Each list less the face itself or, where copies of the face pushed it out, less the last entry."""
    keep = rows != queries[:, None]
    keep[keep.all(axis=1), -1] = False
    shape = (len(rows), rows.shape[1] - 1)
    return rows[keep].reshape(shape), cosines[keep].reshape(shape)


def _add_reverse(rows: Ints, cosines: Floats) -> None:
    """Where a lists b, and b lists worse faces but not a, put a in b's list."""
    count, k = rows.shape
    worst, missed = cosines[:, -1].copy(), []
    for start in range(0, count, BLOCK):
        block = slice(start, start + BLOCK)
        a, rank = np.nonzero(cosines[block] > worst[rows[block]])
        a += start
        absent = ~(rows[rows[a, rank]] == a[:, None].astype(np.int32)).any(axis=1)
        missed.append((a * k + rank)[absent])
    edge = np.concatenate(missed)
    a, b, cosine = (edge // k).astype(np.int32), rows.take(edge), cosines.take(edge)
    for offers in rows_by_label(b // BLOCK, count // BLOCK + 1):
        offers = offers[np.argsort(b[offers] - cosine[offers].astype(float) / 4)]
        touched, first, which = np.unique(b[offers], return_index=True, return_inverse=True)
        place = k + np.arange(len(offers)) - first[which]
        fits = place < 2 * k
        wide_rows = np.pad(rows[touched], ((0, 0), (0, k)))
        wide_cosines = np.pad(cosines[touched], ((0, 0), (0, k)), constant_values=-np.inf)
        wide_rows[which[fits], place[fits]] = a[offers[fits]]
        wide_cosines[which[fits], place[fits]] = cosine[offers[fits]]
        best, cosines[touched] = largest(wide_cosines, k)
        rows[touched] = np.take_along_axis(wide_rows, best, axis=1)
