"""The names that have travelled in XMP files, so that each is imported only once."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from facekin.pipeline.areas import Area
from facekin.pipeline.library.database import Library


class Waiting(NamedTuple):
    photo: int
    face: int
    name: str


class Sought(NamedTuple):
    """A named region in which the detector found no face."""

    area: Area
    name: str
    rank: bytes


def seek(library: Library, photo: int, region: Sought) -> None:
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


def names_in(library: Library, photo: int) -> list[str]:
    """Every name that has travelled, or waits to, for one of the photo's faces."""
    return library.column("SELECT name FROM faces JOIN tags ON face = id WHERE photo = ?", photo)


def offer_tags(library: Library, names: Mapping[int, str], rank: bytes) -> None:
    """Queues names, by face, for import, unless they have travelled before."""
    library.db.executemany(
        """INSERT INTO tags VALUES (?, ?, 'waiting', ?)
        ON CONFLICT DO UPDATE SET rank = min(rank, excluded.rank) WHERE state = 'waiting'""",
        ((face, name, rank) for face, name in names.items()),
    )


def waiting_tags(library: Library) -> list[Waiting]:
    """In an order that does not depend on which worker finished first."""
    query = """SELECT photo, face, name FROM tags JOIN faces ON faces.id = face
        JOIN photos ON photos.id = photo WHERE state = 'waiting' ORDER BY digest, x, y, rank, name"""
    return list(map(Waiting._make, library.db.execute(query)))


def any_waiting(library: Library) -> bool:
    return bool(library.value("SELECT 1 FROM tags WHERE state = 'waiting' LIMIT 1"))


def mark_read(library: Library) -> None:
    library.db.execute("UPDATE tags SET state = 'read', rank = NULL WHERE state = 'waiting'")


def named_by(library: Library, decision: int | None) -> int:
    return int(library.value("SELECT count(*) FROM decided_faces WHERE decision = ?", decision))


def read_tags(library: Library, photo: int) -> list[tuple[int, str]]:
    """The photo's faces that have a name which has travelled, with that name."""
    query = """SELECT tags.face, tags.name FROM faces JOIN tags ON tags.face = faces.id
        JOIN members ON members.face = faces.id JOIN people ON people.id = person
        WHERE faces.photo = ? AND state != 'waiting' AND people.name = tags.name"""
    return library.db.execute(query, (photo,)).fetchall()


def mark_written(library: Library, tags: Iterable[tuple[int, str]]) -> None:
    """A name that first came from a file stays that file's, so an export never removes it."""
    with library.writing() as db:
        db.executemany(
            "INSERT OR IGNORE INTO tags SELECT id, ?2, 'written', NULL FROM faces WHERE id = ?1", tags
        )


def travelled(library: Library) -> defaultdict[int, dict[str, bool]]:
    """For each face, its names that have travelled, and whether facekin was the one to write each."""
    names: defaultdict[int, dict[str, bool]] = defaultdict(dict)
    for face, name, state in library.db.execute(
        "SELECT face, name, state FROM tags WHERE state != 'waiting'"
    ):
        names[face][name] = state == "written"
    return names


def carry_tags(library: Library, faces: Mapping[int, int]) -> None:
    query = "INSERT OR IGNORE INTO tags SELECT ?2, name, state, rank FROM tags WHERE face = ?1"
    library.db.executemany(query, faces.items())
