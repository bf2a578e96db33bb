"""MTCNN and FaceNet, on facenet-pytorch. Only the `facenet` extra can import this."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from facenet_pytorch import MTCNN, InceptionResnetV1

from facekin.features.arrays import Floats, Pixels
from facekin.features.decoding.pyramid import Frame, Pyramid, frame_around
from facekin.features.detection.detections import Detection, assumed_in, distinct, same_face
from facekin.features.errors import ModelError
from facekin.features.records import Box

VIEW, SMALLEST_FACE = 1600, 24
"""The longer side of the view that is searched, and the smallest face in it."""
SIDEWAYS_VIEW = 640
"""The view that is turned when a photo has no sure face."""
THRESHOLDS = (0.6, 0.7, 0.7)
"""Of MTCNN's three stages."""
SURE = 0.99
"""The score from which a face may say which way is up."""
MARK_CROP, FACE_IN_MARK_CROP = 128, 64
"""Sides, in pixels, of the look at a given box and of the box in it."""
SIDE = 160
MARGIN = 1.25
"""The crop's side in sides of the face. A tenth more or less tells people apart much worse."""
BATCH = 4
"""Faces per run; keeps memory flat in a crowd."""

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class MtcnnFinder:
    def __init__(self, threads: int) -> None:
        torch.set_num_threads(threads)
        self._network = MTCNN(min_face_size=SMALLEST_FACE, thresholds=THRESHOLDS, device=DEVICE)

    def find(self, photo: Pyramid, *, thorough: bool = True) -> list[Detection]:
        faces = self._search(photo, VIEW, 0)
        if not any(face.score >= SURE for face in faces):
            for turns in (1, 3, 2):
                if any(face.score >= SURE for face in self._search(photo, SIDEWAYS_VIEW, turns)):
                    return distinct(faces + self._search(photo, VIEW, turns))
        return distinct(faces)

    def find_in(self, photo: Pyramid, box: Box) -> Detection:
        mark, size = assumed_in(box), (MARK_CROP, MARK_CROP)
        for turns in (0, 1, 3, 2):
            frame = frame_around(mark.centre, mark.side / FACE_IN_MARK_CROP, turns * math.pi / 2, size)
            for face in distinct(self._detect(photo.crop(frame, size), frame)):
                if same_face(mark, face):
                    return face
        return mark

    def _search(self, photo: Pyramid, view: int, turns: int) -> list[Detection]:
        return self._detect(*photo.turned_view(view, turns))

    def _detect(self, pixels: Pixels, frame: Frame) -> list[Detection]:
        if min(pixels.shape[:2]) < SMALLEST_FACE:
            return []
        boxes, scores, landmarks = self._network.detect(pixels, landmarks=True)
        if boxes is None:
            return []
        return [
            Detection((left, top, right - left, bottom - top), points.astype(float), float(score)).placed(
                frame
            )
            for (left, top, right, bottom), score, points in zip(
                boxes.tolist(), scores, landmarks, strict=True
            )
            if right > left and bottom > top
        ]


class FaceNetEmbedder:
    def __init__(self, weights: Path) -> None:
        # As a classifier with an identity for its last layer, it keeps the length that it would normalise.
        network = InceptionResnetV1(classify=True, num_classes=1)
        network.logits = torch.nn.Identity()
        try:
            state = torch.load(weights, map_location="cpu", weights_only=True)
            network.load_state_dict(
                {name: value for name, value in state.items() if not name.startswith("logits.")}
            )
        except Exception as error:  # A wrong file fails in the unpickler, the archive reader or the network.
            raise ModelError(
                f"{weights} does not hold weights for facenet-pytorch's InceptionResnetV1"
            ) from error
        self._network = network.eval().to(DEVICE)

    def __call__(self, photo: Pyramid, faces: Sequence[Detection]) -> list[Floats]:
        embeddings: list[Floats] = []
        for start in range(0, len(faces), BATCH):
            crops = np.array([crop for face in faces[start : start + BATCH] for crop in _crops(photo, face)])
            batch = (torch.from_numpy(crops).to(DEVICE).permute(0, 3, 1, 2) - 127.5) / 128
            with torch.inference_mode():
                embeddings.extend(self._network(batch).unflatten(0, (-1, 2)).mean(dim=1).cpu().numpy())
        return embeddings


def _crops(photo: Pyramid, face: Detection) -> tuple[Pixels, Pixels]:
    """The face levelled, and mirrored with its box squeezed square as in training. Their errors differ."""
    size = SIDE, SIDE
    level = frame_around(face.centre, MARGIN * face.side / SIDE, face.roll, size)
    squeezed = frame_around(np.zeros(2), MARGIN / SIDE, face.turns * math.pi / 2, size)
    squeezed *= np.array(face.box[2:])[:, None]
    squeezed[:, 2] += face.centre
    return photo.crop(level, size), photo.crop(squeezed, size)[:, ::-1]
