"""From photos to a face table, with no library to keep."""

import os
import warnings
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from facekin.library import Library
from facekin.pipeline import library as stored
from facekin.pipeline.config import load_config
from facekin.pipeline.errors import UsageError
from facekin.pipeline.files import expanded
from facekin.pipeline.scan.model import chosen_model
from facekin.pipeline.scan.report import Listener
from facekin.pipeline.scan.run import Scan
from facekin.pipeline.wording import counted

AnyPath = str | PathLike[str]


def measure_photos(
    paths: AnyPath | Iterable[AnyPath],
    *,
    face_model: str | None = None,
    models: AnyPath | None = None,
    config: AnyPath | None = None,
    workers: int | None = None,
) -> pd.DataFrame:
    """A row for each face in these files and folders: the table that `FaceRefiner` takes.

    They are measured as `facekin scan` would, with its options, and copies of a picture count once. `name`
    is what other programs have tagged a face with, and `thumbnail` holds JPEG bytes. Files that cannot be
    read give a warning. Nothing stays on disk, and a script needs no main guard.
    """
    roots = [expanded(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    chosen, models = (
        load_config(os.fspath(config) if config else None),
        models or os.environ.get("FACEKIN_MODELS"),
    )
    if workers is not None and workers < 1:
        raise UsageError(f"workers must be 1 or more, not {workers}")
    listener = _Warnings()
    with TemporaryDirectory(prefix="facekin-") as scratch:
        folder = Path(scratch) / "library"
        with stored.Library(folder, create=True) as library:
            model = chosen_model(library, chosen.face_model, face_model, expanded(models) if models else None)
            scan = Scan(model=model, settings=chosen.scan, workers=workers, listener=listener)
            listener.found += scan.run(library, roots).warnings
            scan.describe(library)
        faces, files = Library(folder).faces(vectors=True, thumbnails=True), Library(folder).photos()
    if len(unread := files.photo[files.width.isna() & (files.status != "live")]):
        listener.found.append(f"{counted(len(unread), 'file')} could not be read, such as {unread.iloc[0]}.")
    for message in listener.found:
        warnings.warn(message, stacklevel=2)
    return faces.drop(columns=["person", "confidence"])


class _Warnings(Listener):
    """Keeps a scan's warnings, and passes over its progress."""

    def __init__(self) -> None:
        self.found: list[str] = []

    def warn(self, message: str) -> None:
        self.found.append(message)
