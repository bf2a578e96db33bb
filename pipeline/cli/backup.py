"""Saving the decisions, and applying them to a rebuilt library."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.terminal import note, say
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.files import expanded
from facekin.pipeline.grouping.regroup import ALWAYS_WHOLE_BELOW, regroup
from facekin.pipeline.library.changes import changes, unplaced_faces
from facekin.pipeline.library.decisions.saving import collect_backup
from facekin.pipeline.library.queries.summary import counts
from facekin.pipeline.wording import counted

if TYPE_CHECKING:
    from facekin.pipeline.backup.restore import Restored


@library_command
def backup(
    shared: Shared,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="By default, a dated file in this folder.")
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", metavar="FILE", help="The same as FILE.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it is an earlier backup.")] = False,
) -> None:
    """Write your decisions to one plain file."""
    from facekin.pipeline.backup.file import read_backup, write_backup

    if file and out:
        raise UsageError("give the file once")
    path = expanded(file or out or Path())
    if path.is_dir():
        path /= f"facekin-backup-{datetime.now():%Y-%m-%d-%H%M%S}.json"
    earlier = None
    if path.exists():
        try:
            earlier = read_backup(path)
        except UserError:
            raise UserError(f"{path} exists and is not a facekin backup; give another name") from None
        if not force:
            raise UserError(f"{path} is an earlier backup; give another name, or replace it with --force")
    with shared.open() as library:
        saved = collect_backup(library)
        if earlier and earlier.decided_faces and not changes(library).decisions:
            raise UserError(
                f"nothing was ever decided in the library in {library.folder}, so {path} was kept. "
                "To get its decisions back, use `facekin restore`"
            )
    write_backup(saved, path)
    names = counted(sum(person.name is not None for person in saved.people.values()), "name")
    say(f"Saved {names} and decisions about {counted(saved.decided_faces, 'face')} to {path}.")


@library_command
def restore(
    shared: Shared,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup.")],
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Erase what the backup had forgotten, even if named since.")
    ] = False,
) -> None:
    """Apply a backup's decisions to the scanned photos."""
    from facekin.pipeline.backup import restore as applying
    from facekin.pipeline.backup.file import read_backup
    from facekin.pipeline.cli.naming import restore_portraits

    saved = read_backup(expanded(file))
    with shared.open() as library, library.lock("scan"), library.lock("group", note):
        done = applying.restore(library, saved, shared.models, shared.workers, yes)
        # The decisions are in effect already, so a large library is grouped only if faces wait for it.
        if unplaced_faces(library) or counts(library).faces < ALWAYS_WHOLE_BELOW:
            regroup(
                library, workers=shared.workers, starting=lambda *_: note("Grouping with the decisions...")
            )
        say(*_summary(done))
        restore_portraits(shared, library, saved.portraits)


def _summary(done: "Restored") -> Iterator[str]:
    if done.decision:
        yield f"{done.decision.text}. `facekin undo {done.decision.id}` takes it back."
    else:
        yield f"Nothing to restore: {counted(done.found, 'face')} already as in the backup."
    if done.erased:
        yield f"Erased {counted(done.erased, 'face')} that had been forgotten."
    if done.excluded.patterns:
        yield f"Excluded again: {', '.join(done.excluded.patterns)}. `facekin run --include` takes one back."
    if done.excluded.files:
        yield f"Dropped from the library, as excluded: {counted(done.excluded.files, 'file')}."
    if done.excluded.videos:
        yield "Scans leave out videos again, until `facekin run --videos`."
    if done.left_out:
        yield f"Left out: {counted(done.left_out, 'face')} forgotten since the backup."
    if done.not_found:
        yield f"Not found: {counted(done.not_found, 'face')}. Scan their photos and restore again."
