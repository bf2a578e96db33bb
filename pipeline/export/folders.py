"""A folder for each person, of links to their photos or copies of them."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from facekin.pipeline.errors import UserError
from facekin.pipeline.export.file_names import comparable, free_names, safe_name
from facekin.pipeline.export.made_files import can_go, kept_warning, listing, our_files
from facekin.pipeline.export.outcome import Outcome, SkippedError, checked_status, mode_like
from facekin.pipeline.export.people import ExportedPerson
from facekin.pipeline.files import replacing
from facekin.pipeline.interchange.manifest import MANIFEST, Made, read_manifest, write_manifest
from facekin.pipeline.interchange.sidecars import split_name
from facekin.pipeline.library import Library
from facekin.pipeline.library.queries.exports import ExportedFile, Picture, picture_files
from facekin.pipeline.library.scanned.file_tags import drop_exported, note_exported


def person_names(
    people: Sequence[ExportedPerson], taken: set[str], ending: str = ""
) -> dict[str, ExportedPerson]:
    """A file name for each person that is not among the `comparable` names `taken`."""
    names = {}
    for person in people:
        stem = safe_name(person.label)
        while comparable(stem + ending) in taken:
            stem += f" ({person.id})"
        taken.add(comparable(stem + ending))
        names[stem + ending] = person
    return names


def pictures_of(library: Library, people: Sequence[ExportedPerson]) -> dict[int, list[Picture]]:
    """Each person's pictures, by path."""
    files = picture_files(library, {photo for person in people for photo in person.photos})
    return {who.id: sorted(files[photo] for photo in who.photos if photo in files) for who in people}


@dataclass
class FolderExport:
    """Running it again brings the folders up to date, touching only the files that it made."""

    library: Library
    out: Path
    copy: bool = False
    dry_run: bool = False
    outcome: Outcome = field(default_factory=Outcome)

    def run(self, people: Sequence[ExportedPerson]) -> Outcome:
        entries, pictures = listing(self.out), pictures_of(self.library, people)
        folders = [path for path in entries if path.is_dir() and not path.is_symlink()]
        wanted = person_names(people, {comparable(path.name) for path in set(entries) - set(folders)})
        unwanted = [path for path in folders if path.name not in wanted and os.path.lexists(path / MANIFEST)]
        if not self.dry_run:
            note_exported(self.library, {self.out / name: person.id for name, person in wanted.items()})
        # Old folders go first: where case is ignored, `ann` and the new `Ann` are one.
        for folder in unwanted:
            self._update(folder, [])
        for name, person in wanted.items():
            self._update(self.out / name, pictures[person.id])
        if not self.dry_run:
            drop_exported(self.library, [folder for folder in unwanted if not folder.exists()])
        self.outcome.warnings = list(dict.fromkeys(self.outcome.warnings))
        return self.outcome

    def _update(self, folder: Path, pictures: Sequence[Picture]) -> None:
        listed, ours = read_manifest(folder), our_files(folder)
        wanted = {(file.path, file.digest.hex()): file for picture in pictures for file in picture}
        taken = {comparable(path.name) for path in listing(folder)}
        present: dict[ExportedFile, str] = {}
        for name, made in list(ours.items()):
            path, file = folder / name, wanted.get((made.source, made.digest))
            if file and file not in present and not (self.copy and path.is_symlink() and self._mode(file)):
                present[file] = name
                self.outcome.unchanged += 1
            elif can_go(self.library, path, made):
                del ours[name]
                taken.discard(comparable(name))
                self.outcome.removed += [] if file else [path]
                if not self.dry_run:
                    path.unlink()
            else:
                self.outcome.warnings.append(kept_warning(path))
        new: dict[str, tuple[Made, int]] = {}
        for picture in pictures:
            lacking = {file: mode for file in picture if file not in present and (mode := self._mode(file))}
            for name, (file, mode) in zip(
                _names(list(lacking), present.get(picture[0]), taken), lacking.items(), strict=True
            ):
                new[name] = Made(file.path, file.size, file.mtime_ns, file.digest.hex()), mode
        if not self.dry_run:
            if new:
                # The folder's name says who is in the photos, so it is as private as they all are.
                is_private = not any(mode & 0o044 for _, mode in new.values())
                folder.mkdir(0o700 if is_private else 0o777, parents=True, exist_ok=True)
            # The record comes first, so that after a crash every file made is still known to be ours.
            if new or ours != listed or not ours:
                write_manifest(folder, ours | {name: made for name, (made, _) in new.items()})
        for name, (made, mode) in new.items():
            self._make(folder / name, made, mode)

    def _mode(self, file: ExportedFile) -> int | None:
        """The permissions for a copy of the file; None, with a warning, if it cannot be exported."""
        try:
            return mode_like(checked_status(file, to_read=self.copy))
        except SkippedError as error:
            self.outcome.warnings.append(str(error))
            return None

    def _make(self, path: Path, made: Made, mode: int) -> None:
        try:
            if not self.dry_run and (self.copy or not _link(path, made.source)):
                with (
                    Path(made.source).open("rb") as source,
                    replacing(path, mode, mtime_ns=made.mtime_ns, sync=False) as file,
                ):
                    shutil.copyfileobj(source, file, 1 << 20)
                    if os.path.lexists(path):
                        raise FileExistsError(None, "another program has just made a file of that name")
        except OSError as error:
            raise UserError(f"cannot make {path}: {error.strerror}. Export again to resume") from error
        except UserError as error:
            raise UserError(f"{error}. Export again to resume") from error
        self.outcome.written.append(path)


def _names(files: Sequence[ExportedFile], still: str | None, taken: set[str]) -> list[str]:
    """Names for a picture's lacking files. A clip takes the stem of its `still`, if that is there already."""
    paths = [Path(file.path) for file in files]
    if still:
        paths = [path.with_name(split_name(still)[0] + path.suffix) for path in paths]
    return free_names(paths, taken) if paths else []


def _link(path: Path, source: str) -> bool:
    """Makes a link. False where there are none: on FAT drives, and on Windows outside developer mode."""
    try:
        path.symlink_to(source)
    except FileExistsError:
        raise
    except OSError:
        return False
    return True
