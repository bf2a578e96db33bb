"""The list of folders that a plain `facekin run` updates."""

from pathlib import Path
from typing import Annotated

import typer

from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.terminal import say
from facekin.pipeline.files import real_path


@library_command
def folders(
    shared: Shared,
    remove: Annotated[
        Path | None,
        typer.Option("--remove", metavar="FOLDER", readable=False, help="Take a folder off the list."),
    ] = None,
) -> None:
    """List the folders that a plain `facekin run` updates, or take one off the list."""
    from facekin.pipeline.scan.keeping_up import is_at_hand, listed_folders, unlist

    with shared.open() as library:
        if remove:
            gone = ", ".join(unlist(library, real_path(remove)))
            say(f"Took {gone} off the list. Its photos stay in the library; `facekin forget` erases them.")
        elif listed := listed_folders(library):
            say(*(folder if is_at_hand(folder) else f"{folder}  (not there, or empty)" for folder in listed))
        else:
            say("No folders yet. `facekin run PHOTOS` adds one.")
