"""Finds the faces on which each name was given, so that a split can hand the names back."""

from collections.abc import Sequence

from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.people import person_named


def named_as(library: Library, faces: Sequence[int]) -> dict[int, int]:
    """For each face that was there when a person was named, that person; the first, if there were several.

    A face that the user has since moved by itself is left out.
    """
    query = f"""SELECT face, person FROM decided_faces AS naming JOIN decided_people USING (decision, person)
        WHERE face {IN_LIST} AND name > '' AND decision NOT IN undone AND NOT EXISTS (
            SELECT 1 FROM decided_faces AS later JOIN decisions ON id = later.decision
            WHERE later.face = naming.face AND id > naming.decision AND undone IS NULL
                AND picked AND kind IN ('move', 'split') AND later.person IS NOT naming.person)
        ORDER BY decision DESC"""
    return dict(library.db.execute(query, (listed(faces),)))


def lost_name(library: Library, person: int) -> str | None:
    """The name that a person had when they were merged away, unless someone has it now."""
    name: str | None = library.value("SELECT name FROM people WHERE id = ?", person)
    return name if name and not person_named(library, name) else None


def merged_from(library: Library, faces: Sequence[int], person: int) -> list[int]:
    """Those of the faces that a decision took from this person."""
    query = f"""SELECT DISTINCT face FROM decided_faces
        WHERE face {IN_LIST} AND was = ? AND person != was AND decision NOT IN undone"""
    return library.column(query, listed(faces), person)
