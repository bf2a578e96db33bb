"""Who is in the photos that a scan has just added."""

from typing import NamedTuple

from facekin.pipeline.library.database import Library


class Arrival(NamedTuple):
    person: int
    name: str | None
    photos: int
    """Among the new ones."""
    is_new: bool
    """Whether they are in no earlier photo."""


def arrivals(library: Library, after: int) -> list[Arrival]:
    """The people in the photos with ids above `after`: the named first, each from the most photos down."""
    query = """SELECT people.id, name, count(DISTINCT faces.photo) AS added,
            count(DISTINCT faces.photo) = people.photos
        FROM faces JOIN members ON face = faces.id JOIN people ON people.id = person
        WHERE faces.photo > ? AND NOT ignored GROUP BY people.id
        ORDER BY name IS NULL, added DESC, people.id"""
    return list(map(Arrival._make, library.db.execute(query, (after,))))
