"""The record, in each exported folder, of the files that facekin made there."""

import json
from pathlib import Path
from typing import NamedTuple

MANIFEST = ".facekin-export.json"
CLOCK_STEP_NS = 2 * 10**9
"""FAT drives round modification times to two seconds."""


class Made(NamedTuple):
    """A link to, or a copy of, the photo at `source` as it was then."""

    source: str
    size: int
    mtime_ns: int
    digest: str

    def is_at(self, path: Path) -> bool:
        """False once the user has edited or replaced the file, which makes it theirs."""
        try:
            if path.is_symlink():
                return str(path.readlink()).removeprefix("\\\\?\\") == self.source
            found = path.stat()
        except OSError:
            return False
        return found.st_size == self.size and abs(found.st_mtime_ns - self.mtime_ns) <= CLOCK_STEP_NS


def read_manifest(folder: Path) -> dict[str, Made]:
    """By file name. A damaged record claims nothing."""
    try:
        listed = json.loads((folder / MANIFEST).read_bytes()) if (folder / MANIFEST).is_file() else {}
        return {
            name: Made(str(source), int(size), int(mtime_ns), str(digest))
            for name, (source, size, mtime_ns, digest) in listed.items()
            if Path(name).name == name
        }
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
