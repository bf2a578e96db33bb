"""The library's faces and photos as tables."""

from pathlib import Path
from typing import Any

import pandas as pd

from facekin.pipeline.tables.write import write_table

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
    write_table(table, out)
