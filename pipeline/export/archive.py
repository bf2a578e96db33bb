"""Photos as a ZIP archive, made a piece at a time so that memory does not grow with it."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from facekin.pipeline.export.file_names import free_names
from facekin.pipeline.scan.walk import is_placeholder

PIECE = 1 << 20


class _Pieces(io.RawIOBase):
    """A file that only collects what is written to it."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        data, self._pieces = b"".join(self._pieces), []
        return data


def zip_stream(paths: Iterable[Path], skipped: list[str] | None = None) -> Iterator[bytes]:
    """The bytes of an archive of these files, under names that are distinct and safe on every system.

    A file that cannot be opened is left out, and a warning is added to `skipped`.
    """
    sink, taken = _Pieces(), set[str]()
    with zipfile.ZipFile(sink, "w") as archive:  # Uncompressed, since photos are compressed already.
        for _, group in groupby(paths, lambda path: path.with_suffix("")):
            still_and_clip = list(dict.fromkeys(group))
            for path, name in zip(still_and_clip, free_names(still_and_clip, taken), strict=True):
                try:
                    if not path.is_file() or is_placeholder(path.stat()):
                        raise OSError(None, "it is not there")
                    entry, source = (
                        zipfile.ZipInfo.from_file(path, name, strict_timestamps=False),
                        path.open("rb"),
                    )
                except OSError as error:
                    if skipped is not None:
                        skipped.append(f"Skipped {path}: {error.strerror}.")
                    continue
                with source, archive.open(entry, "w") as target:
                    while piece := source.read(PIECE):
                        target.write(piece)
                        yield sink.take()
    yield sink.take()
