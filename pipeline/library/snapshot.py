"""The library as arrays, for a grouping."""

import os
import sqlite3
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.library.changes import GROUPABLE, Changes, changes
from pipeline.library.database import Library
from refine.arrays import Floats, Ints, Mask
from refine.faces import Faces, Known

_BATCH = 4096


@dataclass(frozen=True)
class Snapshot:
    """One row per face. The order depends on the photos' content alone, not on the order of scanning.

    People are ids, and -1 is nobody.
    """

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
        return _positions(self.ids, np.asarray(ids, np.int64))


def take_snapshot(library: Library) -> Snapshot:
    with library.reading() as db:
        photo_ids, context = _photos(db)
        table = _numbers(db, "SELECT id, photo, x, y, w, h, score FROM faces")
        photo = _positions(photo_ids, table[:, 1].astype(np.int64))
        order = np.lexsort((table[:, 3], table[:, 2], photo))
        order = order[photo[order] >= 0]
        table, photo = table[order], photo[order]
        ids = table[:, 0].astype(np.int64)
        embedding, clothing, attributes = _vectors(db, "vectors", ids)
        (scene,) = _vectors(db, "scenes", photo_ids)
        faces = Faces(
            embedding=np.empty((0, 0), np.float32) if embedding is None else embedding,
            photo=photo,
            box=table[:, 2:6],
            score=table[:, 6],
            clothing=clothing,
            attributes=attributes,
            scene=None if scene is None else scene[photo],
            **{name: column[photo] for name, column in context.items()},
        )
        state = _numbers(
            db,
            """SELECT face, coalesce(person, -1), coalesce(confidence, -1), placed,
                coalesce(decided_person, -1), verdict IS 'not_a_face' FROM members""",
        )
        _, person, confidence, placed, tied, rejected = state[_positions(state[:, 0].astype(np.int64), ids)].T
        person = person.astype(np.int64)
        tied, known = _known(library, ids, person, tied.astype(np.int64), rejected > 0)
        confidence = np.where(confidence < 0, np.nan, confidence)
        return Snapshot(changes(library), ids, faces, known, person, confidence, placed > 0, tied)


def _known(library: Library, ids: Ints, person: Ints, tied: Ints, rejected: Mask) -> tuple[Ints, Known]:
    # An ignored stranger binds like a name: new faces join them, and they never join anyone.
    settled = library.column("SELECT id FROM people WHERE name NOT NULL OR ignored")
    # If the photos that a name was given on are gone, the faces that joined later carry it.
    tied = np.where((tied < 0) & np.isin(person, np.setdiff1d(settled, tied)), person, tied)
    named = np.isin(tied, settled)
    pairs = _positions(ids, _numbers(library.db, "SELECT DISTINCT a, b FROM apart").astype(np.int64))
    pairs = pairs[(pairs >= 0).all(axis=1)]
    a, b = pairs.T
    standing = ((tied[a] != tied[b]) | (tied[a] < 0)) & ~rejected[a] & ~rejected[b]
    return tied, Known(
        name=np.where(named, tied, -1),
        same=np.where(named, -1, tied),
        different=np.unique(pairs[standing], axis=0),
        excluded=rejected,
    )


def _photos(db: sqlite3.Connection) -> tuple[Ints, dict[str, Any]]:
    # The day a print was scanned says nothing about the event in it.
    rows = db.execute(
        f"""SELECT digest, id, (SELECT min(path) FROM locations WHERE photo = id),
            nullif(coalesce(make, '') || ' ' || coalesce(model, ''), ' '),
            iif(time_source = 'scanner', NULL, taken_at), day_only, utc_offset, latitude, longitude
        FROM photos WHERE {GROUPABLE}"""
    ).fetchall()
    rows.sort(key=lambda row: row[0])
    ids, paths, cameras, times, day_only, offset, latitude, longitude = (
        [row[column] for row in rows] for column in range(1, 9)
    )
    separator = os.sep.encode()
    return np.array(ids, np.int64), {
        "folder": _codes([path.rpartition(separator)[0] for path in paths]),
        "camera": _codes(cameras),
        "taken_at": (np.array(times, "datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "s"),
        "day_only": np.array(day_only, bool),
        "utc_offset": np.array(offset, float),
        "latitude": np.array(latitude, float),
        "longitude": np.array(longitude, float),
    }


def _codes(values: list[Any]) -> Ints:
    code = {None: -1}
    return np.array([code.setdefault(value, len(code) - 1) for value in values], np.int64)


def _numbers(db: sqlite3.Connection, query: str) -> Floats:
    cursor = db.execute(query)
    return np.fromiter(cursor, np.dtype((np.float64, len(cursor.description))))


def _vectors(db: sqlite3.Connection, table: str, ids: Ints) -> list[Floats | None]:
    """For each vector column of a table, a matrix with the rows `ids`; None if it has no values."""
    cursor = db.execute(f"SELECT * FROM {table}")
    matrices: list[Floats | None] = [None] * (len(cursor.description) - 1)
    lookup = _lookup(ids)
    while batch := cursor.fetchmany(_BATCH):
        keys, *columns = zip(*batch, strict=True)
        rows = lookup.take(keys, mode="clip")
        for number, blobs in enumerate(columns):
            present = np.flatnonzero((rows >= 0) & np.fromiter(map(bool, blobs), bool, len(blobs)))
            if not len(present):
                continue
            joined = b"".join(blobs if len(present) == len(blobs) else [blobs[i] for i in present])
            values = np.frombuffer(joined, np.float32).reshape(len(present), -1)
            if (matrix := matrices[number]) is None:
                matrix = matrices[number] = np.full((len(ids), values.shape[1]), np.nan, np.float32)
            matrix[rows[present]] = values
    return matrices


def _lookup(ids: Ints) -> Ints:
    lookup = np.full(int(ids.max(initial=0)) + 2, -1)
    lookup[ids] = np.arange(len(ids))
    return lookup


def _positions(ids: Ints, wanted: Ints) -> Ints:
    return _lookup(ids).take(wanted, mode="clip")
