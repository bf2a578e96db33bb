"""The library's counts, and the files that a scan skipped."""

import os
from typing import NamedTuple

from facekin.pipeline.library.database import Library


class Counts(NamedTuple):
    files: int
    photos: int
    """Copies count once."""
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


class SkippedFile(NamedTuple):
    path: str
    status: str
    reason: str | None


def counts(library: Library) -> Counts:
    query = """SELECT
        (SELECT count(photo) FROM locations), (SELECT count(DISTINCT photo) FROM locations),
        (SELECT count(*) FROM locations WHERE missing),
        (SELECT count(*) FROM faces) - (SELECT count(*) FROM faces WHERE photo IN (
            SELECT id FROM photos WHERE NOT EXISTS (SELECT 1 FROM locations WHERE photo = photos.id))),
        coalesce(sum(faces), 0), count(*) FILTER (WHERE NOT ignored),
        count(*) FILTER (WHERE NOT ignored AND faces = 1),
        count(name) FILTER (WHERE NOT ignored), count(*) FILTER (WHERE ignored),
        (SELECT count(*) FROM decisions),
        (SELECT count(*) FROM photos WHERE face_model != ? AND +id IN (SELECT photo FROM locations))
        FROM people WHERE faces > 0"""
    return Counts(*library.db.execute(query, (library.get("face_model"),)).fetchone())


def skipped_files(library: Library) -> list[SkippedFile]:
    query = "SELECT path, status, reason FROM locations WHERE status != 'ok' AND NOT missing ORDER BY path"
    return [SkippedFile(os.fsdecode(path), *rest) for path, *rest in library.db.execute(query)]
