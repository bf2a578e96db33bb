"""The `export` commands."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.scan import note_warnings
from facekin.pipeline.cli.terminal import note, say
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.export.people import people_in
from facekin.pipeline.files import expanded, replacing
from facekin.pipeline.library import Library
from facekin.pipeline.library.queries import exports
from facekin.pipeline.wording import counted

if TYPE_CHECKING:
    from facekin.pipeline.export.outcome import Outcome

export = typer.Typer(
    help="Write faces, photos, XMP sidecars, a folder per person or a graph.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

TableOption = Annotated[
    Path | None,
    typer.Option("--out", metavar="FILE", help="A .csv, .tsv or .parquet file; by default CSV is printed."),
]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="List what would change, and change nothing.")]
NamedOption = Annotated[bool, typer.Option("--named", help="Only the people who have a name.")]
MinPhotosOption = Annotated[
    int, typer.Option("--min-photos", min=1, metavar="N", help="Leave out unnamed people with fewer photos.")
]


@export.command()
@library_command
def faces(shared: Shared, out: TableOption = None) -> None:
    """A table of faces: photo, box, person, name and confidence."""
    _table(shared, exports.face_columns, out)


@export.command()
@library_command
def photos(shared: Shared, out: TableOption = None) -> None:
    """A table of files: size, time, camera, position and status."""
    _table(shared, exports.photo_columns, out)


@export.command()
@library_command
def xmp(
    shared: Shared,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Write here rather than beside the photos.")
    ] = None,
    short_names: Annotated[
        bool, typer.Option("--short-names", help="IMG.xmp, as Lightroom prefers, rather than IMG.jpg.xmp.")
    ] = False,
    dry_run: DryRunOption = False,
) -> None:
    """Names as face regions in XMP sidecars, for other photo programs."""
    from facekin.pipeline.export.xmp import export_xmp

    if out and out.is_file():
        raise UsageError(f"{out} is a file; --out takes a folder")
    with shared.open() as library:
        outcome = export_xmp(library, out and expanded(out), short=short_names, dry_run=dry_run)
    _show(outcome, "sidecar", dry_run, "Nobody has a name yet; `facekin review` gives names.")
    if outcome.failed and not outcome.written:
        raise UserError("no sidecar could be written; --out DIR puts them in another folder")


@export.command()
@library_command
def folders(
    shared: Shared,
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where the folders go.")] = Path("people"),
    copy: Annotated[bool, typer.Option("--copy", help="Copy the photos rather than link to them.")] = False,
    named: NamedOption = False,
    min_photos: MinPhotosOption = 2,
    dry_run: DryRunOption = False,
) -> None:
    """A folder for each person, of links to their photos or copies."""
    from facekin.pipeline.export.folders import FolderExport

    with shared.open() as library:
        files = exports.files_with_faces(library)
    outcome = FolderExport(files, people_in(files, named, min_photos), expanded(out), copy, dry_run).run()
    nobody = (
        "Nobody has a name yet." if named else "Nobody has a name or enough photos yet; try `facekin group`."
    )
    _show(outcome, "file", dry_run, nobody, f" under {out}")


@export.command()
@library_command
def graph(
    shared: Shared,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="A .graphml file; by default it is printed.")
    ] = None,
    named: NamedOption = False,
    min_photos: MinPhotosOption = 2,
) -> None:
    """Who appears with whom, as GraphML."""
    from networkx import write_graphml

    from facekin.pipeline.export.graph import people_graph

    if out and out.suffix.lower() not in (".graphml", ".xml"):
        raise UsageError(f"{out}: the name must end in .graphml or .xml")
    with shared.open() as library:
        network = people_graph(people_in(exports.files_with_faces(library), named, min_photos))
    if out is None:
        write_graphml(network, sys.stdout.buffer, named_key_ids=True)
        return
    with replacing(expanded(out)) as file:
        write_graphml(network, file, named_key_ids=True)
    say(f"Wrote {counted(len(network), 'person', 'people')} and {counted(network.size(), 'pair')} to {out}.")


def _table(shared: Shared, query: Callable[[Library], dict[str, list[Any]]], out: Path | None) -> None:
    from facekin.pipeline.export.tables import export_table

    with shared.open() as library:
        columns = query(library)
    export_table(columns, out and expanded(out))
    if out:
        say(f"Wrote {counted(len(columns['photo']), 'row')} to {out}.")


def _show(outcome: "Outcome", noun: str, dry_run: bool, nothing: str, where: str = "") -> None:
    note_warnings(outcome.warnings)
    if dry_run:
        for verb, paths in (("remove", outcome.removed), ("write", outcome.written)):
            for path in paths:
                say(f"would {verb} {path}")
    parts = [f"{'Would write' if dry_run else 'Wrote'} {counted(len(outcome.written), noun)}{where}"]
    parts += [f"{len(outcome.removed):,} {'to remove' if dry_run else 'removed'}"] if outcome.removed else []
    parts += [f"{outcome.unchanged:,} up to date"] if outcome.unchanged else []
    say("; ".join(parts) + ".")
    if len(parts) == 1 and not (outcome.written or outcome.warnings):
        note(nothing)
