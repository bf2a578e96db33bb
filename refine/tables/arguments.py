"""The estimator's `X` and `context` as a face table. Context is never dropped without a warning."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from refine.arrays import Floats
from refine.columns import checked_vectors
from refine.errors import ContextWarning, InputError
from refine.tables.dates import DateOrder
from refine.tables.faces import FaceTable, faces_from_table
from refine.tables.frames import as_table, column_or_nested, is_table
from refine.tables.headers import match_columns
from refine.tables.table import Table, spelling

LABEL_COLUMNS = ("person", "name", "label", "id", "index", "faceid", "cluster", "second")
"""Columns that nobody means as context."""


def read_arguments(
    X: Any, context: Any, columns: Mapping[str, str] | None, date_order: DateOrder | None
) -> FaceTable:
    """`X` is embeddings or a face table; `context` is None, or a table of more columns."""
    if date_order not in (None, "dmy", "mdy"):
        raise InputError(f"date_order must be dmy or mdy, not {date_order!r}")
    if context is not None and not is_table(context):
        raise InputError(f"context must be a table or a dict of columns, not {type(context).__name__}")
    table, embedding = (as_table(X, "X"), None) if is_table(X) else (None, _matrix(X))
    if table is not None and not (columns or match_columns(table) or table.nested):
        if table.find("person") is not None:
            raise table.missing("column embedding")
        embedding, table = _matrix(table.plain), None
    count = len(table if embedding is None else embedding)  # type: ignore[arg-type]
    if not count:
        raise InputError("X has no rows")
    if table is None:
        table = Table("context", pd.DataFrame(index=range(count)))
    if context is not None and (more := as_table(context, "context")).names:
        if len(more) != count:
            raise InputError(f"context: column {more.names[0]} has {len(more)} rows, but X has {count}")
        table = _joined(table, more)

    found = faces_from_table(table, embedding, columns=columns, date_order=date_order)
    meant = [name for name in found.unused if spelling(name) not in LABEL_COLUMNS]
    if found.misfits or (meant and not set(found.used) - {"embedding"}):
        advice = "To say which column is which, pass columns={'taken_at': 'when', ...} to FaceRefiner."
        warnings.warn(f"{found.describe()} {advice}", ContextWarning, stacklevel=4)
    return found


def _joined(table: Table, context: Table) -> Table:
    """The columns of both; the context's wins where they have one name."""
    shared = [name for name in table.names if context.find_name(name)]
    plain = pd.concat([table.plain.drop(columns=shared, errors="ignore"), context.plain], axis=1)
    nested = {name: values for name, values in table.nested.items() if name not in shared}
    return Table(context.source, plain, nested | context.nested)


def _matrix(X: Any) -> Floats:
    """Checked embeddings, from a matrix or a column of vectors."""
    is_column = isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1
    is_column = is_column or hasattr(X, "to_pylist") or hasattr(X, "to_list")
    if not (is_column and isinstance(cells := column_or_nested(X), np.ndarray)):
        try:
            cells = check_array(X, ensure_all_finite=False, input_name="X")
        except ValueError as error:
            raise InputError(str(error)) from error
    # scikit-learn requires an estimator to take rows of zeros.
    matrix = checked_vectors("embedding", cells, required=True, zeros=True)
    if len(blank := np.flatnonzero(~matrix.any(axis=1))):
        problem = f"Embeddings of all zeros are left ungrouped: {len(blank):,}, from row {blank[0] + 1}."
        warnings.warn(problem, stacklevel=5)
    return matrix
