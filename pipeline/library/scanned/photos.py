"""Storing what a scan measured."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import NamedTuple

from facekin.features.records import Box, CaptureTime, Metadata
from facekin.pipeline.library.database import Library

DECIDED = """(faces.marked OR EXISTS (SELECT 1 FROM decided_faces WHERE face = faces.id)
    OR EXISTS (SELECT 1 FROM apart WHERE a = faces.id) OR EXISTS (SELECT 1 FROM apart WHERE b = faces.id))"""


class MeasuredFace(NamedTuple):
    """Vectors are float32 bytes, so the process that stores them need not load NumPy."""

    box: Box
    score: float
    quality: float
    embedding: bytes
    clothing: bytes | None
    attributes: bytes | None
    thumbnail: bytes


class MeasuredPhoto(NamedTuple):
    width: int
    height: int
    orientation: int
    metadata: Metadata
    scene: bytes


class StoredPhoto(NamedTuple):
    id: int
    face_model: str
    width: int
    height: int
    orientation: int


class StoredFace(NamedTuple):
    id: int
    box: Box
    marked: bool
    decided: bool


_PHOTO = "SELECT id, face_model, width, height, orientation FROM photos"


def photo_by_digest(library: Library, digest: bytes) -> StoredPhoto | None:
    row = library.db.execute(f"{_PHOTO} WHERE digest = ?", (digest,)).fetchone()
    return None if row is None else StoredPhoto(*row)


def photo_by_id(library: Library, photo: int | None) -> StoredPhoto | None:
    row = library.db.execute(f"{_PHOTO} WHERE id = ?", (photo,)).fetchone()
    return None if row is None else StoredPhoto(*row)


def stale_photos(library: Library, face_model: str) -> dict[int, bytes]:
    """The digests, by id, of the photos that another model embedded."""
    return dict(library.db.execute("SELECT id, digest FROM photos WHERE face_model != ?", (face_model,)))


def count_stale(library: Library, face_model: str) -> int:
    located = "EXISTS (SELECT 1 FROM locations WHERE photo = photos.id)"
    return int(library.value(f"SELECT count(*) FROM photos WHERE face_model != ? AND {located}", face_model))


def finished_digests(library: Library, face_model: str) -> set[bytes]:
    """Contents that are not to be measured again."""
    query = "SELECT digest FROM photos WHERE face_model = ? UNION ALL SELECT digest FROM forgotten_photos"
    return set(library.column(query, face_model))


def has_photos(library: Library, face_model: str) -> bool:
    return bool(library.value("SELECT 1 FROM photos WHERE face_model = ? LIMIT 1", face_model))


def faces_of(library: Library, photo: int) -> list[StoredFace]:
    query = f"SELECT id, x, y, w, h, marked, {DECIDED} FROM faces WHERE photo = ? ORDER BY id"
    return [StoredFace(row[0], row[1:5], *row[5:]) for row in library.db.execute(query, (photo,))]


def embeddings_of(library: Library, faces: Sequence[StoredFace]) -> list[bytes]:
    return [library.value("SELECT embedding FROM vectors WHERE face = ?", face.id) for face in faces]


def own_metadata(library: Library, photo: int) -> Metadata:
    fields = json.loads(library.value("SELECT metadata FROM own_metadata WHERE photo = ?", photo) or "{}")
    if time := fields.get("time"):
        fields["time"] = CaptureTime(**time | {"local": datetime.fromisoformat(time["local"])})
    return Metadata(**fields)


def look_the_same(library: Library, photo: int, other: int) -> bool:
    """As when only the tags were edited."""
    query = "SELECT count(DISTINCT scene) = 1 FROM scenes WHERE photo IN (?, ?)"
    return bool(library.value(query, photo, other))


def put_photo(library: Library, digest: bytes, face_model: str, photo: MeasuredPhoto) -> StoredPhoto:
    """Adds the photo or, after a change of model, updates it. Its time and place come with its location."""
    make, model = photo.metadata.make, photo.metadata.model
    shape = (photo.width, photo.height, photo.orientation)
    (id_,) = library.column(
        """INSERT INTO photos (digest, face_model, width, height, orientation, make, model)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (digest) DO UPDATE
        SET (face_model, width, height, orientation, make, model) = (?2, ?3, ?4, ?5, ?6, ?7) RETURNING id""",
        *(digest, face_model, *shape, make, model),
    )
    own = json.dumps(asdict(photo.metadata), default=datetime.isoformat)
    library.db.execute("INSERT OR REPLACE INTO own_metadata VALUES (?, ?)", (id_, own))
    library.db.execute("INSERT OR REPLACE INTO scenes VALUES (?, ?)", (id_, photo.scene))
    return StoredPhoto(id_, face_model, *shape)


def add_face(library: Library, photo: int, face: MeasuredFace, *, marked: bool = False) -> int:
    id_ = library.db.execute(
        "INSERT INTO faces (photo, x, y, w, h, score, quality, marked) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (photo, *face.box, face.score, face.quality, marked),
    ).lastrowid
    assert id_ is not None
    vectors = (face.embedding, face.clothing, face.attributes)
    library.db.execute("INSERT INTO vectors VALUES (?, ?, ?, ?)", (id_, *vectors))
    library.db.execute("INSERT INTO thumbnails VALUES (?, ?)", (id_, face.thumbnail))
    return id_


def update_faces(library: Library, faces: Mapping[int, MeasuredFace]) -> None:
    """New measurements under the old ids, to which the decisions are tied."""
    for id_, face in faces.items():
        library.db.execute(
            "UPDATE faces SET (x, y, w, h, score, quality) = (?, ?, ?, ?, ?, ?) WHERE id = ?",
            (*face.box, face.score, face.quality, id_),
        )
        library.db.execute(
            "UPDATE vectors SET (embedding, clothing, attributes) = (?, ?, ?) WHERE face = ?",
            (face.embedding, face.clothing, face.attributes, id_),
        )
        library.db.execute("UPDATE thumbnails SET jpeg = ? WHERE face = ?", (face.thumbnail, id_))


def drop_faces(library: Library, faces: Sequence[int]) -> None:
    library.db.executemany("DELETE FROM faces WHERE id = ?", ((face,) for face in faces))
