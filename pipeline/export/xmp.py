"""Exports names to XMP sidecars."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.export import sidecar_files
from facekin.pipeline.export.outcome import Outcome, SkippedError, checked_status, mode_like
from facekin.pipeline.export.sidecar_edit import FaceState, SidecarEdit
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.imported import last_word
from facekin.pipeline.library.queries import exports
from facekin.pipeline.library.queries.exports import ExportedFace, ExportedPhoto
from facekin.pipeline.library.scanned import file_tags, xmp_names
from facekin.pipeline.library.scanned.file_tags import FileTag

BATCH = 1000
"""Sidecars prepared before any is written. Each batch costs the library two commits."""
WRITERS = 16
"""A replaced sidecar waits until it is on the disk, and waits that overlap share one flush."""


class _Change(NamedTuple):
    path: str
    content: bytes
    mode: int | None
    is_new: bool
    records: dict[int, FileTag]
    """By face."""


def record_for(records: Mapping[str, FileTag], path: str) -> FileTag:
    """A face's record for a sidecar. If the sidecar has moved, it has what facekin wrote at the old path."""
    record = records.get(path, FileTag())
    for old, moved in () if record.written else records.items():
        if moved.written and not os.path.lexists(old):
            return record._replace(written=moved.written, places=moved.places)
    return record


@dataclass
class XmpExport:
    """Writes sidecars beside the photos, or in the same tree of folders under `out`."""

    library: Library
    min_confidence: float
    out: Path | None = None
    short_names: bool = False
    dry_run: bool = False
    outcome: Outcome = field(default_factory=Outcome)

    def run(self) -> Outcome:
        library = self.library
        with library.reading():
            photos, self._names_in_use = exports.photos_with_tags(library), exports.names_in_use(library)
            self._tags, self._records = xmp_names.all_tags(library), file_tags.all_file_tags(library)
            self._common = _common_folder(exports.outer_paths(library))
        self._folders = sidecar_files.Folders()
        for start in range(0, len(photos), BATCH):
            changes = [change for photo in photos[start : start + BATCH] if (change := self._try(photo))]
            if self.dry_run:
                self.outcome.written += [change.path for change in changes]
            elif changes:
                self._write(changes)
        self.outcome.warnings = list(dict.fromkeys(self.outcome.warnings))
        return self.outcome

    def _try(self, photo: ExportedPhoto) -> _Change | None:
        names = [self._sure_name(face) for face in photo.faces]
        self.outcome.unsure += sum(bool(face.name) for face in photo.faces) - sum(map(bool, names))
        if not (any(names) or any(face.id in self._tags for face in photo.faces)):
            return None
        try:
            return self._prepare(photo, names)
        except SkippedError as error:
            self.outcome.warnings.append(str(error))
            return None

    def _sure_name(self, face: ExportedFace) -> str:
        return face.name if face.name and face.confidence >= self.min_confidence else ""

    def _prepare(self, photo: ExportedPhoto, names: Sequence[str]) -> _Change | None:
        """What the photo's sidecar should become; None if it is up to date."""
        path, (beside, target) = photo.file.path, self._sidecar_paths(photo.file.path)
        source, found = target, sidecar_files.open_sidecar(target)
        if not found and self.out:
            source, found = beside, sidecar_files.open_sidecar(beside)
        is_new = not found or source != target
        if is_new and not any(names):
            return None
        status = checked_status(photo.file, to_read=not found)
        before, mode = b"", mode_like(status)
        if found:
            packet, before = found[0], found[0].to_bytes()
            mode &= found[1].st_mode
            if sidecar_files.hides_metadata(packet, found[1], status):
                checked_status(photo.file)
                sidecar_files.take_metadata(packet, sidecar_files.start_sidecar(path))
        else:
            source, packet = path, sidecar_files.start_sidecar(path)
        states = [self._state(face.id, name, source) for face, name in zip(photo.faces, names, strict=True)]
        edit = SidecarEdit(packet, photo, states)
        records = edit.update(self._names_in_use)
        self.outcome.warnings += [f"{what} in {source}: {why}." for what, why in edit.kept]
        if (content := packet.to_bytes()) == before and not is_new:
            self.outcome.unchanged += 1
            return None
        by_id = {photo.faces[face].id: record for face, record in records.items()}
        return _Change(target, content, mode if is_new or packet.is_ours else None, is_new, by_id)

    def _sidecar_paths(self, photo: str) -> tuple[str, str]:
        """The photo's sidecar beside it, and the one to write."""
        folder, name = os.path.split(photo)
        name = self._folders.sidecars(folder).to_write(name, self.short_names)
        beside = folder.rstrip(os.sep) + os.sep + name
        if not self.out:
            if other := self._folders.other_library(folder):
                raise SkippedError(
                    f"Wrote nothing in {other}: it is another program's library. --out DIR writes elsewhere."
                )
            return beside, beside
        # Photos on several Windows drives have no folder in common.
        below = beside.removeprefix(self._common) if self._common else beside.replace(":", "", 1)
        return beside, f"{self.out}{os.sep}{below.lstrip(os.sep)}"

    def _state(self, face: int, wanted: str, source: str) -> FaceState:
        record = record_for(self._records[face], source) if face in self._records else FileTag()
        if record.later_than is not None:
            word = last_word(self.library, face)
            if word and word.decision > record.later_than:
                record = record._replace(later_than=None)
        return FaceState(wanted, record, self._tags.get(face, {}))

    def _write(self, changes: Sequence[_Change]) -> None:
        # Noted first: after a crash in between, a scan must not take our guesses for the user's word.
        with self.library.writing():
            written = [
                (face, change.path, FileTag(None, None, tag.written, tag.places))
                for change in changes
                for face, tag in change.records.items()
                if tag.written
            ]
            xmp_names.add_tags(
                self.library, ((face, str(tag.written)) for face, _, tag in written), "written"
            )
            file_tags.put_file_tags(self.library, written)

        def write(change: _Change) -> str | None:
            return sidecar_files.write_sidecar(change.path, change.content, change.mode)

        new, old = ([change for change in changes if change.is_new == kind] for kind in (True, False))
        with ThreadPoolExecutor(WRITERS) as writers:
            errors = [*map(write, new), *writers.map(write, old)]
        done = []
        for change, error in zip(new + old, errors, strict=True):
            if error:
                self.outcome.fail(error)
            else:
                self.outcome.written.append(change.path)
                done += [(face, change.path, tag) for face, tag in change.records.items()]
        file_tags.put_file_tags(self.library, done)


def _common_folder(paths: Sequence[str]) -> str | None:
    try:
        return os.path.commonpath([Path(path).parent for path in paths])
    except ValueError:
        return None
