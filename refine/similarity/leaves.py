"""Faces split by recursive k-means into leaves of bounded size, with copies across the boundaries."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from refine.arrays import Floats, Ints, Mask, unit_rows
from refine.similarity.exact import most_similar

BRANCHES = 256
"""The most parts that one k-means makes. A wider tree cuts through fewer people, and takes longer."""
SAMPLE_PER_PART = 48
"""k-means sees this many faces for each part, so a split needs little memory however many faces it has."""
ITERATIONS = 5
BOUNDARY = 0.25
"""A face is near a boundary when the other centre's cosine is within this of the nearest centre's."""
ALIKE = 0.65
"""Centres this similar are mostly one person's. Copies among them only crowd out other candidates."""
CHUNK = 2048
FEW_PARTS = 32
"""Up to here a dense product sums the parts sooner than a sparse matrix can be built."""


@dataclass(frozen=True)
class Leaves:
    centres: Floats
    """(leaves, d), of length 1."""
    members: list[Ints]
    """The rows in each leaf, copies included. Every row is in some leaf."""
    closest: Ints
    """(n,) the leaf whose centre is nearest to each face; without copies, the leaf that holds it."""


def make_leaves(unit: Floats, leaf_size: int, copies: int, *, sparing: bool = False) -> Leaves:
    """Leaves with at most `leaf_size` faces of their own and `leaf_size * copies` more.

    A face is offered to the leaves of its `copies` nearest centres, and a leaf with too many offers keeps
    those nearest to its centre. `sparing` suits a search of several leaves: it copies only the faces near
    a boundary, and not into a leaf that would be probed together with one that has the face.
    """
    own = _split(unit, leaf_size)
    home = np.empty(len(unit), np.int32)
    home[np.concatenate(own)] = np.repeat(np.arange(len(own)), [len(rows) for rows in own])
    centres = _means(unit, home, len(own))
    near, cosine = most_similar(unit, centres, copies)
    wanted = near != home[:, None]
    if sparing:
        wanted &= (cosine >= cosine[:, :1] - BOUNDARY) & ~_redundant(near, centres)
    face, cosine, members = np.nonzero(wanted)[0].astype(np.int32), cosine[wanted], []
    for rows, offers in zip(own, rows_by_label(near[wanted], len(own)), strict=True):
        if len(offers) > leaf_size * copies:
            offers = offers[np.argsort(-cosine[offers], kind="stable")[: leaf_size * copies]]
        members.append(np.sort(np.concatenate([rows, face[offers]])))
    return Leaves(centres, members, near[:, 0].copy() if copies else home)


def rows_by_label(labels: Ints, count: int) -> list[Ints]:
    """For each label from 0 to `count` - 1, the rows that have it, in order."""
    # NumPy sorts 16-bit keys by radix, in linear time.
    order = np.argsort(labels.astype(np.min_scalar_type(count)), kind="stable")
    return list(np.split(order, np.cumsum(np.bincount(labels, minlength=count))[:-1]))


def _redundant(near: Ints, centres: Floats) -> Mask:
    """Which of each face's centres resemble one that is nearer to it."""
    blocks = (centres[start : start + CHUNK] for start in range(0, len(centres), CHUNK))
    alike = np.concatenate([block @ centres.T >= ALIKE for block in blocks])
    redundant = np.zeros(near.shape, bool)
    for rank in range(1, near.shape[1]):
        redundant[:, rank] = alike[near[:, :rank], near[:, rank, None]].any(axis=1)
    return redundant


def _split(unit: Floats, leaf_size: int) -> list[Ints]:
    random, leaves = np.random.default_rng(0), []
    waiting: list[Ints] = [np.arange(len(unit), dtype=np.int32)]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= leaf_size:
            leaves.append(rows)
            continue
        count = min(BRANCHES, len(rows), -(-2 * len(rows) // leaf_size))
        parts = [rows[part] for part in rows_by_label(_k_means(unit, rows, count, random), count)]
        if max(map(len, parts)) > 0.9 * len(rows):
            # Identical faces cannot be told apart by any centre.
            parts = np.array_split(np.concatenate(parts), -(-len(rows) // leaf_size))
        waiting += [part for part in parts if len(part)]
    return leaves


def _k_means(unit: Floats, rows: Ints, count: int, random: np.random.Generator) -> Ints:
    sample = unit[random.choice(rows, min(len(rows), SAMPLE_PER_PART * count), replace=False)]
    centres = sample[:count]
    for _ in range(ITERATIONS):
        centres = _means(sample, (sample @ centres.T).argmax(axis=1), count)
    chunks = (rows[start : start + CHUNK] for start in range(0, len(rows), CHUNK))
    return np.concatenate([(unit[chunk] @ centres.T).argmax(axis=1) for chunk in chunks])


def _means(unit: Floats, labels: Ints, count: int) -> Floats:
    if count <= FEW_PARTS:
        return unit_rows((labels == np.arange(count)[:, None]).astype(np.float32) @ unit)
    ones = np.ones(len(unit), np.float32)
    return unit_rows(csc_array((ones, labels, np.arange(len(unit) + 1)), shape=(count, len(unit))) @ unit)
