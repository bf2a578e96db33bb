"""A folder for each person, of links to their photos or copies of them."""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.export.file_names import comparable, safe_name
from facekin.pipeline.export.outcome import Outcome, out_of_date
from facekin.pipeline.export.people import ExportedPerson
from facekin.pipeline.files import real_path, replacing
from facekin.pipeline.interchange.manifest import MANIFEST, Made, read_manifest
from facekin.pipeline.interchange.sidecars import split_name
from facekin.pipeline.library.queries.exports import ExportedFile
from facekin.pipeline.scan.walk import is_placeholder

PARTIAL = ".facekin-copy.partial"


def _folder_names(people: Sequence[ExportedPerson], out: Path) -> dict[str, list[ExportedFile]]:
    taken = {comparable(path.name) for path in _listing(out) if not path.is_dir() or path.is_symlink()}
    folders = {}
    for person in people:
        folder = safe_name(person.label)
        while comparable(folder) in taken:
            folder += f" ({person.id})"
        taken.add(comparable(folder))
        folders[folder] = person.files
    return folders


@dataclass
class FolderExport:
    """Running it again brings the folders up to date, touching only the files that it made."""

    files: Sequence[ExportedFile]
    people: Sequence[ExportedPerson]
    out: Path
    copy: bool = False
    dry_run: bool = False
    outcome: Outcome = field(default_factory=Outcome)

    def run(self) -> Outcome:
        if self.out.exists() and not self.out.is_dir():
            raise UsageError(f"{self.out} is a file; --out takes a folder")
        self._originals: defaultdict[str, list[ExportedFile]] = defaultdict(list)
        for file in self.files:
            self._originals[file.digest.hex()].append(file)
        wanted = _folder_names(self.people, self.out)
        earlier = [p for p in _listing(self.out) if not p.is_symlink() and os.path.lexists(p / MANIFEST)]
        # Old folders go first: where case is ignored, `ann` and the new `Ann` are one.
        for name in [folder.name for folder in earlier if folder.name not in wanted] + list(wanted):
            self._update(self.out / name, wanted.get(name, []))
        self.outcome.warnings = list(dict.fromkeys(self.outcome.warnings))
        return self.outcome

    def _update(self, folder: Path, files: Sequence[ExportedFile]) -> None:
        listed = read_manifest(folder)
        ours = {name: made for name, made in listed.items() if made.is_at(folder / name)}
        lacking = {(file.path, file.digest.hex()): file for file in files}
        taken = {comparable(path.name) for path in _listing(folder)}
        for name, made in list(ours.items()):
            path, file = folder / name, lacking.get((made.source, made.digest))
            if file and not (self.copy and path.is_symlink() and not self._obstacle(file)):
                del lacking[made.source, made.digest]
                self.outcome.unchanged += 1
            elif path.is_symlink() or self._has_original(made, path):
                del ours[name]
                taken.discard(comparable(name))
                self.outcome.removed += [] if file else [path]
                if not self.dry_run:
                    path.unlink()
            else:
                self.outcome.warnings.append(f"Kept {path}: it may be the last copy of that photo.")
        new = {
            _free_name(file, taken): Made(file.path, file.size, file.mtime_ns, file.digest.hex())
            for file in lacking.values()
            if not self._obstacle(file)
        }
        if self.dry_run:
            self.outcome.written += [folder / name for name in new]
            return
        # The record comes first, so that after a crash every file made is still known to be ours.
        if new or ours != listed or not ours:
            _write_manifest(folder, ours | new)
        for name, made in new.items():
            self._make(folder / name, made)

    def _obstacle(self, file: ExportedFile) -> bool:
        reason = out_of_date(file)
        if not reason and self.copy and is_placeholder(Path(file.path).stat()):
            reason = f"Skipped {file.path}: it is a cloud placeholder."
        self.outcome.warnings += [reason] if reason else []
        return reason is not None

    def _has_original(self, made: Made, copy: Path) -> bool:
        return any(
            not out_of_date(file) and real_path(file.path) != real_path(copy)
            for file in self._originals[made.digest]
        )

    def _make(self, path: Path, made: Made) -> None:
        try:
            if self.copy or not _link(path, made.source):
                _copy(path, made)
        except OSError as error:
            raise UserError(f"cannot make {path}: {error.strerror}. Export again to resume") from error
        self.outcome.written.append(path)


def _listing(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() else []


def _free_name(file: ExportedFile, taken: set[str]) -> str:
    """The photo's own name, else that with its folder's, else a number."""
    path = Path(file.path)
    stem = split_name(path.name)[0]
    extension = path.name.removeprefix(stem)
    stem, extension = safe_name(stem), safe_name(f"x{extension[:20]}")[1:]
    name, number = stem + extension, len(taken)
    if comparable(name) in taken:
        name = safe_name(f"{stem} ({path.parent.name})") + extension
    while comparable(name) in taken:
        name = f"{stem} ({(number := number + 1)}){extension}"
    taken.add(comparable(name))
    return name


def _write_manifest(folder: Path, made: Mapping[str, Made]) -> None:
    if made:
        with replacing(folder / MANIFEST) as file:
            file.write(json.dumps(made).encode())
    elif (folder / MANIFEST).exists():
        (folder / MANIFEST).unlink()
        (folder / PARTIAL).unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()


def _link(path: Path, source: str) -> bool:
    """False where there are no links: on FAT drives, and on Windows outside developer mode."""
    try:
        path.symlink_to(source)
    except FileExistsError:
        raise
    except OSError:
        return False
    return True


def _copy(path: Path, made: Made) -> None:
    partial = path.with_name(PARTIAL)
    try:
        partial.unlink(missing_ok=True)
        shutil.copyfile(made.source, partial)
        os.utime(partial, ns=(made.mtime_ns, made.mtime_ns))
        if os.path.lexists(path):
            raise FileExistsError(None, "another program has just made a file of that name")
        partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)
