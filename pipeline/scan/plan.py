"""Compares the folders with the library, to find what a scan has to do."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from facekin.features.decoding.formats import SNIFF_BYTES, sniff
from facekin.pipeline.library.scanned.locations import Location
from facekin.pipeline.scan.examine import VIDEO, Skipped
from facekin.pipeline.scan.exclusions import Exclusions
from facekin.pipeline.scan.report import Report
from facekin.pipeline.scan.walk import Found, walk

PLACEHOLDER = Skipped("placeholder", "a cloud placeholder: make it available offline, then scan again")


def has_vanished(path: str) -> bool:
    """Whether the file is gone, and not merely out of reach, as on a failing drive or in a locked folder."""
    try:
        Path(path).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def is_under(roots: Sequence[Path]) -> Callable[[str], bool]:
    """A quick test of whether a path is one of `roots` or lies within one."""
    exact = set(map(str, roots))
    prefixes = tuple(root.rstrip(os.sep) + os.sep for root in exact if not Path(root).is_file())
    return lambda path: path in exact or path.startswith(prefixes)


@dataclass
class Plan:
    """What a scan has to do; `survey` fills in the lists."""

    stored: Mapping[str, Location]
    others: dict[str, tuple[int, int]]
    stale: Collection[int]
    """The photos that another face model, or another version of some measurement, has measured."""
    retry: bool
    videos: bool
    report: Report
    to_read: list[Found] = field(default_factory=list)
    new_sidecars: list[Found] = field(default_factory=list)
    to_skip: list[tuple[Found, Skipped]] = field(default_factory=list)
    new_others: list[tuple[str, int, int]] = field(default_factory=list)
    gone_others: list[str] = field(default_factory=list)
    went_missing: list[str] = field(default_factory=list)
    came_back: list[str] = field(default_factory=list)
    obsolete: list[str] = field(default_factory=list)
    """Records of skipped files that are no longer there."""

    def survey(self, roots: Sequence[Path], exclusions: Exclusions, tick: Callable[[int], None]) -> None:
        under = is_under(roots)
        # Measuring again covers the whole library, not only the folders named this time.
        stale = (
            Path(path) for path, old in self.stored.items() if old.photo in self.stale and not under(path)
        )
        seen: set[str] = set()
        for found in walk([*roots, *stale], exclusions):
            if self._consider(found):
                seen.add(found.path)
                if len(seen) % 1000 == 0:
                    tick(len(seen))
        # Where letter case is ignored, the old spelling of a renamed file still opens it.
        new_spellings = {found.path.lower() for found in self.to_read if found.path not in self.stored}
        for path in filter(under, self.stored.keys() - seen):
            old = self.stored[path]
            if old.photo is None and seen:
                self.obsolete.append(path)
            elif old.missing or has_vanished(path) or path.lower() in new_spellings:
                self.went_missing += [] if old.missing else [path]
        self.gone_others = list(filter(under, self.others.keys() - seen))

    def _consider(self, found: Found) -> bool:
        """Puts the file on the list that it belongs on. Returns whether there is such a file."""
        old = self.stored.get(found.path)
        if old and old.photo and found.kind == "unreadable" and has_vanished(found.path):
            return False
        if old and old.missing:
            self.came_back.append(found.path)
        same = old is not None and (old.size, old.mtime_ns) == (found.size, found.mtime_ns)
        if found.kind == "placeholder":
            self._skip(found, PLACEHOLDER)
        elif found.kind in ("unreadable", "unsupported", "hidden"):
            self._skip(found, Skipped(found.kind, found.reason or "it cannot be read"))
        elif old is None and found.kind == "unknown":
            self._sniff(found)
        elif old is None or not same or old.photo in self.stale or self._has_new_still(found):
            self._read(found)
        elif old.photo:
            self.report.unchanged += 1
            if old.sidecars != found.sidecars:
                self.new_sidecars.append(found)
        elif self._worth_another_try(found, old):
            self._read(found)
        else:
            self.report.skipped[old.status] += 1
        return True

    def _has_new_still(self, found: Found) -> bool:
        return found.still is not None and found.still not in self.stored

    def _worth_another_try(self, found: Found, old: Location) -> bool:
        if old.status == "unreadable":
            return os.access(found.path, os.R_OK)
        if old.status == "video":
            return self.videos
        if old.still:
            return has_vanished(os.fsdecode(old.still))
        return self.retry or old.status in ("placeholder", "unsupported")

    def _read(self, found: Found) -> None:
        # Even with videos left out, a Live Photo's clip is paired with its still.
        if found.kind == "video" and not (self.videos or found.still):
            self._skip(found, VIDEO)
        else:
            self.to_read.append(found)

    def _skip(self, found: Found, skipped: Skipped) -> None:
        old = self.stored.get(found.path)
        if old and old.photo and skipped in (PLACEHOLDER, VIDEO):
            self.report.unchanged += 1
        elif old and old[1:5] == (found.size, found.mtime_ns, *skipped):
            self.report.skipped[skipped.status] += 1
        else:
            self.to_skip.append((found, skipped))

    def _sniff(self, found: Found) -> None:
        """Tells a file with an unfamiliar name by its first bytes."""
        if self.others.get(found.path) == (found.size, found.mtime_ns):
            return
        try:
            with Path(found.path).open("rb", buffering=0) as file:
                kind = sniff(file.read(SNIFF_BYTES))
        except OSError:
            return
        if kind is None:
            self.new_others.append((found.path, found.size, found.mtime_ns))
        else:
            self._read(found._replace(kind="video") if kind == "video" else found)
