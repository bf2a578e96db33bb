"""The library's faces and photos as tables."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from pipeline.tables.write import write_table

_TYPES = {
    **dict.fromkeys(("person", "width", "height"), "Int64"),
    **dict.fromkeys(("x", "y", "w", "h", "confidence", "latitude", "longitude"), "Float64"),
}


def export_table(columns: dict[str, list[Any]], out: Path | None) -> None:
    """To standard output, as CSV, without `out`. A column has its type even when it is empty."""
    table: dict[str, Any] = {
        name: values if name == "photo" else pd.Series(values, dtype=_TYPES.get(name, "string"))
        for name, values in columns.items()
    }
    if out:
        write_table(table, out)
        return
    with tempfile.TemporaryDirectory() as folder:
        write_table(table, path := Path(folder) / "table.csv")
        with path.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
