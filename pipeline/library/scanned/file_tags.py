"""What each file calls each face, as facekin last read or wrote it, and where facekin has exported to."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.library.database import Library


class FileTag(NamedTuple):
    name: str | None = None
    """Empty if the file does not name the face. None if facekin has not seen what the file holds."""
    later_than: int | None = None
    """Another program put that name there after all the decisions up to this id."""
    written: str | None = None
    """The name that facekin has written there."""
    places: int = 0
    """A bit for each keyword list that facekin added `written` to, and one if it added the region."""


def names_in_file(library: Library, photo: int, path: str) -> dict[int, str]:
    """What the file was last known to call the photo's faces."""
    query = "SELECT face, name FROM faces JOIN file_tags ON face = id WHERE photo = ? AND path = ?"
    rows = library.db.execute(query, (photo, os.fsencode(path)))
    return {face: name for face, name in rows if name is not None}


def note_read(library: Library, face: int, path: str, name: str, *, is_latest: bool) -> None:
    """Records a change that a scan found. `is_latest`: it was made after the user's decisions."""
    library.db.execute(
        """INSERT INTO file_tags (face, path, name, later_than)
        VALUES (?, ?, ?, iif(?, (SELECT coalesce(max(id), 0) FROM decisions), NULL))
        ON CONFLICT DO UPDATE SET name = excluded.name, later_than = excluded.later_than""",
        (face, os.fsencode(path), name, is_latest),
    )


def accept(library: Library, names: Iterable[tuple[int, str]]) -> None:
    """Marks the files' (face, name) pairs as imported, so that an export may overrule them after an undo."""
    library.db.executemany(
        """UPDATE file_tags SET later_than = NULL
        WHERE name = ?2 AND face IN (SELECT ?1 UNION SELECT id FROM faces WHERE same_as = ?1)""",
        names,
    )


def put_file_tags(library: Library, tags: Iterable[tuple[int, str, FileTag]]) -> None:
    """Stores (face, path, tag) rows."""
    with library.writing() as db:
        db.executemany(
            "INSERT OR REPLACE INTO file_tags SELECT id, ?2, ?3, ?4, ?5, ?6 FROM faces WHERE id = ?1",
            ((face, os.fsencode(path), *tag) for face, path, tag in tags),
        )


def all_file_tags(library: Library) -> defaultdict[int, dict[str, FileTag]]:
    """By face, then by path."""
    found: defaultdict[int, dict[str, FileTag]] = defaultdict(dict)
    for face, path, *tag in library.db.execute(
        f"SELECT face, path, {', '.join(FileTag._fields)} FROM file_tags"
    ):
        found[face][os.fsdecode(path)] = FileTag(*tag)
    return found


def note_exported(library: Library, people: Mapping[Path, int]) -> None:
    """Records whose each exported folder or archive is."""
    with library.writing() as db:
        rows = ((os.fsencode(path), person) for path, person in people.items())
        db.executemany("INSERT OR REPLACE INTO exported_people VALUES (?, ?)", rows)


def drop_exported(library: Library, paths: Iterable[Path]) -> None:
    with library.writing() as db:
        db.executemany("DELETE FROM exported_people WHERE path = ?", zip(map(os.fsencode, paths)))


def exported_people(library: Library) -> dict[Path, int | None]:
    """The person of each exported folder or archive; None if they have since been merged into another."""
    query = "SELECT path, id FROM exported_people LEFT JOIN people ON id = person AND faces > 0"
    return {Path(os.fsdecode(path)): person for path, person in library.db.execute(query)}
