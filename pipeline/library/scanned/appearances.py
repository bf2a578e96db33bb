"""The faces' figures, and the appearance vectors that describe them."""

from collections.abc import Iterable, Mapping

from facekin.pipeline.library.changes import GROUPABLE
from facekin.pipeline.library.database import IN_LIST, Library, listed


def undescribed(library: Library, version: int) -> list[int]:
    """The faces that a grouping sees and that have a figure, but no vector of this version."""
    query = f"""SELECT faces.id FROM faces CROSS JOIN photos ON photos.id = photo WHERE {GROUPABLE}
        AND faces.id NOT IN (SELECT face FROM appearances WHERE version = ?)
        AND EXISTS (SELECT 1 FROM figures WHERE face = faces.id) ORDER BY faces.id"""
    return library.column(query, version)


def figures(library: Library, faces: Iterable[int]) -> dict[int, bytes]:
    """The JPEGs, by face, of those that still exist."""
    return dict(library.db.execute(f"SELECT face, jpeg FROM figures WHERE face {IN_LIST}", (listed(faces),)))


def put_appearances(library: Library, version: int, vectors: Mapping[int, tuple[bytes, bytes]]) -> None:
    """Stores (figure, float16 vector) by face, unless the face has another figure by now.

    Vectors of any other version are dropped, and the next grouping places the faces anew.
    """
    with library.writing() as db:
        db.execute("DELETE FROM appearances WHERE version < ?1 OR version > ?1", (version,))
        db.executemany(
            "INSERT OR IGNORE INTO appearances SELECT face, ?, ? FROM figures WHERE face = ? AND jpeg = ?",
            ((version, vector, face, figure) for face, (figure, vector) in vectors.items()),
        )
        db.execute(f"UPDATE members SET placed = 0 WHERE face {IN_LIST} AND placed", (listed(vectors),))
