"""What the review page and `facekin photos` read: people, faces and photos, a page at a time."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.people import MERIT, Person
from facekin.pipeline.library.queries.photo_filter import TAKEN_AT, PhotoFilter, on_disk

Row = dict[str, Any]
Shelf = Literal["all", "everyone", "named", "unnamed", "ignored"]
Seen = Literal["any", "often", "rarely"]
FaceShelf = Literal["unsorted", "rejected"]
Order = Literal["date", "doubt"]
Timeline = list[tuple[int, int | None]]
"""Faces in order of time, each with its second if that is known."""

RARE_PHOTOS = 2
"""An unnamed person in this many photos or fewer is most often a passer-by."""
COMPANIONS = 8

_PERSON = ", ".join(f"people.{field}" for field in Person._fields)
_FACE = f"face AS id, members.photo, {TAKEN_AT} AS taken_at"
_MEMBERS = "members CROSS JOIN photos ON photos.id = members.photo"
_SHELVES = {
    "all": "TRUE",
    "everyone": "NOT ignored",
    "named": "name NOT NULL",
    "unnamed": "name IS NULL AND NOT ignored",
    "ignored": "ignored",
}
_OFTEN = f"(name NOT NULL OR photos > {RARE_PHOTOS})"
_SEEN = {"any": "TRUE", "often": _OFTEN, "rarely": f"NOT {_OFTEN}"}


class Window(NamedTuple):
    limit: int = -1
    offset: int = 0


def counts(library: Library) -> Row:
    return _rows(
        library,
        """SELECT count(*) AS people, count(name) AS named, (SELECT count(*) FROM faces) AS faces,
            (SELECT count(*) FROM photos) - (SELECT count(*) FROM photos WHERE NOT counted) AS photos
        FROM people WHERE faces > 0 AND NOT ignored""",
    )[0]


def people(library: Library, shelf: Shelf, seen: Seen, text: str, window: Window) -> Row:
    """From the most faces down; with `text`, those whose name holds it or whose id it is."""
    where, order = f"faces > 0 AND {_SHELVES[shelf]} AND {_SEEN[seen]}", "faces DESC, id"
    if not (wanted := _searchable(text)):
        return _page(library, _PERSON, f"people WHERE {where}", order, window)
    library.db.create_function("searchable", 1, _searchable, deterministic=True)
    digits = re.fullmatch(r"(?:#|person )?([0-9]{1,18})", wanted)
    number = f"id = {int(digits[1]) if digits else 0}"
    where += f" AND (name NOT NULL AND instr(searchable(name), ?1) OR {number})"
    order = f"{number} DESC, searchable(name) = ?1 DESC, instr(searchable(name), ?1) = 1 DESC, {order}"
    return _page(library, _PERSON, f"people WHERE {where}", order, window, wanted)


def companions(library: Library, person: int) -> list[Row]:
    return _rows(
        library,
        f"""SELECT {_PERSON}, together FROM (
            SELECT other.person, count(DISTINCT own.photo) AS together FROM members AS own
            CROSS JOIN faces ON faces.photo = own.photo CROSS JOIN members AS other ON other.face = faces.id
            WHERE own.person = ?1 AND other.person != ?1 GROUP BY other.person)
        CROSS JOIN people ON people.id = person WHERE NOT ignored
        ORDER BY together DESC, people.faces DESC, people.id LIMIT {COMPANIONS}""",
        person,
    )


def person_of(library: Library, face: int) -> int | None:
    person: int | None = library.value("SELECT person FROM members WHERE face = ?", face)
    return person


def faces_of_person(library: Library, person: int, order: Order, window: Window) -> Row:
    first = f"{TAKEN_AT} NULLS LAST" if order == "date" else "confidence NULLS LAST"
    source = f"{_MEMBERS} WHERE person = ?"
    return _page(library, f"{_FACE}, confidence", source, f"{first}, face", window, person)


def loose_faces(library: Library, shelf: FaceShelf, window: Window) -> Row:
    """Faces that are nobody's, clearest first."""
    rejected = "IS" if shelf == "rejected" else "IS NOT"
    source = f"""{_MEMBERS} CROSS JOIN faces ON faces.id = face
        WHERE person IS NULL AND verdict {rejected} 'not_a_face' AND counted"""
    return _page(library, _FACE, source, f"{MERIT} DESC, face", window)


def timeline(library: Library, person: int) -> Timeline:
    second = f"CAST(strftime('%s', {TAKEN_AT}) AS INTEGER)"
    query = f"SELECT face, {second} FROM {_MEMBERS} WHERE person = ? ORDER BY 2, face"
    return library.db.execute(query, (person,)).fetchall()


def faces(library: Library, chosen: list[int]) -> list[Row]:
    rows = _rows(library, f"SELECT {_FACE} FROM {_MEMBERS} WHERE face {IN_LIST}", listed(chosen))
    return sorted(rows, key=lambda row: chosen.index(row["id"]))


def embedded_faces(library: Library, person: int) -> list[tuple[int, int, bytes]]:
    """A person's faces, photos and embeddings, less any that wait for a change of model to reach them."""
    source = f"{_MEMBERS} CROSS JOIN vectors USING (face) WHERE person = ? AND face_model = ?"
    query = f"SELECT face, members.photo, embedding FROM {source}"
    return library.db.execute(query, (person, library.get("face_model"))).fetchall()


def thumbnails(library: Library, faces: Sequence[int]) -> list[tuple[int, bytes]]:
    query = f"SELECT face, jpeg FROM thumbnails WHERE face {IN_LIST}"
    return library.db.execute(query, (listed(faces),)).fetchall()


def photos(library: Library, wanted: PhotoFilter, window: Window) -> Row:
    """Oldest first, and those without a date last."""
    where, values = on_disk(wanted)
    source, order = f"photos WHERE {where}", f"{TAKEN_AT} NULLS LAST, id"
    return _page(library, f"id, {TAKEN_AT} AS taken_at", source, order, window, *values)


def photo(library: Library, photo: int) -> Row | None:
    """A photo's details, with its faces from left to right."""
    columns = f"id, width, height, {TAKEN_AT} AS taken_at, day_only, make, model"
    for found in _rows(library, f"SELECT {columns} FROM photos WHERE id = ?", photo):
        query = """SELECT faces.id, x, y, w, h, person, name, verdict IS 'not_a_face' AS rejected
            FROM faces JOIN members ON face = faces.id LEFT JOIN people ON people.id = person
            WHERE faces.photo = ? ORDER BY rejected, x"""
        return found | {"faces": _rows(library, query, photo)}
    return None


def digest(library: Library, photo: int) -> bytes | None:
    found: bytes | None = library.value("SELECT digest FROM photos WHERE id = ?", photo)
    return found


def files(library: Library, photo: int) -> list[tuple[Path, int]]:
    """Where a photo was last seen, likeliest first, with each file's size."""
    rows = library.db.execute(
        "SELECT path, size FROM locations WHERE photo = ? ORDER BY missing, path", (photo,)
    )
    return [(Path(os.fsdecode(path)), size) for path, size in rows]


def decisions(library: Library, window: Window) -> Row:
    """Newest first, each with a face that it is about."""
    face = """coalesce(
        (SELECT face FROM decided_faces WHERE decision = decisions.id AND picked
            AND kind IN ('move', 'split', 'mark', 'not_a_face')),
        (SELECT best_face FROM decided_people JOIN people ON people.id = person
            WHERE decision = decisions.id AND best_face),
        (SELECT face FROM decided_faces WHERE decision = decisions.id))"""
    return _page(library, f"id, text, made_at, {face} AS face", "decisions", "id DESC", window)


def _searchable(text: str | None) -> str:
    """Without case or accents, so that `zoe` finds Zoë."""
    letters = unicodedata.normalize("NFKD", " ".join((text or "").casefold().split()))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _page(library: Library, columns: str, source: str, order: str, window: Window, *values: object) -> Row:
    items = _rows(
        library, f"SELECT {columns} FROM {source} ORDER BY {order} LIMIT ? OFFSET ?", *values, *window
    )
    return {"items": items, "total": library.value(f"SELECT count(*) FROM {source}", *values)}


def _rows(library: Library, query: str, *values: object) -> list[Row]:
    cursor = library.db.execute(query, values)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]
