"""One photo or video in, its measurements out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from facekin.features.appearance.backdrop import backdrop
from facekin.features.appearance.clothing import clothing
from facekin.features.appearance.figure import figure
from facekin.features.appearance.fingerprint import fingerprint, pixel_digest
from facekin.features.appearance.head import head
from facekin.features.appearance.thumbnail import thumbnail
from facekin.features.arrays import Floats
from facekin.features.decoding.decode import decode
from facekin.features.decoding.picture import Picture
from facekin.features.decoding.pyramid import Pyramid
from facekin.features.detection.detections import Detection
from facekin.features.detection.tracking import Embed, Tracker
from facekin.features.errors import UnreadablePhotoError
from facekin.features.metadata.container import LIVE_ID, container_metadata
from facekin.features.metadata.tags import live_id, read_metadata, subsecond
from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import prepare
from facekin.features.records import Box, Face, Photo

ENOUGH_PIXELS = 1_400_000
"""The least a large photo is reduced to: about a 1600 px view."""
SHARP_FACE = 36
"""A face with a shorter side, in decoded pixels, embeds worse than it could."""
WORTH_SHARPENING = 0.9
"""The score from which such a face earns a second, finer decode."""
THOROUGH_EVERY = 3
"""A video's samples from one thorough search to the next. Faces stay in sight for longer than that."""
SAME_PERSON = {"sface": 0.62, "onnx": 0.62, "facenet": 0.8}
"""The cosine from which two faces, moments apart in a video, are one person wherever they lie."""


class FaceFinder(Protocol):
    def find(self, photo: Pyramid, *, thorough: bool = True) -> list[Detection]: ...

    def find_in(self, photo: Pyramid, box: Box) -> Detection: ...


class Measurer:
    """Measures photos and videos. It holds the networks, so make one a process. May raise `ModelError`."""

    def __init__(self, model: FaceModel, threads: int = 1) -> None:
        cv2.setNumThreads(threads)
        # Once glibc has seen a block this large freed, it keeps such blocks for reuse instead of
        # faulting in fresh pages for every photo, which costs a twentieth of a scan.
        np.empty(30 << 20, np.uint8)
        self._finder, self._embed = _networks(model, threads)
        self._same_person = SAME_PERSON[model.name]

    def measure(self, data: bytes, is_known: Callable[[bytes], bool] = lambda digest: False) -> Photo:
        """The photo in `data`, with its faces from left to right. Raises `UnreadablePhotoError`.

        If `is_known` answers yes to the pixel digest, faces are not looked for, and `faces` is empty.
        """
        picture, photo = _decoded(data)
        described = Photo(
            *picture.size,
            picture.orientation,
            read_metadata(picture.tags, picture.xmp),
            backdrop(photo),
            faces=(),
            xmp=picture.xmp,
            pixel_digest=(digest := pixel_digest(photo)),
            fingerprint=fingerprint(photo),
            subsecond=subsecond(picture.tags),
            live_id=live_id(picture.tags),
            flags=picture.flags,
        )
        if is_known(digest):
            return described
        found = sorted(self._finder.find(photo), key=lambda face: face.box)
        photo = _sharp_enough(photo, [face for face in found if face.score >= WORTH_SHARPENING])
        return replace(described, faces=self._faces(photo, found))

    def measure_boxes(self, data: bytes, boxes: Sequence[Box]) -> tuple[Face, ...]:
        """One face for each box, which it keeps. Its score is 0 where the detector sees nothing."""
        _, photo = _decoded(data)
        found = [self._find_in(photo, box) for box in boxes]
        faces = self._faces(_sharp_enough(photo, found), found)
        return tuple(replace(face, box=box) for face, box in zip(faces, boxes, strict=True))

    def measure_video(self, path: Path) -> Photo:
        """The video in `path`, with one face for each appearance. Raises as `open_video` does."""
        from facekin.features.decoding.video import open_video

        tracker, backdrops = Tracker(self._embed, _face, self._same_person), []
        with open_video(path) as video:
            found: list[Detection] = []
            for number, (second, pixels) in enumerate(video.samples()):
                frame = Pyramid(pixels, video.size)
                thorough = number % THOROUGH_EVERY == 0 or any(face.turns for face in found)
                tracker.add(second, frame, found := self._finder.find(frame, thorough=thorough))
                backdrops.append(backdrop(frame))
        if not backdrops:
            raise UnreadablePhotoError("a video of which no frame can be decoded")
        return Photo(
            *video.size,
            video.orientation,
            container_metadata(video.tags),
            np.mean(backdrops, axis=0),
            tracker.appearances(),
            flags=video.flags,
            live_id=video.tags.get(LIVE_ID),
            duration=video.duration,
        )

    def measure_video_boxes(self, path: Path, boxes: Sequence[tuple[float, Box]]) -> tuple[Face, ...]:
        """As `measure_boxes`, for pairs of a second and a box. Each face is from that one frame."""
        from facekin.features.decoding.video import open_video

        faces = []
        for second, box in boxes:
            with open_video(path) as video:
                frame = Pyramid(video.frame_at(second), video.size)
            (face,) = self._faces(frame, [self._find_in(frame, box)])
            faces.append(replace(face, box=box, second=second, span=(second, second)))
        return tuple(faces)

    def _find_in(self, photo: Pyramid, box: Box) -> Detection:
        if not all(map(math.isfinite, box)) or min(_clipped(box, photo.size)[2:]) <= 0:
            raise UnreadablePhotoError(f"the box {tuple(box)} is empty or lies outside the photo")
        return self._finder.find_in(photo, _clipped(box, photo.size))

    def _faces(self, photo: Pyramid, found: list[Detection]) -> tuple[Face, ...]:
        embeddings = self._embed(photo, found)
        return tuple(_face(photo, face, found, each) for face, each in zip(found, embeddings, strict=True))


def _face(photo: Pyramid, face: Detection, faces: Sequence[Detection], embedding: Floats) -> Face:
    """Everything that is measured of `face`, one of the photo's `faces`."""
    return Face(
        _clipped(face.box, photo.size),
        face.score,
        embedding,
        clothing(photo, face, faces),
        head(photo, face),
        thumbnail(photo, face),
        figure(photo, face),
    )


def _networks(model: FaceModel, threads: int) -> tuple[FaceFinder, Embed]:
    """The detector and the embedder of `model`, loaded."""
    if model.name == "facenet":
        weights = prepare(model).embedder
        from facekin.features.models.facenet import FaceNetEmbedder, MtcnnFinder

        return MtcnnFinder(threads), FaceNetEmbedder(weights)
    from facekin.features.detection.finder import Finder
    from facekin.features.models.arcface import ArcFaceEmbedder
    from facekin.features.models.runtime import Network, needs_floats
    from facekin.features.models.yunet import YuNet

    files = prepare(model, floats=needs_floats())
    assert files.detector is not None
    return Finder(YuNet(Network(files.detector, threads))), ArcFaceEmbedder(model, files.embedder, threads)


def _decoded(data: bytes) -> tuple[Picture, Pyramid]:
    picture = decode(data, ENOUGH_PIXELS)
    decode_again = None if picture.sharpest else lambda enough: decode(data, enough).pixels
    return picture, Pyramid(picture.pixels, picture.size, decode_again)


def _sharp_enough(photo: Pyramid, faces: list[Detection]) -> Pyramid:
    """`photo`, decoded again at a larger size if that would show the smallest of `faces` better."""
    return photo.sharpened(SHARP_FACE / min((face.side for face in faces), default=math.inf))


def _clipped(box: Box, size: tuple[int, int]) -> Box:
    """The part of `box` inside the photo."""
    x, y, w, h = box
    left, top = max(x, 0.0), max(y, 0.0)
    return left, top, min(x + w, size[0]) - left, min(y + h, size[1]) - top
