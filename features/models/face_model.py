"""Which networks find and embed faces. Light enough for a parent process to import."""

import hashlib
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from facekin.features.errors import ModelError
from facekin.features.records import VERSIONS

ModelName = Literal["sface", "facenet", "onnx"]


@dataclass(frozen=True, kw_only=True)
class FaceModel:
    name: ModelName = "sface"
    weights: Path | None = None
    """The embedder's file: required for `onnx`; for `facenet` it replaces the VGGFace2 weights."""
    folder: Path | None = None
    """Holds the published files, so that nothing is downloaded."""
    channels: Literal["rgb", "bgr"] = "rgb"
    mean: float = 127.5
    std: float = 127.5
    """An `onnx` embedder is given (pixel - mean) / std, in the order `channels`."""

    def __post_init__(self) -> None:
        if self.name not in get_args(ModelName):
            raise ModelError(f"unknown face model {self.name!r}: choose {', '.join(get_args(ModelName))}")
        if self.name == "onnx" and self.weights is None:
            raise ModelError('the onnx face model needs its file: set weights = "FILE" under [face_model]')
        if self.name == "sface" and self.weights is not None:
            raise ModelError('face_model.weights needs name = "onnx" or name = "facenet"')
        if self.channels not in ("rgb", "bgr"):
            raise ModelError(f'face_model.channels must be "rgb" or "bgr", not {self.channels!r}')
        if not (math.isfinite(self.mean) and 0 < self.std < math.inf):
            raise ModelError("face_model.mean must be a number, and face_model.std a number above 0")
        if self.name != "onnx" and (self.channels, self.mean, self.std) != ("rgb", 127.5, 127.5):
            raise ModelError('face_model.channels, mean and std apply only to name = "onnx"')

    def identity(self) -> str:
        """A text that two models share only if their embeddings can be compared, wherever the files lie."""
        parts: list[str] = [self.name]
        if self.weights is not None:
            parts.append(sha256(self.weights)[:16])
        if self.name == "onnx":
            parts += [self.channels, f"{self.mean:g}", f"{self.std:g}"]
        if VERSIONS["embedding"] > 1:
            parts.append(f"v{VERSIONS['embedding']}")
        return ":".join(parts)


def sha256(path: Path) -> str:
    """A model file's hash, in hexadecimal."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ModelError(f"cannot read the model file {path}: {error.strerror}") from error
