"""A face table or a reviewed library as datasets. Folders of photos are in `folder.py`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from facekin.pipeline.evaluation.dataset import Dataset
from facekin.pipeline.library import Library
from facekin.pipeline.library.grouping.snapshot import take_snapshot
from refine.arrays import Ints
from refine.errors import InputError
from refine.metrics import LONE, UNSCORED, score
from refine.tables.cells import ids_of
from refine.tables.faces import FaceTable

FOLDER_IS_ANSWER = 0.95
"""The B-cubed F of the folders themselves, above which they were sorted by person."""


def table_datasets(
    table: FaceTable,
    truth: Ints | None,
    base: Ints | None,
    album_column: str | None,
    note: Callable[[str], None],
) -> list[Dataset]:
    """The table as one dataset, or as one for each value of `album_column`."""
    faces, source = table.faces, table.table.source
    if truth is not None and faces.folder is not None and faces.folder.max() > 0:
        named = np.where(truth >= 0, truth, UNSCORED)
        if (named >= 0).any() and score(named, faces.folder).f > FOLDER_IS_ANSWER:
            note("Each folder holds one person, so the folders are not used as evidence.")
            faces = replace(faces, folder=None)
    whole = Dataset(faces, truth, name=source, base=base)
    if album_column is None:
        return [whole]
    album = ids_of(table.table.column(album_column))
    table.table.refuse(album, album == "", "names no album")
    parts = [whole.take(np.asarray(rows), str(name)) for name, rows in album.groupby(album).indices.items()]
    return [part for part in parts if part.truth is None or (part.truth != UNSCORED).any()]


def library_dataset(library: Library, *, unlabelled: bool = False) -> Dataset:
    """The library's faces. The labels are the people who were named or ignored, and the false detections."""
    snapshot = take_snapshot(library)
    if unlabelled and len(snapshot.ids):
        return Dataset(snapshot.faces, name=str(library.folder))
    name, rejected = snapshot.known.name, snapshot.known.left_out(len(snapshot.ids))
    if name is None or not (name >= 0).any():
        raise InputError(f"the library in {library.folder} has no labels; name people in `facekin review`")
    truth = np.where(rejected, LONE, np.where(name >= 0, name, UNSCORED))
    return Dataset(snapshot.faces, truth, name=str(library.folder))
