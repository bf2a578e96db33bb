"""Reads a face table from files: the table, and perhaps its embeddings in a `.npy`."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from facekin.pipeline.errors import UsageError
from facekin.pipeline.tables.arrays import read_matrix
from facekin.pipeline.tables.read import read_table, reading
from refine.arrays import Floats
from refine.columns import checked_vectors
from refine.errors import InputError
from refine.tables.dates import DateOrder
from refine.tables.faces import FaceTable, faces_from_table
from refine.tables.headers import OWN_NAMES, USUAL_NAMES, match_columns
from refine.tables.known import truth_of
from refine.tables.table import Table


def read_faces(
    path: Path,
    *,
    truth_column: str | None = None,
    embeddings: Path | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    other_columns: Collection[str] = (),
) -> FaceTable:
    """The faces in any table file or a bare `.npy`. Embeddings default to the `.npy` of the same name.

    `columns` says which column plays a role. `other_columns` are those that the caller will read itself.
    """
    columns, others = columns or {}, [*other_columns, *filter(None, [truth_column])]
    names = [*OWN_NAMES, *USUAL_NAMES, "person", *others, *columns.values()]
    table, embedding = _with_embedding(Path(path), embeddings, names, columns)
    if not len(table):
        raise InputError(f"{path} has no rows")
    with reading(path):
        found = faces_from_table(
            table, embedding, columns=columns, date_order=date_order, other_columns=others
        )
    return replace(found, truth=truth_of(table, truth_column)) if truth_column else found


def _with_embedding(
    path: Path, embeddings: Path | None, names: list[str], columns: Mapping[str, str]
) -> tuple[Table, Floats | None]:
    """The table, and its embeddings if they are in a file of their own."""
    if path.suffix.lower() == ".npy":
        if embeddings:
            raise UsageError(f"{path} holds embeddings already, so --embeddings has no use")
        matrix = _read_embeddings(path)
        return Table(str(path), pd.DataFrame(index=range(len(matrix)))), matrix
    table = None
    if embeddings is None:
        table, embeddings = read_table(path, names), path.with_suffix(".npy")
        match = match_columns(table, columns).get("embedding")
        if match and not (match.guessed and embeddings.exists()):
            return table, None
        if not embeddings.exists():
            raise table.missing(
                f"column embedding, and there is no {embeddings.name}, --embeddings FILE "
                "or --column embedding=NAME"
            )
    matrix = _read_embeddings(embeddings)
    if table is None or (len(table) < len(matrix) and table.lines is not None):
        table = read_table(path, names, len(matrix))
    if len(table) != len(matrix):
        raise InputError(
            f"{path} has {len(table)} rows below its header, but {embeddings} has {len(matrix)} "
            "embeddings; each row must be one face, with no totals or units among them"
        )
    return table, matrix


def _read_embeddings(path: Path) -> Floats:
    with reading(path):
        matrix = read_matrix(path)
    try:
        return checked_vectors("embedding", matrix, required=True)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
