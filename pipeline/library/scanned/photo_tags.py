"""Names that are tied to no face yet: those without boxes, and those of portraits."""

import hashlib
import os
from collections.abc import Iterable
from typing import NamedTuple

from facekin.pipeline.library.database import Library
from facekin.pipeline.library.names import name_key

UNTRIED = "untried_names"
"""The setting that is true while there are names which have not been tried against a grouping."""


class Portrait(NamedTuple):
    path: str
    name: str
    face_model: str
    embedding: bytes
    match_at: float
    """The least cosine that counts as a match for that model."""


def set_photo_tags(library: Library, photo: int, names: Iterable[str], *, embedded: bool) -> None:
    """Replaces the names without boxes that come from the photo itself, or those from the files beside it."""
    where, wanted = "FROM photo_tags WHERE photo = ? AND embedded = ?", set(names)
    if wanted != set(library.column(f"SELECT name {where}", photo, embedded)):
        library.db.execute(f"DELETE {where}", (photo, embedded))
        library.db.executemany(
            "INSERT INTO photo_tags VALUES (?, ?, ?)", ((photo, embedded, n) for n in wanted)
        )
        library.set(UNTRIED, True)


def all_photo_tags(library: Library) -> list[tuple[int, str]]:
    """(photo, name) pairs, each for its picture's best version."""
    query = """SELECT DISTINCT coalesce(best, id), name FROM photo_tags JOIN photos ON id = photo
        WHERE located ORDER BY name, 1"""
    return library.db.execute(query).fetchall()


def has_loose_names(library: Library) -> bool:
    """Whether there is any name without a box, or any waiting portrait."""
    return bool(library.value("SELECT 1 FROM photo_tags UNION ALL SELECT 1 FROM portraits LIMIT 1"))


def put_portraits(library: Library, portraits: Iterable[Portrait]) -> None:
    with library.writing() as db:
        rows = ((os.fsencode(portrait.path), *portrait[1:]) for portrait in portraits)
        db.executemany("INSERT OR REPLACE INTO portraits VALUES (?, ?, ?, ?, ?)", rows)
        library.set(UNTRIED, True)


def waiting_portraits(library: Library) -> list[Portrait]:
    rows = library.db.execute(f"SELECT {', '.join(Portrait._fields)} FROM portraits ORDER BY name, path")
    return [Portrait(os.fsdecode(path), *rest) for path, *rest in rows]


def drop_portraits(library: Library, portraits: Iterable[Portrait]) -> None:
    library.db.executemany(
        "DELETE FROM portraits WHERE path = ?", ((os.fsencode(p.path),) for p in portraits)
    )


def forget_names(library: Library, names: Iterable[str]) -> None:
    """Erases these names from every table of tags, and keeps later scans from reading them again.

    A name that somebody else still has is left alone.
    """
    db, keys = library.db, {name_key(name) for name in names if name}
    keys -= set(library.column("SELECT name_key FROM people WHERE name_key NOT NULL AND faces > 0"))
    db.executemany("INSERT OR IGNORE INTO forgotten_names VALUES (?)", ((_digest(key),) for key in keys))

    def spellings(table: str, column: str = "name") -> list[tuple[str]]:
        found = library.column(f"SELECT DISTINCT {column} FROM {table} WHERE {column} > ''")
        return [(name,) for name in found if name_key(name) in keys]

    for table in (
        "tags",
        "sought",
        "faceless_tags",
        "file_tags",
        "photo_tags",
        "portraits",
        "name_questions",
    ):
        db.executemany(f"DELETE FROM {table} WHERE name = ?", spellings(table))
    unwrite = "UPDATE file_tags SET written = NULL, places = 0 WHERE written = ?"
    db.executemany(unwrite, spellings("file_tags", "written"))


def is_forgotten_name(library: Library, name: str) -> bool:
    """Whether the name was forgotten, and the user has not given it to anybody since."""
    query = """SELECT 1 FROM forgotten_names
        WHERE digest = ? AND NOT EXISTS (SELECT 1 FROM people WHERE name_key = ? AND faces > 0)"""
    return bool(library.value(query, _digest(key := name_key(name)), key))


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
