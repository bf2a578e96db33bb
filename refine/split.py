"""Proposes how to split faces that were taken for one person but are two."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage

from refine.arrays import Floats, Ints, Mask, unit_rows

SAMPLE = 400
"""Faces that the tree is built on. Building it is quadratic, and the proposal must come at a click."""
SIZE_WEIGHT = 3.0
"""A side of this many faces counts half: a lone odd face is more often a bad shot than another person."""
CLASH_BONUS = 0.3
"""Added to the score of a cut that parts every two faces found in one photo."""
ONE_PERSON = 0.8
"""The likeness above which two sides are taken for one person."""


class Split(NamedTuple):
    larger: Ints
    smaller: Ints
    """The rows of each side, clearest first."""
    likeness: float
    """The mean cosine across the sides, as a share of that within them: near 1 for one person."""


def propose_split(embedding: Floats, photo: Ints | None = None, former: Mask | None = None) -> Split:
    """The best cut of (n, d) embeddings into two sides, in time linear in n.

    Every branch of an average-linkage tree is tried against the rest. `former` marks faces that were once a
    person of their own; they are cut off again, unless they look like the rest.
    """
    unit = unit_rows(embedding)
    count = len(unit)
    if count < 3:
        return Split(np.arange(count)[:1], np.arange(count)[1:], 1.0)
    if former is not None and 0 < former.sum() < count and _likeness(unit, former[None])[0] < ONE_PERSON:
        leaning = _leaning(unit, unit[former], unit[~former])
        first = former | (leaning > 0)
        first = former if first.all() else first
    else:
        sample = _sample(unit)
        side = _best_cut(unit[sample], np.full(len(sample), -1) if photo is None else photo[sample])
        leaning = _leaning(unit, unit[sample[side]], unit[sample[~side]])
        first = leaning > 0
        if first.all() or not first.any():
            first = np.isin(np.arange(count), sample[side])
    order = np.argsort(-np.abs(leaning), kind="stable")
    larger, smaller = sorted((order[first[order]], order[~first[order]]), key=len, reverse=True)
    return Split(larger, smaller, float(_likeness(unit, first[None])[0]))


def _leaning(unit: Floats, one: Floats, other: Floats) -> Floats:
    """How much nearer each face is to the centre of `one` than to that of `other`, shape (n,)."""
    centres = unit_rows(np.stack([one.sum(0), other.sum(0)]))
    return np.asarray(unit @ (centres[0] - centres[1]))


def _likeness(unit: Floats, cuts: Mask) -> Floats:
    """`Split.likeness` for each of the (cuts, n) masks.

    Dividing by each side's cohesion keeps a group of blurred faces from passing for a second person.
    """
    count, size = len(unit), cuts.sum(1)
    inside = cuts.astype(np.float32) @ unit
    outside = unit.sum(0) - inside
    usual = _cohesion(unit.sum(0)[None], np.array([count]), 0.0)[0]
    across = np.einsum("ij,ij->i", inside, outside) / (size * (count - size))
    return np.asarray(
        across / np.sqrt(_cohesion(inside, size, usual) * _cohesion(outside, count - size, usual))
    )


def _sample(unit: Floats) -> Ints:
    """The rows to build the tree on: an even spread, and the least typical, among whom intruders are."""
    if len(unit) <= SAMPLE:
        return np.arange(len(unit))
    odd = np.argsort(unit @ unit.mean(0))[: SAMPLE // 4]
    return np.union1d(odd, np.linspace(0, len(unit) - 1, SAMPLE - len(odd)).astype(np.int64))


def _best_cut(unit: Floats, photo: Ints) -> Mask:
    """The faces on one side of the best branch, shape (n,)."""
    count = len(unit)
    upper = np.triu_indices(count, 1)
    tree = linkage(np.maximum(1 - (unit @ unit.T)[upper], 0), "average")
    branches = np.eye(2 * count - 2, count, dtype=bool)
    for row, (left, right) in enumerate(tree[:-1, :2].astype(int), count):
        branches[row] = branches[left] | branches[right]

    smaller = np.minimum(branches.sum(1), (~branches).sum(1))
    score = (1 - _likeness(unit, branches)) * smaller / (smaller + SIZE_WEIGHT)

    order = np.argsort(photo, kind="stable")
    clash = (photo[order[1:]] == photo[order[:-1]]) & (photo[order[1:]] >= 0)
    if clash.any():
        parted = branches[:, order[1:][clash]] != branches[:, order[:-1][clash]]
        score += CLASH_BONUS * parted.mean(1)
    return np.asarray(branches[score.argmax()])


def _cohesion(total: Floats, size: Ints, usual: float) -> Floats:
    """Mean cosine within groups, from their sums, with one made-up pair at `usual` to cover lone faces."""
    pairs = size * (size - 1) / 2
    within = (np.einsum("ij,ij->i", total, total) - size) / 2
    return np.asarray(np.maximum((within + usual) / (pairs + 1), 0.01))
