"""The commands that list what is in the library."""

from pipeline.cli.options import JsonOption, Shared, library_command
from pipeline.cli.terminal import say


@library_command
def status(shared: Shared, as_json: JsonOption = False) -> None:
    """Show the library's counts, and skipped files with reasons."""
    with shared.open() as library:
        say(library.folder)
