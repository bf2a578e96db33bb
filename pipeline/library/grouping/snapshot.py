"""The library as arrays, for a grouping."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from facekin.pipeline.library.changes import Changes, changes
from facekin.pipeline.library.database import Library
from facekin.pipeline.library.scanned.measurements import Columns, numbers, positions, read_measurements
from facekin.pipeline.library.scanned.packed import unpack
from refine.arrays import Floats, Ints, Mask
from refine.faces import Faces, Known


@dataclass(frozen=True)
class Snapshot:
    """One row per face. People are ids, and -1 is nobody."""

    changes: Changes
    ids: Ints
    faces: Faces
    known: Known
    person: Ints
    confidence: Floats
    placed: Mask
    tied: Ints
    """The person that a decision ties each face to."""

    def rows_of(self, ids: Any) -> Ints:
        """Each face's row, or -1."""
        return positions(self.ids, np.asarray(ids, np.int64))


def take_snapshot(library: Library, columns: Columns | None = None) -> Snapshot:
    """`columns` are the measurements, if they have been read in this transaction already."""
    with library.reading() as db:
        columns = dict(columns or unpack(library) or read_measurements(db))
        ids = columns.pop("id")
        columns.setdefault("embedding", np.empty((0, 0), np.float32))
        for name in ("folder", "camera"):
            columns[name] = _codes(columns[name])
        faces = Faces(**columns)
        state = _members(library)
        _, person, thousandths, placed, decided = state[:, positions(state[0], ids)]
        tied, known = _known(library, ids, person, np.maximum(decided, -1), decided == -2)
        confidence = np.where(thousandths < 0, np.nan, thousandths / 1000)
        return Snapshot(changes(library), ids, faces, known, person, confidence, placed > 0, tied)


def _members(library: Library) -> Ints:
    """Each column comes as one text, which is three times as fast as a tuple for each face."""
    query = """SELECT group_concat(face), group_concat(coalesce(person, -1)),
        group_concat(coalesce(CAST(1000 * confidence + 0.5 AS INTEGER), -1)), group_concat(placed),
        group_concat(iif(verdict IS 'not_a_face', -2, coalesce(decided_person, -1))) FROM members"""
    return np.array(
        [np.fromstring(text or "", np.int64, sep=",") for text in library.db.execute(query).fetchone()]
    )


def _known(library: Library, ids: Ints, person: Ints, tied: Ints, rejected: Mask) -> tuple[Ints, Known]:
    # An ignored stranger binds like a name: new faces join them, and they never join anyone.
    settled = library.column("SELECT id FROM people WHERE name NOT NULL OR ignored")
    # If the photos that a name was given on are gone, the faces that joined later carry it.
    tied = np.where((tied < 0) & np.isin(person, np.setdiff1d(settled, tied)), person, tied)
    named = np.isin(tied, settled)
    pairs = positions(ids, numbers(library.db, "SELECT DISTINCT a, b FROM apart").astype(np.int64))
    pairs = pairs[(pairs >= 0).all(axis=1)]
    a, b = pairs.T
    standing = ((tied[a] != tied[b]) | (tied[a] < 0)) & ~rejected[a] & ~rejected[b]
    return tied, Known(
        name=np.where(named, tied, -1),
        same=np.where(named, -1, tied),
        different=np.unique(pairs[standing], axis=0),
        excluded=rejected,
    )


def _codes(hashes: Ints) -> Ints:
    """Numbered in order of appearance, so that moving the whole collection changes nothing."""
    _, first, value = np.unique(hashes, return_index=True, return_inverse=True)
    return np.where(hashes == 0, -1, np.argsort(np.argsort(first))[value])
