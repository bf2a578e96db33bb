"""Simulated variants of a labelled album: which faces it has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from refine.arrays import Ints, lengths, places_in_runs, ranks, sum_by, unit_rows, with_singletons
from refine.faces import Faces
from refine.metrics import LONE, UNSCORED
from refine.training.looks import with_directions

Labelled = tuple[Faces, Ints]

MET_AGAIN = 0.55
"""People of two albums whose mean faces have this cosine may be one, so they are not taken for strangers."""


def subset(faces: Faces, truth: Ints, rng: np.random.Generator, most: int) -> Labelled:
    """At most about `most` faces: whole photos, from one stretch of the table."""
    assert faces.photo is not None
    share = min(1.0, most / len(faces))
    stretch = int(len(faces) * share ** rng.uniform(0, 1))
    start = rng.integers(len(faces) - stretch + 1)
    rows = np.arange(start, start + stretch)
    luck = rng.random(faces.photo.max() + 1)[faces.photo[rows]]
    rows = rows[luck <= max(share * len(faces) / stretch, luck.min())]
    return faces.take(rows), truth[rows]


def few_people(faces: Faces, truth: Ints, rng: np.random.Generator) -> Labelled:
    """One to four of the most photographed people, and perhaps a few others."""
    chosen = rng.permutation(np.argsort(-np.bincount(truth[truth >= 0]))[:6])[: rng.integers(1, 5)]
    kept = np.isin(truth, chosen) | (rng.random(len(truth)) < rng.uniform(-0.05, 0.08))
    return faces.take(kept), truth[kept]


def with_bursts(faces: Faces, truth: Ints, rng: np.random.Generator) -> Labelled:
    """Some photos taken several times over, seconds apart."""
    assert faces.photo is not None
    photos = faces.photo.max() + 1
    takes = np.where(rng.random(photos) < rng.uniform(0.2, 1), rng.integers(2, 9, photos), 1)
    rows, take = ranks(takes[faces.photo])
    # A bystander who is in several takes is a person like any other.
    truth = np.where(truth == LONE, truth.max() + 1 + np.arange(len(truth)), truth)[rows]
    faces, unit = faces.take(rows), unit_rows(faces.embedding[rows])
    jitter = (
        rng.uniform(0.05, 0.7)
        * rng.uniform(0.6, 1.4, (len(rows), 1))
        * unit_rows(rng.normal(size=unit.shape))
    )
    assert faces.photo is not None
    taken_at = None if faces.taken_at is None else faces.taken_at + take * rng.uniform(1, 20)
    faces = replace(faces, photo=with_singletons(faces.photo * 9 + take), taken_at=taken_at)
    return with_directions(faces, unit + jitter * (take > 0)[:, None]), truth


def portraits(albums: Sequence[Labelled], wanted: float, rng: np.random.Generator) -> Labelled:
    """About `wanted` faces, of people who are mostly seen once, with no time or company."""
    tail, poorest, found, people = rng.uniform(1.7, 4), rng.choice([0, 0.2]), [], []
    met = albums[0][0].embedding[:0]
    for number in rng.permutation(len(albums)):
        faces, truth = albums[number]
        length, person = lengths(faces.embedding), with_singletons(truth)
        centroids = unit_rows(sum_by(person, unit_rows(faces.embedding), person.max() + 1))
        new = ((centroids @ met.T).max(axis=1, initial=0) < MET_AGAIN)[person]
        rows = rng.permutation(np.flatnonzero(new & (truth >= 0) & (length >= np.quantile(length, poorest))))
        rows = rows[np.argsort(person[rows], kind="stable")]
        rows = rows[places_in_runs(person[rows]) < rng.zipf(tail, len(person))[person[rows]]]
        met = np.vstack([met, centroids[np.unique(person[rows])]])
        found.append(faces.take(rows))
        people.append(truth[rows] * len(albums) + number)
        if sum(map(len, found)) >= wanted:
            break
    columns: dict[str, Any] = {"photo": np.arange(sum(map(len, found)))}
    for name in ("embedding", "score", "clothing", "attributes", "appearance"):
        parts = [getattr(faces, name) for faces in found]
        if all(part is not None and part.shape[1:] == parts[0].shape[1:] for part in parts):
            columns[name] = np.concatenate(parts)
    return Faces(**columns), with_singletons(np.concatenate(people))


def mostly_strangers(faces: Faces, truth: Ints, rng: np.random.Generator) -> Labelled:
    """Most people, or all, keep only a face or two."""
    person, rows = with_singletons(truth), rng.permutation(len(truth))
    rows = rows[np.argsort(person[rows], kind="stable")]
    rows = rows[
        (places_in_runs(person[rows]) < rng.zipf(rng.uniform(1.5, 5), len(rows))[person[rows]])
        & (truth[rows] != UNSCORED)
    ]
    return (faces.take(rows), truth[rows]) if len(rows) else (faces, truth)


def of_one_kind(faces: Faces, truth: Ints, rng: np.random.Generator) -> Labelled:
    """Some dozens of faces of one broad look, such as a class of children, and a few dozen others at most."""
    if not len(faces):
        return faces, truth
    unit = unit_rows(faces.embedding)
    look = unit[np.argsort(-unit @ unit[rng.integers(len(unit))])[10:50]].sum(axis=0)
    rows = np.argsort(-unit @ look)[: rng.integers(100, 400)]
    rows = np.r_[
        rng.permutation(rows)[: rng.integers(12, 80)],
        rng.integers(len(unit), size=max(int(rng.integers(-40, 40)), 0)),
    ]
    return faces.take(np.unique(rows)), truth[np.unique(rows)]


def archive(faces: Faces, truth: Ints, rng: np.random.Generator) -> Labelled:
    """Many such albums in one."""
    return _retold(faces, truth, [np.arange(len(faces))] * (int(rng.integers(3000, 9000)) // len(faces)), rng)


def _retold(faces: Faces, truth: Ints, picks: list[Ints], rng: np.random.Generator) -> Labelled:
    """Each pick of rows as new people on other days. They keep their broad looks, so look-alikes abound."""
    assert faces.photo is not None
    unit, person = unit_rows(faces.embedding), with_singletons(truth)
    axes = np.linalg.eigh(unit.T / np.bincount(person)[person] @ unit)[1].T[::-1]
    kept, turned = max(int(rng.integers(-2, 4)), 0), []
    for pick in picks:
        turn = block_diag(np.eye(kept), np.linalg.qr(rng.normal(size=(len(axes) - kept,) * 2))[0])
        turned.append(faces.embedding[pick] @ axes.T @ turn)
    rows, tile = np.concatenate(picks), np.repeat(np.arange(len(picks)), [len(pick) for pick in picks])
    faces, truth = faces.take(rows), truth[rows]
    changed: dict[str, Any] = {"embedding": np.vstack(turned).astype(np.float32)}
    assert faces.photo is not None
    changed["photo"] = with_singletons(faces.photo * len(picks) + tile)
    if faces.taken_at is not None:
        changed["taken_at"] = faces.taken_at + rng.integers(3000, size=len(picks))[tile] * 86400.0
    return replace(faces, folder=None, **changed), np.where(truth < 0, truth, truth * len(picks) + tile)
