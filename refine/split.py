"""Proposes how to split faces that were taken for one person but are two."""

import numpy as np
from scipy.cluster.hierarchy import linkage

from refine.arrays import Floats, Ints, Mask, unit_rows

SAMPLE = 400
"""Faces that the tree is built on. Building it is quadratic, and the proposal must come at a click."""
SIZE_WEIGHT = 3.0
"""A side of this many faces counts half: a lone odd face is more often a bad shot than another person."""
CLASH_BONUS = 0.3
"""Added to the score of a cut that parts every two faces found in one photo."""


def propose_split(embedding: Floats, photo: Ints | None = None) -> tuple[Ints, Ints]:
    """The rows of the larger and the smaller side of the best cut of (n, d) embeddings, clearest first.

    Every branch of an average-linkage tree is tried against the rest. Time is linear in n.
    """
    unit = unit_rows(embedding)
    count = len(unit)
    if count < 3:
        return np.arange(count)[:1], np.arange(count)[1:]
    photo = np.full(count, -1) if photo is None else photo
    sample = _sample(unit)
    side = _best_cut(unit[sample], photo[sample])
    centres = unit_rows(np.stack([unit[sample[side]].sum(0), unit[sample[~side]].sum(0)]))
    leaning = unit @ (centres[0] - centres[1])
    first = leaning > 0
    if first.all() or not first.any():
        first = np.isin(np.arange(count), sample[side])
    order = np.argsort(-np.abs(leaning), kind="stable")
    one, other = order[first[order]], order[~first[order]]
    return (one, other) if len(one) >= len(other) else (other, one)


def _sample(unit: Floats) -> Ints:
    """An even spread, and the least typical faces, so that a few intruders among thousands are seen."""
    if len(unit) <= SAMPLE:
        return np.arange(len(unit))
    odd = np.argsort(unit @ unit.mean(0))[: SAMPLE // 4]
    return np.union1d(odd, np.linspace(0, len(unit) - 1, SAMPLE - len(odd)).astype(np.int64))


def _best_cut(unit: Floats, photo: Ints) -> Mask:
    count = len(unit)
    upper = np.triu_indices(count, 1)
    tree = linkage(np.maximum(1 - (unit @ unit.T)[upper], 0), "average")
    branches = np.eye(2 * count - 2, count, dtype=bool)
    for row, (left, right) in enumerate(tree[:-1, :2].astype(int), count):
        branches[row] = branches[left] | branches[right]

    size = branches.sum(1)
    inside = branches.astype(np.float32) @ unit
    outside = unit.sum(0) - inside
    usual = _cohesion(unit.sum(0)[None], np.array([count]), 0.0)[0]
    across = np.einsum("ij,ij->i", inside, outside) / (size * (count - size))
    # Dividing by each side's cohesion keeps a group of blurred faces from passing for a second person.
    alike = across / np.sqrt(_cohesion(inside, size, usual) * _cohesion(outside, count - size, usual))
    smaller = np.minimum(size, count - size)
    score = (1 - alike) * smaller / (smaller + SIZE_WEIGHT)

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
