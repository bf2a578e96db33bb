"""A column of dates, in which one cell's order of day and month settles it for the others."""

import numpy as np
import pandas as pd

from refine.arrays import Floats
from refine.tables.cells import value_of
from refine.tables.dates import AmbiguousDateError, DateError, DateOrder, When, is_dotted, read_date
from refine.tables.table import Column, Table

ISO = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,9})?)?)?"
UNSET = r"[0 :/.T-]*"


def times_of(table: Table, column: Column, order: DateOrder | None) -> tuple[Column, Floats | None]:
    """Local times, and minutes east of UTC where the cells give them. A bare year or month is unknown."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        local = column.dt.tz_localize(None)
        return local, (local - column.dt.tz_convert(None)).dt.total_seconds().to_numpy() / 60
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return column, None
    text = value_of(column)
    iso = pd.to_datetime(text.where(text.str.fullmatch(ISO)), format="ISO8601", errors="coerce")
    times = iso.to_numpy("datetime64[us]", copy=True)
    rest = np.flatnonzero(iso.isna() & ~text.str.fullmatch(UNSET))
    codes, distinct = pd.factorize(text.iloc[rest])
    first = rest[np.unique(codes, return_index=True)[1]]
    whens = _read_all(table, column, dict(zip(first.tolist(), distinct, strict=True)), order)
    exact = [when.local if when.precision in ("day", "second") else None for when in whens]
    times[rest] = np.array(exact, "datetime64[us]")[codes]
    offsets = np.full(len(text), np.nan)
    offsets[rest] = np.array([when.utc_offset for when in whens], float)[codes]
    return pd.Series(times), None if np.isnan(offsets).all() else offsets


def _read_all(table: Table, column: Column, cells: dict[int, str], order: DateOrder | None) -> list[When]:
    whens, ambiguous = {}, {}
    proofs: dict[DateOrder, int] = {}
    for position, text in cells.items():
        try:
            whens[position] = read_date(text, order)
        except AmbiguousDateError as error:
            ambiguous[position] = str(error)
        except DateError as error:
            raise table.error(position, column.name, str(error)) from None
        else:
            if proven := whens[position].order:
                proofs.setdefault(proven, position)
    if len(proofs) > 1:
        day, month = proofs["dmy"], proofs["mdy"]
        problem = f"{cells[day]!r} has the day first, but {cells[month]!r} in {table.row(month)} the month"
        raise table.error(day, column.name, f"{problem}; write them year first")
    for position, problem in ambiguous.items():
        if not proofs:
            raise table.error(
                position, column.name, f"{problem}, or pass --date-order (date_order in Python) dmy or mdy"
            )
        whens[position] = read_date(cells[position], next(iter(proofs)))
    if "mdy" in proofs:
        whens |= {position: read_date(text, "mdy") for position, text in cells.items() if is_dotted(text)}
    return [whens[position] for position in cells]
