"""What `forget` has erased, for a scan to leave out."""

import os
from collections.abc import Sequence
from pathlib import Path

from facekin.pipeline.areas import Area, match_areas
from facekin.pipeline.library.database import Library


def forgotten_folders(library: Library) -> list[Path]:
    return [Path(os.fsdecode(path)) for path in library.column("SELECT path FROM forgotten_folders")]


def is_forgotten(library: Library, digest: bytes) -> bool:
    return bool(library.value("SELECT 1 FROM forgotten_photos WHERE digest = ?", digest))


def places_in(library: Library, photo: int) -> list[Area]:
    query = "SELECT x, y, w, h FROM forgotten_faces JOIN photos USING (digest) WHERE id = ?"
    return [Area(*row) for row in library.db.execute(query, (photo,))]


def remember(library: Library, photo: int, places: Sequence[Area]) -> None:
    library.db.executemany(
        "INSERT OR IGNORE INTO forgotten_faces SELECT digest, ?, ?, ?, ? FROM photos WHERE id = ?",
        ((*place, photo) for place in places),
    )


def erased(
    library: Library, digest: bytes, width: int, height: int, boxes: Sequence[Sequence[float]]
) -> list[bool]:
    """For each box in this photo, whether it is a face that was forgotten."""
    rows = library.db.execute("SELECT x, y, w, h FROM forgotten_faces WHERE digest = ?", (digest,))
    matches = match_areas([Area.of_box(box, width, height) for box in boxes], [Area(*row) for row in rows])
    return [position in matches for position in range(len(boxes))]
