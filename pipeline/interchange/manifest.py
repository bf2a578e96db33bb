"""The record, in each exported folder, of the files that facekin made there."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.files import remove_abandoned, replacing

MANIFEST = ".facekin-export.json"
CLOCK_STEP_NS = 2 * 10**9
"""FAT drives round modification times to two seconds."""


class Made(NamedTuple):
    """A link to, or a copy of, the photo at `source` as it was then; or an archive."""

    source: str
    """Empty for an archive."""
    size: int
    mtime_ns: int
    digest: str
    """In hex. An archive has those of all its files, with spaces between."""

    def is_at(self, path: Path) -> bool:
        """Whether the file is still what facekin made. One that the user has edited or replaced is theirs."""
        try:
            if path.is_symlink():
                return os.readlink(path).removeprefix("\\\\?\\") == self.source  # noqa: PTH115 (faster)
            found = path.stat()
        except OSError:
            return False
        return found.st_size == self.size and abs(found.st_mtime_ns - self.mtime_ns) <= CLOCK_STEP_NS


def read_manifest(folder: Path) -> dict[str, Made]:
    """The files that facekin made in the folder, by name. A damaged record claims none."""
    try:
        listed = json.loads((folder / MANIFEST).read_bytes()) if (folder / MANIFEST).is_file() else {}
        return {
            name: Made(str(source), int(size), int(mtime_ns), str(digest))
            for name, (source, size, mtime_ns, digest) in listed.items()
            if name not in ("", ".") and os.path.basename(name) == name  # noqa: PTH119 (faster)
        }
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def write_manifest(folder: Path, made: Mapping[str, Made]) -> None:
    """Stores the record, for its owner's eyes only. With nothing to record, an emptied folder goes too."""
    if made:
        with replacing(folder / MANIFEST, 0o600) as file:
            file.write(json.dumps(made).encode())
    elif (folder / MANIFEST).exists():
        (folder / MANIFEST).unlink()
        remove_abandoned(folder)
        with suppress(OSError):
            folder.rmdir()
