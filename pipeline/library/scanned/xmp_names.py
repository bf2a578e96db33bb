"""Tags: the names that files have given to faces, or that facekin has written into files.

Each is imported only once, so that reading an export back changes nothing and revives nothing. A tag belongs
to the face in its picture's best version, since only that face has a person.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from facekin.pipeline.areas import Area
from facekin.pipeline.library.database import Library

CORRECTION = b"\0\0"
"""Starts the rank of a name that another program corrected after the user's last word. It sorts first."""


class Waiting(NamedTuple):
    """A tag that has not been imported yet."""

    photo: int
    face: int
    name: str
    is_correction: bool


class Sought(NamedTuple):
    """A named region in which the detector found no face."""

    area: Area
    name: str
    rank: bytes


def seek(library: Library, photo: int, region: Sought) -> None:
    """Queues a region for a closer look."""
    row = (photo, *region.area, region.name, region.rank)
    library.db.execute("INSERT OR IGNORE INTO sought VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def photos_to_search(library: Library, face_model: str) -> dict[str, int]:
    """The photos with regions that wait for a closer look, each by one of its paths."""
    rows = library.db.execute(
        """SELECT min(path), id FROM photos JOIN locations ON photo = id
        WHERE id IN (SELECT photo FROM sought) AND face_model = ? AND NOT missing GROUP BY id""",
        (face_model,),
    )
    return {os.fsdecode(path): photo for path, photo in rows}


def sought_in(library: Library, photo: int) -> list[Sought]:
    query = "SELECT x, y, w, h, name, rank FROM sought WHERE photo = ? ORDER BY rank, x, y, name"
    return [Sought(Area(*row[:4]), *row[4:]) for row in library.db.execute(query, (photo,))]


def stop_seeking(library: Library, photo: int) -> None:
    library.db.execute("DELETE FROM sought WHERE photo = ?", (photo,))


def note_faceless(library: Library, photo: int, name: str) -> None:
    """Keeps a name whose region fits no face for the scan's report."""
    library.db.execute("INSERT OR IGNORE INTO faceless_tags VALUES (?, ?)", (photo, name))


def take_faceless(library: Library) -> dict[str, list[str]]:
    """The paths of the photos in which each name found no face. Each is given only once."""
    found = defaultdict(list)
    for name, photo, path in library.db.execute(
        "SELECT name, photo, min(path) FROM faceless_tags JOIN locations USING (photo) GROUP BY 1, 2"
    ).fetchall():
        if name not in names_in(library, photo):
            found[name].append(os.fsdecode(path))
    library.db.execute("DELETE FROM faceless_tags")
    return found


def names_in(library: Library, photo: int) -> list[str]:
    """The names of the tags on the photo's faces, waiting ones too."""
    return library.column("SELECT name FROM faces JOIN tags ON face IN (id, same_as) WHERE photo = ?", photo)


def names_of(library: Library, face: int) -> list[str]:
    """The names that have been imported or written for the face."""
    query = "SELECT name FROM faces JOIN tags ON face IN (id, same_as) WHERE id = ? AND state != 'waiting'"
    return library.column(query, face)


def faces_tagged(library: Library, names: Iterable[str]) -> list[int]:
    """The faces that have a tag with one of these names."""
    return [face for name in names for face in library.column("SELECT face FROM tags WHERE name = ?", name)]


def offer_tags(library: Library, names: Mapping[int, str], rank: bytes) -> None:
    """Queues names, by face, for import. One that the face has had before counts only as a correction."""
    library.db.executemany(
        """INSERT INTO tags SELECT coalesce(same_as, id), ?2, 'waiting', ?3 FROM faces WHERE id = ?1
        ON CONFLICT DO UPDATE SET state = 'waiting', rank = min(coalesce(rank, ?3), ?3)
        WHERE state = 'waiting' OR ?4""",
        ((face, name, rank, rank.startswith(CORRECTION)) for face, name in names.items()),
    )


def waiting_tags(library: Library) -> list[Waiting]:
    """By photo, and best first for each face, in an order that does not depend on the scan's."""
    query = """SELECT best.photo, best.id, name, rank FROM tags JOIN faces AS own ON own.id = face
        JOIN faces AS best ON best.id = coalesce(own.same_as, own.id) JOIN photos ON photos.id = best.photo
        WHERE state = 'waiting' ORDER BY digest, best.x, best.y, rank, name"""
    return [
        Waiting(photo, face, name, rank.startswith(CORRECTION))
        for photo, face, name, rank in library.db.execute(query)
    ]


def any_waiting(library: Library) -> bool:
    """Whether there is any tag to import or to report."""
    query = "SELECT 1 FROM tags WHERE state = 'waiting' UNION ALL SELECT 1 FROM faceless_tags LIMIT 1"
    return bool(library.value(query))


def mark_read(library: Library) -> None:
    library.db.execute("UPDATE tags SET state = 'read', rank = NULL WHERE state = 'waiting'")


def read_tags(library: Library, photo: int) -> list[tuple[int, str]]:
    """The photo's faces whose person has the name of one of their tags, with that name."""
    query = """SELECT tags.face, tags.name FROM faces JOIN tags ON tags.face = faces.id
        JOIN members ON members.face = faces.id JOIN people ON people.id = person
        WHERE faces.photo = ? AND state != 'waiting' AND people.name = tags.name"""
    return library.db.execute(query, (photo,)).fetchall()


def add_tags(library: Library, tags: Iterable[tuple[int, str]], state: str) -> None:
    """Records (face, name) pairs as `read` or `written`, unless they are known.

    A name that first came from a file so stays that file's, and an export never removes it.
    """
    with library.writing() as db:
        db.executemany(
            "INSERT OR IGNORE INTO tags SELECT coalesce(same_as, id), ?2, ?3, NULL FROM faces WHERE id = ?1",
            ((face, name, state) for face, name in tags),
        )


def all_tags(library: Library) -> defaultdict[int, dict[str, bool]]:
    """For each face of each version, the names of its tags, and whether facekin first wrote each."""
    names: defaultdict[int, dict[str, bool]] = defaultdict(dict)
    for face, name, written in library.db.execute(
        """SELECT face, name, state = 'written' FROM tags WHERE state != 'waiting' UNION ALL
        SELECT id, name, state = 'written' FROM faces JOIN tags ON face = same_as
        WHERE same_as NOT NULL AND state != 'waiting'"""
    ):
        names[face][name] = bool(written)
    return names


def copy_tags(library: Library, faces: Mapping[int, int]) -> None:
    """Gives each face that is a value the tags of the face that is its key."""
    for query in (
        "INSERT OR IGNORE INTO tags SELECT ?2, name, state, rank FROM tags WHERE face = ?1",
        """INSERT OR IGNORE INTO file_tags
        SELECT ?2, path, name, later_than, written, places FROM file_tags WHERE face = ?1""",
    ):
        library.db.executemany(query, faces.items())
