"""Finding where a path leads, and writing a file whole or not at all."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO

from facekin.pipeline.errors import UserError


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` spelt out. `Path.expanduser` raises on a name such as `~draft`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def real_path(path: str | os.PathLike[str]) -> Path:
    """Absolute, without `~` or links. `Path.resolve` raises on a loop of links."""
    return Path(os.path.realpath(expanded(path)))


def lying_within(paths: Iterable[bytes], folders: Sequence[Path]) -> list[bytes]:
    """The paths in or at these resolved `folders`, as spelt or where their links lead."""
    separator = os.sep.encode()
    prefixes = tuple(os.fsencode(folder).rstrip(separator) + separator for folder in folders)
    real_folder = cache(os.path.realpath)
    # Asking the disk about each file is slow, and a person's name is tried as a folder too.
    on_disk = any(map(os.path.exists, folders))

    def lies_within(path: bytes) -> bool:
        if (path + separator).startswith(prefixes):
            return True
        if on_disk and os.path.islink(path):  # noqa: PTH114 (never raises)
            return (os.path.realpath(path) + separator).startswith(prefixes)
        parent, _, name = path.rpartition(separator)
        real: bytes = real_folder(parent + separator).rstrip(separator)
        return (real + separator + name + separator).startswith(prefixes)

    return list(filter(lies_within, paths))


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    partial = path.with_name(f".facekin-{os.getpid()}-{threading.get_ident()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                partial.chmod(path.stat().st_mode)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}") from error
