"""Scans with what a library remembers: its folders, exclusions and settings."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.files import real_path
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned import forgotten
from facekin.pipeline.library.scanned.locations import any_within
from facekin.pipeline.library.scanned.remembered import recall, remember
from facekin.pipeline.scan.exclusions import Exclusions, lasting
from facekin.pipeline.scan.model import chosen_model, remember_models
from facekin.pipeline.scan.report import Listener, Report
from facekin.pipeline.scan.run import Scan
from facekin.pipeline.scan.settings import ScanSettings


def update(
    library: Library, models: Path | None = None, workers: int | None = None, listener: Listener | None = None
) -> Report:
    """Scans the remembered folders and describes the new faces. Grouping them is left to the caller."""
    model = chosen_model(library, folder=models)
    scan = Scan(model=model, settings=settings_of(library), workers=workers, listener=listener or Listener())
    report = scan_and_remember(library, scan, ())
    scan.describe(library)
    return report


def settings_of(
    library: Library,
    configured: ScanSettings | None = None,
    exclude: Iterable[str] = (),
    include: Iterable[str] = (),
    videos: bool | None = None,
) -> ScanSettings:
    """The library's settings, changed as far as the arguments say.

    A config adds its exclusions but takes none away; only `include` does that.
    """
    known = recall(library)
    added = (*(configured.exclude if configured else ()), *exclude)
    patterns = dict.fromkeys(
        [*known.exclude, *(lasting(each, known.folders) for each in added if each.strip())]
    )
    for pattern in include:
        same = {each for each in patterns if str(real_path(each)).lower() == str(real_path(pattern)).lower()}
        if not same:
            listing = ", ".join(patterns) or "nothing"
            raise UsageError(f"--include takes back an exclusion, but {pattern} is none. Excluded: {listing}")
        patterns = {each: None for each in patterns if each not in same}
    if videos is None:
        videos = known.videos and (configured is None or configured.videos)
    base = configured or (ScanSettings(timeout=known.timeout) if known.timeout else ScanSettings())
    return replace(base, exclude=tuple(patterns), videos=videos)


def scan_and_remember(library: Library, scan: Scan, folders: Sequence[Path]) -> Report:
    """Scans `folders`, which join the library's list, or without any the listed ones that are at hand."""
    settings, roots = scan.settings, [real_path(folder) for folder in folders]
    listed = [
        *map(Path, recall(library).folders),
        *(root for root in roots if root.is_dir() or any_within(library, root)),
    ]
    # Stored first, so that what is excluded stays so if this scan is stopped.
    remember(
        library,
        folders=list(dict.fromkeys(map(str, listed))),
        exclude=list(settings.exclude),
        videos=settings.videos,
        timeout=None if settings.timeout == ScanSettings().timeout else settings.timeout,
    )
    absent: list[Path] = []
    if not roots:
        listed = listed_folders(library)
        if not listed:
            raise UserError("the library has no folders on its list yet. Name them once: facekin run PHOTOS")
        absent = [folder for folder in listed if not is_at_hand(folder)]
        roots = [folder for folder in listed if folder not in absent]
    report = scan.run(library, roots)
    remember_models(library, scan.model.folder)
    report.passed_over = [str(folder) for folder in absent if any_within(library, folder)]
    return report


def listed_folders(library: Library) -> list[Path]:
    """The folders that a plain `facekin run` updates."""
    known = recall(library)
    exclusions = Exclusions(known.exclude, forgotten.forgotten_folders(library))
    return [
        folder
        for folder in map(Path, known.folders)
        if not (exclusions.holds(folder) or _lies_in_excluded(folder, known.folders, exclusions))
    ]


def _lies_in_excluded(folder: Path, listed: Sequence[str], exclusions: Exclusions) -> bool:
    """Whether a walk from another listed folder would leave this one out."""
    ways = (path for path in (folder, *folder.parents) if any(str(up) in listed for up in path.parents))
    return any(exclusions.covers(str(path), "") for path in ways)


def unlist(library: Library, folder: Path) -> list[str]:
    """Takes a folder, and any within it, off the list. Returns them; their photos stay in the library."""
    known = recall(library).folders
    gone = [each for each in known if Path(each).is_relative_to(folder)]
    if above := [each for each in known if each not in gone and folder.is_relative_to(each)]:
        raise UserError(
            f"{folder} is scanned as part of {above[0]}. Leave it out with: facekin run --exclude"
        )
    if not gone:
        raise UserError(f"{folder} is not on the list; `facekin folders` shows it")
    remember(library, folders=[each for each in known if each not in gone])
    return gone


def is_at_hand(folder: Path) -> bool:
    """Whether the folder can be listed and holds anything. An unplugged drive may leave an empty one."""
    try:
        with os.scandir(folder) as listing:
            return next(listing, None) is not None
    except OSError:
        return False
