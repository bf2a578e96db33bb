"""Reads the measurements of the faces that a grouping sees, as one array per column."""

import hashlib
import json
import os
import sqlite3
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facekin.features.records import UTC_SOURCES
from facekin.pipeline.library.changes import GROUPABLE
from refine.arrays import Floats, Ints, Mask

Columns = dict[str, NDArray[Any]]
"""`id`, and the fields of `Faces` that have any value. `folder` and `camera` are hashes, with 0 for none.

Where there are videos, `seconds` has shape (faces, 3): the best frame, and the first and last in view.
"""

_BATCH = 4096
_KINDS = {"clothing": "clothing", "attributes": "attributes", "scene": "backdrop"}
"""For each column whose version is in `photos.measured_by`, its kind of measurement."""


def comparable_versions(db: sqlite3.Connection) -> dict[str, int | None]:
    """For each column of vectors, the one version that a grouping is given: the commonest, then the newest.

    So a library whose photos are out of reach goes on using its old values, among themselves.
    """
    query = "SELECT measured_by, count(*) FROM photos WHERE counted GROUP BY measured_by"
    counts = [(json.loads(versions), count) for versions, count in db.execute(query)]
    chosen = {"appearance": db.execute("SELECT max(version) FROM appearances").fetchone()[0]}
    for column, kind in _KINDS.items():
        tally = sum((Counter({versions.get(kind, 0): count}) for versions, count in counts), Counter[int]())
        chosen[column] = max(sorted(tally, reverse=True), key=tally.__getitem__, default=None)
    return chosen


def read_measurements(db: sqlite3.Connection, after: int = 0) -> Columns:
    """The faces of the photos whose ids are above `after`, in an order that depends on content alone."""
    versions = comparable_versions(db)
    photo_ids, context, comparable = _photos(db, after, versions)
    # Going through the index would be slower for the whole table.
    faces = f"faces WHERE photo > {after}" if after else "faces"
    table = numbers(
        db, f"SELECT id, photo, x, y, w, h, score, second, first_second, last_second FROM {faces}"
    )
    photo = positions(photo_ids, table[:, 1].astype(np.int64))
    order = np.lexsort((table[:, 3], table[:, 2], table[:, 7], photo))
    order = order[photo[order] >= 0]
    table, photo = table[order], photo[order]
    ids = table[:, 0].astype(np.int64)
    first = ids.min(initial=1 << 62)
    context |= _vectors(db, f"SELECT * FROM scenes WHERE photo > {after}", photo_ids, comparable)
    by_face = {name: mask[photo] for name, mask in comparable.items()}
    appearances = f"""SELECT face, vector AS appearance FROM appearances
        WHERE face >= {first} AND +version = {versions["appearance"] or 0}"""
    return {
        "id": ids,
        "photo": photo + after,
        "box": table[:, 2:6],
        "score": table[:, 6],
        **({"seconds": table[:, 7:]} if np.isfinite(table[:, 7]).any() else {}),
        **{name: column[photo] for name, column in context.items()},
        **_vectors(db, f"SELECT * FROM vectors WHERE face >= {first}", ids, by_face),
        **_vectors(db, appearances, ids, {}, np.float16),
    }


def numbers(db: sqlite3.Connection, query: str) -> Floats:
    """The query's result, shape (rows, columns), with NaN for NULL."""
    cursor = db.execute(query)
    return np.fromiter(cursor, np.dtype((np.float64, len(cursor.description))))


def positions(ids: Ints, wanted: Ints) -> Ints:
    """Where each wanted id is in `ids`, or -1."""
    return _lookup(ids).take(wanted, mode="clip")


def _photos(
    db: sqlite3.Connection, after: int, versions: dict[str, int | None]
) -> tuple[Ints, Columns, dict[str, Mask]]:
    """The photos' ids and context and, for each column of vectors, which photos have it in `versions`."""
    rows = db.execute(
        f"""SELECT digest, id, (SELECT min(path) FROM locations WHERE photo = id),
            CAST(trim(coalesce(make, '') || ' ' || coalesce(model, '')) AS BLOB),
            shot_at, day_only, utc_offset, latitude, longitude,
            utc_offset IS 0 AND time_source IN {UTC_SOURCES}, measured_by
        FROM photos WHERE id > {after} AND {GROUPABLE}"""
    ).fetchall()
    rows.sort(key=lambda row: row[0])
    ids, paths, cameras, times, day_only, offset, latitude, longitude, in_utc, measured_by = (
        [row[column] for row in rows] for column in range(1, 11)
    )
    separator = os.sep.encode()
    parsed = {text: json.loads(text) for text in set(measured_by)}
    comparable = {
        column: np.array([parsed[text].get(kind) == versions[column] for text in measured_by], bool)
        for column, kind in _KINDS.items()
    }
    context = {
        "folder": _hashes([path.rpartition(separator)[0] for path in paths]),
        "camera": _hashes(cameras),
        "taken_at": (np.array(times, "datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "s"),
        "day_only": np.array(day_only, bool),
        "utc_offset": np.array(offset, float),
        "in_utc": np.array(in_utc, bool),
        "latitude": np.array(latitude, float),
        "longitude": np.array(longitude, float),
    }
    return np.array(ids, np.int64), context, comparable


def _hashes(values: list[bytes]) -> Ints:
    hashed = {each: int.from_bytes(hashlib.sha256(each).digest()[:7]) if each else 0 for each in set(values)}
    return np.array([hashed[value] for value in values], np.int64)


def _vectors(
    db: sqlite3.Connection,
    query: str,
    ids: Ints,
    comparable: dict[str, Mask],
    stored: type[np.floating[Any]] = np.float32,
) -> Columns:
    """For each column that has any value, a matrix with the rows `ids`; NaN where not `comparable`."""
    cursor, lookup = db.execute(query), _lookup(ids)
    matrices: Columns = {}
    while batch := cursor.fetchmany(_BATCH):
        keys, *columns = zip(*batch, strict=True)
        rows = lookup.take(keys, mode="clip")
        for (name, *_), blobs in zip(cursor.description[1:], columns, strict=True):
            present = np.flatnonzero((rows >= 0) & np.fromiter(map(bool, blobs), bool, len(blobs)))
            if name in comparable:
                present = present[comparable[name][rows[present]]]
            if not len(present):
                continue
            joined = b"".join(blobs if len(present) == len(blobs) else [blobs[i] for i in present])
            values = np.frombuffer(joined, stored).reshape(len(present), -1)
            if name not in matrices:
                matrices[name] = np.full((len(ids), values.shape[1]), np.nan, np.float32)
            matrices[name][rows[present]] = values
    return matrices


def _lookup(ids: Ints) -> Ints:
    lookup = np.full(int(ids.max(initial=0)) + 2, -1)
    lookup[ids] = np.arange(len(ids))
    return lookup
