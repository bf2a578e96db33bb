"""The options that choose photos, for every command that takes them."""

from typing import Annotated

import typer

from facekin.pipeline.cli.terminal import note
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.files import expanded
from facekin.pipeline.library import Library
from facekin.pipeline.library.people import find_person
from facekin.pipeline.library.queries.photo_filter import PhotoFilter, undated_left_out
from facekin.pipeline.wording import counted

WithOption = Annotated[
    list[str] | None,
    typer.Option("--with", metavar="PERSON", help="A name or id. Repeat it for people who are together."),
]
WithoutOption = Annotated[
    list[str] | None, typer.Option("--without", metavar="PERSON", help="Leave out this person's photos.")
]
OnlyOption = Annotated[bool, typer.Option("--only", help="Nobody else, ignored strangers aside.")]
InOption = Annotated[
    list[str] | None, typer.Option("--in", metavar="FOLDER", help="Only photos in this folder, at any depth.")
]
FromOption = Annotated[
    str | None, typer.Option("--from", metavar="DATE", help="The first year, month or day.")
]
ToOption = Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last, which counts in full.")]


def chosen_filter(
    library: Library,
    people: list[str] | None,
    without: list[str] | None,
    only: bool,
    folders: list[str] | None,
    since: str | None,
    until: str | None,
) -> PhotoFilter:
    """The filter that the options above describe."""
    from facekin.pipeline.search.photos import photo_filter

    wanted, unwanted = ([find_person(library, text) for text in texts or ()] for texts in (people, without))
    for who in set(wanted) & set(unwanted):
        raise UsageError(f"{who.label} is given to both --with and --without")
    for folder in folders or ():
        if not expanded(folder).is_dir():
            raise UserError(f"there is no folder {folder}")
    ids, unwanted_ids = ([who.id for who in everyone] for everyone in (wanted, unwanted))
    return photo_filter(ids, since, until, unwanted_ids, only, folders or ())


def note_undated(library: Library, wanted: PhotoFilter) -> None:
    """Says how many photos a date filter left out for having no date."""
    if undated := undated_left_out(library, wanted):
        note(f"Left out {counted(undated, 'photo')} without a date.")
