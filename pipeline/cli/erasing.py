"""The two commands that delete anything."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.terminal import note, plain, say
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.files import real_path
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.changes import unplaced_faces
from facekin.pipeline.library.decisions import erasing
from facekin.pipeline.library.people import find_person
from facekin.pipeline.wording import counted

YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


@library_command
def forget(
    shared: Shared,
    target: Annotated[
        str | None, typer.Argument(metavar="[PERSON|FOLDER]", help="An id or a name; or a folder or photo.")
    ] = None,
    person: Annotated[
        str | None, typer.Option("--person", metavar="PERSON", help="Take it as a person.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option("--folder", metavar="DIR", help="Take it as a folder.")
    ] = None,
    allow: Annotated[
        Path | None, typer.Option("--allow", metavar="DIR", help="Let scans read a forgotten folder again.")
    ] = None,
    yes: YesOption = False,
) -> None:
    """Erase a person's or a folder's face data for good. The photos are not touched."""
    if sum(given is not None for given in (target, person, folder, allow)) != 1:
        raise UsageError("give one person or one folder to forget")
    with shared.open() as library, library.lock("scan"), library.lock("group"):
        if allow is not None:
            erasing.allow_folder(library, real_path(allow))
            say(f"The next scan of {allow} will read it again.")
            return
        if target is not None:
            person, folder = _person_or_folder(library, target)
        if person is not None:
            _forget_person(library, person, yes)
        elif folder is not None:
            _forget_folder(library, real_path(folder), yes)


def _person_or_folder(library: Library, target: str) -> tuple[str | None, Path | None]:
    folder = real_path(target)
    scanned = bool(target.strip() and erasing.paths_under(library, folder))
    try:
        find_person(library, target)
    except UserError:
        if scanned or (target.strip() and os.path.exists(folder)):  # noqa: PTH110 (never raises)
            return None, folder
        if os.sep in target:
            raise UserError(f"the library has no photos in {folder}") from None
        raise
    if scanned:
        raise UsageError(f"{target} is both a person and a folder; say which with --person or --folder")
    return target, None


def _forget_person(library: Library, text: str, yes: bool) -> None:
    who = find_person(library, text)
    if unplaced_faces(library):
        note("Grouping the newly scanned faces first, since some may be theirs.")
        regroup(library)
        who = find_person(library, f"#{who.id}")
    _confirm(f"This erases {who.label}: {counted(who.faces, 'face')}, with the name and decisions.", yes)
    with library.writing():
        erasing.forget_faces(library, erasing.faces_to_forget(library, who.id))
    erasing.wipe_traces(library)
    say(f"Erased {counted(who.faces, 'face')}. Later scans of those photos will leave them out.")


def _forget_folder(library: Library, folder: Path, yes: bool) -> None:
    lost = erasing.loss(library, erasing.paths_under(library, folder))
    if not lost.files:
        raise UserError(f"the library has no photos in {folder}")
    what = f"{counted(lost.faces, 'face')} in {counted(lost.photos, 'photo')}"
    _confirm(f"This erases {what} under {folder}, with their decisions.", yes)
    erasing.forget_folder(library, folder)
    erasing.wipe_traces(library)
    say(f"Erased {what}. Later scans will leave out {folder}.")
    if lost.copies_elsewhere:
        say(f"Kept: {counted(lost.copies_elsewhere, 'photo')} with a copy in another folder.")


@library_command
def prune(
    shared: Shared,
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[FOLDER...]", help="Only within these folders.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the missing files and change nothing.")
    ] = False,
    yes: YesOption = False,
) -> None:
    """Drop the photos whose files no longer exist."""
    from facekin.pipeline.scan.plan import has_vanished

    with shared.open() as library, library.lock("scan"), library.lock("group"):
        within = [real_path(folder) for folder in folders or ()]
        known = erasing.paths_under(library, *within)
        if within and not known:
            raise UserError(f"the library has no photos in {', '.join(map(str, within))}")
        missing = [path for path in known if has_vanished(os.fsdecode(path))]
        lost = erasing.loss(library, missing)
        what = f"{counted(lost.files, 'missing file')} and {counted(lost.faces, 'face')}"
        if dry_run:
            say(*map(os.fsdecode, missing), f"Would drop {what}.")
            return
        if lost.decided_faces:
            _confirm(
                f"This drops {what}, and your decisions about {lost.decided_faces:,} of those faces. If the "
                "photos were moved, or their drive is not connected, scan them first.",
                yes,
            )
        erasing.drop_files(library, missing)
        erasing.wipe_traces(library)
    say(f"Dropped {what}." if missing else "No file is missing.")


def _confirm(consequence: str, yes: bool) -> None:
    if yes:
        return
    try:
        agreed = typer.confirm(plain(f"{consequence} It cannot be undone. Go on?"), err=True)
    except typer.Abort:
        print(file=sys.stderr)
        raise UserError("nothing was erased. To go on without being asked, add --yes") from None
    if not agreed:
        raise UserError("nothing was erased")
