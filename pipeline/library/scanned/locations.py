"""Where the photos are, and which files were skipped."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from facekin.features.records import Metadata, TimeSource
from facekin.pipeline.library.database import Library

Status = Literal[
    "ok",
    "incomplete",
    "live",
    "failed",
    "unreadable",
    "unsupported",
    "hidden",
    "video",
    "placeholder",
    "forgotten",
]
"""Only `ok` and `incomplete` files hold a photo. docs/scanning.md says what each status means."""

_TIME_ORDER = f"""taken_at IS NULL, NOT corrected, time_source = 'scanner', day_only,
    instr(' {" ".join(get_args(TimeSource))} ', ' ' || time_source || ' '), taken_at"""
"""From the most trusted time to the least. Among equals, a copy is never older than its original."""


class Location(NamedTuple):
    photo: int | None
    size: int
    mtime_ns: int
    status: Status
    reason: str | None = None
    missing: bool = False
    sidecars: str = ""
    still: bytes | None = None
    """For the clip of a Live Photo, the path of its still."""


def all_locations(library: Library) -> dict[str, Location]:
    query = f"SELECT path, {', '.join(Location._fields)} FROM locations"
    return {os.fsdecode(row[0]): Location._make(row[1:]) for row in library.db.execute(query)}


def paths_of(library: Library, photo: int) -> list[tuple[str, bool]]:
    """The files that hold the photo, each with whether it is missing."""
    rows = library.db.execute("SELECT path, missing FROM locations WHERE photo = ?", (photo,))
    return [(os.fsdecode(path), missing) for path, missing in rows]


def any_within(library: Library, folder: Path) -> bool:
    """Whether the library has a record of any file in the folder."""
    prefix = os.fsencode(folder).rstrip(os.sep.encode()) + os.sep.encode()
    beyond = prefix[:-1] + bytes([prefix[-1] + 1])
    return bool(library.value("SELECT 1 FROM locations WHERE path > ? AND path < ?", prefix, beyond))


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
    """Records a file. `context` is its photo's time and place as seen from there; see `settle_contexts`."""
    key, db = os.fsencode(path), library.db
    former = former_photo(library, path) if location.photo is None and not location.still else None
    db.execute(
        """INSERT INTO locations (path, photo, size, mtime_ns, status, reason, missing, sidecars, still)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (path) DO UPDATE
        SET (photo, size, mtime_ns, status, reason, missing, sidecars, still)
            = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)""",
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
            "INSERT OR REPLACE INTO contexts VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (key, *when, context.latitude, context.longitude, bool(time and time.corrected)),
        )


def settle_contexts(library: Library, photos: Iterable[int]) -> None:
    """Gives every version of these pictures the best time and place among all their files."""
    best = "(SELECT coalesce(best, id) FROM photos WHERE id = ?1)"
    versions = f"(SELECT {best} UNION ALL SELECT id FROM photos WHERE best = {best})"
    known = f"FROM locations JOIN contexts USING (path) WHERE photo IN {versions}"
    library.db.executemany(
        f"""UPDATE photos SET
        (taken_at, time_source, day_only, utc_offset) = (
            SELECT taken_at, time_source, day_only, utc_offset {known} ORDER BY {_TIME_ORDER}, path LIMIT 1),
        (latitude, longitude) = (SELECT latitude, longitude {known} ORDER BY latitude IS NULL, path LIMIT 1)
        WHERE id IN {versions} AND EXISTS (SELECT 1 {known})""",
        zip(photos),
    )


def live_stills(library: Library, live_id: str | None) -> list[str]:
    """The files that hold the still of this Live Photo."""
    query = """SELECT path FROM photos JOIN locations ON photo = id
        WHERE live_id = ? AND duration IS NULL AND NOT missing ORDER BY path"""
    return list(map(os.fsdecode, library.column(query, live_id)))


def set_missing(library: Library, paths: Iterable[str], missing: bool) -> None:
    rows = ((missing, os.fsencode(path)) for path in paths)
    library.db.executemany("UPDATE locations SET missing = ? WHERE path = ?", rows)


def drop_locations(library: Library, paths: Iterable[str]) -> None:
    library.db.executemany("DELETE FROM locations WHERE path = ?", ((os.fsencode(path),) for path in paths))


def other_files(library: Library) -> dict[str, tuple[int, int]]:
    """The size and modification time, by path, of the files found to be neither photos nor videos."""
    return {os.fsdecode(row[0]): row[1:] for row in library.db.execute("SELECT * FROM other_files")}


def note_other_files(library: Library, gone: Iterable[str], new: Iterable[tuple[str, int, int]]) -> None:
    library.db.executemany("DELETE FROM other_files WHERE path = ?", ((os.fsencode(path),) for path in gone))
    rows = ((os.fsencode(path), size, mtime_ns) for path, size, mtime_ns in new)
    library.db.executemany("INSERT OR REPLACE INTO other_files VALUES (?, ?, ?)", rows)
