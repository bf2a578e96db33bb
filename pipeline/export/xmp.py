"""Exports names to XMP sidecars."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from facekin.pipeline.export import sidecar_files
from facekin.pipeline.export.batches import WRITERS, in_batches
from facekin.pipeline.export.outcome import Outcome
from facekin.pipeline.export.sidecar_changes import Change, Job, Preparer
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.imported import last_word
from facekin.pipeline.library.queries import exports
from facekin.pipeline.library.scanned import file_tags, xmp_names
from facekin.pipeline.library.scanned.file_tags import FileTag
from facekin.pipeline.scan.pool import Lost


@dataclass
class XmpExport:
    """Writes sidecars beside the photos, or in the same tree of folders under `out`."""

    library: Library
    min_confidence: float
    out: Path | None = None
    short_names: bool = False
    dry_run: bool = False
    workers: int | None = None
    outcome: Outcome = field(default_factory=Outcome)

    def run(self) -> Outcome:
        library, outcome = self.library, self.outcome
        with library.reading():
            jobs, common = list(self._jobs()), _common_folder(exports.outer_paths(library))
            preparer = Preparer(exports.names_in_use(library), self.out, common, self.short_names)
        for batch, result in in_batches(preparer, jobs, self.workers):
            if isinstance(result, Lost):
                first = batch[0].photo.file.path
                outcome.fail(f"Skipped {len(batch)} photos from {first} on: one cannot be read.")
                continue
            changes, noted = result
            outcome.unchanged += noted.unchanged
            outcome.warnings += noted.warnings
            if self.dry_run:
                outcome.written += [change.path for change in changes]
            elif changes:
                self._write(changes)
        outcome.written.sort(key=str)
        outcome.warnings = sorted(set(outcome.warnings))
        return outcome

    def _jobs(self) -> Iterator[Job]:
        """The photos that have a sure name, or may have an old one in their sidecars."""
        tags, records = xmp_names.all_tags(self.library), file_tags.all_file_tags(self.library)
        for photo in exports.photos_with_tags(self.library):
            faces = photo.faces
            names = [
                face.name if face.name and face.confidence >= self.min_confidence else "" for face in faces
            ]
            self.outcome.unsure += sum(bool(face.name) for face in faces) - sum(map(bool, names))
            if any(names) or any(face.id in tags for face in faces):
                standing = [self._standing(face.id, records.get(face.id, {})) for face in faces]
                yield Job(photo, names, standing, [tags.get(face.id, {}) for face in faces])

    def _standing(self, face: int, records: Mapping[str, FileTag]) -> dict[str, FileTag]:
        """The records, with `later_than` cleared where the user has decided about the face since."""
        standing = dict(records)
        for path, record in records.items():
            word = None if record.later_than is None else last_word(self.library, face)
            if word and word.decision > (record.later_than or 0):
                standing[path] = record._replace(later_than=None)
        return standing

    def _write(self, changes: Sequence[Change]) -> None:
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

        def write(change: Change) -> str | None:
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
