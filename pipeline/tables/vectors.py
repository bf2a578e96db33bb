"""Vectors from lists, from text such as `[0.1, 0.2]`, and from NumPy files."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from facekin.pipeline.errors import UserError
from facekin.pipeline.tables.cells import text_of
from facekin.pipeline.tables.table import Column, Table
from facekin.pipeline.tables.write import NUMBER
from refine.arrays import Floats

BATCH_ROWS = 4096
LONGEST_VECTOR = 16_384
"""Face models give 128 to 4,096 values."""


def stack_lists(table: Table, name: str, batches: Iterable[Any]) -> Floats:
    """One matrix from Arrow arrays of lists, with NaN for an empty row; only a batch is ever held twice."""
    count, start = len(table.plain), 0
    matrix = np.empty((count, 0), np.float32)
    for batch in batches:
        lists = getattr(batch, "storage", batch)
        try:
            lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
            values = lists.flatten().cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise UserError(f"{table.path}: column {name} holds {lists.type}, not lists of numbers") from None
        present = np.flatnonzero(lengths)
        for row in np.flatnonzero(lengths > LONGEST_VECTOR)[:1]:
            raise table.error(start + row, name, f"{lengths[row]} values; the limit is {LONGEST_VECTOR}")
        if len(present) and not matrix.size:
            matrix = np.full((count, np.bincount(lengths[present]).argmax()), np.nan, np.float32)
        width = matrix.shape[1]
        for row in present[lengths[present] != width][:1]:
            raise table.error(start + row, name, f"{lengths[row]} values, where other rows have {width}")
        matrix[start + present] = values.reshape(len(present), width)
        start += len(lists)
    return matrix


def parse_vectors(table: Table, column: Column) -> Floats:
    """Cells that list numbers, parted by commas or spaces, with or without brackets."""
    text = text_of(column).str.strip("[](){} \t\r\n")
    listed = text.str.fullmatch(rf"(?:{NUMBER}(?:[ \t\r\n,]+{NUMBER})+)?")
    table.refuse(column, ~listed, "is not a list of numbers like [0.5, -1.2]")
    mixed = text.str.contains("[0-9],[0-9]") & text.str.contains("[0-9] +[-+0-9]")
    table.refuse(column, mixed, "has decimal commas; write the numbers in a list with points")

    def batches() -> Iterator[Any]:
        for start in range(0, len(text), BATCH_ROWS):
            cells = text.iloc[start : start + BATCH_ROWS]
            lists = pc.utf8_split_whitespace(pa.array(cells.str.replace(",", " ").mask(cells == "")))
            yield lists.combine_chunks() if isinstance(lists, pa.ChunkedArray) else lists

    return stack_lists(table, str(column.name), batches())


def read_matrix(path: Path) -> Floats:
    """A `.npy` file with a row for each face."""
    try:
        # Mapping checks the header against the file's size before anything is allocated.
        mapped = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise UserError(f"{path} is not a .npy file of numbers with rows of one length: {error}") from None
    if mapped.ndim != 2 or mapped.dtype.kind not in "fiu" or mapped.shape[1] > LONGEST_VECTOR:
        raise UserError(
            f"{path} holds {mapped.dtype} of shape {mapped.shape}; "
            f"it needs a row of up to {LONGEST_VECTOR} numbers for each face"
        )
    with np.errstate(over="ignore"):
        return np.array(mapped, np.float32, order="C")
