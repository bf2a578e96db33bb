"""What the exports read. Every list is in an order that does not depend on ids."""

import os
from collections import defaultdict
from typing import Any, NamedTuple

from facekin.features.records import Box
from facekin.pipeline.library.database import Library


class ExportedFace(NamedTuple):
    id: int
    box: Box
    person: int | None
    """None if the face is ungrouped or its person is ignored."""
    name: str | None


class ExportedFile(NamedTuple):
    path: str
    size: int
    mtime_ns: int
    digest: bytes
    width: int
    height: int
    orientation: int
    faces: list[ExportedFace]


def face_columns(library: Library) -> dict[str, list[Any]]:
    """A row for each face in each copy of its photo, less those that the user said are not faces."""
    return _columns(
        library,
        """SELECT path AS photo, round(x, 1) AS x, round(y, 1) AS y, round(w, 1) AS w, round(h, 1) AS h,
            person, nullif(name, '') AS name, iif(person IS NULL, NULL, round(confidence, 4)) AS confidence
        FROM locations JOIN faces USING (photo) JOIN members ON face = faces.id
        LEFT JOIN people ON people.id = person
        WHERE verdict IS NOT 'not_a_face' ORDER BY path, faces.x, faces.y""",
    )


def photo_columns(library: Library) -> dict[str, list[Any]]:
    """A row for each file, scanned or skipped."""
    return _columns(
        library,
        """SELECT path AS photo, width, height, iif(day_only, date(taken_at), taken_at) AS taken_at,
            time_source,
            iif(utc_offset IS NULL, NULL, printf('%s%02d:%02d', iif(utc_offset < 0, '-', '+'),
                abs(utc_offset) / 60, abs(utc_offset) % 60)) AS utc_offset,
            make, model, round(latitude, 6) AS latitude, round(longitude, 6) AS longitude,
            iif(missing, 'missing', status) AS status
        FROM locations LEFT JOIN photos ON photos.id = locations.photo ORDER BY path""",
    )


def files_with_faces(library: Library) -> list[ExportedFile]:
    """Every copy of every photo that has a face, missing ones too."""
    faces: defaultdict[int, list[ExportedFace]] = defaultdict(list)
    with library.reading() as db:
        for row in db.execute(
            """SELECT faces.photo, face, x, y, w, h, people.id, nullif(name, '')
            FROM faces JOIN members ON face = faces.id LEFT JOIN people ON people.id = person AND NOT ignored
            ORDER BY faces.photo, x, y"""
        ):
            faces[row[0]].append(ExportedFace(row[1], row[2:6], *row[6:]))
        rows = db.execute(
            """SELECT id, path, size, mtime_ns, digest, width, height, orientation
            FROM locations JOIN photos ON id = photo ORDER BY path"""
        )
        return [
            ExportedFile._make((os.fsdecode(row[1]), *row[2:], faces[row[0]]))
            for row in rows
            if row[0] in faces
        ]


def _columns(library: Library, query: str) -> dict[str, list[Any]]:
    cursor = library.db.execute(query)
    rows = cursor.fetchall()
    columns = {column[0]: [row[i] for row in rows] for i, column in enumerate(cursor.description)}
    return columns | {"photo": list(map(os.fsdecode, columns["photo"]))}
