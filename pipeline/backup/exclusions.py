"""Gives a library the exclusions of a backup, and takes out what it scanned for want of them."""

import os
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.files import real_path
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import erasing, restoring
from facekin.pipeline.library.decisions.saved import Backup
from facekin.pipeline.library.scanned.remembered import recall, remember
from facekin.pipeline.scan.exclusions import Exclusions


class Excluded(NamedTuple):
    patterns: list[str]
    """Those that the library lacked."""
    videos: bool
    """Whether videos were scanned until now, and no longer are."""
    files: int
    """How many scanned files were taken out."""


def restore_exclusions(library: Library, backup: Backup, found: Collection[int]) -> Excluded:
    """Adds the backup's exclusions to the library's, and drops the files that only the added ones cover.

    A photo stays if the user has decided about one of its faces, here or in the backup, whose faces are
    `found`. So only measurements go, which a scan makes again.
    """
    known = recall(library)
    added = [pattern for pattern in backup.exclude if pattern not in known.exclude]
    paths: list[bytes] = []
    with library.writing():
        remember(library, exclude=known.exclude + added, videos=known.videos and backup.videos)
        if added:
            undecided = restoring.undecided_files(library, found)
            paths = _covered(undecided, Exclusions(added), [Path(folder) for folder in known.folders])
            erasing.drop(library, erasing.removal_of_files(library, paths))
    return Excluded(added, known.videos and not backup.videos, len(paths))


def _covered(paths: Sequence[bytes], exclusions: Exclusions, roots: Sequence[Path]) -> list[bytes]:
    """The `paths` that a scan of `roots` would not have reached."""

    @cache
    def is_left_out(path: Path) -> bool:
        if path in roots or not any(map(path.is_relative_to, roots)):
            return False
        leads_there = path.is_symlink() and exclusions.holds(real_path(path))
        return leads_there or exclusions.covers(str(path), "") or is_left_out(path.parent)

    return [path for path in paths if is_left_out(Path(os.fsdecode(path)))]
