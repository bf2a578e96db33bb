"""The two commands that delete anything."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from facekin.pipeline.backup.automatic import back_up_now, erasing_backups
from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.terminal import note, say
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.files import real_path
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.changes import unplaced_faces
from facekin.pipeline.library.decisions import erasing
from facekin.pipeline.library.decisions.erasing import LostDecision
from facekin.pipeline.library.people import find_person, lookalikes
from facekin.pipeline.wording import counted

LISTED = 20
"""The most files or people that a question lists."""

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
    if sum(each is not None for each in (target, person, folder, allow)) != 1:
        raise UsageError("give one person or one folder to forget")
    with shared.open() as library, library.lock("scan"), library.lock("group"):
        if allow is not None:
            erasing.allow_folder(library, real_path(allow))
            say(f"The next scan of {allow} will read it again.")
            return
        if target is not None:
            person, folder = _person_or_folder(library, target)
        if person is not None:
            _forget_person(library, person, yes, shared.workers)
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


def _forget_person(library: Library, text: str, yes: bool, workers: int | None) -> None:
    from facekin.pipeline.export.forgetting import find_traces

    who = find_person(library, text)
    if unplaced_faces(library):
        note("Grouping the newly scanned faces first, since some may be theirs.")
        regroup(library, workers=workers)
        who = find_person(library, f"#{who.id}")
    traces = find_traces(library, erasing.faces_to_forget(library, who.id), workers)
    what = f"{who.label}: {counted(who.faces, 'face')}, with the name and decisions"
    details = traces.lines()
    if alike := lookalikes(library, who.id)[:LISTED]:
        ids = ", ".join(str(other.id) for other in alike)
        details.append(f"These people may be them too, and will stay unless you merge them first: {ids}.")
    with _forgetting(library, what, details, yes):
        for problem in traces.clear():
            note(problem)
        with library.writing():
            erasing.forget_faces(library, erasing.faces_to_forget(library, who.id))
    say(f"Erased {counted(who.faces, 'face')}. Later scans of those photos will leave them out.")


def _forget_folder(library: Library, folder: Path, yes: bool) -> None:
    going = erasing.removal(library, [folder])
    if not going.paths:
        raise UserError(f"the library has no photos in {folder}")
    what = f"{counted(len(going.faces), 'face')} in {counted(len(going.photos + going.replaced), 'photo')}"
    unplaced = [lost for lost in going.lost if lost.path is None]
    with _forgetting(library, f"{what} under {folder}, with their decisions", _listed(unplaced), yes):
        erasing.forget_folder(library, folder, going)
    say(f"Erased {what}. Later scans will leave out {folder}.")
    if going.copies_elsewhere:
        say(f"Kept: {counted(going.copies_elsewhere, 'photo')} with a copy in another folder.")


@contextmanager
def _forgetting(library: Library, what: str, details: list[str], yes: bool) -> Iterator[None]:
    """Asks first, and wipes every copy that the library's folder holds of what the block erases."""
    if any(library.backups_folder.glob("*")):
        details = [
            *details,
            f"The automatic backups in {library.backups_folder} are replaced with a new one.",
        ]
    _confirm(f"This erases {what}.", details, yes)
    with erasing_backups(library):
        yield
    erasing.wipe_traces(library)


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
    """Drop the photos whose files are gone or hold something else by now."""
    from facekin.pipeline.scan.plan import has_vanished

    with shared.open() as library, library.lock("scan"), library.lock("group"):
        within = [real_path(folder) for folder in folders or ()]
        known = erasing.paths_under(library, *within)
        if within and not known:
            raise UserError(f"the library has no photos in {', '.join(map(str, within))}")
        missing = [path for path in known if has_vanished(os.fsdecode(path))]
        going = erasing.removal(library, within, missing)
        replaced = f", {counted(len(going.replaced), 'replaced photo')}" if going.replaced else ""
        what = f"{counted(len(missing), 'missing file')}{replaced} and {counted(len(going.faces), 'face')}"
        decided = f"your decisions about {len(going.lost):,} of those faces"
        if dry_run:
            say(*map(os.fsdecode, missing), f"Would drop {what}.")
            if going.lost:
                say(f"That would lose {decided}:", *_listed(going.lost, None))
            return
        if going.lost:
            advice = "To keep them, first scan the photos where they are now, or repair or reconnect them."
            _confirm(f"This drops {what}, and {decided}:", [*_listed(going.lost), advice], yes)
            note(f"The decisions as they were are in {back_up_now(library)}.")
        erasing.drop(library, going)
        erasing.wipe_traces(library)
    say(f"Dropped {what}." if missing or going.replaced else "No file is missing.")


def _listed(lost: Sequence[LostDecision], limit: int | None = LISTED) -> list[str]:
    """A line for each file, with the names that it would lose."""
    names = defaultdict(list)
    for path, name in lost:
        names[path or "a photo that has since been replaced"].append(name or "no name")
    lines = [f"  {path}: {', '.join(theirs)}" for path, theirs in sorted(names.items())]
    if limit and len(lines) > limit:
        lines[limit:] = [f"  and {len(lines) - limit:,} more; `facekin prune --dry-run` lists them"]
    return lines


def _confirm(consequence: str, details: Sequence[str], yes: bool) -> None:
    note(consequence, *details)
    if yes:
        return
    try:
        agreed = typer.confirm("It cannot be undone. Go on?", err=True)
    except typer.Abort:
        print(file=sys.stderr)
        raise UserError("nothing was erased. To go on without being asked, add --yes") from None
    if not agreed:
        raise UserError("nothing was erased")
