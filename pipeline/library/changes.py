"""How much has changed since the last grouping. Answering this loads no numerical library."""

from typing import NamedTuple

from facekin.pipeline.library.database import Library

GROUPABLE = """photos.face_model = (SELECT json_extract(value, '$') FROM meta WHERE key = 'face_model')
    AND photos.counted"""
"""Photos whose faces a grouping sees: not those of another face model, replaced ones or lesser versions."""


class Changes(NamedTuple):
    """Counters that only go up."""

    measurements: int
    decisions: int
    whole_requests: int
    """Changes after which placing the new faces is not enough."""


def changes(library: Library) -> Changes:
    return Changes(
        *library.db.execute("SELECT measurements, decisions, whole_requests FROM changes").fetchone()
    )


def unplaced_faces(library: Library) -> int:
    """How many faces wait for a grouping."""
    query = f"""SELECT count(*) FROM members CROSS JOIN photos ON photos.id = photo
        WHERE NOT placed AND {GROUPABLE}"""
    return int(library.value(query))


def set_aside_replaced_photos(library: Library) -> list[int]:
    """Takes the faces of replaced photos and lesser versions out of their people; returns those people."""
    replaced = """(placed OR person NOT NULL) AND face IN (SELECT id FROM faces WHERE photo IN (
        SELECT id FROM photos WHERE NOT counted))"""
    people = library.column(f"SELECT person FROM members WHERE {replaced}")
    if people:
        library.db.execute(f"UPDATE members SET person = NULL, placed = 0 WHERE {replaced}")
    return people
