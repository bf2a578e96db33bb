"""Finding where a path leads, and writing a file whole or not at all."""

import functools
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from facekin.pipeline.errors import UserError

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)


def expanded(path: str | os.PathLike[str]) -> Path:
    """The path with `~` expanded. `Path.expanduser` raises on a name such as `~draft`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def real_path(path: str | os.PathLike[str]) -> Path:
    """The absolute path, without `~` or links. `Path.resolve` raises on a loop of links."""
    return Path(os.path.realpath(expanded(path)))


def lying_within(paths: Iterable[bytes], folders: Sequence[Path]) -> list[bytes]:
    """The `paths` that lie in one of these resolved `folders`, directly or through symbolic links."""
    separator = os.sep.encode()
    prefixes = tuple(os.fsencode(folder).rstrip(separator) + separator for folder in folders)
    real_folder = functools.cache(os.path.realpath)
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
def replacing(
    path: Path, mode: int | None = None, *, mtime_ns: int | None = None, sync: bool = True
) -> Iterator[IO[bytes]]:
    """Yields a file that takes the place of `path` only once it is whole. Missing folders are made.

    It has the permissions `mode` from its first byte: by default those of the file that it replaces, else the
    usual ones. Without `sync` it survives a kill but maybe not a power cut, which suits what can be redone.

    On Linux the file has no name until it is whole, so a kill leaves nothing. Elsewhere it is a hidden file,
    which the next process to write in that folder removes.
    """
    partial = path.with_name(f".facekin-{os.getpid()}-{threading.get_ident()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_once(path.parent)
        if mode is None and path.exists():
            mode = path.stat().st_mode
        first_mode = 0o666 if mode is None else 0o600
        nameless = _open_nameless(path.parent, first_mode)
        try:
            with os.fdopen(nameless or os.open(partial, _NEW_FILE, first_mode), "wb") as file:
                yield file
                file.flush()
                written = Path(f"/proc/self/fd/{nameless}") if nameless else partial
                if mode is not None:
                    # FAT and some network drives have no permissions to set.
                    with suppress(PermissionError):
                        written.chmod(mode & 0o777)
                if mtime_ns is not None:
                    os.utime(written, ns=(mtime_ns, mtime_ns))
                if sync:
                    os.fsync(file.fileno())
                if nameless:
                    # Python follows the link in /proc only if given some `src_dir_fd`.
                    link = functools.partial(os.link, written, src_dir_fd=nameless)
                    with suppress(FileExistsError):
                        link(path)
                        return
                    link(partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}") from error


def remove_abandoned(folder: Path) -> None:
    """Removes the unfinished files that killed processes left in `folder`."""
    for partial in folder.glob(".facekin-*-*.partial"):
        writer = partial.name.split("-")[1]
        if writer.isdecimal() and not _is_running(int(writer)):
            with suppress(OSError):
                partial.unlink()


_remove_abandoned_once = functools.cache(remove_abandoned)


def _is_running(process: int) -> bool:
    # On Windows `os.kill` would end the process. There, a file in use cannot be removed anyway.
    if sys.platform != "win32":
        with suppress(ProcessLookupError, OverflowError):
            with suppress(PermissionError):
                os.kill(process, 0)
            return True
    return False


def _open_nameless(folder: Path, mode: int) -> int | None:
    """The descriptor of a new file in `folder` that has no name yet; None if the system cannot do that."""
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None
