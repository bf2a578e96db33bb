"""The work on one file, as done in a worker, here or on a cluster."""

import hashlib
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from facekin.features.decoding.formats import MAX_FILE_BYTES, SNIFF_BYTES, sniff
from facekin.features.errors import ModelError, UnreadablePhotoError
from facekin.features.models.face_model import FaceModel
from facekin.features.records import Box, Face
from facekin.pipeline.areas import Area, Region, match_areas
from facekin.pipeline.library.scanned.locations import Status
from facekin.pipeline.library.scanned.photos import MeasuredFace, MeasuredPhoto
from facekin.pipeline.scan.pool import Ask

if TYPE_CHECKING:
    from facekin.features.arrays import Floats
    from facekin.features.measure import Measurer


class Job(NamedTuple):
    path: str
    keep: Sequence[Area] = ()
    """Where the file had faces with decisions, before it was edited."""
    look_in: Sequence[Box] = ()
    """If given, the job is only to measure these boxes."""


class Catalogue(NamedTuple):
    """What the library holds, by digest."""

    finished: set[bytes]
    stale: dict[bytes, list[Area]]
    """The faces of the photos that another model embedded."""

    def answer(self, digest: bytes) -> list[Area] | None:
        """None if there is nothing to measure, else the places of the faces that must not be lost."""
        return None if digest in self.finished else self.stale.get(digest, [])


class Skipped(NamedTuple):
    status: Status
    reason: str


class Known(NamedTuple):
    digest: bytes


class Measured(NamedTuple):
    digest: bytes
    photo: MeasuredPhoto
    faces: list[MeasuredFace]
    undetected: list[MeasuredFace]
    """Measured at those places to keep where the detector found nothing."""
    regions: list[Region]


class Looked(NamedTuple):
    digest: bytes
    faces: list[MeasuredFace]
    """One for each box, with a score of 0 where there is no sign of a face."""


Outcome = Skipped | Known | Measured
VIDEO = Skipped("video", "videos are not scanned")


@dataclass(frozen=True)
class Examiner:
    model: FaceModel

    def start(self) -> None:
        self.measurer()

    def measurer(self) -> "Measurer":
        return _measurer(self.model, threading.get_ident())

    def __call__(self, job: Job, ask: Ask) -> Outcome | Looked:
        try:
            data = _read(Path(job.path))
        except OSError as error:
            return Skipped("unreadable", error.strerror or str(error))
        if isinstance(data, Skipped):
            return data
        digest = hashlib.sha256(data).digest()
        try:
            if job.look_in:
                return Looked(digest, list(map(storable, self.measurer().measure_boxes(data, job.look_in))))
            keep = ask(digest)
            if keep is None:
                return Known(digest)
            return self.measure(data, digest, keep or job.keep)
        except UnreadablePhotoError as error:
            return Skipped("failed", str(error))
        except MemoryError:
            return Skipped("unreadable", "there was not enough memory for it")
        except ModelError:
            raise
        except Exception as error:
            return Skipped("failed", f"measuring it failed: {type(error).__name__}: {error}")

    def measure(self, data: bytes, digest: bytes, keep: Sequence[Area]) -> Measured:
        photo = self.measurer().measure(data)
        size = (photo.width, photo.height)
        found = match_areas(keep, [Area.of_box(face.box, *size) for face in photo.faces])
        boxes = [area.box(*size) for position, area in enumerate(keep) if position not in found]
        undetected = self.measurer().measure_boxes(data, boxes) if boxes else ()
        return Measured(
            digest,
            MeasuredPhoto(*size, photo.orientation, photo.metadata, _packed(photo.backdrop)),
            list(map(storable, photo.faces)),
            list(map(storable, undetected)),
            _regions(photo.xmp),
        )


@lru_cache(maxsize=64)
def _measurer(model: FaceModel, _thread: int) -> "Measurer":
    """One for each thread, since a cluster's workers may run several."""
    from facekin.features.measure import Measurer

    return Measurer(model)


def _read(path: Path) -> bytes | Skipped:
    with path.open("rb", buffering=0) as file:
        if sniff(file.read(SNIFF_BYTES)) == "video":
            return VIDEO
        if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
            return Skipped("failed", f"the file is larger than the limit of {MAX_FILE_BYTES >> 30} GB")
        file.seek(0)
        return file.readall()


def _regions(xmp: bytes | None) -> list[Region]:
    if not xmp or b"Regions" not in xmp:
        return []
    from facekin.pipeline.interchange.xmp import Packet, XmpError

    try:
        return Packet(xmp.strip(b"\0\t\n\r ")).named_regions()
    except XmpError:
        return []


def storable(face: Face) -> MeasuredFace:
    x, y, w, h = map(float, face.box)
    quality = float(face.embedding @ face.embedding) ** 0.5
    clothing, attributes = (None if v is None else _packed(v) for v in (face.clothing, face.attributes))
    embedding = _packed(face.embedding)
    return MeasuredFace(
        (x, y, w, h), float(face.score), quality, embedding, clothing, attributes, face.thumbnail
    )


def _packed(vector: "Floats") -> bytes:
    return vector.astype("float32").tobytes()
