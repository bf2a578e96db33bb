"""Getting the model files: from the user's folder or their publisher, checked and cached."""

import hashlib
import importlib.util
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import platformdirs

from facekin.features.errors import ModelError
from facekin.features.models.download import HUB, Progress, download
from facekin.features.models.face_model import FaceModel, sha256

FOLD_VERSION = 5
"""Part of a folded file's name: raise it whenever `fold` or `dinov2_graph` writes something different."""
Form = Literal["yunet", "sface", "sface-float", "dinov2"]


@dataclass(frozen=True)
class Published:
    name: str
    """The file's name in the cache and in a models folder."""
    url: str
    sha256: str | None


YUNET = Published(
    "face_detection_yunet_2023mar_int8bq.onnx",
    f"{HUB}/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
SFACE = Published(
    "face_recognition_sface_2021dec_int8bq.onnx",
    f"{HUB}/opencv/face_recognition_sface/resolve/main/face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
DINOV2 = Published(
    "dinov2-small.safetensors",
    f"{HUB}/facebook/dinov2-small/resolve/ed25f3a31f01632728cabb09d1542f84ab7b0056/model.safetensors",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)
VGGFACE2 = Published(
    "20180402-114759-vggface2.pt",
    "https://github.com/timesler/facenet-pytorch/releases/download/v2.2.9/20180402-114759-vggface2.pt",
    None,  # The publisher gives no hash. The file is loaded as plain tensors, never as code.
)


@dataclass(frozen=True)
class ModelFiles:
    detector: Path | None
    """None for MTCNN, whose weights come with facenet-pytorch."""
    embedder: Path


def prepare(model: FaceModel, progress: Progress | None = None, *, floats: bool = False) -> ModelFiles:
    """The files of `model`, ready to load. Only the first call on a machine downloads or converts.

    With `floats`, SFace is not rounded to 8 bits.
    """
    if model.weights is not None and not model.weights.is_file():
        raise ModelError(f"the face model's weights file {model.weights} does not exist")
    if model.name == "facenet":
        if not all(map(importlib.util.find_spec, ("facenet_pytorch", "torch", "torchvision"))):
            raise ModelError("the facenet face model needs an extra: pip install 'facekin[facenet]'")
        return ModelFiles(None, model.weights or _obtain([VGGFACE2], model.folder, progress)[0])
    wanted = [YUNET] if model.weights else [YUNET, SFACE]
    sources = _obtain(wanted, model.folder, progress)
    embedder = model.weights or folded(sources[1], "sface-float" if floats else "sface")
    return ModelFiles(folded(sources[0], "yunet"), embedder)


def appearance_weights(folder: Path | None, progress: Progress | None = None) -> Path | None:
    """DINOv2's weights from a models `folder`, or None if it lacks them. With no folder, a download."""
    if folder is not None and not (folder / DINOV2.name).exists():
        return None
    return _obtain([DINOV2], folder, progress)[0]


def cache_folder() -> Path:
    """Where downloads and rewritten networks are kept."""
    return Path(os.environ.get("FACEKIN_CACHE") or platformdirs.user_cache_path("facekin", appauthor=False))


def is_intact(file: Published, path: Path) -> bool:
    """Whether `path` exists and has the published hash."""
    return path.is_file() and (file.sha256 is None or sha256(path) == file.sha256)


def _obtain(wanted: list[Published], folder: Path | None, progress: Progress | None) -> list[Path]:
    """The checked path of each file. Raises `ModelError`, saying where to get them."""
    paths = [(folder or cache_folder()) / file.name for file in wanted]
    for file, path in zip(wanted, paths, strict=True):
        if is_intact(file, path):
            continue
        if folder is None:
            problem = _download(file, path, progress)
        elif path.is_file():
            problem = f"{path} is damaged or is another model: its SHA-256 should be {file.sha256}"
        else:
            problem = f"the models folder {folder} has no {file.name}"
        if problem:
            listing = "".join(f"  {each.name}\n    from {each.url}\n" for each in wanted)
            raise ModelError(
                f"{problem}\nfacekin needs:\n{listing}"
                "Save each under that name in one folder, and pass it with --models FOLDER "
                "or set FACEKIN_MODELS."
            )
    return paths


def _download(file: Published, path: Path, progress: Progress | None) -> str | None:
    """Fetch `file` to `path`, or say why not."""
    with _writing(path) as partial:
        if problem := download(file.url, partial, progress):
            return f"cannot download {file.name}: {problem}"
        if not is_intact(file, partial):
            return f"the download of {file.name} fails its SHA-256 check"
        partial.replace(path)
    return None


def folded(source: Path, form: Form) -> Path:
    """The cached, faster rewrite of a network. Its name ends in its hash, since a damaged one would load."""
    prefix = f"{form}-folded-{FOLD_VERSION}-"
    for path in cache_folder().glob(f"{prefix}*.onnx"):
        if path.stem == prefix + sha256(path)[:16]:
            return path
    network = _fold(source, form)
    path = cache_folder() / f"{prefix}{hashlib.sha256(network).hexdigest()[:16]}.onnx"
    with _writing(path) as partial:
        partial.write_bytes(network)
        partial.replace(path)
    return path


def _fold(source: Path, form: Form) -> bytes:
    from facekin.features.models.fold import fold_sface, fold_yunet

    if form == "dinov2":
        from facekin.features.models.dinov2_graph import build_graph

        return build_graph(source)
    return fold_yunet(source) if form == "yunet" else fold_sface(source, integer=form == "sface")


@contextmanager
def _writing(path: Path) -> Iterator[Path]:
    """A name to write under first, so that a crash or a second process never leaves half of `path`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".part", dir=path.parent) as scratch:
            yield Path(scratch, path.name)
    except OSError as error:
        raise ModelError(
            f"cannot write to the model cache {path.parent}: {error.strerror}. "
            "Set FACEKIN_CACHE to a folder that you can write to."
        ) from error
