"""Finding and listing people, and keeping their stored counts true."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from facekin.pipeline.errors import UserError
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.names import name_key

MERIT = "coalesce(members.confidence, 1) * faces.score * faces.quality * min(faces.w, 112)"
"""How well a face stands for its person. Past the embedder's 112 px, a larger face is no better."""


class Person(NamedTuple):
    id: int
    name: str | None
    ignored: bool
    faces: int
    photos: int
    best_face: int | None
    first_seen: str | None
    last_seen: str | None
    born: str | None = None
    """YYYY-MM-DD."""
    cover: int | None = None
    """The face that the user chose. While it is theirs, it is also `best_face`."""

    @property
    def label(self) -> str:
        return self.name or f"person {self.id}"


def list_people(
    library: Library, *, ignored: bool = False, min_faces: int = 1, limit: int | None = None
) -> list[Person]:
    """The people who are not ignored (or those who are), from the most faces down."""
    return _people(
        library,
        "ignored = ? AND faces >= ? ORDER BY faces DESC, id LIMIT ?",
        ignored,
        min_faces,
        -1 if limit is None else limit,
    )


def get_person(library: Library, person: int) -> Person:
    for found in _people(library, f"id {IN_LIST}", listed([person])):
        return found
    raise UserError(f"there is no person {person} (any more); `facekin people` lists them")


def person_named(library: Library, name: str) -> Person | None:
    return next(iter(_people(library, "name_key = ? ORDER BY faces DESC", name_key(name))), None)


def find_person(library: Library, text: str) -> Person:
    """The person with this id (`12` or `#12`) or this name, in any letter case."""
    named = person_named(library, text)
    if number := re.fullmatch(r"\s*(#?)([0-9]{1,18})\s*", text):
        if named is None or number[1]:
            return get_person(library, int(number[2]))
        if _people(library, "id = ? AND id != ?", int(number[2]), named.id):
            raise UserError(
                f"{text} is both an id and a name: write '#{number[2]}' for the id, "
                f"or '#{named.id}' for the person of that name"
            )
    if named is None:
        from difflib import get_close_matches

        names = dict(
            library.db.execute("SELECT name_key, name FROM people WHERE name_key > '' AND faces > 0")
        )
        close = get_close_matches(name_key(text), names, n=1)
        hint = f"did you mean {names[close[0]]}?" if close else "`facekin people` lists names and ids"
        raise UserError(f"nobody is named {text}; {hint}")
    return named


def faces_of(library: Library, person: int) -> list[int]:
    return library.column("SELECT face FROM members WHERE person = ? ORDER BY face", person)


def new_person(library: Library) -> int:
    """Adds a person with no faces, and returns their id."""
    person: int = library.column("INSERT INTO people DEFAULT VALUES RETURNING id")[0]
    return person


def recount(library: Library, people: Iterable[int | None]) -> None:
    """Brings these people's counts, dates and best face up to date."""
    library.db.execute(
        f"""UPDATE people SET
            (faces, photos, first_seen, last_seen) = (
                SELECT count(*), count(DISTINCT photo), min(shot_at), max(shot_at)
                FROM members JOIN photos ON photos.id = photo WHERE person = people.id),
            best_face = coalesce(
                (SELECT face FROM members WHERE face = people.cover AND person = people.id),
                (SELECT face FROM members JOIN faces ON faces.id = face WHERE person = people.id
                    ORDER BY {MERIT} DESC LIMIT 1))
        WHERE id {IN_LIST}""",
        (listed({person for person in people if person is not None}),),
    )


def _people(library: Library, condition: str, *parameters: object) -> list[Person]:
    query = f"SELECT {', '.join(Person._fields)} FROM people WHERE faces > 0 AND {condition}"
    return [Person._make((*row[:2], bool(row[2]), *row[3:])) for row in library.db.execute(query, parameters)]


def miscounted(library: Library) -> list[int]:
    """The people who have gained or lost faces since they were last counted."""
    return library.column(
        "SELECT id FROM people WHERE faces != (SELECT count(*) FROM members WHERE person = id)"
    )


def lookalikes(library: Library, person: int) -> list[Person]:
    """The unnamed people whom the last grouping nearly merged with this one, likeliest first."""
    others = library.column(
        """SELECT one.person + other.person - ?1 FROM suggestions
        CROSS JOIN members AS one ON one.face = a CROSS JOIN members AS other ON other.face = b
        WHERE ?1 IN (one.person, other.person) AND one.person != other.person
        GROUP BY 1 ORDER BY max(suggestions.confidence) DESC""",
        person,
    )
    return [who for other in others for who in _people(library, "id = ? AND name IS NULL", other)]
