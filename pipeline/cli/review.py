"""The commands that open the review page."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facekin.pipeline.backup.automatic import keep_backup
from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.terminal import note, say

if TYPE_CHECKING:
    from facekin.pipeline.review.backend import Backend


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
    from facekin.pipeline.search.measuring import Measuring

    # The page may be opened before the first scan has made the library.
    with shared.open(create=True) as library:
        measuring = Measuring(shared.config.face_model, shared.models)
        settings = shared.config.group if shared.configured else None
        backend = Backend(library.folder, measuring, settings, shared.models)
        _serve(backend, str(shared.folder), port, not no_browser)
        keep_backup(library)


def review_demo(seed: int, port: int = 0, browser: bool = True) -> None:
    """Serves the page on a simulated album, in a temporary library that goes when it stops."""
    from tempfile import TemporaryDirectory

    from facekin.pipeline.grouping.regroup import regroup
    from facekin.pipeline.library import Library
    from facekin.pipeline.review.backend import Backend
    from facekin.pipeline.review.demo.album import NoMeasuring, fill_library

    note("Drawing a simulated album...")
    with (
        TemporaryDirectory(prefix="facekin-demo-", ignore_cleanup_errors=True) as root,
        Library(Path(root, "library"), create=True) as library,
    ):
        fill_library(library, Path(root, "photos"), seed)
        regroup(library)
        _serve(Backend(library.folder, NoMeasuring()), "a simulated album, which is not kept", port, browser)


def _serve(backend: "Backend", what: str, port: int, browser: bool) -> None:
    from facekin.pipeline.review.server import serve

    def ready(url: str) -> None:
        say(url)
        sys.stdout.flush()
        note(f"Reviewing {what}. Keep the address to yourself; press Ctrl-C to stop.")

    serve(backend, port, browser, ready)
