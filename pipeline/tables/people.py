"""The tables that `facekin refine` writes."""

from typing import Any

import numpy as np
import pandas as pd

from refine.arrays import Ints
from refine.results import Grouping
from refine.tables.table import Table, spelling


def people_table(table: Table, grouping: Grouping, names: Any | None) -> pd.DataFrame:
    """The input's plain columns, then the result and name. A column in the way becomes `input_...`."""
    added = {"person": _people(grouping.labels), "confidence": np.round(grouping.confidence.astype(float), 4)}
    if names is not None:
        added["person_name"] = names
    taken, renamed = {spelling(name) for name in (*table.plain.columns, *added)}, {}
    for name in table.plain.columns:
        if spelling(name) in map(spelling, added):
            renamed[name] = name
            while spelling(renamed[name]) in taken:
                renamed[name] = f"input_{renamed[name]}"
            taken.add(spelling(renamed[name]))
    return table.plain.rename(columns=renamed).assign(**added)


def suggestions_table(grouping: Grouping) -> dict[str, Any]:
    """The near misses, largest gain first. Rows count from 1, as in a file for `--different`."""
    found = grouping.suggestions
    a, b = np.array([(each.a, each.b) for each in found], int).reshape(-1, 2).T
    return {
        "row_a": a + 1,
        "row_b": b + 1,
        "person_a": _people(grouping.labels[a]),
        "person_b": _people(grouping.labels[b]),
        "confidence": np.round([each.confidence for each in found], 4),
        "gain": np.round([each.gain for each in found], 2),
        "reasons": ["; ".join(each.reasons) for each in found],
    }


def _people(labels: Ints) -> Any:
    return pd.arrays.IntegerArray(labels.astype(np.int64), labels < 0)
