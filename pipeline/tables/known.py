"""What the user already has: clusters, names, and pairs of faces that are two people."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.tables.cells import ids_of, names_of, numbers_of, text_of
from facekin.pipeline.tables.read import read_table
from facekin.pipeline.tables.table import Column, Table, spelling
from refine.arrays import Ints
from refine.columns import codes
from refine.faces import Known
from refine.metrics import truth_codes

NOISE = "[-\N{MINUS SIGN}][0-9]+|nan|NaN|NA|<NA>|#?N/A|n/a|null|NULL|None|-"
FIRST_ROW = {"row": 1, "index": 0}
"""A pairs file says by its header whether it counts from 1 or from 0."""


def read_base(table: Table, name: str | None) -> Ints | None:
    """Cluster codes from the named column; an empty cell or a negative number is noise."""
    if name is None:
        return None
    text = _whole(ids_of(_evidence(table, name, "--base-column")))
    return codes(text.mask(text.str.fullmatch(NOISE), ""))


def read_known(table: Table, name_column: str | None, different: Path | None) -> Known:
    """`other`, `unsure` and `unknown` are no names, and `not_a_face` keeps a face ungrouped."""
    known = Known()
    if name_column is not None:
        names = names_of(_evidence(table, name_column, "--name-column"))
        excluded = names.str.fullmatch("not[ _]a[ _]face").to_numpy(bool)
        known = Known(name=np.maximum(truth_codes(names), -1), excluded=excluded)
    return known if different is None else replace(known, different=_different(different, table, known.name))


def _evidence(table: Table, name: str, option: str) -> Column:
    if spelling(name) == "person":
        raise UsageError(f"{option}: a column named person is never read as evidence; rename it")
    return table.column(name)


def _different(path: Path, faces: Table, name: Ints | None) -> Ints:
    """(m, 2) positions in `faces`, from the columns `row_a, row_b`, `index_a, index_b` or `ID_a, ID_b`."""
    keys = [*FIRST_ROW, *faces.plain.columns]
    pairs = read_table(path, [f"{key}_{side}" for key in keys for side in "ab"])
    key = next((key for key in keys if pairs.find(f"{key}_a") is not None), None)
    if key is None:
        raise pairs.missing(
            "columns row_a, row_b (counting from 1), index_a, index_b (from 0), "
            "or id_a, id_b (where id is a column of the face table)"
        )
    if key in FIRST_ROW and (own := faces.find(key)) is not None:
        counted = np.arange(len(own)) + FIRST_ROW[key]
        if not np.array_equal(text_of(own), counted.astype(str)):
            raise UserError(
                f"{path}: {key}_a could be a position or a value of column {own.name}; rename that column"
            )
    sides = [pairs.column(f"{key}_{side}") for side in "ab"]
    if key not in FIRST_ROW:
        ids = _evidence(faces, key, "--different")
        a, b = (_by_id(pairs, side, faces, ids) for side in sides)
    else:
        a, b = (_by_number(pairs, side, FIRST_ROW[key], len(faces.plain)) for side in sides)
    pairs.refuse(sides[1], a == b, "is paired with itself")
    if name is not None:
        pairs.refuse(sides[1], (name[a] == name[b]) & (name[a] >= 0), "has the same name as its partner")
    return np.column_stack([a, b])


def _by_number(pairs: Table, side: Column, first: int, count: int) -> Ints:
    position = numbers_of(pairs, side) - first
    valid = (position >= 0) & (position < count) & (position == np.floor(position))
    pairs.refuse(side, ~valid, f"is not a whole number from {first} to {count - 1 + first}")
    pairs.refuse(side, text_of(side).str.fullmatch("[0-9]+[.,]000"), "could be thousands; write only digits")
    return position.astype(np.int64)


def _by_id(pairs: Table, side: Column, faces: Table, ids: Column) -> Ints:
    known, wanted = (_whole(ids_of(column)) for column in (ids, side))
    single = np.flatnonzero(~known.duplicated(keep=False) & (known != ""))
    found = pd.Index(known.iloc[single]).get_indexer(pd.Index(wanted))
    pairs.refuse(side, found < 0, f"is not in column {ids.name} of {faces.path} exactly once")
    return np.asarray(single[found])


def _whole(text: Column) -> Column:
    """A column of whole numbers that once had an empty cell is often saved with 12.0 for 12."""
    return text.mask(text.str.fullmatch("-?[0-9]+[.,]0"), text.str[:-2])
