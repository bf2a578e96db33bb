"""Embedders in the ArcFace convention, SFace among them: a 112 px crop aligned on five points."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facekin.features.arrays import Floats, Pixels
from facekin.features.decoding.pyramid import Pyramid
from facekin.features.detection.detections import Detection
from facekin.features.errors import ModelError
from facekin.features.models.face_model import FaceModel
from facekin.features.models.runtime import Network

SIDE = 112


class ArcFaceEmbedder:
    def __init__(self, model: FaceModel, path: Path, threads: int) -> None:
        self._network = Network(path, threads)
        # SFace scales its input itself.
        self._mean, self._std = (0.0, 1.0) if model.name == "sface" else (model.mean, model.std)
        self._order = slice(None, None, -1 if model.channels == "bgr" else 1)
        inputs = self._network.inputs
        shape = inputs[0].shape if len(inputs) == 1 else []
        fixed = [size if isinstance(size, int) else None for size in shape]
        if len(fixed) != 4 or any(a not in (None, b) for a, b in zip(fixed, (1, 3, SIDE, SIDE), strict=True)):
            raise ModelError(
                f"{path} is not an ArcFace embedder: it takes {[each.shape for each in inputs]}, "
                f"not one input of shape [faces, 3, {SIDE}, {SIDE}]"
            )
        self._type = np.float16 if inputs[0].type == "tensor(float16)" else np.float32
        if model.name != "sface":
            self._try_out(path)

    def __call__(self, photo: Pyramid, faces: Sequence[Detection]) -> list[Floats]:
        """One embedding for each face, not normalised."""
        return [self._embed(photo.crop(face.aligned(), (SIDE, SIDE))).ravel() for face in faces]

    def _embed(self, crop: Pixels) -> Floats:
        planes = np.ascontiguousarray(crop.transpose(2, 0, 1)[None, self._order], np.float32)
        return self._network(((planes - self._mean) / self._std).astype(self._type))[0].astype(np.float32)

    def _try_out(self, path: Path) -> None:
        """Raises `ModelError` unless the network turns a crop into one vector."""
        try:
            first = self._embed(np.random.default_rng(0).integers(0, 256, (SIDE, SIDE, 3), np.uint8))
        except Exception as error:  # The runtime's errors share no base class.
            raise ModelError(f"{path} fails on a {SIDE} px crop: {error}") from error
        if first.size < 2 or first.size != max(first.shape) or not (np.isfinite(first).all() and first.any()):
            raise ModelError(
                f"{path} is not an ArcFace embedder: its first output, of shape {list(first.shape)}, "
                "is not one finite, non-zero vector for each face"
            )
