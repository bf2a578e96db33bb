"""Getting a face model's files: from the user's folder or their publisher, checked and cached."""

import hashlib
import importlib.util
import os
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import platformdirs

from facekin.features.errors import ModelError
from facekin.features.models.face_model import FaceModel, sha256

Progress = Callable[[str, int, int], None]
"""Called during a download with the file's name, the bytes so far and the bytes in all."""

TIMEOUT_SECONDS = 8
"""For a download to begin, so that a machine with no network hears so at once."""
STALL_SECONDS = 30
"""The silence that ends a download which has begun."""
FOLD_VERSION = 3
"""Part of a folded file's name: raise it whenever `fold` writes something different."""


@dataclass(frozen=True)
class Published:
    url: str
    sha256: str | None

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


YUNET = Published(
    "https://huggingface.co/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
SFACE = Published(
    "https://huggingface.co/opencv/face_recognition_sface/resolve/main/face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
VGGFACE2 = Published(
    "https://github.com/timesler/facenet-pytorch/releases/download/v2.2.9/20180402-114759-vggface2.pt",
    None,  # The publisher gives no hash. The file is loaded as plain tensors, never as code.
)


@dataclass(frozen=True)
class ModelFiles:
    detector: Path | None
    """None for MTCNN, whose weights come with facenet-pytorch."""
    embedder: Path


def prepare(model: FaceModel, progress: Progress | None = None, *, gpu: bool = False) -> ModelFiles:
    """The files of `model`, ready to load. Only the first call on a machine downloads or converts."""
    if model.weights is not None and not model.weights.is_file():
        raise ModelError(f"the face model's weights file {model.weights} does not exist")
    if model.name == "facenet":
        if not all(map(importlib.util.find_spec, ("facenet_pytorch", "torch", "torchvision"))):
            raise ModelError("the facenet face model needs an extra: pip install 'facekin[facenet]'")
        return ModelFiles(None, model.weights or _obtain([VGGFACE2], model.folder, progress)[0])
    wanted = [YUNET] if model.weights else [YUNET, SFACE]
    sources = _obtain(wanted, model.folder, progress)
    embedder = model.weights or _folded(sources[1], "sface-float" if gpu else "sface")
    return ModelFiles(_folded(sources[0], "yunet"), embedder)


def cache_folder() -> Path:
    return Path(os.environ.get("FACEKIN_CACHE") or platformdirs.user_cache_path("facekin", appauthor=False))


def is_intact(file: Published, path: Path) -> bool:
    return path.is_file() and (file.sha256 is None or sha256(path) == file.sha256)


def _obtain(wanted: list[Published], folder: Path | None, progress: Progress | None) -> list[Path]:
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
                f"{problem}\nThe face model needs:\n{listing}"
                "Save each in one folder, and pass it with --models FOLDER or set FACEKIN_MODELS."
            )
    return paths


def _download(file: Published, path: Path, progress: Progress | None) -> str | None:
    """Fetch `file` to `path`, or say why not."""
    import http.client

    with _writing(path) as partial, partial.open("wb") as out:
        try:
            with _open(file.url) as response:
                total = int(response.headers.get("Content-Length", 0))
                while chunk := response.read(1 << 16):
                    out.write(chunk)
                    if progress:
                        progress(file.name, out.tell(), max(total, out.tell()))
        except (OSError, http.client.HTTPException) as error:
            return f"cannot download {file.name}: {getattr(error, 'reason', error)}"
        complete = out.tell() >= total
        out.close()
        if not (complete and is_intact(file, partial)):
            return f"the download of {file.name} is incomplete or fails its SHA-256 check"
        partial.replace(path)
    return None


def _open(url: str) -> Any:
    """In a thread, since a socket's timeout covers neither the name's look-up nor its other addresses."""
    import urllib.request

    response: Future[Any] = Future()

    def connect() -> None:
        try:
            response.set_result(urllib.request.urlopen(url, timeout=STALL_SECONDS))
        except Exception as error:
            response.set_exception(error)

    threading.Thread(target=connect, daemon=True).start()
    try:
        return response.result(TIMEOUT_SECONDS)
    except TimeoutError:
        raise TimeoutError(f"no answer in {TIMEOUT_SECONDS} seconds") from None


def _folded(source: Path, form: Literal["yunet", "sface", "sface-float"]) -> Path:
    """Its name ends in its hash, since a damaged network would load and give wrong embeddings."""
    prefix = f"{form}-folded-{FOLD_VERSION}-"
    for path in cache_folder().glob(f"{prefix}*.onnx"):
        if path.stem == prefix + sha256(path)[:16]:
            return path
    from facekin.features.models.fold import fold_sface, fold_yunet

    network = fold_yunet(source) if form == "yunet" else fold_sface(source, integer=form == "sface")
    path = cache_folder() / f"{prefix}{hashlib.sha256(network).hexdigest()[:16]}.onnx"
    with _writing(path) as partial:
        partial.write_bytes(network)
        partial.replace(path)
    return path


@contextmanager
def _writing(path: Path) -> Iterator[Path]:
    """A name to write under first, so that a crash or a second process never leaves half of `path`."""
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(
            f"cannot write to the model cache {path.parent}: {error.strerror}. "
            "Set FACEKIN_CACHE to a folder that you can write to."
        ) from error
