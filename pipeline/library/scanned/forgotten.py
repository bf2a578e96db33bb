"""What `forget` has erased, for a scan to leave out.

Each entry is kept under the digest of the file and under that of its pixels, so new tags change nothing.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from facekin.pipeline.areas import Area, match_areas
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.scanned import photos
from facekin.pipeline.library.scanned.places import Place

_KEYS = "(SELECT ?1 AS key UNION SELECT pixels FROM photos WHERE digest = ?1 AND pixels NOT NULL)"
"""The digests of the photo whose file's digest is parameter 1."""


def forgotten_folders(library: Library) -> list[Path]:
    return [Path(os.fsdecode(path)) for path in library.column("SELECT path FROM forgotten_folders")]


def is_forgotten(library: Library, digest: bytes | None) -> bool:
    """Whether a whole photo with this digest, of its file or its pixels, was forgotten."""
    return bool(library.value("SELECT 1 FROM forgotten_photos WHERE digest = ?", digest))


def forget_photos(library: Library, ids: Sequence[int], folder: Path) -> None:
    """Notes that these photos of `folder` are to be left out. The caller deletes them."""
    for column in ("digest", "pixels"):
        library.db.execute(
            f"""INSERT OR IGNORE INTO forgotten_photos
            SELECT {column}, ? FROM photos WHERE id {IN_LIST} AND {column} NOT NULL""",
            (os.fsencode(folder), listed(ids)),
        )


def forget_faces(library: Library, ids: Sequence[int]) -> list[int]:
    """Notes that these faces, and the same faces in other versions, are to be left out.

    Returns the ids of them all, for the caller to delete.
    """
    query = f"SELECT id, photo FROM faces WHERE id {IN_LIST} OR same_as {IN_LIST}"
    chosen = dict(library.db.execute(query, (listed(ids),) * 2))
    for photo in filter(None, (photos.photo_by_id(library, each) for each in set(chosen.values()))):
        for face in photos.faces_of(library, photo.id):
            if face.id in chosen:
                remember(library, photo.digest, [Place.of(face, photo.width, photo.height)])
                remember_mosaic(library, photo.digest, photos.picture_of(library, face.id))
    return list(chosen)


def stored_faces(library: Library) -> list[int]:
    """The unmarked faces that the library holds although they are forgotten, as after a restore."""
    keys = "SELECT digest FROM forgotten_faces UNION SELECT digest FROM forgotten_video_faces"
    found = set()
    for id_ in library.column(f"SELECT id FROM photos WHERE digest IN ({keys}) OR pixels IN ({keys})"):
        if photo := photos.photo_by_id(library, id_):
            faces = photos.faces_of(library, id_)
            matches = match_areas(photos.places_of(library, photo), places_in(library, photo.digest))
            found |= {faces[position].id for position in matches if not faces[position].marked}
    return sorted(found)


def places_in(library: Library, digest: bytes) -> list[Place]:
    """Where the photo with this digest had forgotten faces."""
    rows = library.db.execute(
        f"""SELECT x, y, w, h, NULL, NULL, NULL FROM forgotten_faces WHERE digest IN {_KEYS} UNION
        SELECT x, y, w, h, second, first_second, last_second FROM forgotten_video_faces
        WHERE digest IN {_KEYS}""",
        (digest,),
    )
    return [Place._make((*row[:5], None if row[4] is None else row[5:])) for row in rows]


def remember(library: Library, digest: bytes, places: Sequence[Place]) -> None:
    """Notes that the faces at these places in a stored photo are forgotten."""
    for place in places:
        when = () if place.second is None else (place.second, *(place.span or (place.second,) * 2))
        table, values = "forgotten_video_faces" if when else "forgotten_faces", (*place.area, *when)
        marks = ", ".join(f"?{number}" for number in range(2, len(values) + 2))
        library.db.execute(
            f"INSERT OR IGNORE INTO {table} SELECT key, {marks} FROM {_KEYS}", (digest, *values)
        )


def remember_mosaic(library: Library, digest: bytes, picture: bytes) -> None:
    """Keeps the mosaic of a forgotten face, given as its figure or thumbnail."""
    from facekin.features.appearance.mosaic import mosaic

    library.db.execute("INSERT OR IGNORE INTO forgotten_mosaics VALUES (?, ?)", (mosaic(picture), digest))


def mosaics(library: Library) -> dict[bytes, bytes]:
    """The digest of each mosaic's photo, by mosaic."""
    return dict(library.db.execute("SELECT mosaic, digest FROM forgotten_mosaics"))


def refile_mosaics(library: Library, old: bytes, new: bytes) -> None:
    """Files a photo's mosaics under its new digest."""
    library.db.execute("UPDATE forgotten_mosaics SET digest = ? WHERE digest = ?", (new, old))


def erased(
    library: Library, digest: bytes, width: int, height: int, boxes: Sequence[Sequence[float]]
) -> list[bool]:
    """For each box in this photo, whether it is a face that was forgotten."""
    places = [Place(*Area.of_box(box, width, height)) for box in boxes]
    matches = match_areas(places, places_in(library, digest))
    return [position in matches for position in range(len(boxes))]
