"""Parquet and Feather. A column of vectors is read only if it is used, and then a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq

from refine.errors import InputError
from refine.tables.frames import as_table, from_arrow
from refine.tables.table import Table
from refine.tables.vectors import BATCH_ROWS


def read_parquet(path: Path) -> Table:
    def batches(name: str) -> Iterator[Any]:
        with _opened(path, "Parquet") as source:
            file = pq.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
            yield from (
                batch.column(0) for batch in file.iter_batches(BATCH_ROWS, columns=[name], use_threads=False)
            )
        pa.default_memory_pool().release_unused()

    with _opened(path, "Parquet") as source:
        file = pq.ParquetFile(source, pre_buffer=False)
        return from_arrow(
            str(path),
            file.schema_arrow,
            file.metadata.num_rows,
            lambda names: file.read(names, use_threads=False),
            batches,
        )


def read_feather(path: Path) -> Table:
    with _opened(path, "Feather") as source:
        return as_table(pyarrow.feather.read_table(source), str(path))


@contextmanager
def _opened(path: Path, kind: str) -> Iterator[Any]:
    try:
        with path.open("rb") as source:
            yield source
    except pa.ArrowException as error:
        raise InputError(f"{path} cannot be read as {kind}: {error}") from None
