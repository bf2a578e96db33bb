"""Storing and reading what a scan measured."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import NamedTuple

from facekin.features.records import VERSIONS, Box, CaptureTime, Metadata
from facekin.pipeline.library.database import Library
from facekin.pipeline.library.scanned.places import Place, Span

DECIDED = """(faces.marked OR EXISTS (SELECT 1 FROM decided_faces WHERE face = faces.id)
    OR EXISTS (SELECT 1 FROM decided_apart WHERE a = faces.id)
    OR EXISTS (SELECT 1 FROM decided_apart WHERE b = faces.id))"""
"""Whether a decision, standing or undone, is about the face."""


class MeasuredFace(NamedTuple):
    """Vectors are float32 bytes, so the process that stores them need not load NumPy."""

    box: Box
    score: float
    quality: float
    embedding: bytes
    clothing: bytes | None
    attributes: bytes | None
    thumbnail: bytes
    figure: bytes | None = None
    second: float | None = None
    span: Span | None = None


class MeasuredPhoto(NamedTuple):
    """A photo or, with a `duration`, a video."""

    width: int
    height: int
    orientation: int
    metadata: Metadata
    backdrop: bytes
    pixels: bytes | None = None
    """The digest of the picture without its tags."""
    fingerprint: bytes | None = None
    subsecond: str | None = None
    live_id: str | None = None
    duration: float | None = None
    flaw: str | None = None
    """Why only part of the file could be scanned."""


class StoredPhoto(NamedTuple):
    id: int
    face_model: str
    width: int
    height: int
    orientation: int
    digest: bytes
    duration: float | None
    flaw: str | None
    measured_by: str

    def is_current(self, face_model: str) -> bool:
        """Whether measuring it again would change nothing."""
        return (self.face_model, self.measured_by) == (face_model, _versions(self.duration is not None))


class StoredFace(NamedTuple):
    id: int
    box: Box
    marked: bool
    decided: bool
    score: float
    same_as: int | None
    """The same face in the picture's best version, if this is a lesser one."""
    second: float | None
    span: Span | None


_PHOTO = f"SELECT {', '.join(StoredPhoto._fields)} FROM photos"


def _versions(video: bool) -> str:
    """The value of `photos.measured_by` for what is measured now."""
    kinds = {kind: version for kind, version in VERSIONS.items() if video or kind != "video"}
    return json.dumps(kinds, sort_keys=True, separators=(",", ":"))


def current_condition() -> str:
    """SQL for `StoredPhoto.is_current`, with the face model as parameter 1."""
    versions = f"iif(duration IS NULL, '{_versions(False)}', '{_versions(True)}')"
    return f"(face_model = ?1 AND measured_by = {versions})"


def _photo(library: Library, condition: str, *parameters: object) -> StoredPhoto | None:
    row = library.db.execute(f"{_PHOTO} WHERE {condition}", parameters).fetchone()
    return None if row is None else StoredPhoto(*row)


def photo_by_digest(library: Library, digest: bytes) -> StoredPhoto | None:
    return _photo(library, "digest = ?", digest)


def photo_by_id(library: Library, photo: int | None) -> StoredPhoto | None:
    return _photo(library, "id = ?", photo)


def photo_by_pixels(
    library: Library, face_model: str, pixels: bytes | None, preferred: int | None
) -> StoredPhoto | None:
    """A currently measured photo with these pixels, whatever its tags."""
    condition = f"{current_condition()} AND pixels = ?2 ORDER BY id IS ?3 DESC, counted DESC, id"
    return _photo(library, condition, face_model, pixels, preferred)


def stale_photos(library: Library, face_model: str) -> list[StoredPhoto]:
    """The photos that another face model, or another version of some measurement, has measured."""
    rows = library.db.execute(f"{_PHOTO} WHERE NOT {current_condition()}", (face_model,))
    return [StoredPhoto(*row) for row in rows]


def count_other_model(library: Library, face_model: str) -> int:
    return int(library.value("SELECT count(*) FROM photos WHERE face_model != ? AND located", face_model))


def finished_keys(library: Library, face_model: str) -> set[bytes]:
    """The digests of files and pixels that need no measuring, and the ids of Live Photos' stills."""
    current = f"FROM photos WHERE {current_condition()}"
    query = f"""SELECT digest {current} UNION ALL SELECT pixels {current} AND duration IS NULL
        UNION ALL SELECT digest FROM forgotten_photos
        UNION ALL SELECT CAST(live_id AS BLOB) FROM photos JOIN locations ON photo = id
            WHERE live_id NOT NULL AND duration IS NULL AND NOT missing"""
    return set(filter(None, library.column(query, face_model)))


def has_photos(library: Library, face_model: str) -> bool:
    return bool(library.value("SELECT 1 FROM photos WHERE face_model = ? LIMIT 1", face_model))


def newest_photo(library: Library) -> int:
    """The highest id, or 0. Every photo added later has a higher one."""
    return int(library.value("SELECT coalesce(max(id), 0) FROM photos"))


def faces_of(library: Library, photo: int) -> list[StoredFace]:
    query = f"""SELECT id, x, y, w, h, marked, {DECIDED}, score, same_as, second, first_second, last_second
        FROM faces WHERE photo = ? ORDER BY id"""
    return [
        StoredFace._make((row[0], row[1:5], *row[5:10], None if row[10] is None else row[10:]))
        for row in library.db.execute(query, (photo,))
    ]


def places_of(library: Library, photo: StoredPhoto, *, decided_only: bool = False) -> list[Place]:
    faces = (face for face in faces_of(library, photo.id) if face.decided or not decided_only)
    return [Place.of(face, photo.width, photo.height) for face in faces]


def embeddings_of(library: Library, faces: Sequence[StoredFace]) -> list[bytes]:
    return [library.value("SELECT embedding FROM vectors WHERE face = ?", face.id) for face in faces]


def picture_of(library: Library, face: int) -> bytes:
    """The JPEG of a face's figure or, where it has none, of its thumbnail."""
    query = """SELECT coalesce(figures.jpeg, thumbnails.jpeg) FROM thumbnails LEFT JOIN figures USING (face)
        WHERE face = ?"""
    return bytes(library.value(query, face))


def names_of(library: Library, photo: int) -> dict[int, str]:
    """The names that decisions give to the photo's faces, by face."""
    query = """SELECT faces.id, name FROM faces JOIN members ON face = coalesce(same_as, faces.id)
        JOIN people ON people.id = decided_person WHERE faces.photo = ? AND name NOT NULL"""
    return dict(library.db.execute(query, (photo,)))


def own_metadata(library: Library, photo: int) -> Metadata:
    """The time, camera and place in the file itself."""
    fields = json.loads(library.value("SELECT metadata FROM own_metadata WHERE photo = ?", photo) or "{}")
    if time := fields.get("time"):
        fields["time"] = CaptureTime(**time | {"local": datetime.fromisoformat(time["local"])})
    return Metadata(**fields)


def look_the_same(library: Library, photo: int, other: int) -> bool:
    """Whether two photos have exactly the same backdrop, as when only the tags were edited."""
    query = "SELECT count(DISTINCT scene) = 1 FROM scenes WHERE photo IN (?, ?)"
    return bool(library.value(query, photo, other))


def put_photo(library: Library, digest: bytes, face_model: str, photo: MeasuredPhoto) -> StoredPhoto:
    """Adds the photo, or updates the one with this digest. Its time and place come with its location."""
    values = {
        "face_model": face_model,
        "measured_by": _versions(photo.duration is not None),
        "make": photo.metadata.make,
        "model": photo.metadata.model,
    } | {
        name: getattr(photo, name)
        for name in ("width", "height", "orientation", "pixels", "live_id", "duration", "flaw")
    }
    columns, marks = ", ".join(values), ", ".join(f":{name}" for name in values)
    (row,) = library.db.execute(
        f"""INSERT INTO photos (digest, {columns}) VALUES (:digest, {marks}) ON CONFLICT (digest)
        DO UPDATE SET ({columns}) = ({marks}) RETURNING {", ".join(StoredPhoto._fields)}""",
        values | {"digest": digest},
    )
    stored = StoredPhoto(*row)
    own = json.dumps(asdict(photo.metadata), default=datetime.isoformat)
    library.db.execute("INSERT OR REPLACE INTO own_metadata VALUES (?, ?)", (stored.id, own))
    library.db.execute("INSERT OR REPLACE INTO scenes VALUES (?, ?)", (stored.id, photo.backdrop))
    if photo.fingerprint:
        row = (stored.id, photo.subsecond, photo.fingerprint)
        library.db.execute("INSERT OR REPLACE INTO fingerprints VALUES (?, 0, ?, ?)", row)
    return stored


def change_digest(library: Library, photo: int, digest: bytes) -> None:
    library.db.execute("UPDATE photos SET digest = ? WHERE id = ?", (digest, photo))


def add_face(library: Library, photo: int, face: MeasuredFace, *, marked: bool = False) -> int:
    """Returns its id. In a stale photo, it gets only the vectors whose version the other faces have."""
    id_ = library.db.execute(
        """INSERT INTO faces (x, y, w, h, score, quality, second, first_second, last_second, photo, marked)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (*_face_row(face), photo, marked),
    ).lastrowid
    assert id_ is not None
    versions = json.loads(library.value("SELECT measured_by FROM photos WHERE id = ?", photo))
    vectors = {"clothing": face.clothing, "attributes": face.attributes}
    kept = (vector if versions.get(kind) == VERSIONS[kind] else None for kind, vector in vectors.items())
    library.db.execute("INSERT INTO vectors VALUES (?, ?, ?, ?)", (id_, face.embedding, *kept))
    _put_pictures(library, id_, face)
    return id_


def update_faces(library: Library, faces: Mapping[int, MeasuredFace]) -> None:
    """Puts new measurements under the old ids, to which the decisions are tied."""
    for id_, face in faces.items():
        library.db.execute(
            """UPDATE faces SET (x, y, w, h, score, quality, second, first_second, last_second)
            = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?""",
            (*_face_row(face), id_),
        )
        library.db.execute(
            "UPDATE vectors SET (embedding, clothing, attributes) = (?, ?, ?) WHERE face = ?",
            (face.embedding, face.clothing, face.attributes, id_),
        )
        # An unchanged figure keeps its appearance vector.
        library.db.execute("DELETE FROM figures WHERE face = ? AND jpeg IS NOT ?", (id_, face.figure))
        _put_pictures(library, id_, face)


def copy_faces(library: Library, source: int, photo: int) -> None:
    """Gives `photo` the measured faces of `source`, which has the same pixels, without their decisions."""
    for face in faces_of(library, source):
        quality, *rest = library.db.execute(
            """SELECT quality, embedding, clothing, attributes, thumbnails.jpeg, figures.jpeg FROM faces
            JOIN vectors ON vectors.face = id JOIN thumbnails USING (face) LEFT JOIN figures USING (face)
            WHERE id = ?""",
            (face.id,),
        ).fetchone()
        add_face(library, photo, MeasuredFace(face.box, face.score, quality, *rest), marked=face.marked)


def drop_faces(library: Library, faces: Sequence[int]) -> None:
    library.db.executemany("DELETE FROM faces WHERE id = ?", zip(faces))


def _face_row(face: MeasuredFace) -> tuple[float | None, ...]:
    return *face.box, face.score, face.quality, face.second, *(face.span or (face.second,) * 2)


def _put_pictures(library: Library, id_: int, face: MeasuredFace) -> None:
    library.db.execute("INSERT OR REPLACE INTO thumbnails VALUES (?, ?)", (id_, face.thumbnail))
    if face.figure:
        library.db.execute("INSERT OR IGNORE INTO figures VALUES (?, ?)", (id_, face.figure))
