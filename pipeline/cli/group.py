"""Grouping the library's faces into people."""

from typing import Annotated

import typer

from facekin.pipeline.cli.listing import print_people
from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.terminal import note, say
from facekin.pipeline.grouping.regroup import Extent, last_settings, regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.people import list_people
from facekin.pipeline.library.queries.summary import counts
from facekin.pipeline.wording import counted
from refine.settings import Settings

PEOPLE_SHOWN = 15

FullOption = Annotated[bool, typer.Option("--full", help="Group every face again, not just the new ones.")]


@library_command
def group(shared: Shared, full: FullOption = False) -> None:
    """Group the scanned faces into people."""
    with shared.open() as library:
        group_and_show(shared, library, full)


def group_and_show(shared: Shared, library: Library, full: bool) -> None:
    if shared.config.group == Settings() != last_settings(library):
        note("Going back to the default settings; to keep others, give --config each time.")
    if regroup(library, shared.config.group, full, note, shared.workers, _starting) == "none":
        note("Nothing new to group.")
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


def _starting(extent: Extent, faces: int) -> None:
    note(f"Grouping {counted(faces, 'face' if extent == 'whole' else 'new face')}...")
