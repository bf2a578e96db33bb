"""Works out what each photo's sidecar should become. It needs no library, so worker processes can do it."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.export import sidecar_files
from facekin.pipeline.export.outcome import Outcome, SkippedError, checked_status, mode_like
from facekin.pipeline.export.sidecar_edit import FaceState, SidecarEdit
from facekin.pipeline.library.queries.exports import ExportedPhoto
from facekin.pipeline.library.scanned.file_tags import FileTag


class Job(NamedTuple):
    """A photo and, for each of its faces, the name to write, its records by path, and its tags."""

    photo: ExportedPhoto
    names: Sequence[str]
    records: Sequence[Mapping[str, FileTag]]
    tags: Sequence[Mapping[str, bool]]


class Change(NamedTuple):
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
class Preparer:
    """A task for `in_batches`."""

    names_in_use: Collection[str]
    out: Path | None
    common: str | None
    """The folder whose tree is repeated under `out`."""
    short_names: bool

    def start(self) -> None:
        self._folders = sidecar_files.Folders()

    def __call__(self, jobs: Sequence[Job], _ask: object) -> tuple[list[Change], Outcome]:
        """The sidecars to write, and the warnings and the count of those that are up to date."""
        changes, outcome = [], Outcome()
        for job in jobs:
            try:
                if change := self._prepare(job, outcome):
                    changes.append(change)
            except SkippedError as error:
                outcome.warnings.append(str(error))
        return changes, outcome

    def _prepare(self, job: Job, outcome: Outcome) -> Change | None:
        """What the photo's sidecar should become; None if it is up to date."""
        photo, names = job.photo, job.names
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
        states = [
            FaceState(name, record_for(records, source), tags)
            for name, records, tags in zip(names, job.records, job.tags, strict=True)
        ]
        edit = SidecarEdit(packet, photo, states)
        records = edit.update(self.names_in_use)
        outcome.warnings += [f"{what} in {source}: {why}." for what, why in edit.kept]
        if (content := packet.to_bytes()) == before and not is_new:
            outcome.unchanged += 1
            return None
        by_id = {photo.faces[face].id: record for face, record in records.items()}
        return Change(target, content, mode if is_new or packet.is_ours else None, is_new, by_id)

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
        below = beside.removeprefix(self.common) if self.common else beside.replace(":", "", 1)
        return beside, f"{self.out}{os.sep}{below.lstrip(os.sep)}"
