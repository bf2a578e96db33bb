"""What an export of many files did, and the checks that all such exports make."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from facekin.pipeline.errors import UsageError
from facekin.pipeline.files import real_path
from facekin.pipeline.interchange.other_libraries import library_around
from facekin.pipeline.library.queries.exports import ExportedFile
from facekin.pipeline.scan.walk import is_placeholder

_UMASK = os.umask(0o077)
os.umask(_UMASK)


@dataclass
class Outcome:
    written: list[Path | str] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    unchanged: int = 0
    failed: int = 0
    unsure: int = 0
    """Names left out for their low confidence."""
    warnings: list[str] = field(default_factory=list)

    def fail(self, message: str) -> None:
        self.failed += 1
        self.warnings.append(message)


class SkippedError(Exception):
    """A file cannot be exported just now. The message is the warning to show."""


def checked_status(file: ExportedFile, *, to_read: bool = True) -> os.stat_result:
    """The status of a file that is still as it was scanned. Raises `SkippedError` for any other."""
    try:
        status = os.stat(file.path)  # noqa: PTH116 (three times as fast, and called for every file)
    except OSError as error:
        raise SkippedError(f"Skipped {file.path}: {error.strerror}.") from error
    if (status.st_size, status.st_mtime_ns) != (file.size, file.mtime_ns):
        raise SkippedError(f"Skipped {file.path}: it has changed since it was scanned.")
    if to_read and is_placeholder(status):
        raise SkippedError(f"Skipped {file.path}: it is a cloud placeholder.")
    return status


def mode_like(photo: os.stat_result) -> int:
    """The permissions for a file made from a photo: nobody may read it who may not read the photo."""
    mode = (photo.st_mode | 0o600) & 0o666 & ~_UMASK
    # The new file gets our group, which may have other members than the photo's.
    is_other_group = hasattr(os, "getegid") and photo.st_gid != os.getegid()
    return mode & 0o600 if is_other_group and not photo.st_mode & 0o004 else mode


def checked_folder(out: Path) -> Path:
    """The real path of the folder that `--out` names."""
    if (folder := real_path(out)).exists() and not folder.is_dir():
        raise UsageError(f"{out} is a file; --out takes a folder")
    if other := library_around(str(folder)):
        raise UsageError(f"{other} is another program's library; give --out a folder outside it")
    return folder
