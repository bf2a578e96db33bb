"""What a scan leaves out."""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from facekin.pipeline.files import expanded, real_path

CLUTTER = re.compile(
    r"""\._.* | \.facekin.* | \.git | __MACOSX | \.AppleDouble
    | @eaDir | \.@__thumb | \.thumbnails | .*\.lrdata
    | \#recycle | \#snapshot | @Recycle | @Recently-Snapshot | \$RECYCLE\.BIN | System\ Volume\ Information
    | \.Trash(?:es|-\d+)? | \.trashed-.* | \.dtrash | \.stversions""",
    re.I | re.X | re.S,
)
"""Thumbnails, bins and snapshots that systems and photo programs keep among the photos."""
_APPLE_PREVIEWS = re.compile(r"\.photoslibrary/(?:resources|private|scopes)$", re.I)


class Exclusions:
    def __init__(self, patterns: Iterable[str] = (), paths: Iterable[Path] = ()) -> None:
        """A pattern is a glob for a name or the end of a path, or a path as the user would type it."""
        patterns = [pattern for pattern in patterns if pattern.strip()]
        typed = list(map(expanded, patterns))
        self._paths = {str(real_path(path)) for path in (*paths, *typed)}
        globs = [_comparable(str(path)) for path in typed]
        literal = map(re.escape, globs)
        either = "|".join([*map(_expression, globs), *literal])
        self._pattern = re.compile(rf"(?:^|/)(?:{either})\Z", re.I | re.S) if globs else None

    def covers(self, path: str, name: str) -> bool:
        return bool(
            CLUTTER.fullmatch(name)
            or path in self._paths
            or (self._pattern and self._pattern.search(_comparable(path)))
            or ("." not in name and _APPLE_PREVIEWS.search(_comparable(path)))
        )

    def holds(self, real: Path) -> bool:
        """Whether a root or a link's target lies within a path that is left out."""
        return any(str(path) in self._paths for path in (real, *real.parents))


def _expression(glob: str) -> str:
    """Unlike in `fnmatch`, `*` stays within one name, or `temp*` would match all under a `temp` above."""
    parts = re.split(r"(\*\*/|\*+|\?|\[!?[\w-]+\])", glob)
    return "".join(
        _wildcard(part) if position % 2 else re.escape(part) for position, part in enumerate(parts)
    )


def _wildcard(part: str) -> str:
    if part.startswith("["):
        return fnmatch.translate(part).removesuffix(r"\Z").removesuffix(r"\z")
    return {"**/": "(?:.*/)?", "?": "[^/]"}.get(part, "[^/]*")


def _comparable(path: str) -> str:
    """macOS stores an accent as a character of its own, and nobody types it so."""
    return unicodedata.normalize("NFC", path.replace(os.sep, "/"))
