"""The embeddings that a search looks through, and what its hits are."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from facekin.pipeline.library.changes import GROUPABLE
from facekin.pipeline.library.database import IN_LIST, Library, listed

_EMBEDDED = "faces CROSS JOIN photos ON photos.id = faces.photo"


class Hit(NamedTuple):
    face: int
    photo: int
    person: int | None
    taken_at: str | None
    second: float | None
    """Where the face is in a video."""
    duration: float | None


def searchable_faces(library: Library) -> list[int]:
    """Every face that the library's present model embedded."""
    return library.column(
        "SELECT id FROM faces WHERE photo NOT IN (SELECT id FROM photos WHERE face_model IS NOT ?)",
        library.get("face_model"),
    )


def embeddings(library: Library, faces: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    return library.db.execute(f"SELECT face, embedding FROM vectors WHERE face {IN_LIST}", (listed(faces),))


def hits(library: Library, faces: Iterable[int]) -> dict[int, Hit]:
    """Those of the faces that a search may show."""
    query = f"""SELECT faces.id, photos.id, person, shot_at, second, duration
        FROM {_EMBEDDED} CROSS JOIN members ON face = faces.id
        WHERE faces.id {IN_LIST} AND verdict IS NOT 'not_a_face' AND counted AND {GROUPABLE}"""
    return {row[0]: Hit(*row) for row in library.db.execute(query, (listed(faces),))}
