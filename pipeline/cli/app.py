"""Builds the command line from the registry, and turns failures into messages and exit statuses."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from facekin.features.errors import ModelError, UnreadablePhotoError
from facekin.pipeline.cli.registry import COMMANDS
from facekin.pipeline.cli.terminal import note
from facekin.pipeline.errors import UsageError, UserError
from refine.errors import InputError


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs one command; always ends in `SystemExit`."""
    if arguments is None:
        arguments = sys.argv[1:]
        # Searching the numerical libraries for garbage on the way out takes a tenth of a second.
        atexit.register(gc.freeze)
        # By default, searching a large library's rows for garbage takes a third of a backup's time.
        gc.set_threshold(50_000)
        if arguments[:1] in (["scan"], ["run"]):
            from facekin.pipeline.scan.pool import start_spare

            start_spare("facekin.features.measure", "facekin.features.models.runtime")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _app(arguments[0] if arguments else "")(list(arguments), prog_name="facekin")
    except UsageError as error:
        _fail(str(error), 2)
    except (UserError, InputError, ModelError, UnreadablePhotoError) as error:
        _fail(str(error), 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error), 1)
    except MemoryError:
        _fail("ran out of memory; nothing was lost", 1)


def _fail(message: str, status: int) -> NoReturn:
    note(*f"facekin: {message}".split("\n"))
    sys.exit(status)


def _app(chosen: str) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        module, attribute = COMMANDS[name].split(":")
        command = getattr(import_module(f"facekin.pipeline.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"facekin {version('facekin')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Sort a photo collection by person, on your own machine. Start with: facekin run ~/Pictures"""
