"""The work on one file, as done in a worker, here or on a cluster."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from facekin.features.decoding.formats import MAX_FILE_BYTES, SNIFF_BYTES, VIDEO_EXTENSIONS, sniff
from facekin.features.errors import ModelError, UnreadablePhotoError
from facekin.features.models.face_model import FaceModel
from facekin.features.records import FLAGS, Box, Face, Photo
from facekin.pipeline.areas import Area, match_areas
from facekin.pipeline.interchange.tags import Tags, embedded_tags
from facekin.pipeline.library.scanned.locations import Status
from facekin.pipeline.library.scanned.photos import MeasuredFace, MeasuredPhoto
from facekin.pipeline.library.scanned.places import Place
from facekin.pipeline.scan.pool import Ask

if TYPE_CHECKING:
    from facekin.features.arrays import Floats
    from facekin.features.measure import Measurer

SAMPLES, SAMPLE_BYTES = 16, 1 << 16
"""A video is known by its size and these evenly spread samples, the first and last of which hold its tags."""
LIVE_SECONDS = 4.0
"""The clip of a Live Photo or motion photo lasts three seconds."""


class Job(NamedTuple):
    path: str
    keep: Sequence[Place | Area] = ()
    """Where the file had faces with decisions, before it was edited."""
    look_in: Sequence[Box] = ()
    """If given, the job is only to measure these boxes."""
    beside_still: bool = False
    """Whether the file is a video with a photo of the same name beside it."""


class Catalogue(NamedTuple):
    """What the library holds."""

    finished: set[bytes]
    """As from `photos.finished_keys`."""
    stale: dict[bytes, list[Place]]
    """By digest, the faces of the photos that are to be measured again."""

    def answer(self, key: bytes) -> list[Place] | None:
        """None if there is nothing to measure, else the places of the faces that must not be lost."""
        return None if key in self.finished else self.stale.get(key, [])


class Skipped(NamedTuple):
    status: Status
    reason: str


class Known(NamedTuple):
    """The library has these very bytes."""

    digest: bytes


class LiveClip(NamedTuple):
    """The file is the moving part of a photo."""

    live_id: str | None


class Measured(NamedTuple):
    digest: bytes
    photo: MeasuredPhoto
    faces: list[MeasuredFace]
    undetected: list[MeasuredFace]
    """Measured at those places to keep where the detector found nothing."""
    tags: Tags
    known_pixels: bool = False
    """The library has these pixels, so no faces were looked for."""


class Looked(NamedTuple):
    digest: bytes
    faces: list[MeasuredFace]
    """One for each box, with a score of 0 where there is no sign of a face."""


Outcome = Skipped | Known | LiveClip | Measured
VIDEO = Skipped("video", "videos are left out; scan with --videos to include them")


@dataclass(frozen=True)
class Examiner:
    model: FaceModel
    videos: bool = True

    def start(self) -> None:
        self.measurer()

    def measurer(self) -> "Measurer":
        return _measurer(self.model, threading.get_ident())

    def __call__(self, job: Job, ask: Ask) -> Outcome | Looked:
        try:
            digest, data = _read(Path(job.path))
            if data is None:
                return self._examine_video(job, digest, ask)
            if job.look_in:
                return Looked(digest, list(map(storable, self.measurer().measure_boxes(data, job.look_in))))
            if (keep := ask(digest)) is None:
                return Known(digest)
            return self.measure(
                data, digest, keep or job.keep, lambda pixels: not keep and ask(pixels) is None
            )
        except UnreadablePhotoError as error:
            return Skipped("failed", str(error))
        except OSError as error:
            return Skipped("unreadable", error.strerror or str(error))
        except MemoryError:
            return Skipped("unreadable", "there was not enough memory for it")
        except ModelError:
            raise
        except Exception as error:
            return Skipped("failed", f"measuring it failed: {type(error).__name__}: {error}")

    def measure(
        self, data: bytes, digest: bytes, keep: Sequence[Place | Area], is_known: Callable[[bytes], bool]
    ) -> Measured:
        """Measures a photo: its faces only if `is_known` says no to its pixel digest."""
        is_known = lru_cache(is_known)
        photo = self.measurer().measure(data, is_known)
        if photo.pixel_digest and is_known(photo.pixel_digest):
            return _measured(digest, photo, ())._replace(known_pixels=True)
        boxes = [box for _, box in _unmatched(keep, photo)]
        return _measured(digest, photo, self.measurer().measure_boxes(data, boxes) if boxes else ())

    def _examine_video(self, job: Job, digest: bytes, ask: Ask) -> Outcome:
        from facekin.features.decoding.video import clip_header

        path, keep = Path(job.path), ask(digest)
        # A clip with decisions of its own stays a video, even when its still turns up.
        if not job.keep:
            live_id, duration = clip_header(path)
            if live_id and ask(live_id.encode()) is None:
                return LiveClip(live_id)
            if job.beside_still and 0 < (duration or 0) <= LIVE_SECONDS:
                return LiveClip(None)
        if keep is None:
            return Known(digest)
        if not self.videos:
            return VIDEO
        video = self.measurer().measure_video(path)
        boxes = _unmatched(keep or job.keep, video)
        return _measured(digest, video, self.measurer().measure_video_boxes(path, boxes) if boxes else ())


@lru_cache(maxsize=64)
def _measurer(model: FaceModel, _thread: int) -> "Measurer":
    """One for each thread, since a cluster's workers may run several."""
    from facekin.features.measure import Measurer

    return Measurer(model)


def _read(path: Path) -> tuple[bytes, bytes | None]:
    """The file's digest and, unless it is a video, its content."""
    with path.open("rb", buffering=0) as file:
        kind, size = sniff(file.read(SNIFF_BYTES)), os.fstat(file.fileno()).st_size
        if kind == "video" or (kind is None and path.suffix.lower() in VIDEO_EXTENSIONS):
            return _sampled_digest(file, size), None
        if size > MAX_FILE_BYTES:
            raise UnreadablePhotoError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 30} GB")
        file.seek(0)
        data = file.readall()
        return hashlib.sha256(data).digest(), data


def _sampled_digest(file: BinaryIO, size: int) -> bytes:
    digest = hashlib.sha256(str(size).encode())
    for sample in range(SAMPLES):
        file.seek(max(size - SAMPLE_BYTES, 0) * sample // (SAMPLES - 1))
        digest.update(file.read(SAMPLE_BYTES))
    return digest.digest()


def _unmatched(keep: Sequence[Place | Area], photo: Photo) -> list[tuple[float, Box]]:
    """The second and the box of each place to keep at which no face was detected."""
    size = (photo.width, photo.height)
    places = [Place(*place) for place in keep]
    found = match_areas(places, [Place.of(face, *size) for face in photo.faces])
    return [
        (place.second or 0.0, place.area.box(*size))
        for position, place in enumerate(places)
        if position not in found and (place.second or 0.0) <= (photo.duration or 0.0)
    ]


def _measured(digest: bytes, photo: Photo, undetected: Sequence[Face]) -> Measured:
    stored = MeasuredPhoto(
        photo.width,
        photo.height,
        photo.orientation,
        photo.metadata,
        _packed(photo.backdrop),
        pixels=photo.pixel_digest,
        fingerprint=photo.fingerprint,
        subsecond=photo.subsecond,
        live_id=photo.live_id,
        duration=photo.duration,
        flaw="; ".join(FLAGS[flag] for flag in photo.flags) or None,
    )
    faces, others = (list(map(storable, each)) for each in (photo.faces, undetected))
    return Measured(digest, stored, faces, others, embedded_tags(photo.xmp))


def storable(face: Face) -> MeasuredFace:
    """The face as plain numbers and bytes."""
    x, y, w, h = map(float, face.box)
    quality = float(face.embedding @ face.embedding) ** 0.5
    clothing, attributes = (None if v is None else _packed(v) for v in (face.clothing, face.attributes))
    return MeasuredFace(
        (x, y, w, h),
        float(face.score),
        quality,
        _packed(face.embedding),
        clothing,
        attributes,
        face.thumbnail,
        face.figure,
        None if face.second is None else float(face.second),
        face.span and (float(face.span[0]), float(face.span[1])),
    )


def _packed(vector: "Floats") -> bytes:
    return vector.astype("float32").tobytes()
