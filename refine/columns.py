"""From typed columns to `Faces`, refusing what cannot be used. `refine.tables` types them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from refine.arrays import Floats, Ints
from refine.errors import InputError
from refine.faces import Faces

Columns = pd.DataFrame | Mapping[str, Any]

CODES = ("photo", "folder", "camera")
FLAGS = ("day_only", "in_utc")
BOX = ("x", "y", "w", "h")
VECTORS = ("clothing", "appearance", "attributes", "scene")
RANGES = {"utc_offset": (-1440, 1440), "latitude": (-90, 90), "longitude": (-180, 360), "score": (0, 1)}
CONTEXT_COLUMNS = (*CODES, "taken_at", *FLAGS, *BOX, *RANGES, *VECTORS)


def faces_from_columns(embedding: ArrayLike, columns: Columns | None = None) -> Faces:
    """Checked faces from embeddings and any of `CONTEXT_COLUMNS`; other columns are never read.

    Where `photo` is a path and there is no `folder` column, the path gives the folder.
    Errors count rows from 1.
    """
    vectors = checked_vectors("embedding", embedding, required=True)
    return Faces(embedding=vectors, **checked_context({} if columns is None else columns, len(vectors)))


def checked_context(columns: Columns, count: int) -> dict[str, Any]:
    """The fields of `Faces`, other than the embedding, that these columns of `count` rows fill."""
    cells = {name: columns[name] for name in CONTEXT_COLUMNS if name in columns}
    for name, values in cells.items():
        if len(values) != count:
            raise InputError(f"column {name} has {len(values)} rows, but there are {count} embeddings")
    found: dict[str, Any] = {name: codes(values) for name, values in identifiers(cells).items()}
    found |= {name: _numbers(name, cells[name], *RANGES[name]) for name in RANGES if name in cells}
    found |= {name: checked_vectors(name, cells[name], required=False) for name in VECTORS if name in cells}
    if all(name in cells for name in BOX):
        found["box"] = np.column_stack([_numbers(name, cells[name], -1e9, 1e9) for name in BOX])
    if "latitude" in found and "longitude" in found:
        # Cameras with no fix write 0, 0.
        no_fix = (found["latitude"] == 0) & (found["longitude"] == 0)
        found |= {name: np.where(no_fix, np.nan, found[name]) for name in ("latitude", "longitude")}
    if "taken_at" in cells:
        found["taken_at"], offset = _times(cells["taken_at"])
        found.setdefault("utc_offset", offset)
        # Exactly midnight is how most programs store a bare day.
        found["day_only"] = found["taken_at"] % 86400 == 0
    for name in (name for name in FLAGS if name in cells):
        found[name] = pd.Series(cells[name]).eq(True).to_numpy(bool, na_value=False)
    return found


def identifiers(columns: Columns) -> "dict[str, pd.Series[Any]]":
    """Each face's photo, folder and camera, as far as the columns give them."""
    found = {name: pd.Series(columns[name]) for name in CODES if name in columns}
    if "photo" in found and "folder" not in found:
        found["folder"] = found["photo"].astype("string[pyarrow]").str.replace(r"[^/\\]*$", "", regex=True)
    return found


def codes(values: Any) -> Ints:
    """One integer for each distinct value, in order of appearance; -1 for an empty one."""
    found, distinct = pd.factorize(pd.Series(values))
    return np.where(np.isin(found, np.flatnonzero(distinct == "")), -1, found)


def _numbers(name: str, values: Any, low: float, high: float) -> Floats:
    column = pd.Series(values)
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    for row in np.flatnonzero(column.notna().to_numpy() & ~((numbers >= low) & (numbers <= high)))[:1]:
        raise InputError(
            f"row {row + 1}, column {name}: {column.iloc[row]} is not a number from {low:g} to {high:g}"
        )
    return numbers


def _times(values: Any) -> tuple[Floats, Floats | None]:
    """Seconds on the local clock, and minutes east of UTC if the times carry a zone."""
    column = pd.Series(values)
    try:
        if pd.api.types.is_datetime64_any_dtype(column):
            local = column.dt.tz_localize(None)
            universal = None if column.dt.tz is None else column.dt.tz_convert(None)
        else:
            # Offsets may differ from row to row, as in summer and winter.
            text = column.astype("string").str.strip()
            bare = text.str.replace(r"(:\d\d(?:\.\d+)?) ?(?:Z|[+-]\d\d(?::?\d\d)?)$", r"\1", regex=True)
            local = pd.to_datetime(bare, format="ISO8601")
            universal = pd.to_datetime(text.where(text != bare), format="ISO8601", utc=True).dt.tz_convert(
                None
            )
    except (ValueError, TypeError) as error:
        raise InputError(f"column taken_at must hold datetimes or ISO 8601 text: {error}") from error
    seconds = (local.to_numpy("datetime64[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "s")
    return seconds, None if universal is None else (local - universal).dt.total_seconds().to_numpy() / 60


def checked_vectors(name: str, values: Any, *, required: bool, zeros: bool = False) -> Floats:
    """A float32 matrix of shape (rows, d). Unless vectors are `required`, an empty row becomes NaN.

    A required vector may be all zeros only with `zeros`.
    """
    matrix = values.to_numpy() if isinstance(values, pd.DataFrame | pd.Series) else values
    try:
        if not (isinstance(matrix, np.ndarray) and matrix.ndim == 2):
            matrix = _stack(name, matrix)
        with np.errstate(over="ignore"):
            matrix = np.ascontiguousarray(matrix, dtype=np.float32)
    except InputError:
        raise
    except (ValueError, TypeError) as error:
        raise InputError(f"column {name} must hold a vector of numbers in each row: {error}") from error
    if matrix.ndim != 2:
        raise InputError(f"column {name} must hold a vector of numbers in each row, not shape {matrix.shape}")
    squares = np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64)
    for row in np.flatnonzero(~np.isfinite(squares)):
        if required or not np.isnan(matrix[row]).all():
            raise InputError(f"row {row + 1}, column {name}: the vector is empty or holds NaN or infinity")
    if required and not (zeros and squares.any()):
        for row in np.flatnonzero(squares == 0)[:1]:
            raise InputError(f"row {row + 1}, column {name}: the vector is empty or all zeros")
    return matrix


def _stack(name: str, rows: Any) -> Floats:
    """Rows of one length as a matrix, with NaN for each empty one."""
    lengths = np.array([len(row) if np.ndim(row) or not pd.isna(row) else 0 for row in rows], dtype=int)
    present = np.flatnonzero(lengths)
    width = int(np.bincount(lengths[present], minlength=1).argmax())
    for row in present[lengths[present] != width][:1]:
        raise InputError(
            f"row {row + 1}, column {name}: {lengths[row]} values, where other rows have {width}"
        )
    matrix = np.full((len(lengths), width), np.nan, np.float32)
    if len(present):
        matrix[present] = [row for row, length in zip(rows, lengths, strict=True) if length]
    return matrix
