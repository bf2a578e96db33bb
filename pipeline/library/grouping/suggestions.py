"""The "Same person?" questions that are still open."""

import json
from contextlib import closing
from typing import NamedTuple

from facekin.pipeline.library.database import Library


class OpenSuggestion(NamedTuple):
    a: int
    b: int
    """Two people."""
    face_a: int
    face_b: int
    confidence: float
    gain: float
    reasons: tuple[str, ...]


def open_suggestions(library: Library, limit: int | None = None) -> list[OpenSuggestion]:
    """Largest gain first, leaving out whatever a decision has answered."""
    found: list[OpenSuggestion] = []
    query = """SELECT first.id, second.id, a, b, suggestions.confidence, gain, reasons
        FROM suggestions
        CROSS JOIN members AS one ON one.face = a CROSS JOIN people AS first ON first.id = one.person
        CROSS JOIN members AS other ON other.face = b CROSS JOIN people AS second ON second.id = other.person
        WHERE first.id != second.id AND NOT (first.ignored OR second.ignored)
            AND (first.name IS NULL OR second.name IS NULL)
        ORDER BY gain DESC, suggestions.id"""
    with library.reading() as db, closing(db.execute(query)) as rows:
        closed = people_kept_apart(library)
        for a, b, face_a, face_b, confidence, gain, reasons in rows:
            if len(found) == limit:
                break
            if (pair := (min(a, b), max(a, b))) not in closed:
                closed.add(pair)
                found.append(
                    OpenSuggestion(a, b, face_a, face_b, confidence, gain, tuple(json.loads(reasons)))
                )
    return found


def people_kept_apart(library: Library) -> set[tuple[int, int]]:
    """Pairs of people, the smaller id first."""
    return set(
        library.db.execute(
            """SELECT DISTINCT min(one.person, other.person), max(one.person, other.person) FROM apart
            JOIN members AS one ON one.face = a JOIN members AS other ON other.face = b
            WHERE one.person != other.person"""
        )
    )
