"""Reads any table file, by its extension."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from facekin.pipeline.tables.arrays import read_npz
from facekin.pipeline.tables.arrow import read_feather, read_parquet
from facekin.pipeline.tables.text import read_text
from facekin.pipeline.tables.write import FEATHER, PARQUET
from refine.errors import InputError
from refine.tables.table import Table

READERS = {**dict.fromkeys(PARQUET, read_parquet), **dict.fromkeys(FEATHER, read_feather), ".npz": read_npz}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns a failure to read into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}") from error


def read_table(path: Path, names: Collection[str], rows: int | None = None) -> Table:
    """Parquet, Feather, `.npz` or else CSV, for which `read_text` explains `names` and `rows`."""
    with reading(path):
        reader = READERS.get(path.suffix.lower())
        return reader(path) if reader else read_text(path, names, rows)
