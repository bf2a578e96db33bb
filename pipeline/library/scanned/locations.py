"""Where the photos are, and which files were skipped."""

import os
from collections.abc import Iterable
from typing import Literal, NamedTuple

from facekin.features.records import Metadata
from facekin.pipeline.library.database import Library

Status = Literal["ok", "failed", "unreadable", "video", "placeholder", "forgotten"]
"""`failed` is the file's own fault and holds until it changes; `unreadable` is tried again by each scan."""


class Location(NamedTuple):
    photo: int | None
    size: int
    mtime_ns: int
    status: Status
    reason: str | None = None
    missing: bool = False
    sidecars: str = ""


def all_locations(library: Library) -> dict[str, Location]:
    query = "SELECT path, photo, size, mtime_ns, status, reason, missing, sidecars FROM locations"
    return {os.fsdecode(row[0]): Location._make(row[1:]) for row in library.db.execute(query)}


def paths_of(library: Library, photo: int) -> list[tuple[str, bool]]:
    """Each with whether it is missing."""
    rows = library.db.execute("SELECT path, missing FROM locations WHERE photo = ?", (photo,))
    return [(os.fsdecode(path), missing) for path, missing in rows]


def missing_paths(library: Library) -> list[str]:
    return list(
        map(os.fsdecode, library.column("SELECT path FROM locations WHERE missing AND photo NOT NULL"))
    )


def former_photo(library: Library, path: str) -> int | None:
    """The photo that the file held when it could last be read."""
    photo: int | None = library.value(
        "SELECT coalesce(l.photo, d.photo) FROM locations l LEFT JOIN damaged d USING (path) WHERE path = ?",
        os.fsencode(path),
    )
    return photo


def put_location(library: Library, path: str, location: Location, context: Metadata | None = None) -> None:
    """`context` is the photo's time and place as seen from this path; `settle_contexts` applies it."""
    key, db = os.fsencode(path), library.db
    former = former_photo(library, path) if location.photo is None else None
    db.execute(
        """INSERT INTO locations (path, photo, size, mtime_ns, status, reason, missing, sidecars)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (path) DO UPDATE
        SET (photo, size, mtime_ns, status, reason, missing, sidecars) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)""",
        (key, *location),
    )
    db.execute("DELETE FROM damaged WHERE path = ?", (key,))
    if former:
        db.execute("INSERT INTO damaged VALUES (?, ?)", (key, former))
    if context:
        time = context.time
        when = (None, None, False, None) if time is None else (
            time.local.isoformat(timespec="seconds"), time.source, time.precision == "day", time.utc_offset
        )  # fmt: skip
        db.execute(
            "INSERT OR REPLACE INTO contexts VALUES (?, ?, ?, ?, ?, ?, ?, 0)",
            (key, *when, context.latitude, context.longitude),
        )


def settle_contexts(library: Library, photos: Iterable[int]) -> None:
    """Gives each photo the best time and place among its copies, whatever order they were found in."""
    known = "FROM locations JOIN contexts USING (path) WHERE photo = ?1 ORDER BY"
    library.db.executemany(
        f"""UPDATE photos SET
        (taken_at, time_source, day_only, utc_offset) = (SELECT taken_at, time_source, day_only, utc_offset
            {known} taken_at IS NULL, time_source = 'scanner', day_only, time_source = 'name', path LIMIT 1),
        (latitude, longitude) = (SELECT latitude, longitude {known} latitude IS NULL, path LIMIT 1)
        WHERE id = ?1 AND EXISTS (SELECT 1 {known} path)""",
        ((photo,) for photo in photos),
    )


def set_missing(library: Library, paths: Iterable[str], missing: bool) -> None:
    rows = ((missing, os.fsencode(path)) for path in paths)
    library.db.executemany("UPDATE locations SET missing = ? WHERE path = ?", rows)


def drop_locations(library: Library, paths: Iterable[str]) -> None:
    library.db.executemany("DELETE FROM locations WHERE path = ?", ((os.fsencode(path),) for path in paths))


def other_files(library: Library) -> dict[str, tuple[int, int]]:
    """Size and modification time, by path."""
    return {os.fsdecode(row[0]): row[1:] for row in library.db.execute("SELECT * FROM other_files")}


def note_other_files(library: Library, gone: Iterable[str], new: Iterable[tuple[str, int, int]]) -> None:
    library.db.executemany("DELETE FROM other_files WHERE path = ?", ((os.fsencode(path),) for path in gone))
    rows = ((os.fsencode(path), size, mtime_ns) for path, size, mtime_ns in new)
    library.db.executemany("INSERT OR REPLACE INTO other_files VALUES (?, ?, ?)", rows)
