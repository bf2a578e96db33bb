"""Reads the measurements of the faces that a grouping sees, as one array per column."""

import hashlib
import os
import sqlite3
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facekin.pipeline.library.changes import GROUPABLE
from refine.arrays import Floats, Ints

Columns = dict[str, NDArray[Any]]
"""`id`, and the fields of `Faces` that have any value. `folder` and `camera` are hashes, with 0 for none."""

_BATCH = 4096


def read_measurements(db: sqlite3.Connection, after: int = 0) -> Columns:
    """The faces of the photos whose ids are above `after`, in an order that depends on content alone."""
    photo_ids, context = _photos(db, after)
    # Going through the index would be slower for the whole table.
    faces = f"faces WHERE photo > {after}" if after else "faces"
    table = numbers(db, f"SELECT id, photo, x, y, w, h, score FROM {faces}")
    photo = positions(photo_ids, table[:, 1].astype(np.int64))
    order = np.lexsort((table[:, 3], table[:, 2], photo))
    order = order[photo[order] >= 0]
    table, photo = table[order], photo[order]
    ids = table[:, 0].astype(np.int64)
    context |= _vectors(db, f"SELECT * FROM scenes WHERE photo > {after}", photo_ids)
    return {
        "id": ids,
        "photo": photo + after,
        "box": table[:, 2:6],
        "score": table[:, 6],
        **{name: column[photo] for name, column in context.items()},
        **_vectors(db, f"SELECT * FROM vectors WHERE face >= {ids.min(initial=1 << 62)}", ids),
    }


def numbers(db: sqlite3.Connection, query: str) -> Floats:
    cursor = db.execute(query)
    return np.fromiter(cursor, np.dtype((np.float64, len(cursor.description))))


def positions(ids: Ints, wanted: Ints) -> Ints:
    """Where each wanted id is in `ids`, or -1."""
    return _lookup(ids).take(wanted, mode="clip")


def _photos(db: sqlite3.Connection, after: int) -> tuple[Ints, Columns]:
    # The day a print was scanned says nothing about the event in it.
    rows = db.execute(
        f"""SELECT digest, id, (SELECT min(path) FROM locations WHERE photo = id),
            CAST(trim(coalesce(make, '') || ' ' || coalesce(model, '')) AS BLOB),
            iif(time_source = 'scanner', NULL, taken_at), day_only, utc_offset, latitude, longitude
        FROM photos WHERE id > {after} AND {GROUPABLE}"""
    ).fetchall()
    rows.sort(key=lambda row: row[0])
    ids, paths, cameras, times, day_only, offset, latitude, longitude = (
        [row[column] for row in rows] for column in range(1, 9)
    )
    separator = os.sep.encode()
    return np.array(ids, np.int64), {
        "folder": _hashes([path.rpartition(separator)[0] for path in paths]),
        "camera": _hashes(cameras),
        "taken_at": (np.array(times, "datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "s"),
        "day_only": np.array(day_only, bool),
        "utc_offset": np.array(offset, float),
        "latitude": np.array(latitude, float),
        "longitude": np.array(longitude, float),
    }


def _hashes(values: list[bytes]) -> Ints:
    hashed = {each: int.from_bytes(hashlib.sha256(each).digest()[:7]) if each else 0 for each in set(values)}
    return np.array([hashed[value] for value in values], np.int64)


def _vectors(db: sqlite3.Connection, query: str, ids: Ints) -> Columns:
    """For each vector column that has any value, a matrix with the rows `ids`."""
    cursor, lookup = db.execute(query), _lookup(ids)
    matrices: Columns = {}
    while batch := cursor.fetchmany(_BATCH):
        keys, *columns = zip(*batch, strict=True)
        rows = lookup.take(keys, mode="clip")
        for (name, *_), blobs in zip(cursor.description[1:], columns, strict=True):
            present = np.flatnonzero((rows >= 0) & np.fromiter(map(bool, blobs), bool, len(blobs)))
            if not len(present):
                continue
            joined = b"".join(blobs if len(present) == len(blobs) else [blobs[i] for i in present])
            values = np.frombuffer(joined, np.float32).reshape(len(present), -1)
            if name not in matrices:
                matrices[name] = np.full((len(ids), values.shape[1]), np.nan, np.float32)
            matrices[name][rows[present]] = values
    return matrices


def _lookup(ids: Ints) -> Ints:
    lookup = np.full(int(ids.max(initial=0)) + 2, -1)
    lookup[ids] = np.arange(len(ids))
    return lookup
