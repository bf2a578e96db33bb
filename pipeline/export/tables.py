"""The library's faces and photos as tables."""

from typing import Any

import numpy as np
import pandas as pd

from facekin.pipeline.library import Library
from facekin.pipeline.library.queries import exports

_TYPES = {
    **dict.fromkeys(("face", "person", "width", "height"), "Int64"),
    **dict.fromkeys(("x", "y", "w", "h", "confidence", "second", "duration", "score"), "Float64"),
    **dict.fromkeys(("latitude", "longitude"), "Float64"),
}


def face_table(library: Library, *, vectors: bool = False, ids: bool = False) -> pd.DataFrame:
    """A row for each face in each file.

    `ids` adds the column `face`. With `vectors` it is a table that `refine` takes: it has each picture
    once, with all that a grouping uses.
    """
    with library.reading():
        columns = exports.face_columns(library, context=vectors)
        faces = columns["face"] if ids else columns.pop("face")
        if not vectors:
            return _frame(columns)
        from facekin.pipeline.library.grouping.snapshot import take_snapshot

        snapshot = take_snapshot(library)
    rows = snapshot.rows_of(faces)
    table, rows = _frame(columns)[rows >= 0].reset_index(drop=True), rows[rows >= 0]
    for name, matrix in vars(snapshot.faces).items():
        if name != "box" and np.ndim(matrix) == 2:
            cells = [None if np.isnan(row[0]) else row for row in matrix[rows].astype(np.float32)]
            table[name] = pd.Series(cells, dtype=object)
    return table


def photo_table(library: Library) -> pd.DataFrame:
    """A row for each file, scanned or not."""
    return _frame(exports.photo_columns(library))


def _frame(columns: dict[str, list[Any]]) -> pd.DataFrame:
    """A table whose columns have types even when empty. Undecodable bytes in paths are spelt out."""
    for name in columns.keys() & {"photo", "version_of"}:
        columns[name] = [path and path.encode(errors="backslashreplace").decode() for path in columns[name]]
    return pd.DataFrame(
        {name: pd.Series(values, dtype=_TYPES.get(name, "string")) for name, values in columns.items()}
    )
