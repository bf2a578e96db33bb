"""A face table: one row per face, of which only the embedding is required."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.tables.cells import ids_of, names_of, numbers_of, offsets_of, pixels_of, text_of
from facekin.pipeline.tables.dates import DateOrder
from facekin.pipeline.tables.read import read_table, reading
from facekin.pipeline.tables.table import Table, listed, spelling
from facekin.pipeline.tables.times import times_of
from facekin.pipeline.tables.vectors import parse_vectors, read_matrix
from facekin.pipeline.tables.write import PARQUET
from facekin.pipeline.wording import counted
from refine.arrays import Floats, Ints
from refine.columns import BOX, CODES, CONTEXT_COLUMNS, VECTORS, faces_from_columns
from refine.errors import InputError
from refine.faces import Faces
from refine.metrics import UNSCORED, truth_codes

POSITION = ("latitude", "longitude")
YES, NO = ("true", "1", "yes"), ("false", "0", "no", "")


@dataclass(frozen=True)
class FaceTable:
    faces: Faces
    table: Table
    context: tuple[str, ...]
    """The columns that were read as context."""
    unread: tuple[str, ...]
    truth: Ints | None = None
    """Codes for `refine.metrics.score`."""

    def describe(self) -> str:
        """What was read, so that a misnamed column does not go unnoticed."""
        context = f"context from {', '.join(self.context)}" if self.context else "no context"
        unread = f" Not used as evidence: {listed(self.unread)}." if self.unread else ""
        return f"Read {counted(len(self.faces), 'face')}, with {context}.{unread}"


def read_faces(
    path: Path,
    *,
    truth_column: str | None = None,
    embeddings: Path | None = None,
    date_order: DateOrder | None = None,
    other_columns: Collection[str] = (),
) -> FaceTable:
    """Parquet, CSV or a bare `.npy`. A CSV's embeddings default to the `.npy` of the same name.

    `other_columns` are those that the caller will ask for; they help to find a CSV's header.
    """
    names = [*CONTEXT_COLUMNS, "person", *other_columns, *filter(None, [truth_column])]
    table, embedding, source = _with_embedding(Path(path), embeddings, names)
    if not len(embedding):
        raise UserError(f"{path} has no rows")
    context = _context(table, date_order)
    try:
        faces = faces_from_columns(embedding, context)
    except InputError as error:
        problem = re.sub(r"^row (\d+)", lambda row: table.row(int(row[1]) - 1), str(error))
        raise UserError(f"{source if 'column embedding' in problem else path}: {problem}") from None
    used = tuple(name for name in context if name in table.vectors or table.find(name) is not None)
    read = {spelling(name) for name in ("embedding", *used, *other_columns)}
    unread = tuple(name for name in (*table.plain.columns, *table.composite) if spelling(name) not in read)
    return FaceTable(faces, table, used, unread, truth_of(table, truth_column) if truth_column else None)


def truth_of(table: Table, name: str) -> Ints:
    truth = truth_codes(names_of(table.column(name)))
    if (truth == UNSCORED).all():
        raise UserError(f"{table.path}: column {name} has no label to score against")
    return truth


def _with_embedding(path: Path, embeddings: Path | None, names: list[str]) -> tuple[Table, Floats, Path]:
    if path.suffix.lower() == ".npy":
        if embeddings:
            raise UsageError(f"{path} holds embeddings already, so --embeddings has no use")
        with reading(path):
            matrix = read_matrix(path)
        return Table(path, pd.DataFrame(index=range(len(matrix)))), matrix, path
    if embeddings is None:
        table = read_table(path, names, ("embedding", *VECTORS))
        if "embedding" in table.vectors:
            return table, table.vectors["embedding"], path
        if (column := table.find("embedding")) is not None:
            table.vectors["embedding"] = parse_vectors(table, column)
            del table.plain[column.name]
            return table, table.vectors["embedding"], path
        embeddings = path.with_suffix(".npy")
        if not embeddings.exists():
            raise table.missing(f"column embedding, and there is no {embeddings.name} or --embeddings FILE")
    else:
        table = None
    with reading(embeddings):
        matrix = read_matrix(embeddings)
    if table is None or (len(table.plain) < len(matrix) and path.suffix.lower() not in PARQUET):
        table = read_table(path, names, VECTORS, len(matrix))
    if len(table.plain) != len(matrix):
        raise UserError(
            f"{path} has {len(table.plain)} rows below its header, but {embeddings} has {len(matrix)} "
            "embeddings; each row must be one face, with no totals or units among them"
        )
    return table, matrix, embeddings


def _context(table: Table, date_order: DateOrder | None) -> dict[str, Any]:
    given = {name: column for name in CONTEXT_COLUMNS if (column := table.find(name)) is not None}
    found: dict[str, Any] = {
        name: (names_of if name == "camera" else ids_of)(given[name]) for name in CODES if name in given
    }
    numbers = {"score": numbers_of(table, given["score"])} if "score" in given else {}
    if all(name in given for name in BOX):
        numbers |= dict(zip(BOX, pixels_of(table, [given[name] for name in BOX]), strict=True))
    if all(name in given for name in POSITION):
        numbers |= {name: numbers_of(table, given[name]) for name in POSITION}
    if table.lines is not None:
        for name, values in numbers.items():
            table.plain[given[name].name] = pd.Series(values).convert_dtypes()
    found |= numbers
    if "taken_at" in given:
        found |= _times(table, given, date_order)
    for name in VECTORS:
        if name in given:
            table.vectors[name] = parse_vectors(table, given[name])
            del table.plain[given[name].name]
        if name in table.vectors and table.vectors[name].size:
            found[name] = table.vectors[name]
    return found


def _times(table: Table, given: dict[str, Any], date_order: DateOrder | None) -> dict[str, Any]:
    local, offsets = times_of(table, given["taken_at"], date_order)
    # Midnight means a bare day as it was written, before any move to another zone.
    found: dict[str, Any] = {"taken_at": local, "day_only": (local == local.dt.normalize()).to_numpy()}
    if "day_only" in given:
        flag = text_of(given["day_only"]).str.lower()
        table.refuse(given["day_only"], ~flag.isin(YES + NO), "is not true or false")
        found["day_only"] = flag.isin(YES).to_numpy()
    if "utc_offset" in given:
        stated = offsets_of(table, given["utc_offset"])
        if offsets is not None:
            # A time written in one zone, often UTC, is moved to the zone in which the photo was taken.
            found["taken_at"] = local + pd.to_timedelta(np.nan_to_num(stated - offsets).clip(-3e3, 3e3), "m")
        offsets = stated if offsets is None else np.where(np.isnan(stated), offsets, stated)
    return found if offsets is None else found | {"utc_offset": offsets}
