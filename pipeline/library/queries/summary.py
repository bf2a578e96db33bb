"""The library's counts, and the files that a scan skipped."""

import os
from typing import NamedTuple

from facekin.pipeline.library.database import Library
from facekin.pipeline.library.decisions.log import UNDONE_MARKS

FACE_COUNT = f"""((SELECT count(*) FROM faces)
    - (SELECT count(*) FROM faces WHERE photo IN (SELECT id FROM photos WHERE NOT counted))
    - (SELECT count(*) FROM members CROSS JOIN photos ON photos.id = photo
        WHERE face IN ({UNDONE_MARKS}) AND decision IS NULL AND counted))"""
"""SQL for the number of faces in the counted photos, without those whose marking was undone."""


class Counts(NamedTuple):
    files: int
    photos: int
    """Copies and versions of one picture count once."""
    missing_files: int
    faces: int
    grouped_faces: int
    people: int
    seen_once: int
    named: int
    ignored: int
    decisions: int
    other_model_photos: int
    """Photos that wait to be embedded by the library's present face model."""
    videos: int
    """They are among the `photos` too."""


class SkippedFile(NamedTuple):
    path: str
    status: str
    reason: str | None


def counts(library: Library) -> Counts:
    query = f"""SELECT
        (SELECT count(photo) FROM locations), (SELECT count(*) FROM photos WHERE counted),
        (SELECT count(*) FROM locations WHERE missing), {FACE_COUNT},
        coalesce(sum(faces), 0), count(*) FILTER (WHERE NOT ignored),
        count(*) FILTER (WHERE NOT ignored AND faces = 1),
        count(name) FILTER (WHERE NOT ignored), count(*) FILTER (WHERE ignored),
        (SELECT count(*) FROM decisions WHERE undone IS NULL),
        (SELECT count(*) FROM photos WHERE face_model != ? AND located),
        (SELECT count(duration) FROM photos WHERE counted)
        FROM people WHERE faces > 0"""
    return Counts(*library.db.execute(query, (library.get("face_model"),)).fetchone())


def skipped_files(library: Library) -> list[SkippedFile]:
    query = """SELECT path, status, reason FROM locations
        WHERE status NOT IN ('ok', 'live') AND NOT missing ORDER BY path"""
    return [SkippedFile(os.fsdecode(path), *rest) for path, *rest in library.db.execute(query)]
