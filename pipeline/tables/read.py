"""Any table file, told by its extension."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from facekin.pipeline.errors import UserError
from facekin.pipeline.tables.parquet import read_parquet
from facekin.pipeline.tables.table import Table
from facekin.pipeline.tables.text import read_text
from facekin.pipeline.tables.write import PARQUET


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror or error}") from error


def read_table(
    path: Path, names: Collection[str], vectors: Collection[str] = (), rows: int | None = None
) -> Table:
    """Parquet or CSV; see `read_text` for `names` and `rows`, and `read_parquet` for `vectors`."""
    with reading(path):
        if path.suffix.lower() in PARQUET:
            return read_parquet(path, vectors)
        return read_text(path, [*names, *vectors], rows)
