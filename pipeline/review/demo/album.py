"""Fills a library with `refine.simulate`'s album, and draws a photo to go with each of its shots."""

import hashlib
import io
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from PIL import Image

from facekin.features.records import Box, CaptureTime, Metadata
from facekin.pipeline.errors import UserError
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned.locations import Location, put_location, settle_contexts
from facekin.pipeline.library.scanned.photos import MeasuredFace, MeasuredPhoto, add_face, put_photo
from facekin.pipeline.review.demo.drawing import SIZE, Figure, draw_photo
from facekin.pipeline.search.measuring import Measuring
from refine.simulate import CAMERAS, simulate_album

FACE_MODEL = "simulated"
THUMBNAIL_SIDE, THUMBNAIL_MARGIN = 192, 1.7


class NoMeasuring(Measuring):
    """Stands in for the face models, whose embeddings would mean nothing beside simulated ones."""

    def __init__(self) -> None:
        super().__init__(None, None)

    def model(self, library: Library) -> NoReturn:
        raise UserError(
            "this album is simulated; searching and adding faces work on a library of real photos"
        )


def fill_library(library: Library, folder: Path, seed: int = 0) -> None:
    """Stores the faces as a scan would, ungrouped, and writes the photos in `folder`."""
    album = simulate_album(people=20, events=16, photos_per_event=12, seed=seed)
    faces: Any = album.faces
    # A bystander is someone new each time.
    looks = np.where(album.truth >= 0, album.truth, len(faces) + np.arange(len(faces))).tolist()
    with library.writing():
        library.set("face_model", FACE_MODEL)
        for shot in np.unique(faces.photo).tolist():
            rows = np.flatnonzero(faces.photo == shot).tolist()
            event = int(faces.folder[rows[0]])
            figures = [
                Figure(
                    box, None if album.person[row] == "not_a_face" else looks[row], 1000 * looks[row] + event
                )
                for row, box in zip(rows, _arranged(faces.box[rows, 2].tolist()), strict=True)
            ]
            image = draw_photo(event, shot, figures)
            photo = _add_photo(
                library, folder / f"event {event + 1:02}" / f"{shot:03}.jpg", image, faces, rows[0]
            )
            for row, figure in zip(rows, figures, strict=True):
                vectors = (faces.embedding[row], faces.clothing[row], faces.attributes[row])
                embedding, clothing, attributes = map(_packed, vectors)
                assert embedding
                quality, thumbnail = float(np.linalg.norm(vectors[0])), _thumbnail(image, figure.box)
                face = MeasuredFace(
                    figure.box, float(faces.score[row]), quality, embedding, clothing, attributes, thumbnail
                )
                add_face(library, photo, face)


def _arranged(widths: list[float]) -> list[Box]:
    """Boxes in a row, in which a smaller face stands further back."""
    step = SIZE[0] / (len(widths) + 0.3)
    sides = (min(55 + width, step / 1.6) for width in widths)
    return [
        (step * (place + 0.65) - side / 2, 330 - 1.1 * side, side, 1.24 * side)
        for place, side in enumerate(sides)
    ]


def _add_photo(library: Library, path: Path, image: Image.Image, faces: Any, row: int) -> int:
    data = _jpeg(image)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    taken = CaptureTime(datetime(1970, 1, 1) + timedelta(seconds=int(faces.taken_at[row])), "exif")
    metadata = Metadata(taken, model=list(CAMERAS)[faces.camera[row]])
    measured = MeasuredPhoto(*SIZE, 1, metadata, _packed(faces.scene[row]) or b"")
    photo = put_photo(library, hashlib.sha256(data).digest(), FACE_MODEL, measured).id
    put_location(library, str(path), Location(photo, len(data), path.stat().st_mtime_ns, "ok"), metadata)
    settle_contexts(library, [photo])
    return photo


def _thumbnail(image: Image.Image, box: Box) -> bytes:
    left, top, width, height = box
    reach = THUMBNAIL_MARGIN * height / 2
    x, y = min(max(left + width / 2, reach), SIZE[0] - reach), max(top + height / 2, reach)
    square = (max(x - reach, 0), y - reach, min(x + reach, SIZE[0]), y + reach)
    return _jpeg(image.resize((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.BILINEAR, square))


def _packed(vector: Any) -> bytes | None:
    return None if np.isnan(vector).any() else np.asarray(vector, np.float32).tobytes()


def _jpeg(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=90)
    return file.getvalue()
