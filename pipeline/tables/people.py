"""The tables that `facekin refine` writes."""

from typing import Any

import numpy as np
import pandas as pd

from facekin.pipeline.tables.cells import text_of
from facekin.pipeline.tables.table import Column, Table, spelling
from refine.arrays import Ints, with_singletons
from refine.faces import Known
from refine.results import Grouping


def people_table(table: Table, grouping: Grouping, known: Known, name_column: str | None) -> pd.DataFrame:
    """The input's plain columns, then the result. An input column in the way gets `input_` before it."""
    added = {"person": _people(grouping.labels), "confidence": np.round(grouping.confidence.astype(float), 4)}
    if name_column and known.name is not None:
        added["person_name"] = _names(grouping.labels, known.name, text_of(table.column(name_column)))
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


def _names(labels: Ints, name: Ints, text: Column) -> Any:
    """Each face's known name, or else that of a face in its cluster."""
    cluster, named = with_singletons(labels), np.flatnonzero(name >= 0)
    clusters, first = np.unique(cluster[named], return_index=True)
    source = np.full(cluster.max() + 1, -1)
    source[clusters] = named[first]
    return text.array.take(source[cluster], allow_fill=True)
