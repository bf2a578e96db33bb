"""Grouping the library's faces into people."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from facekin.pipeline.cli.listing import print_people
from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.terminal import note, say
from facekin.pipeline.files import real_path
from facekin.pipeline.grouping.naming import apply_names
from facekin.pipeline.grouping.regroup import Extent, last_settings, regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.people import list_people
from facekin.pipeline.library.queries.summary import counts
from facekin.pipeline.wording import counted

PEOPLE_SHOWN = 15
GROUPING_MODULES = ("facekin.pipeline.library.scanned.packed", "refine.grouping", "scipy.cluster.hierarchy")
"""They take half a second to import, which is done while the faces are described."""

FullOption = Annotated[bool, typer.Option("--full", help="Group every face again, not just the new ones.")]
PriorOption = Annotated[
    Path | None,
    typer.Option(
        "--prior",
        metavar="FILE",
        exists=True,
        dir_okay=False,
        help="Group, from now on, with a prior from `facekin train`.",
    ),
]


@library_command
def group(shared: Shared, full: FullOption = False, prior: PriorOption = None) -> None:
    """Group the scanned faces into people."""
    with shared.open() as library:
        describe_and_group(shared, library, full=full, prior=prior)
        show_people(library)


def describe_and_group(
    shared: Shared, library: Library, *, full: bool, prior: Path | None, quiet: bool = False
) -> None:
    """Describes the faces that need it, groups them, and names whom tags and portraits make clear."""
    from facekin.pipeline.cli.scan_progress import showing_progress
    from facekin.pipeline.scan.describing import describe
    from facekin.pipeline.scan.model import chosen_model, remember_models

    models = chosen_model(library, shared.config.face_model, folder=shared.models).folder
    settings = shared.config.group if shared.configured else None
    if prior:
        settings = replace(settings or last_settings(library), prior=real_path(prior))
    with showing_progress(quiet) as listener:

        def starting(extent: Extent, faces: int) -> None:
            listener.note(f"Grouping {counted(faces, 'face' if extent == 'whole' else 'new face')}...")

        if describe(library, models, shared.workers, listener, preload=GROUPING_MODULES):
            remember_models(library, models)
        if regroup(library, settings, full, listener.note, shared.workers, starting) == "none":
            listener.note("Nothing new to group.")
    lines = apply_names(
        library, lambda: regroup(library, settings, waiting=listener.note, workers=shared.workers)
    )
    if lines and not quiet:
        say(*lines)


def show_people(library: Library) -> None:
    """Prints the library's counts and its largest people."""
    with library.reading():
        total, found = counts(library), list_people(library, limit=PEOPLE_SHOWN)
    if total.other_model_photos:
        note(f"Left out: {counted(total.other_model_photos, 'photo')} to scan again with this face model.")
    if not total.photos:
        say("The library has no photos yet. Give `facekin run` a folder that has some.")
        return
    people = counted(total.people, "person", "people")
    once = f" ({total.seen_once:,} seen only once)" if total.seen_once else ""
    say(f"{counted(total.faces, 'face')} in {counted(total.photos, 'photo')}: {people}{once}.")
    if found:
        say("")
        print_people(found)
        if total.people > len(found):
            say(f"and {total.people - len(found):,} more; `facekin people` lists everyone")
        say("", "Next: `facekin review` to name and correct them, or `facekin name PERSON NAME`.")
