"""Tables in memory: pandas, Polars, PyArrow, dicts of columns, lists of records and structured arrays."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import issparse

from refine.errors import InputError
from refine.tables.table import Column, Nested, Table
from refine.tables.vectors import BATCH_ROWS


def is_table(data: Any) -> bool:
    """Whether `data` has named columns."""
    if isinstance(data, list | tuple):
        return len(data) > 0 and isinstance(data[0], Mapping)
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    return (isinstance(data, Mapping) and not issparse(data)) or hasattr(data, "columns")


def as_table(data: Any, source: str) -> Table:
    """`data` as a `Table`, which messages call `source`. Nothing in `data` is changed."""
    if isinstance(data, list | tuple):
        data = pd.DataFrame([dict(record) for record in data])
    elif isinstance(data, np.ndarray):
        data = {name: data[name] for name in data.dtype.names or ()}
    if not isinstance(data, pd.DataFrame | Mapping):
        arrow = data.to_arrow() if hasattr(data, "to_arrow") else pa.table(data)
        return from_arrow(
            source,
            arrow.schema,
            arrow.num_rows,
            arrow.select,
            lambda name: (batch[0] for batch in arrow.select([name]).to_batches(BATCH_ROWS)),
        )
    columns = [(str(name), column_or_nested(values)) for name, values in data.items()]
    _refuse_repeats(source, [name for name, _ in columns])
    count = len(columns[0][1]) if columns else len(data)
    for name, values in columns:
        if len(values) != count:
            raise InputError(
                f"{source}: column {name} has {len(values)} rows, but {columns[0][0]} has {count}"
            )
    plain = {name: values for name, values in columns if isinstance(values, pd.Series)}
    nested: dict[str, Nested] = {name: values for name, values in columns if name not in plain}
    return Table(source, pd.DataFrame(plain, index=range(count), copy=False), nested)


def as_column(values: Any, name: str) -> Column:
    """One value for each face, from a list or from any library's array."""
    column = column_or_nested(values)
    if not isinstance(column, pd.Series):
        raise InputError(f"{name} must hold a single value for each face")
    return column.rename(name)


def from_arrow(
    source: str,
    schema: Any,
    count: int,
    read: Callable[[list[str]], Any],
    batches: Callable[[str], Iterable[Any]],
) -> Table:
    """`read` gives the plain columns as an Arrow table; `batches` gives a nested one if it is ever needed."""
    _refuse_repeats(source, schema.names)
    names = [column.name for column in schema if _is_plain(column.type)]
    plain = pd.DataFrame(index=range(count))
    if names:
        plain = read(names).to_pandas(types_mapper=_pandas_type, ignore_metadata=True)
    return Table(source, plain, {name: partial(batches, name) for name in schema.names if name not in plain})


def _refuse_repeats(source: str, names: list[str]) -> None:
    index = pd.Index(names)
    for name in index[index.duplicated()][:1]:
        raise InputError(f"{source} has the column {name} twice")


def column_or_nested(values: Any) -> Any:
    """A Series indexed from 0 if the cells are single values, and otherwise an array."""
    if isinstance(values, pa.Array | pa.ChunkedArray) or hasattr(values, "to_arrow"):
        arrow = values.to_arrow() if hasattr(values, "to_arrow") else values
        values = arrow.to_pandas(types_mapper=_pandas_type)
    if not isinstance(values, pd.Series | pd.Index | list | tuple | range | pd.api.extensions.ExtensionArray):
        values = np.atleast_1d(values)
        if values.ndim > 1:
            return values
        values = np.char.decode(values, errors="replace") if values.dtype.kind == "S" else values
    column = pd.Series(values).reset_index(drop=True)
    if column.dtype.kind == "O" and (first := column.first_valid_index()) is not None:
        cell = column[first]
        if isinstance(cell, bytes) or pd.api.types.is_list_like(cell):
            return column.to_numpy(object)
    return column


def _is_plain(kind: Any) -> bool:
    return not (pa.types.is_nested(getattr(kind, "storage_type", kind)) or "binary" in str(kind))


def _pandas_type(kind: Any) -> Any:
    """Keeps whole numbers exact beside empty cells, and days as days."""
    return pd.ArrowDtype(kind) if pa.types.is_integer(kind) or pa.types.is_date(kind) else None
