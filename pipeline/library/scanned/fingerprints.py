"""What a scan reads and writes while it looks for versions of one picture."""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from facekin.pipeline.library.database import Library
from facekin.pipeline.library.scanned.photos import current_condition


class Shot(NamedTuple):
    """A photo, with all that is cheap to hold for a whole library."""

    id: int
    path: str
    """Of one of its files."""
    compared: bool
    key: bytes
    """The start of its fingerprint."""
    pixels: bytes
    width: int
    height: int
    camera: str | None
    taken_at: str | None
    """By the camera's own clock, if that gives the second."""
    subsecond: str | None


def any_to_compare(library: Library, face_model: str) -> bool:
    query = f"""SELECT 1 FROM fingerprints JOIN photos ON id = photo
        WHERE NOT compared AND located AND {current_condition()} LIMIT 1"""
    return bool(library.value(query, face_model))


def shots(library: Library, face_model: str, key_bytes: int) -> list[Shot]:
    """Every photo that is in a file and currently measured, in an order that depends on content alone."""
    query = f"""SELECT id, (SELECT min(path) FROM locations WHERE photo = id), compared,
            substr(fingerprint, 1, ?2), pixels, width, height, coalesce(model, make),
            iif(json_extract(metadata, '$.time.precision') = 'second',
                json_extract(metadata, '$.time.local'), NULL), subsecond
        FROM photos JOIN fingerprints ON fingerprints.photo = id JOIN own_metadata USING (photo)
        WHERE located AND {current_condition()} ORDER BY digest"""
    rows = library.db.execute(query, (face_model, key_bytes))
    return [Shot._make((id_, os.fsdecode(path), *rest)) for id_, path, *rest in rows]


def fingerprint_of(library: Library, photo: int) -> bytes:
    return bytes(library.value("SELECT fingerprint FROM fingerprints WHERE photo = ?", photo))


def put_pairs(
    library: Library, pairs: Mapping[tuple[int, int], Mapping[int, int]], compared: list[int]
) -> None:
    """Stores pairs of versions, each with its faces from the first photo to the second."""
    with library.writing() as db:
        db.executemany(
            "INSERT OR REPLACE INTO version_pairs VALUES (?, ?, ?)",
            ((*pair, json.dumps(list(faces.items()))) for pair, faces in pairs.items()),
        )
        db.executemany("UPDATE fingerprints SET compared = 1 WHERE photo = ?", zip(compared))
