"""The graph of confidence edges (Wu et al., ICCV 2023): fused similarities, each list cut where it falls."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from refine.arrays import Floats, Ints, Mask
from refine.similarity.neighbours import nearest
from refine.similarity.space import Space

NEIGHBOURS = 80
"""As in Ada-NETS."""
FLOOR, FLOOR_PEOPLE, FLOOR_RISE = 0.36, 200, 0.0323
"""The floor among 200 people, and its rise with the log of their number, since look-alikes get closer."""
LOWEST_FLOOR = 0.33
SAME_PERSON = 0.5
"""People are counted roughly, by letting the faces at least this similar share one vote."""
CIRCLE = 0.08
"""A face's circle, for the overlap, reaches this far below the floor. Strangers' lists overlap too."""
OVERLAP_WEIGHT = 0.15
"""Ada-NETS gives the overlap 0.7 of the whole, which loses the people who are seen two or three times."""
OVERLAP_DOUBT = 2
"""Added to the union, so that one shared neighbour is not a perfect overlap."""
WINDOW = 20
"""As in FaceMap."""
SURE = 0.05
"""No list is cut this far above the floor: there, a fall only parts a person's near-copies from the rest."""
BLOCK, PAIR_BLOCK = 4096, 256


@dataclass(frozen=True)
class Lists:
    """The neighbours of the faces that pass the quality gate, among themselves."""

    faces: Ints
    """(m,) their rows in the album."""
    near: Ints
    """(m, k) positions in `faces`, best first."""
    similarity: Floats
    floor: float
    """The least similarity that makes an edge."""


@dataclass(frozen=True)
class Edges:
    """Directed pairs of positions in `Lists.faces`."""

    source: Ints
    target: Ints
    similarity: Floats


def neighbour_lists(space: Space) -> Lists:
    faces = np.flatnonzero(space.usable)
    near, cosine = nearest(space.unit[faces], NEIGHBOURS)
    similarity = space.scale.rescale(cosine)
    people = max(float((1 / (1 + (similarity > SAME_PERSON).sum(axis=1))).sum()), 1)
    floor = max(FLOOR + FLOOR_RISE * float(np.log(people / FLOOR_PEOPLE)), LOWEST_FLOOR)
    return Lists(faces, near, similarity, floor)


def select(lists: Lists, similarity: Floats, keep: Mask) -> Edges:
    source, rank = np.nonzero(keep)
    return Edges(source, lists.near[source, rank], similarity[source, rank])


def overlap(lists: Lists) -> Floats:
    """(m, k) Jaccard index of each pair's circles, the two faces aside; 0 outside a face's circle."""
    count, inside = len(lists.faces), lists.similarity >= lists.floor - CIRCLE
    sizes, result = inside.sum(axis=1), np.zeros(inside.shape, np.float32)
    starts = np.r_[0, np.cumsum(sizes)].astype(np.int32)
    circles = csr_array((np.ones(starts[-1], bool), lists.near[inside], starts), (count, count))
    circles.sort_indices()
    # Pair by pair: a product of the whole matrix with itself is quadratic in a knot of copies.
    for start in range(0, count, PAIR_BLOCK):
        row, rank = np.nonzero(inside[start : start + PAIR_BLOCK])
        if len(row):
            a, b = start + row, lists.near[start + row, rank]
            shared, returned = np.diff(circles[a].multiply(circles[b]).tocsr().indptr), circles[b, a]
            result[a, rank] = shared / (sizes[a] - 1 + sizes[b] - returned - shared + OVERLAP_DOUBT)
    return result


def fuse(lists: Lists, shared: Floats) -> Floats:
    """Local information fusion: the similarity, raised by the `overlap` of the two faces' circles."""
    return lists.similarity + np.float32(OVERLAP_WEIGHT) * shared


def determine(lists: Lists, fused: Floats) -> Mask:
    """Neighbour determination: the entries above the floor, and before their list's steepest fall."""
    keep = fused >= lists.floor
    for start in range(0, len(fused), BLOCK):
        block = fused[start : start + BLOCK]
        keep[start : start + BLOCK] &= block >= np.minimum(boundary(block), lists.floor + SURE)[:, None]
    return keep


def boundary(similarity: Floats, window: int = WINDOW) -> Floats:
    """Each row's last similarity before the middle of the window in which the sorted row falls fastest.

    With d the falls, that is the peak of |mean(d[j:j+window]) - mean(d[j:])| / std(d[j:]).
    """
    if similarity.shape[1] < window + 2:
        return np.full(len(similarity), -np.inf)
    ordered = -np.sort(-similarity.astype(float), axis=1)
    falls = ordered[:, :-1] - ordered[:, 1:]
    left = np.arange(falls.shape[1], 0, -1)
    mean = (ordered[:, :-1] - ordered[:, -1:]) / left
    variance = np.cumsum(falls[:, ::-1] ** 2, axis=1)[:, ::-1] / left - mean**2
    local = (ordered[:, : -window - 1] - ordered[:, window:-1]) / window
    peak = (np.abs(local - mean[:, :-window]) / np.sqrt(np.maximum(variance[:, :-window], 1e-12))).argmax(1)
    return np.asarray(ordered[np.arange(len(ordered)), peak + window // 2])
