"""A ZIP archive for each person."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_
from pathlib import Path

from facekin.pipeline.export.archive import zip_stream
from facekin.pipeline.export.file_names import comparable
from facekin.pipeline.export.folders import person_names, pictures_of
from facekin.pipeline.export.made_files import can_go, kept_warning, listing, our_files
from facekin.pipeline.export.outcome import Outcome, SkippedError, checked_status, mode_like
from facekin.pipeline.export.people import ExportedPerson
from facekin.pipeline.files import replacing
from facekin.pipeline.interchange.manifest import Made, write_manifest
from facekin.pipeline.library import Library
from facekin.pipeline.library.queries.exports import ExportedFile, Picture
from facekin.pipeline.library.scanned.file_tags import drop_exported, note_exported


@dataclass
class ZipExport:
    """Running it again brings the archives up to date, touching only those that it made."""

    library: Library
    out: Path
    dry_run: bool = False
    outcome: Outcome = field(default_factory=Outcome)

    def run(self, people: Sequence[ExportedPerson]) -> Outcome:
        self._ours, pictures = our_files(self.out), pictures_of(self.library, people)
        archives = [name for name, made in self._ours.items() if not made.source]
        others = {comparable(path.name) for path in listing(self.out) if path.name not in archives}
        wanted = person_names(people, others, ".zip")
        if not self.dry_run:
            note_exported(self.library, {self.out / name: person.id for name, person in wanted.items()})
        for name in [name for name in archives if name not in wanted]:
            self._update(name, [])
        for name, person in wanted.items():
            self._update(name, pictures[person.id])
        self.outcome.warnings = list(dict.fromkeys(self.outcome.warnings))
        return self.outcome

    def _update(self, name: str, pictures: Sequence[Picture]) -> None:
        path, old = self.out / name, self._ours.get(name)
        files = [file for picture in pictures for file in picture]
        if old and old.digest == _digests(files):
            self.outcome.unchanged += 1
            return
        modes = {}
        for file in files:
            try:
                modes[file] = mode_like(checked_status(file))
            except SkippedError as error:
                self.outcome.warnings.append(str(error))
        if old and not can_go(self.library, path, old):
            self.outcome.warnings.append(f"{kept_warning(path)} Move it away to get a new one.")
        elif modes:
            self.outcome.written.append(path)
            if not self.dry_run:
                self._write(path, list(modes), reduce(and_, modes.values()))
        elif old:
            self.outcome.removed.append(path)
            if not self.dry_run:
                path.unlink()
                del self._ours[name]
                write_manifest(self.out, self._ours)
                drop_exported(self.library, [path])

    def _write(self, path: Path, files: Sequence[ExportedFile], mode: int) -> None:
        now, skipped = time.time_ns(), list[str]()
        with replacing(path, mode, mtime_ns=now) as archive:
            archive.writelines(zip_stream((Path(file.path) for file in files), skipped))
            # The old one goes before the record changes, so that after a crash none is taken for the user's.
            path.unlink(missing_ok=True)
            # An archive that lacks a file gets a record that no later export finds up to date.
            digests = _digests([*files, *files[: len(skipped)]])
            self._ours[path.name] = Made("", archive.tell(), now, digests)
            write_manifest(self.out, self._ours)
        self.outcome.warnings += skipped


def _digests(files: Sequence[ExportedFile]) -> str:
    return " ".join(sorted(file.digest.hex() for file in files))
