"""What a scan leaves out."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from facekin.pipeline.files import expanded, real_path

CLUTTER = re.compile(
    r"""\._.* | \.facekin.* | \.git | __MACOSX | \.AppleDouble | \.Spotlight-V100 | \.DocumentRevisions-V100
    | @eaDir | \.@__thumb | \.thumbnails | System\ Volume\ Information
    | \#recycle | @Recycle | \$RECYCLE\.BIN | \.Trash(?:es|-\d+)? | \.trashed-.* | \.dtrash | files_trashbin
    | [.\#~]snapshots? | @Recently-Snapshot | @GMT[-+_]\d.* | \.zfs | Backups\.backupdb | \.MobileBackups
    | \.st(?:versions|folder) | \.sync | \.SyncArchive | \.dropbox\.cache | \.tmp\.drive(?:down|up)load
    | \.SynologyWorkingDirectory | files_versions""",
    re.I | re.X | re.S,
)
"""Thumbnails, bins, snapshots and sync programs' archives, which systems keep among the photos."""


class Exclusions:
    def __init__(self, patterns: Iterable[str] = (), paths: Iterable[Path] = ()) -> None:
        """A pattern is a glob for a name or the end of a path, or a path as the user would type it."""
        typed = [expanded(pattern) for pattern in patterns if pattern.strip()]
        self._paths = {str(real_path(path)) for path in (*paths, *typed)}
        self._pattern = _expression([_comparable(str(path)) for path in typed]) if typed else None

    def covers(self, path: str, name: str) -> bool:
        """Whether the file or folder `name` at `path` is itself left out, whatever lies above it."""
        return bool(
            CLUTTER.fullmatch(name)
            or path in self._paths
            or (self._pattern and self._pattern.match(_comparable(path)))
        )

    def holds(self, real: Path) -> bool:
        """Whether a root or a link's target lies within a path that is left out."""
        return any(str(path) in self._paths for path in (real, *real.parents))


def lasting(pattern: str, roots: Iterable[str]) -> str:
    """The pattern in a form that means the same from any working directory, for scans of `roots`."""
    typed, real = expanded(pattern), real_path(pattern)
    leads_elsewhere = not typed.is_absolute() and real.exists() and real != Path.cwd() / typed
    holds_a_root = any(Path(root).is_relative_to(real) for root in roots)
    return str(real) if leads_elsewhere or holds_a_root or not typed.parts else pattern


def _expression(globs: list[str]) -> re.Pattern[str]:
    """Matches a path that ends in one of `globs`, or in its very letters, as for `Trip [old]`."""
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.IGNORECASE | glob.FORCEUNIX
    spellings = [each for text in globs for each in (text, glob.escape(text, unix=True))]
    endings = [each if each.startswith("/") else f"**/{each}" for each in spellings]
    return re.compile("|".join(glob.translate(endings, flags=flags, limit=0)[0]))


def _comparable(path: str) -> str:
    """The path with forward slashes and composed accents: macOS stores accents as separate characters."""
    return unicodedata.normalize("NFC", path.replace(os.sep, "/"))
