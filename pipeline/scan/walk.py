"""Lists the files under some folders without opening any of them."""

import heapq
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from facekin.features.decoding.formats import PHOTO_EXTENSIONS, RAW_EXTENSIONS, VIDEO_EXTENSIONS, unsupported
from facekin.features.metadata.takeout import other_parts, takeout_name
from facekin.pipeline.files import real_path
from facekin.pipeline.interchange.manifest import MANIFEST, read_manifest
from facekin.pipeline.interchange.other_libraries import is_preview_folder
from facekin.pipeline.interchange.picasa import PicasaFolder, find_picasa
from facekin.pipeline.interchange.sidecars import FolderSidecars, split_name
from facekin.pipeline.scan.exclusions import Exclusions

NEVER_PHOTOS = frozenset(
    (".xmp", ".json", ".aae", ".thm", ".lrv", ".ithmb", ".tmp", ".part", ".partial", ".crdownload", ".bak")
)
"""Sidecars, a video's thumbnails, unfinished downloads and backups: some would pass for photos by content."""
WINDOWS_ONLINE_ONLY = 0x1000 | 0x40000 | 0x400000
"""FILE_ATTRIBUTE_OFFLINE, RECALL_ON_OPEN and RECALL_ON_DATA_ACCESS."""
MACOS_DATALESS = 0x40000000
DEEPEST = 100
"""Folders within folders, below a scanned one. Real collections stay under twenty."""
NO_MEDIA = ".nomedia"

Kind = Literal["photo", "video", "unknown", "unsupported", "hidden", "placeholder", "unreadable"]


class Found(NamedTuple):
    path: str
    kind: Kind
    """`unknown`: only the content can tell."""
    size: int = 0
    mtime_ns: int = 0
    reason: str | None = None
    xmp: Sequence[str] = ()
    takeout: str | None = None
    picasa: PicasaFolder | None = None
    sidecars: str = ""
    """Changes whenever a sidecar is added, edited or removed."""
    still: str | None = None
    """For a video, the photo of the same name beside it."""


def is_placeholder(status: os.stat_result) -> bool:
    """Whether opening the file would make OneDrive, iCloud or the like download it."""
    return bool(
        getattr(status, "st_file_attributes", 0) & WINDOWS_ONLINE_ONLY
        or getattr(status, "st_flags", 0) & MACOS_DATALESS
    )


def walk(roots: Sequence[Path], exclusions: Exclusions) -> Iterator[Found]:
    """The files under `roots`, which are resolved paths of folders or files.

    Each folder is visited once: by its own path where it has one under the roots, else through a link.
    A folder that cannot be listed comes as `unreadable`, and one marked with `.nomedia` as `hidden`.
    """
    visited: set[Path] = set()
    waiting = sorted((0, str(root), 0, root) for root in roots if root.is_dir())
    while waiting:
        links, path, depth, real = heapq.heappop(waiting)
        if real in visited:
            continue
        visited.add(real)
        if depth > DEEPEST:
            yield Found(path, "unreadable", reason=f"it lies more than {DEEPEST} folders deep")
            continue
        try:
            folder = _Folder(path, exclusions)
        except OSError as error:
            yield Found(path, "unreadable", reason=f"cannot list this folder: {error.strerror}")
            continue
        if depth and folder.is_hidden:
            yield Found(path, "hidden", reason=f"it holds a {NO_MEDIA} file; name it to scan it all the same")
            continue
        yield from filter(None, map(folder.describe, folder.files))
        for entry in folder.folders:
            target = real_path(entry.path)
            linked = target != real / entry.name
            # A link to a folder above itself is a loop, and would lead through the rest of the disk.
            loops = linked and real.is_relative_to(target)
            if not (
                loops or is_preview_folder(entry.path) or ((links or linked) and exclusions.holds(target))
            ):
                heapq.heappush(waiting, (links + linked, entry.path, depth + 1, target))
    files: dict[Path, set[str]] = {}
    for root in roots:
        if root.parent not in visited and not root.is_dir():
            files.setdefault(root.parent, set()).add(root.name)
    for parent, names in files.items():
        with suppress(OSError):
            folder = _Folder(str(parent), exclusions)
            yield from filter(None, (folder.describe(entry) for entry in folder.files if entry.name in names))


class _Folder:
    """One folder's listing, less what is left out."""

    def __init__(self, path: str, exclusions: Exclusions) -> None:
        with os.scandir(path) as listing:
            self._entries = {entry.name: entry for entry in listing}
        self._exclusions = exclusions
        self.files: list[os.DirEntry[str]] = []
        self.folders: list[os.DirEntry[str]] = []
        made = read_manifest(Path(path)) if MANIFEST in self._entries else {}
        for name in sorted(self._entries):
            entry = self._entries[name]
            if not (exclusions.covers(entry.path, name) or (name in made and made[name].is_at(Path(entry)))):
                (self.folders if _is_folder(entry) else self.files).append(entry)
        self.is_hidden = NO_MEDIA in self._entries
        endings = {name[-5:].lower() for name in self._entries}
        self._json = dict(self._entries) if ".json" in endings else {}
        for other in other_parts(Path(path)):
            with suppress(OSError), os.scandir(other) as listing:
                self._json = {entry.name: entry for entry in listing} | self._json
        has_xmp = any(ending.endswith(".xmp") for ending in endings)
        self._xmp = FolderSidecars(self._entries) if has_xmp else None
        self._picasa = find_picasa(path, self._entries)

    @cached_property
    def _stills(self) -> dict[str, str]:
        """The photos' paths, by their names' stems in lower case. A RAW file is the last choice."""
        parts = [(*split_name(entry.name), entry.path) for entry in self.files]
        photos = sorted(
            (ending not in RAW_EXTENSIONS, stem, path)
            for stem, ending, path in parts
            if ending in PHOTO_EXTENSIONS
        )
        return {stem.lower(): path for _, stem, path in photos}

    def describe(self, entry: os.DirEntry[str]) -> Found | None:
        """None for a file that is of no interest."""
        name, path = entry.name, entry.path
        stem, extension = split_name(name)
        if extension == ".icloud" and name.startswith("."):
            original = name[1 : -len(extension)]
            if (
                split_name(original)[1] in PHOTO_EXTENSIONS | VIDEO_EXTENSIONS
                and original not in self._entries
            ):
                return Found(path.removesuffix(name) + original, "placeholder")
        named = extension in PHOTO_EXTENSIONS or extension in VIDEO_EXTENSIONS
        if not named and (name.startswith(".") or extension in NEVER_PHOTOS or name.endswith("_original")):
            return None
        try:
            status = entry.stat()
            if entry.is_symlink() and self._exclusions.holds(real_path(path)):
                return None
        except OSError as error:
            reason = "a link that leads nowhere" if entry.is_symlink() else error.strerror
            return Found(path, "unreadable", reason=reason) if named else None
        if not stat.S_ISREG(status.st_mode):
            return Found(path, "unreadable", reason="a pipe or device, not a file") if named else None
        size, mtime_ns = status.st_size, _storable(status.st_mtime_ns)
        if not named and (other := unsupported(extension)):
            return Found(path, "unsupported", size, mtime_ns, other[1])
        if is_placeholder(status):
            return Found(path, "placeholder", size, mtime_ns) if named else None
        if extension in VIDEO_EXTENSIONS:
            # Beside `IMG.MP.jpg`, Google's clip is `IMG.MP`.
            still = self._stills.get(stem.lower()) or self._stills.get(name.lower())
            found = Found(path, "video", size, mtime_ns, still=still)
        else:
            found = Found(path, "photo" if named else "unknown", size, mtime_ns, picasa=self._picasa)
        return self._with_sidecars(found, name) if self._xmp or self._json or found.picasa else found

    def _with_sidecars(self, found: Found, name: str) -> Found:
        xmp = [self._entries[each] for each in self._xmp.to_read(name)] if self._xmp else []
        takeout = self._json.get(takeout_name(name, self._json) or "") if self._json else None
        stamps = {each.path: stamp for each in (*xmp, takeout) if each and (stamp := _stamp(each))}
        return found._replace(
            xmp=[each.path for each in xmp if each.path in stamps],
            takeout=takeout.path if takeout and takeout.path in stamps else None,
            sidecars=" ".join([*stamps.values(), *([found.picasa.stamp] if found.picasa else [])]),
        )


def _stamp(entry: os.DirEntry[str]) -> str | None:
    """A sidecar's size and modification time; None if it is not to be opened."""
    try:
        status = entry.stat()
    except OSError:
        return None
    readable = stat.S_ISREG(status.st_mode) and not is_placeholder(status)
    return f"{status.st_size}:{status.st_mtime_ns}" if readable else None


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _storable(mtime_ns: int) -> int:
    """The time within 64 bits. Damaged cards give times, such as the year 1601, that overflow them."""
    return mtime_ns if abs(mtime_ns) < 2**63 else mtime_ns % 2**63
