"""Names into XMP sidecars."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.areas import Area, Region, match_regions
from facekin.pipeline.errors import UserError
from facekin.pipeline.export.outcome import Outcome, out_of_date
from facekin.pipeline.files import real_path, replacing
from facekin.pipeline.interchange.importing import tag_name
from facekin.pipeline.interchange.sidecars import FolderSidecars, read_sidecar
from facekin.pipeline.interchange.xmp import Packet, XmpError
from facekin.pipeline.library import Library
from facekin.pipeline.library.queries.exports import ExportedFile, files_with_faces
from facekin.pipeline.library.scanned import xmp_names
from facekin.pipeline.scan.walk import is_placeholder

BATCH = 100
"""Sidecars prepared before any is written. Each batch costs the library one commit."""
WRITERS = 16
"""Each sidecar waits until it is on the disk, and waits that overlap share one flush."""


class _Edit(NamedTuple):
    path: Path
    content: bytes
    tags: list[tuple[int, str]]


def export_xmp(library: Library, out: Path | None, *, short: bool = False, dry_run: bool = False) -> Outcome:
    """Sidecars beside the photos, or in the same tree of folders under `out`."""
    outcome, travelled, files = Outcome(), xmp_names.travelled(library), files_with_faces(library)
    wanted = [f for f in files if any(face.name or face.id in travelled for face in f.faces)]
    places = _places(wanted, out, _common_folder(files), short)
    for start in range(0, len(wanted), BATCH):
        edits = [
            edit
            for file in wanted[start : start + BATCH]
            if (edit := _prepare(file, *places[file.path], travelled, outcome))
        ]
        if dry_run:
            outcome.written += [edit.path for edit in edits]
        elif edits:
            # Noted first: after a crash in between, a scan must not take our guesses for the user's word.
            xmp_names.mark_written(library, (tag for edit in edits for tag in edit.tags))
            _write_all(edits, outcome)
    return outcome


def _common_folder(files: Sequence[ExportedFile]) -> str | None:
    try:
        return os.path.commonpath(list({file.path.rpartition(os.sep)[0] + os.sep for file in files}))
    except ValueError:
        return None


def _places(
    files: Sequence[ExportedFile], out: Path | None, common: str | None, short: bool
) -> dict[str, tuple[Path, Path]]:
    """For each photo, its sidecar beside it and the sidecar to write."""
    folders: defaultdict[Path, list[Path]] = defaultdict(list)
    for file in files:
        folders[(path := Path(file.path)).parent].append(path)
    places = {}
    for folder, photos in folders.items():
        sidecars = FolderSidecars(_names_in(folder))
        # Photos on several Windows drives have no folder in common.
        below = folder.relative_to(common) if common else Path(folder.drive.strip(":\\"), *folder.parts[1:])
        for photo in photos:
            name = sidecars.to_write(photo.name, short)
            places[str(photo)] = (folder / name, out / below / name if out else folder / name)
    return places


def _names_in(folder: Path) -> Iterator[str]:
    try:
        yield from (path.name for path in folder.iterdir())
    except OSError:
        return


def _prepare(
    file: ExportedFile,
    beside: Path,
    target: Path,
    travelled: Mapping[int, Mapping[str, bool]],
    outcome: Outcome,
) -> _Edit | None:
    if reason := out_of_date(file):
        outcome.warnings.append(reason)
        return None
    source = target
    try:
        source = target if target.exists() else beside
        packet = _open(source)
    except (OSError, XmpError) as error:
        outcome.warnings.append(f"Left {source} alone: {getattr(error, 'strerror', error)}.")
        return None
    before = packet.to_bytes()
    written, disputed = _bring_up_to_date(packet, file, travelled)
    outcome.warnings += [f"Kept the name {name} in {source}: no scan has read it yet." for name in disputed]
    content = packet.to_bytes()
    if content != before or (source != target and any(face.name for face in file.faces)):
        return _Edit(target, content, written)
    outcome.unchanged += source.exists()
    return None


def _open(path: Path) -> Packet:
    if not path.exists():
        return Packet()
    if is_placeholder(path.stat()):
        raise XmpError("it is a cloud placeholder")
    data = read_sidecar(path)
    return Packet(data) if data.strip() else Packet()


def _bring_up_to_date(
    packet: Packet, file: ExportedFile, travelled: Mapping[int, Mapping[str, bool]]
) -> tuple[list[tuple[int, str]], list[str]]:
    """Returns the faces and names written, and the names left because the library has never seen them."""
    areas = [Area.of_box(face.box, file.width, file.height) for face in file.faces]
    matches = match_regions(packet.regions, areas, file.orientation)
    region_of = {face: region for region, face in matches.items()}
    written, disputed, new = [], [], []
    for position, face in enumerate(file.faces):
        region, known = region_of.get(position), travelled.get(face.id, {})
        theirs = "" if region is None else tag_name(packet.regions[region].name)
        if not face.name:
            if region is not None and known.get(theirs):
                packet.remove(region)
        elif region is None:
            new.append(Region(face.name, areas[position].stored(file.orientation)))
            written.append((face.id, face.name))
            # Our own region from before the photo was cropped or turned.
            for stale, old in enumerate(packet.regions):
                if stale not in matches and known.get(tag_name(old.name)):
                    packet.remove(stale)
        elif theirs != face.name and (not theirs or theirs in known):
            packet.rename(region, face.name)
            written.append((face.id, face.name))
        elif theirs != face.name:
            disputed.append(theirs)
    if written:
        packet.add(new, *((file.height, file.width) if file.orientation >= 5 else (file.width, file.height)))
    return written, disputed


def _write_all(edits: Sequence[_Edit], outcome: Outcome) -> None:
    with ThreadPoolExecutor(WRITERS) as writers:
        for edit, error in zip(edits, writers.map(_write, edits), strict=True):
            if error:
                outcome.fail(error)
            else:
                outcome.written.append(edit.path)


def _write(edit: _Edit) -> str | None:
    """Returns what went wrong."""
    path = real_path(edit.path)
    if path.exists() and not os.access(path, os.W_OK):
        return f"Cannot write {path}: it is read-only."
    try:
        with replacing(path) as file:
            file.write(edit.content)
    except UserError as error:
        return f"{error}."
    return None
