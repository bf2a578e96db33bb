"""The command that opens the review page."""

import sys
from typing import Annotated

import typer

from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.terminal import note, say
from refine.settings import Settings


@library_command
def review(
    shared: Shared,
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, metavar="N", help="The port; by default, any free one.", show_default=False
        ),
    ] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Name, merge and correct people in your browser."""
    from facekin.pipeline.review.backend import Backend
    from facekin.pipeline.review.regrouper import Regrouper
    from facekin.pipeline.review.server import serve
    from facekin.pipeline.search.measuring import Measuring

    def ready(url: str) -> None:
        say(url)
        sys.stdout.flush()
        note(f"Reviewing {shared.folder}. Keep the address to yourself; press Ctrl-C to stop.")

    # The page may be opened before the first scan has made the library.
    with shared.open(create=True) as library:
        measuring = Measuring(shared.config.face_model, shared.models)
        regrouper = Regrouper(
            library.folder, None if shared.config.group == Settings() else shared.config.group
        )
        serve(Backend(library.folder, measuring, regrouper), port, not no_browser, ready)
