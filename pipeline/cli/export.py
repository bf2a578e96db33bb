"""The `export` commands."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facekin.pipeline.cli import photo_options
from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.scan import note_warnings
from facekin.pipeline.cli.terminal import note, plain, say
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.export.people import chosen_people
from facekin.pipeline.files import expanded, replacing
from facekin.pipeline.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from facekin.pipeline.export.outcome import Outcome

export = typer.Typer(
    help="Write faces, photos, XMP sidecars, a folder per person or a graph.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

SURE = 0.9
"""The least confidence at which a name is written by default. A face that the user placed has 1."""
SWITCHES = (
    "Other programs read these names only once you turn that on:",
    "  digiKam: Settings > Configure digiKam > Metadata > Sidecars > Read from sidecar files",
    "  Immich: Administration > Settings > Metadata > face import; run the sidecar and metadata jobs",
    "  PhotoPrism: set PHOTOPRISM_XMP_FACES=true (release 260728 or later), then index again",
)

TableOption = Annotated[
    Path | None,
    typer.Option(
        "--out", metavar="FILE", help="A .csv, .tsv, .parquet or .feather file; else CSV is printed."
    ),
]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="List what would change, and change nothing.")]
NamedOption = Annotated[bool, typer.Option("--named", help="Only the people who have a name.")]
MinPhotosOption = Annotated[
    int, typer.Option("--min-photos", min=1, metavar="N", help="Leave out unnamed people with fewer photos.")
]


@export.command()
@library_command
def faces(
    shared: Shared,
    out: TableOption = None,
    vectors: Annotated[
        bool,
        typer.Option("--vectors", help="Add the embeddings and context, as `facekin refine` takes them."),
    ] = False,
) -> None:
    """A table of faces: photo, box, person, name and confidence."""
    from facekin.pipeline.export.tables import face_table

    with shared.open() as library:
        table = face_table(library, vectors=vectors)
    _write(table, out)


@export.command()
@library_command
def photos(shared: Shared, out: TableOption = None) -> None:
    """A table of files: size, time, camera, position and status."""
    from facekin.pipeline.export.tables import photo_table

    with shared.open() as library:
        table = photo_table(library)
    _write(table, out)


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
    min_confidence: Annotated[
        float,
        typer.Option(
            "--min-confidence", min=0, max=1, metavar="P", help="Leave out names that are less sure."
        ),
    ] = SURE,
    dry_run: DryRunOption = False,
) -> None:
    """Names as face regions and keywords in XMP sidecars, for other photo programs."""
    from facekin.pipeline.export.outcome import checked_folder
    from facekin.pipeline.export.xmp import XmpExport

    if not 0 <= min_confidence <= 1:
        raise UsageError("--min-confidence takes a number from 0 to 1")
    with shared.open() as library:
        folder = out and checked_folder(out)
        outcome = XmpExport(library, min_confidence, folder, short_names, dry_run, shared.workers).run()
    _show(outcome, "sidecar", dry_run, "Nobody has a name yet; `facekin review` gives names.")
    if outcome.unsure:
        say(
            f"Left out {counted(outcome.unsure, 'name')} with a confidence below {min_confidence:g}. "
            "Confirm those faces in `facekin review`, or lower --min-confidence."
        )
    if outcome.written and not dry_run:
        say("", *SWITCHES)
    if outcome.failed and not outcome.written:
        raise UserError("no sidecar could be written; --out DIR puts them in another folder")


@export.command()
@library_command
def folders(
    shared: Shared,
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where the folders go.")] = Path("people"),
    copy: Annotated[bool, typer.Option("--copy", help="Copy the photos rather than link to them.")] = False,
    as_zip: Annotated[bool, typer.Option("--zip", help="Write one archive for each person.")] = False,
    named: NamedOption = False,
    min_photos: MinPhotosOption = 2,
    people: photo_options.WithOption = None,
    without: photo_options.WithoutOption = None,
    only: photo_options.OnlyOption = False,
    within: photo_options.InOption = None,
    since: photo_options.FromOption = None,
    until: photo_options.ToOption = None,
    dry_run: DryRunOption = False,
) -> None:
    """A folder or an archive for each person, with their photos and videos."""
    from facekin.pipeline.export.folders import FolderExport
    from facekin.pipeline.export.outcome import checked_folder
    from facekin.pipeline.export.zips import ZipExport

    folder = checked_folder(out)
    with shared.open() as library:
        wanted = photo_options.chosen_filter(library, people, without, False, within, since, until)
        photo_options.note_undated(library, wanted)
        job = ZipExport(library, folder, dry_run) if as_zip else FolderExport(library, folder, copy, dry_run)
        outcome = job.run(chosen_people(library, named, min_photos, wanted._replace(only=only)))
    nobody = (
        "Nobody has a name yet." if named else "Nobody has a name or enough photos yet; try `facekin group`."
    )
    if people or without or only or within or since or until:
        nobody = "Nobody has enough photos that pass the filters."
    _show(outcome, "archive" if as_zip else "file", dry_run, nobody, f" under {out}")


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
        network = people_graph(chosen_people(library, named, min_photos))
    if out is None:
        write_graphml(network, sys.stdout.buffer, named_key_ids=True)
        return
    with replacing(expanded(out), _mode_for(out)) as file:
        write_graphml(network, file, named_key_ids=True)
    say(f"Wrote {counted(len(network), 'person', 'people')} and {counted(network.size(), 'pair')} to {out}.")


def _mode_for(out: Path) -> int | None:
    """A new table or graph is as private as the library. One that exists keeps the permissions it has."""
    return None if expanded(out).exists() else 0o600


def _write(table: "pd.DataFrame", out: Path | None) -> None:
    """Writes the table to `out`, or prints it as CSV."""
    from facekin.pipeline.tables.write import write_table

    if not out and sys.stdout.isatty():
        for name in table.columns[table.dtypes == "string"]:
            table[name] = table[name].map(plain, na_action="ignore")
    write_table(table, out and expanded(out), _mode_for(out) if out else None)
    if out:
        say(f"Wrote {counted(len(table), 'row')} to {out}.")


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
    if len(parts) == 1 and not (outcome.written or outcome.warnings or outcome.unsure):
        note(nothing)
