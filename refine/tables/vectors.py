"""Vectors from lists, from text such as `[0.1, 0.2]`, and from numbered columns."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from refine.arrays import Floats
from refine.errors import InputError
from refine.tables.cells import NUMBER, numbers_of, text_of
from refine.tables.table import Column, Table

BATCH_ROWS = 4096
LONGEST_VECTOR = 16_384
"""Face models give 128 to 4,096 values."""


def vectors_of(table: Table, names: Sequence[str]) -> NDArray[Any]:
    """A vector for each row, from one column or several numbered ones, for `refine.columns` to check."""
    if len(names) > 1:
        return _side_by_side(table, names)
    if (nested := table.nested.get(names[0])) is None:
        return _parse_vectors(table, table.plain[names[0]])
    return _stack_lists(table, names[0], nested()) if callable(nested) else nested


def cells_of(table: Table, name: str) -> list[Any]:
    """The cells of a nested column, as Python objects."""
    nested = table.nested[name]
    return [cell for batch in nested() for cell in batch.to_pylist()] if callable(nested) else list(nested)


def _side_by_side(table: Table, names: Sequence[str]) -> Floats:
    matrix = np.empty((len(names), len(table)), np.float32)
    for values, name in zip(matrix, names, strict=True):
        column = table.plain[name]
        try:
            # Arrow reads plain numbers ten times as fast as the rules for typed ones do.
            values[:] = pa.array(column).cast(pa.float32(), safe=False)
        except pa.ArrowException:
            values[:] = numbers_of(table, column)
    return np.ascontiguousarray(matrix.T)


def _stack_lists(table: Table, name: str, batches: Iterable[Any]) -> Floats:
    """One matrix from Arrow arrays of lists, with NaN for an empty row; only a batch is ever held twice."""
    count, start = len(table), 0
    matrix = np.empty((count, 0), np.float32)
    for batch in batches:
        lists = getattr(batch, "storage", batch)
        try:
            lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
            values = lists.flatten().cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise InputError(
                f"{table.source}: column {name} holds {lists.type}, not lists of numbers"
            ) from None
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


def _parse_vectors(table: Table, column: Column) -> Floats:
    """One matrix from cells that list numbers, parted by commas or spaces, with or without brackets."""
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

    return _stack_lists(table, str(column.name), batches())
