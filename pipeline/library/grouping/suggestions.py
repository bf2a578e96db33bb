"""What the last grouping was unsure of and no decision has settled: near merges, and doubtful faces."""

import json
from contextlib import closing
from typing import NamedTuple

from facekin.pipeline.library.database import IN_LIST, Library, listed

SURE = 0.9
"""The confidence from which a face is not worth a second look."""


class Side(NamedTuple):
    """One side of a suggestion: a person, or a face that is nobody's."""

    person: int | None
    face: int
    faces: int
    named: bool
    width: float
    """Of the clearest face, in pixels."""


class OpenSuggestion(NamedTuple):
    subject: Side
    """The side with a name, or else the larger."""
    candidate: Side
    confidence: float
    id: int


class Doubt(NamedTuple):
    person: int
    faces: int
    """How many the person has."""
    face: int
    width: float
    confidence: float


def open_suggestions(library: Library, limit: int | None = None) -> list[OpenSuggestion]:
    """Largest gain first, one for each pair of people, leaving out whatever a decision has answered."""
    columns = ", ".join(
        f"""{end}_is.id, {end}, coalesce({end}_is.faces, 1), {end}_is.name NOT NULL,
        (SELECT w FROM faces WHERE id = coalesce({end}_is.best_face, {end}))"""
        for end in "ab"
    )
    query = f"""SELECT {columns}, suggestions.confidence, suggestions.id FROM suggestions
        CROSS JOIN members AS one ON one.face = a LEFT JOIN people AS a_is ON a_is.id = one.person
        CROSS JOIN members AS other ON other.face = b LEFT JOIN people AS b_is ON b_is.id = other.person
        WHERE a_is.id IS NOT b_is.id AND (a_is.name IS NULL OR b_is.name IS NULL)
            AND a_is.ignored IS NOT 1 AND b_is.ignored IS NOT 1
            AND one.verdict IS NOT 'not_a_face' AND other.verdict IS NOT 'not_a_face'
        ORDER BY gain DESC, suggestions.id"""
    found: list[OpenSuggestion] = []
    with library.reading() as db, closing(db.execute(query)) as rows:
        closed = _kept_apart(library)
        for row in rows:
            if len(found) == limit:
                break
            one, other = Side._make(row[:5]), Side._make(row[5:10])
            a, b = one.person or -one.face, other.person or -other.face
            if (pair := (a, b) if a < b else (b, a)) not in closed:
                closed.add(pair)
                if (one.named, one.faces, a) < (other.named, other.faces, b):
                    one, other = other, one
                found.append(OpenSuggestion(one, other, *row[10:]))
    return found


def reasons(library: Library, suggestion: int) -> list[str]:
    return list(json.loads(library.value("SELECT reasons FROM suggestions WHERE id = ?", suggestion)))


def doubtful_faces(library: Library, least_width: float, limit: int) -> list[Doubt]:
    """The least certain faces of people who are not ignored. One that the user confirmed is certain."""
    query = f"""SELECT person, people.faces, face, w, confidence FROM members
        CROSS JOIN people ON people.id = person CROSS JOIN faces ON faces.id = face
        WHERE confidence < {SURE} AND NOT ignored AND face != best_face AND w >= ?
        ORDER BY confidence, face LIMIT ?"""
    return list(map(Doubt._make, library.db.execute(query, (least_width, limit))))


def vouched_for(library: Library, faces: list[int]) -> bool:
    """Whether the user put or confirmed any of these faces where it is now."""
    query = f"""SELECT 1 FROM decided_faces AS decided JOIN members USING (face, person)
        WHERE face {IN_LIST} AND (picked OR was IS NOT person) AND decided.decision NOT IN undone"""
    return bool(library.value(query, listed(faces)))


def _kept_apart(library: Library) -> set[tuple[int, int]]:
    """The pairs of people that decisions keep apart, smaller first. A face of nobody's is minus its id."""
    query = """SELECT DISTINCT min(first, second), max(first, second) FROM (
            SELECT coalesce(one.person, -a) AS first, coalesce(other.person, -b) AS second FROM apart
            JOIN members AS one ON one.face = a JOIN members AS other ON other.face = b)
        WHERE first != second"""
    return set(library.db.execute(query))
