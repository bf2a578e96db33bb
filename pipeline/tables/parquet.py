"""Parquet, with each column of vectors streamed into one matrix."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from facekin.pipeline.errors import UserError
from facekin.pipeline.tables.table import Table, find_column
from facekin.pipeline.tables.vectors import BATCH_ROWS, stack_lists


def read_parquet(path: Path, vectors: Collection[str] = ()) -> Table:
    """The plain columns, and those of `vectors` that the file holds as lists."""
    try:
        with path.open("rb") as source:
            file = pq.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
            schema = file.schema_arrow
            names = [column.name for column in schema if _is_plain(column.type)]
            plain = file.read(names, use_threads=False).to_pandas(types_mapper=_dtype, ignore_metadata=True)
            composite = tuple(name for name in schema.names if name not in names)
            table = Table(
                path,
                plain if names else pd.DataFrame(index=range(file.metadata.num_rows)),
                composite=composite,
            )
            for name in vectors:
                found = find_column(path, schema.names, name)
                if found is not None and found not in names:
                    batches = file.iter_batches(BATCH_ROWS, columns=[found], use_threads=False)
                    table.vectors[name] = stack_lists(table, name, (batch.column(0) for batch in batches))
    except pa.ArrowException as error:
        raise UserError(f"{path} cannot be read as Parquet: {error}") from None
    pa.default_memory_pool().release_unused()
    return table


def _is_plain(kind: Any) -> bool:
    return not (pa.types.is_nested(getattr(kind, "storage_type", kind)) or "binary" in str(kind))


def _dtype(kind: Any) -> Any:
    """Whole numbers stay exact beside empty cells, and days stay days."""
    return pd.ArrowDtype(kind) if pa.types.is_integer(kind) or pa.types.is_date(kind) else None
