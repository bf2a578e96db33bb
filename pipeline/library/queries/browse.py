"""What the review page reads: people, faces and photos, a page at a time."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.people import MERIT, Person
from facekin.pipeline.library.queries.photo_filter import PhotoFilter, on_disk
from facekin.pipeline.library.queries.summary import FACE_COUNT

Row = dict[str, Any]
Shelf = Literal["all", "everyone", "named", "unnamed", "ignored"]
Seen = Literal["any", "often", "rarely"]
FaceShelf = Literal["unsorted", "rejected"]
Order = Literal["date", "doubt"]

RARE_PHOTOS = 2
"""An unnamed person in this many photos or fewer is most often a passer-by."""
COMPANIONS = 8

_PERSON = ", ".join(f"people.{field}" for field in Person._fields)
_FACE = "face AS id, members.photo, shot_at AS taken_at, second"
_MEMBERS = "members CROSS JOIN photos ON photos.id = members.photo CROSS JOIN faces ON faces.id = face"
_UNMARKED = "(marked AND decision IS NULL AND verdict NOT NULL)"
"""A face whose marking was undone. It is kept only for a redo."""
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


class TimedFace(NamedTuple):
    face: int
    time: int | None
    """Seconds since 1970 on the camera's clock."""


class File(NamedTuple):
    """Where a photo was scanned, and the file's size and time of change then."""

    path: Path
    size: int
    mtime_ns: int


def face_count(library: Library) -> int:
    return int(library.value(f"SELECT {FACE_COUNT}"))


def counts(library: Library) -> Row:
    """The numbers of people, named people, faces and photos."""
    return _rows(
        library,
        f"""SELECT count(*) AS people, count(name) AS named, {FACE_COUNT} AS faces,
            (SELECT count(*) FROM photos) - (SELECT count(*) FROM photos WHERE NOT counted) AS photos
        FROM people WHERE faces > 0 AND NOT ignored""",
    )[0]


def people(library: Library, shelf: Shelf, seen: Seen, text: str, window: Window) -> Row:
    """A page of people, largest first; with `text`, those whose name holds it or whose id it is."""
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
    """The people who share the most photos with this one, and in how many they are `together`."""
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


def successor(library: Library, person: int) -> int | None:
    """This person, if they have faces, or else whoever has the last face that they had."""
    query = """SELECT iif(faces > 0, id, (SELECT person FROM members WHERE face = last_face))
        FROM people WHERE id = ?"""
    found: int | None = library.value(query, person)
    return found


def shared_photos(library: Library, people: Sequence[int]) -> int:
    """How many photos hold more than one of these people. In a video one person may appear twice."""
    query = f"""SELECT count(*) FROM photos WHERE duration IS NULL AND id IN (
        SELECT photo FROM members WHERE person {IN_LIST} GROUP BY photo HAVING count(DISTINCT person) > 1)"""
    return int(library.value(query, listed(people)))


def faces_of_person(library: Library, person: int, order: Order, window: Window) -> Row:
    first = "shot_at NULLS LAST" if order == "date" else "confidence NULLS LAST"
    source = f"{_MEMBERS} WHERE person = ?"
    return _page(library, f"{_FACE}, confidence", source, f"{first}, face", window, person)


def loose_faces(library: Library, shelf: FaceShelf, window: Window) -> Row:
    """Faces that are nobody's, clearest first."""
    rejected = "IS" if shelf == "rejected" else "IS NOT"
    source = f"""{_MEMBERS} WHERE person IS NULL AND verdict {rejected} 'not_a_face' AND counted
        AND NOT {_UNMARKED}"""
    return _page(library, _FACE, source, f"{MERIT} DESC, face", window)


def clearest_first(library: Library, person: int) -> list[TimedFace]:
    """All of a person's faces, those that best stand for them first."""
    time = "CAST(strftime('%s', shot_at) AS INTEGER)"
    cover = "(SELECT best_face FROM people WHERE id = ?1)"
    query = f"""SELECT face, {time} FROM {_MEMBERS} WHERE person = ?1
        ORDER BY face = {cover} DESC, {MERIT} DESC, face"""
    return list(map(TimedFace._make, library.db.execute(query, (person,))))


def faces(library: Library, chosen: list[int]) -> list[Row]:
    """Those of the faces that exist, in the same order, each with its box and its photo's size."""
    query = f"SELECT {_FACE}, person, x, y, w, h, width, height FROM {_MEMBERS} WHERE face {IN_LIST}"
    found = {row["id"]: row for row in _rows(library, query, listed(chosen))}
    return [found[face] for face in chosen if face in found]


def neighbours(library: Library, face: int) -> list[tuple[float, float]]:
    """The centres of the other faces in a face's photo, or in view at its moment of a video."""
    query = """SELECT other.x + other.w / 2, other.y + other.h / 2
        FROM faces AS own JOIN faces AS other USING (photo)
        WHERE own.id = ?1 AND other.id != ?1
            AND (own.second IS NULL OR own.second BETWEEN other.first_second AND other.last_second)"""
    return library.db.execute(query, (face,)).fetchall()


def overlapping_face(library: Library, photo: int, box: Sequence[float]) -> int | None:
    """The photo's face whose box and this one each hold the other's centre, if there is one."""
    left, top, width, height = box
    query = f"""SELECT id FROM faces CROSS JOIN members ON face = id WHERE faces.photo = ? AND NOT {_UNMARKED}
        AND abs(x + w / 2 - ?) < min(w, ?) / 2 AND abs(y + h / 2 - ?) < min(h, ?) / 2 ORDER BY id"""
    face: int | None = library.value(query, photo, left + width / 2, width, top + height / 2, height)
    return face


def embedded_faces(library: Library, person: int, step: int = 1) -> list[tuple[int, int, bytes]]:
    """A person's faces, photos (-1 for a video) and embeddings, less any made by another face model.

    With a `step`, about one face in so many.
    """
    source = f"{_MEMBERS} CROSS JOIN vectors USING (face) WHERE person = ? AND face_model = ?"
    photo = "iif(duration IS NULL, members.photo, -1)"
    query = f"SELECT face, {photo}, embedding FROM {source} AND members.face % ? = 0"
    return library.db.execute(query, (person, library.get("face_model"), step)).fetchall()


def thumbnails(library: Library, faces: Sequence[int]) -> list[tuple[int, bytes]]:
    query = f"SELECT face, jpeg FROM thumbnails WHERE face {IN_LIST}"
    return library.db.execute(query, (listed(faces),)).fetchall()


def photos(library: Library, wanted: PhotoFilter, window: Window) -> Row:
    """A page of the photos and videos that pass a filter, oldest first and the undated last."""
    where, values = on_disk(wanted)
    source, order = f"photos WHERE {where}", "shot_at NULLS LAST, id"
    # A video is shown at a moment with someone who was asked for, or else with anyone.
    face = f"""iif(duration IS NULL, NULL, (SELECT {{}} FROM faces CROSS JOIN members ON face = faces.id
        WHERE faces.photo = photos.id AND verdict IS NOT 'not_a_face'
        ORDER BY person IN ({", ".join(map("{:d}".format, wanted.people))}) DESC, {MERIT} DESC LIMIT 1))"""
    moment = ", ".join(f"{face.format(column)} AS {column}" for column in ("face", "second"))
    columns = f"id, shot_at AS taken_at, duration, {moment}"
    return _page(library, columns, source, order, window, *values)


def photo(library: Library, photo: int) -> Row | None:
    """A photo's details, with its faces from left to right, or a video's in order of time."""
    columns = "id, width, height, shot_at AS taken_at, day_only, make, model, duration"
    for found in _rows(library, f"SELECT {columns} FROM photos WHERE id = ?", photo):
        query = f"""SELECT faces.id, x, y, w, h, second, person, name, verdict IS 'not_a_face' AS rejected
            FROM faces JOIN members ON face = faces.id LEFT JOIN people ON people.id = person
            WHERE faces.photo = ? AND NOT {_UNMARKED}
            ORDER BY rejected, second, x"""
        return found | {"faces": _rows(library, query, photo)}
    return None


def is_video(library: Library, photo: int) -> bool:
    return bool(library.value("SELECT duration NOT NULL FROM photos WHERE id = ?", photo))


def digest(library: Library, photo: int) -> bytes | None:
    found: bytes | None = library.value("SELECT digest FROM photos WHERE id = ?", photo)
    return found


def files(library: Library, photo: int) -> list[File]:
    """Where a photo was last seen, likeliest first."""
    query = "SELECT path, size, mtime_ns FROM locations WHERE photo = ? ORDER BY missing, path"
    return [File(Path(os.fsdecode(path)), *rest) for path, *rest in library.db.execute(query, (photo,))]


def lesser_versions(library: Library, photo: int) -> list[str]:
    """The paths of the picture's other versions, such as a resized copy."""
    query = """SELECT path FROM photos CROSS JOIN locations ON photo = id
        WHERE best = ? AND NOT missing ORDER BY path"""
    return list(map(os.fsdecode, library.column(query, photo)))


def decisions(library: Library, window: Window) -> Row:
    """A page of decisions, newest first, each with a face that it is about and whether it is `undone`."""
    face = """coalesce(
        (SELECT face FROM decided_faces WHERE decision = decisions.id AND picked
            AND kind IN ('move', 'split', 'mark', 'not_a_face', 'is_a_face', 'cover')),
        (SELECT best_face FROM decided_people JOIN people ON people.id = person
            WHERE decision = decisions.id AND best_face),
        (SELECT face FROM decided_faces WHERE decision = decisions.id))"""
    return _page(
        library,
        f"id, text, made_at, undone NOT NULL AS undone, {face} AS face",
        "decisions",
        "id DESC",
        window,
    )


def _searchable(text: str | None) -> str:
    """The text without case or accents, so that `zoe` finds Zoë."""
    letters = unicodedata.normalize("NFKD", " ".join((text or "").casefold().split()))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _page(library: Library, columns: str, source: str, order: str, window: Window, *values: object) -> Row:
    """The `items` in a window of a query, and the `total` that it has."""
    items = _rows(
        library, f"SELECT {columns} FROM {source} ORDER BY {order} LIMIT ? OFFSET ?", *values, *window
    )
    return {"items": items, "total": library.value(f"SELECT count(*) FROM {source}", *values)}


def _rows(library: Library, query: str, *values: object) -> list[Row]:
    cursor = library.db.execute(query, values)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]
