"""What the user already has: clusters, names, and pairs of faces that are two people."""

from pathlib import Path

import numpy as np
import pandas as pd

from facekin.pipeline.errors import UsageError
from facekin.pipeline.tables.arrays import read_labels
from facekin.pipeline.tables.read import read_table, reading
from refine.arrays import Ints
from refine.errors import InputError
from refine.tables.cells import ids_of, numbers_of, text_of, whole_numbers
from refine.tables.faces import FaceTable
from refine.tables.known import Names, cluster_codes, read_names
from refine.tables.table import Column, Table, spelling

FIRST_ROW = {"row": 1, "index": 0}
"""A pairs file says by its header whether it counts from 1 or from 0."""


def read_base(table: Table, column: str | None, file: Path | None) -> Ints | None:
    """The user's cluster codes, from a column or a `.npy` file; -1 is noise."""
    if file:
        with reading(file):
            return cluster_codes(read_labels(file, len(table)))
    return cluster_codes(_evidence(table, column, "--base-column")) if column else None


def read_known_names(faces: FaceTable, column: str | None) -> Names:
    """The names in `column`, and those that the photos are tagged with."""
    of_face = _evidence(faces.table, column, "--name-column") if column else None
    return read_names(len(faces.faces), of_face, faces.people, faces.faces.photo)


def _evidence(table: Table, name: str, option: str) -> Column:
    if spelling(name) == "person":
        raise UsageError(f"{option}: a column named person is never read as evidence; rename it")
    return table.column(name)


def read_different(path: Path | None, faces: Table, name: Ints) -> Ints:
    """(m, 2) positions in `faces`, from the columns `row_a, row_b`, `index_a, index_b` or `ID_a, ID_b`."""
    if path is None:
        return np.empty((0, 2), np.int64)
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
            raise InputError(
                f"{path}: {key}_a could be a position or a value of column {own.name}; rename that column"
            )
    sides = [pairs.column(f"{key}_{side}") for side in "ab"]
    if key not in FIRST_ROW:
        ids = _evidence(faces, key, "--different")
        a, b = (_by_id(pairs, side, faces, ids) for side in sides)
    else:
        a, b = (_by_number(pairs, side, FIRST_ROW[key], len(faces.plain)) for side in sides)
    pairs.refuse(sides[1], a == b, "is paired with itself")
    pairs.refuse(sides[1], (name[a] == name[b]) & (name[a] >= 0), "has the same name as its partner")
    return np.column_stack([a, b])


def _by_number(pairs: Table, side: Column, first: int, count: int) -> Ints:
    position = numbers_of(pairs, side) - first
    valid = (position >= 0) & (position < count) & (position == np.floor(position))
    pairs.refuse(side, ~valid, f"is not a whole number from {first} to {count - 1 + first}")
    pairs.refuse(side, text_of(side).str.fullmatch("[0-9]+[.,]000"), "could be thousands; write only digits")
    return position.astype(np.int64)


def _by_id(pairs: Table, side: Column, faces: Table, ids: Column) -> Ints:
    known, wanted = (whole_numbers(ids_of(column)) for column in (ids, side))
    single = np.flatnonzero(~known.duplicated(keep=False) & (known != ""))
    found = pd.Index(known.iloc[single]).get_indexer(pd.Index(wanted))
    pairs.refuse(side, found < 0, f"is not in column {ids.name} of {faces.source} exactly once")
    return np.asarray(single[found])
