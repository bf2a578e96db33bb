"""The DATA arguments of `evaluate` and `train`: tables, folders of photos and libraries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from facekin.features.models.face_model import FaceModel
from facekin.pipeline.cli.options import ConfigOption, ModelsOption, WorkersOption
from facekin.pipeline.cli.tabular import (
    ColumnOption,
    DateOrderOption,
    EmbeddingsOption,
    column_roles,
    flag,
    refuse_with,
)
from facekin.pipeline.cli.terminal import note
from facekin.pipeline.config import Config, load_config
from facekin.pipeline.errors import UsageError
from facekin.pipeline.library import Library
from facekin.pipeline.library.database import DATABASE

if TYPE_CHECKING:
    from facekin.pipeline.evaluation.dataset import Dataset
    from facekin.pipeline.scan.run import Scan

DataArgument = Annotated[
    list[Path],
    typer.Argument(metavar="DATA...", help="Face tables, folders of photos, or reviewed libraries."),
]
LabelsOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A table of labelled boxes or points; one for each folder, in order."),
]
TruthColumnOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of true labels; by default, person.")
]
AlbumColumnOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Split each table into albums by this column.")
]
FaceModelOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="For a folder: the model that measures the faces.")
]
CacheOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="For a folder: keep the measurements for next time.")
]


@dataclass(frozen=True, kw_only=True)
class DataOptions:
    """The options that say how to read DATA. Only `evaluate` has the last three."""

    labels: LabelsOption = None
    truth_column: TruthColumnOption = None
    album_column: AlbumColumnOption = None
    embeddings: EmbeddingsOption = None
    column: ColumnOption = None
    date_order: DateOrderOption = None
    face_model: FaceModelOption = None
    cache: CacheOption = None
    models: ModelsOption = None
    workers: WorkersOption = None
    config: ConfigOption = None
    no_labels: bool = False
    base_column: str | None = None
    base_labels: Path | None = None

    @cached_property
    def configured(self) -> Config:
        return load_config(self.config)

    def read(self, paths: Sequence[Path]) -> list["Dataset"]:
        """A dataset for each path, or for each album of a table."""
        folders = [path for path in paths if path.is_dir() and not (path / DATABASE).exists()]
        self._check(paths, folders)
        labels = dict(zip(folders, self.labels or (), strict=False))
        datasets = []
        for path in paths:
            if path in folders:
                datasets.append(self._folder(path, labels.get(path)))
            else:
                datasets += [self._library(path)] if path.is_dir() else self._table(path, len(paths) > 1)
        return datasets

    def _check(self, paths: Sequence[Path], folders: Sequence[Path]) -> None:
        def chosen(*names: str) -> dict[str, object]:
            return {name: getattr(self, name) for name in names}

        tables = [path for path in paths if not path.is_dir()]
        if len({path.resolve() for path in paths}) < len(paths):
            raise UsageError("one dataset is given twice")
        if self.no_labels:
            refuse_with("--no-labels", **chosen("labels", "truth_column"))
        if not tables:
            for_tables = ("embeddings", "column", "date_order", "album_column", "base_column", "base_labels")
            refuse_with("a folder", **chosen(*for_tables))
        if not folders and all(path.exists() for path in tables):
            refuse_with("a table" if tables else "a library", **chosen("labels", "face_model", "cache"))
        if len(tables) > 1:
            refuse_with("several tables", **chosen("embeddings", "base_labels"))
        if self.labels and folders and len(self.labels) != len(folders):
            raise UsageError(f"give {flag('labels')} once for each of the {len(folders)} folders")

    def _table(self, path: Path, one_of_several: bool) -> list["Dataset"]:
        from facekin.pipeline.evaluation.sources import table_datasets
        from facekin.pipeline.tables.faces import read_faces
        from facekin.pipeline.tables.known import read_base
        from refine.tables.known import truth_of

        read = read_faces(
            path,
            truth_column=self.truth_column,
            embeddings=self.embeddings,
            # The names that a photo is tagged with are labels, so they are no evidence here.
            columns=column_roles(self.column) | {"people": ""},
            date_order=self.date_order,
            other_columns=[name for name in (self.base_column, self.album_column) if name],
        )
        note(f"{path}: " * one_of_several + read.describe())
        truth = read.truth
        if not (self.truth_column or self.no_labels) and read.table.find("person") is not None:
            truth = truth_of(read.table, "person")
        base = read_base(read.table, self.base_column, self.base_labels)
        return table_datasets(read, truth, base, self.album_column, note)

    def _library(self, path: Path) -> "Dataset":
        from facekin.pipeline.evaluation.sources import library_dataset

        with Library(path) as library:
            return library_dataset(library, unlabelled=self.no_labels)

    def _folder(self, path: Path, labels: Path | None) -> "Dataset":
        from facekin.pipeline.evaluation.folder import read_folder

        with self._scanning() as (library, scan):
            found = read_folder(
                path, library, scan, labels=labels, truth_column=self.truth_column, unlabelled=self.no_labels
            )
        return replace(found, name=str(path), face_model=scan.model.identity())

    @contextmanager
    def _scanning(self) -> Iterator[tuple[Library, "Scan"]]:
        """A library apart from the user's own, and the scan that fills it."""
        from facekin.pipeline.cli.scan_progress import showing_progress
        from facekin.pipeline.scan.model import chosen_model
        from facekin.pipeline.scan.run import Scan

        with (
            TemporaryDirectory(prefix="facekin-") as scratch,
            Library((self.cache or Path(scratch)) / "facekin-evaluation", create=True) as library,
            showing_progress() as listener,
        ):
            model = chosen_model(
                library, self.configured.face_model or FaceModel(), self.face_model, self.models
            )
            yield (
                library,
                Scan(model=model, settings=self.configured.scan, workers=self.workers, listener=listener),
            )
