"""The questions "Who is NAME?", for names from other programs that could be several people's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from facekin.pipeline.errors import UserError
from facekin.pipeline.library.database import Library
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.log import Decision
from facekin.pipeline.library.people import person_named


class NameQuestion(NamedTuple):
    name: str
    faces: list[int]
    """One face of each unnamed person who may have that name."""


def open_questions(library: Library) -> list[NameQuestion]:
    """The questions that still have an unnamed candidate, those about the largest people first."""
    found: dict[str, list[int]] = {}
    for name, face in library.db.execute(
        """SELECT asked.name, min(face) FROM name_questions AS asked JOIN members USING (face)
        JOIN people ON people.id = person WHERE people.name IS NULL AND NOT ignored
        GROUP BY asked.name, person HAVING NOT max(declined) ORDER BY people.faces DESC, 1, person"""
    ):
        found.setdefault(name, []).append(face)
    return [NameQuestion(name, faces) for name, faces in found.items() if not _is_answered(library, name)]


def answer(library: Library, name: str, face: int | None) -> Decision | None:
    """Gives the name to the face's person, merging them with whoever has it. None means "none of these"."""
    with library.writing() as db:
        if face is None:
            db.execute("UPDATE name_questions SET declined = 1 WHERE name = ?", (name,))
            return None
        person = library.value("SELECT person FROM members WHERE face = ?", face)
        if person is None:
            raise UserError("that face is no longer anybody's")
        holder = person_named(library, name)
        if holder and holder.id != person:
            return actions.merge_people(library, [holder.id, person])
        return actions.name_person(library, person, name)


def drop_questions(library: Library, names: Iterable[str]) -> None:
    """Removes the open questions about these names."""
    library.db.executemany("DELETE FROM name_questions WHERE name = ? AND NOT declined", zip(names))


def put_questions(library: Library, questions: Mapping[str, Sequence[int]]) -> None:
    """Replaces the open questions about these names with ones about these faces' people."""
    with library.writing() as db:
        drop_questions(library, questions)
        db.executemany(
            "INSERT OR IGNORE INTO name_questions SELECT ?, id, 0 FROM faces WHERE id = ?",
            ((name, face) for name, faces in questions.items() for face in faces),
        )


def people_tagged_before(library: Library) -> dict[str, dict[int, int]]:
    """For each name, the people who were given it by a file or declined it, with the number of such faces."""
    found: dict[str, dict[int, int]] = {}
    for name, person, faces in library.db.execute(
        """SELECT name, person, sum(counts) FROM (
            SELECT name, face, 1 AS counts FROM tags UNION ALL
            SELECT name, face, 0 FROM name_questions WHERE declined)
        JOIN members USING (face) WHERE person NOT NULL GROUP BY 1, 2"""
    ):
        found.setdefault(name, {})[person] = faces
    return found


def _is_answered(library: Library, name: str) -> bool:
    """Whether one of the candidates has the name now."""
    holder = person_named(library, name)
    query = "SELECT 1 FROM name_questions JOIN members USING (face) WHERE name = ? AND person = ?"
    return bool(holder and library.value(query, name, holder.id))
