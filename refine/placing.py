"""Placing new faces among a fitted grouping, which stays as it is."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from refine.arrays import Floats, Ints, Mask, find, with_singletons
from refine.columns import codes
from refine.errors import InputError
from refine.faces import Faces, Known
from refine.incremental import extend_grouping
from refine.results import Grouping
from refine.settings import Settings
from refine.tables.table import Column


@dataclass(frozen=True)
class Fitted:
    faces: Faces
    identifiers: dict[str, Column]
    """What the codes for photo, folder and camera stand for, so that new faces get the same ones."""
    grouping: Grouping
    settings: Settings
    known: Known


@dataclass(frozen=True)
class Placement:
    """Where each of m new faces went."""

    joined: Ints
    """(m,) the row of a fitted face of the same person, or -1."""
    confidence: Floats
    """(m,) the chance that this is right; NaN where `joined` is -1."""
    cluster: Ints
    """(m,) a number for each person, those who are only among the new faces too."""
    near_misses: list[tuple[Ints, int, float]]
    """New faces that joined nobody, a fitted group that they nearly joined, and the chance."""


def place_faces(fitted: Fitted, new: Faces, identifiers: dict[str, Column]) -> Placement:
    """Judge the `new` faces together against the fitted groups. One that was fitted stays where it was."""
    old, before = len(fitted.faces), fitted.grouping
    row = _same_embedding(fitted.faces.embedding, new.embedding)
    unseen = np.flatnonzero(row < 0)
    row[unseen] = old + np.arange(len(unseen))
    is_new = np.arange(old + len(unseen)) >= old
    after = before
    if len(unseen):
        after = extend_grouping(
            _together(
                fitted, new.take(unseen), {name: ids.iloc[unseen] for name, ids in identifiers.items()}
            ),
            np.r_[before.labels, np.full(len(unseen), -1)],
            is_new,
            before.calibration,
            fitted.settings,
            _padded(fitted.known, np.count_nonzero(new.embedding[unseen], axis=1) == 0),
        )

    # A cluster stands for its fitted group if it has one, and else for a fitted face that was on its own.
    cluster = with_singletons(after.labels)
    member = np.full(cluster.max() + 1, -1)
    named = np.zeros(old, bool) if fitted.known.name is None else fitted.known.name >= 0
    for rows in (np.arange(old), np.flatnonzero(named), np.flatnonzero(before.labels >= 0)):
        member[cluster[rows]] = rows
    joined = np.where(is_new[row], member[cluster[row]], row)
    confidence = np.r_[before.confidence, after.confidence[old:]][row]

    group = np.append(before.labels, -1)[member]
    waiting = pd.Series(np.where(is_new[row] & (group[cluster[row]] < 0), cluster[row], -1))
    faces_of = waiting.groupby(waiting).indices
    near_misses = [
        (np.asarray(faces_of[cluster[a]]), int(group[cluster[b]]), each.confidence)
        for each in after.suggestions
        for a, b in ((each.a, each.b), (each.b, each.a))
        if cluster[a] in faces_of and group[cluster[b]] >= 0
    ]
    return Placement(joined, np.where(joined < 0, np.nan, confidence), cluster[row], near_misses)


def probabilities(placement: Placement, labels: Ints) -> Floats:
    """Shape (new faces, groups + 1), for the fitted `labels`; the last column is nobody."""
    chances = np.zeros((len(placement.joined), labels.max() + 2))
    for faces, missed, confidence in placement.near_misses:
        chances[faces, missed] = confidence
    group = np.append(labels, -1)[placement.joined]
    placed = np.flatnonzero(group >= 0)
    chances[placed, group[placed]] = placement.confidence[placed]
    chances /= np.maximum(chances.sum(axis=1, keepdims=True), 1)
    chances[:, -1] = np.maximum(1 - chances.sum(axis=1), 0)
    return chances


def _same_embedding(old: Floats, new: Floats) -> Ints:
    """For each row of `new`, a row of `old` with the very same values, or -1."""
    weights = np.random.default_rng(0).integers(2**64, size=old.shape[1], dtype=np.uint64)
    known, wanted = (np.einsum("ij,j->i", each.view(np.uint32), weights) for each in (old, new))
    distinct, first = np.unique(known, return_index=True)
    return np.append(first, -1)[find(distinct, wanted)]


def _together(fitted: Fitted, new: Faces, identifiers: dict[str, Column]) -> Faces:
    """The fitted faces and then the new, in the fitted columns only, since nothing was learnt of others."""
    columns: dict[str, Any] = {}
    for name in (each.name for each in fields(Faces)):
        if (before := getattr(fitted.faces, name)) is None:
            continue
        if name in fitted.identifiers:
            ids = identifiers.get(name, pd.Series([""] * len(new)))
            columns[name] = codes(pd.concat([fitted.identifiers[name], ids]))
            continue
        added = getattr(new, name)
        if added is not None and added.shape[1:] != before.shape[1:]:
            raise InputError(f"column {name} has {added.shape[1]} values, but {before.shape[1]} were fitted")
        columns[name] = np.concatenate([before, _unknown(before, len(new)) if added is None else added])
    return Faces(**columns)


def _padded(known: Known, blank: Mask) -> Known:
    """`known` with more faces, of which nothing is known but which have a `blank` embedding."""
    per_face = {each.name: getattr(known, each.name) for each in fields(known) if each.name != "different"}
    longer = {
        name: np.r_[old, _unknown(old, len(blank))] for name, old in per_face.items() if old is not None
    }
    longer["excluded"][-len(blank) :] = blank
    return replace(known, **longer)


def _unknown(like: Any, count: int) -> Any:
    return np.full((count, *like.shape[1:]), {"b": False, "f": np.nan}.get(like.dtype.kind, -1), like.dtype)
