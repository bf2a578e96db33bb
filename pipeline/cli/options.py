"""The options that commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from types import TracebackType
from typing import Annotated, Any, Concatenate, TypeVar, get_origin

import typer

from facekin.pipeline.backup.automatic import keep_backup
from facekin.pipeline.cli.terminal import note
from facekin.pipeline.config import Config, load_config
from facekin.pipeline.errors import UserError
from facekin.pipeline.files import expanded
from facekin.pipeline.library import Library, default_folder

T = TypeVar("T")

LibraryOption = Annotated[
    Path | None,
    typer.Option(
        "--library",
        envvar="FACEKIN_LIBRARY",
        metavar="DIR",
        help="The library's folder; by default, in your user data folder.",
    ),
]
ModelsOption = Annotated[
    Path | None,
    typer.Option(
        "--models",
        envvar="FACEKIN_MODELS",
        metavar="DIR",
        help="A folder that holds the face models; by default they are downloaded once.",
    ),
]
ConfigOption = Annotated[
    str | None,
    typer.Option("--config", metavar="FILE", help="A TOML file, or a preset such as cautious or eager."),
]
WorkersOption = Annotated[
    int | None,
    typer.Option("--workers", min=1, max=1024, metavar="N", help="Cores to use; by default, all."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@dataclass(frozen=True)
class Shared:
    """What every library command is told."""

    folder: Path
    models: Path | None
    config: Config
    workers: int | None
    configured: bool = False
    """Whether `--config` was given."""

    def open(self, *, create: bool = False) -> Library:
        return _CommandLibrary(self.folder, create=create)


class _CommandLibrary(Library):
    """A library that gets an automatic backup at the end of a command which changed it."""

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if error is None and self.db.total_changes:
                keep_backup(self)
        except (UserError, OSError) as trouble:
            note(f"No automatic backup was made: {trouble}")
        finally:
            super().__exit__(kind, error, trace)


def _shared(
    *,
    library: LibraryOption = None,
    models: ModelsOption = None,
    config: ConfigOption = None,
    workers: WorkersOption = None,
) -> Shared:
    folder = expanded(library) if library else default_folder()
    return Shared(folder, models and expanded(models), load_config(config), workers, config is not None)


def taking(build: Callable[..., T]) -> Callable[[Callable[Concatenate[T, ...], None]], Callable[..., None]]:
    """Returns a decorator that gives a command the options of `build`, whose result it gets first.

    The options are the parameters that are `Annotated`.
    """
    common = [
        each
        for each in inspect.signature(build).parameters.values()
        if get_origin(each.annotation) is Annotated
    ]

    def decorate(command: Callable[Concatenate[T, ...], None]) -> Callable[..., None]:
        @wraps(command)
        def with_options(**values: Any) -> None:
            command(build(**{each.name: values.pop(each.name) for each in common}), **values)

        parameters = [*list(inspect.signature(command).parameters.values())[1:], *common]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_options

    return decorate


library_command = taking(_shared)
"""Gives a command the four library options, as a `Shared`."""
