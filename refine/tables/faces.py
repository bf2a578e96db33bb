"""From a table to `Faces`: one row per face, of which only the embedding is required."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from refine.arrays import Floats, Ints
from refine.columns import BOX, VECTORS, checked_context, checked_vectors, identifiers
from refine.errors import InputError
from refine.faces import Faces
from refine.tables.cells import ids_of, names_of, numbers_of, offsets_of, pixels_of, text_of
from refine.tables.dates import DateOrder
from refine.tables.headers import CORNER_ROLES, Match, match_columns
from refine.tables.known import names_in_photos
from refine.tables.table import Column, Table, listed, spelling
from refine.tables.times import times_of
from refine.tables.vectors import vectors_of

POSITION = ("latitude", "longitude")
YES, NO = ("true", "1", "yes"), ("false", "0", "no", "")

READ_TOGETHER = (
    *(("photo",), ("folder",), ("camera",), ("taken_at", "day_only", "utc_offset")),
    *((*BOX, *CORNER_ROLES, "box"), ("score",), POSITION),
    *((name,) for name in VECTORS),
    ("people",),
)


@dataclass(frozen=True)
class FaceTable:
    faces: Faces
    table: Table
    """The table without the columns that held vectors as text or numbered columns."""
    used: dict[str, Match]
    """The columns that were read, by role."""
    unused: tuple[str, ...]
    misfits: tuple[str, ...]
    """For each column that looked like context and could not be used, why."""
    identifiers: dict[str, Column]
    """What the codes in `faces.photo`, `folder` and `camera` stand for, face by face."""
    people: list[list[str]] | None
    """For each face, the names that its photo is tagged with."""
    truth: Ints | None = None
    """Codes for `refine.metrics.score`."""

    def describe(self) -> str:
        """A sentence on which columns were read and which were not, so that a misnamed one is noticed."""
        shown = {
            role: role if spelling(str(match)) == spelling(role) else f"{match} (as {role})"
            for role, match in self.used.items()
        }
        count, embedding = len(self.faces), shown.pop("embedding", "embedding")
        start = f"Read {count:,} face{'s' * (count != 1)}" + f" from {embedding}" * (embedding != "embedding")
        context = f"context from {', '.join(shown.values())}" if shown else "no context"
        unused = [f"Not used as evidence: {listed(self.unused)}."] if self.unused else []
        return " ".join([f"{start}, with {context}.", *unused, *(f"{why}." for why in self.misfits)])


def faces_from_table(
    table: Table,
    embedding: Floats | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    other_columns: Collection[str] = (),
) -> FaceTable:
    """The faces of a table. `embedding`, checked and of shape (rows, d), stands in for its embedding column.

    `columns` says which column plays a role, as for `match_columns`. `other_columns` are those that the
    caller reads itself, which are never taken for context under a usual name.
    """
    reserved = {spelling(name) for name in other_columns}
    matches = {
        role: match
        for role, match in match_columns(table, columns).items()
        if not (match.guessed and spelling(match.columns[0]) in reserved)
    }
    used = {}
    if embedding is None:
        if "embedding" not in matches:
            raise table.missing("column embedding")
        used["embedding"] = matches["embedding"]
        cells = vectors_of(table, matches["embedding"].columns)
        embedding = _located(table, checked_vectors, "embedding", cells, required=True)

    typed: dict[str, Any] = {}
    context: dict[str, Any] = {}
    misfits = _half_given(table, matches)
    for roles in READ_TOGETHER:
        group = {role: matches[role] for role in roles if role in matches}
        try:
            read = _read(table, group, date_order) if group else {}
            context |= _located(table, checked_context, read, len(table))
        except InputError as error:
            if not any(match.guessed for match in group.values()):
                raise
            problem = str(error).removeprefix(f"{table.source}: ")
            misfits.append(f"Passed over {', '.join(map(str, group.values()))}: {problem}")
        else:
            typed |= read
            used |= group if read else {}
    people = typed.get("people")
    if people is not None and "photo" not in used:
        misfits.append(f"Passed over {used.pop('people')}: it needs a column photo")
        people = None

    spent = {column for match in used.values() for column in match.columns}
    unused = tuple(n for n in table.names if n not in spent and spelling(n) not in (*reserved, "thumbnail"))
    return FaceTable(
        Faces(embedding=embedding, **context),
        replace(table, plain=_tidied(table, used, typed)),
        used,
        unused,
        tuple(misfits),
        identifiers(typed),
        people,
    )


def _located(table: Table, check: Any, *arguments: Any, **options: Any) -> Any:
    """Runs a check of `refine.columns`, adding the table's name and line numbers to its error."""
    try:
        return check(*arguments, **options)
    except InputError as error:
        problem = re.sub(r"^row (\d+)", lambda row: table.row(int(row[1]) - 1), str(error))
        raise InputError(f"{table.source}: {problem}") from None


def _half_given(table: Table, matches: Mapping[str, Match]) -> list[str]:
    found = []
    if "x" not in matches and sum(table.find(name) is not None for name in BOX) == len(BOX) - 1:
        found.append("A box needs all of x, y, w and h")
    if sum(role in matches for role in POSITION) == 1:
        found.append("A position needs both latitude and longitude")
    return found


def _read(table: Table, group: Mapping[str, Match], date_order: DateOrder | None) -> dict[str, Any]:
    """One group of `READ_TOGETHER`, typed as `refine.columns` takes it; nothing if it is of no use."""
    role, match = next(iter(group.items()))
    if role in VECTORS:
        vectors = vectors_of(table, match.columns)
        return {role: vectors} if vectors.size else {}
    if role == "box":
        return _box(table, match)
    if role == "people":
        return {role: names_in_photos(table, match.columns[0])}
    cells = {role: table.column(match.columns[0]) for role, match in group.items()}
    if role in ("x", "x1"):
        left, top, third, fourth = pixels_of(table, list(cells.values()))
        if role == "x1":
            third, fourth = third - left, fourth - top
            table.refuse(cells["x2"], (third < 0) | (fourth < 0), "is not the box's lower right corner")
        return dict(zip(BOX, (left, top, third, fourth), strict=True))
    if role == "taken_at":
        return _times(table, cells, date_order)
    if role in ("photo", "folder", "camera"):
        return {role: (names_of if role == "camera" else ids_of)(cells[role])}
    if role == "score" or tuple(cells) == POSITION:
        return {role: numbers_of(table, column) for role, column in cells.items()}
    return {}


def _box(table: Table, match: Match) -> dict[str, Floats]:
    """Lists of four numbers: corners, as InsightFace gives them, if all can be, and otherwise x, y, w, h."""
    box = _located(table, checked_vectors, str(match), vectors_of(table, match.columns), required=False)
    if box.shape[1] not in (4, 5):  # Some detectors append their score.
        raise InputError(f"{table.source}: column {match} must hold four numbers in each row")
    corner, other = box[:, :2], box[:, 2:4]
    size = other if (other <= corner).any() else other - corner
    return dict(zip(BOX, np.hstack([corner, size]).T, strict=True))


def _times(table: Table, cells: Mapping[str, Column], date_order: DateOrder | None) -> dict[str, Any]:
    local, offsets = times_of(table, cells["taken_at"], date_order)
    # Midnight means a bare day as it was written, before any move to another zone.
    found: dict[str, Any] = {"taken_at": local, "day_only": (local == local.dt.normalize()).to_numpy()}
    if "day_only" in cells:
        flag = text_of(cells["day_only"]).str.lower().str.removesuffix(".0")
        table.refuse(cells["day_only"], ~flag.isin(YES + NO), "is not true or false")
        found["day_only"] = flag.isin(YES).to_numpy()
    if offsets is None:
        return found | (
            {"utc_offset": offsets_of(table, cells["utc_offset"])} if "utc_offset" in cells else {}
        )
    stated = offsets_of(table, cells["utc_offset"]) if "utc_offset" in cells else np.full(len(local), np.nan)
    return found | {
        # A time written in one zone, often UTC, is moved to the zone in which the photo was taken.
        "taken_at": local + pd.to_timedelta(np.nan_to_num(stated - offsets).clip(-3e3, 3e3), "m"),
        "utc_offset": np.where(np.isnan(stated), offsets, stated),
        "in_utc": np.isnan(stated) & (offsets == 0),
    }


def _tidied(table: Table, used: Mapping[str, Match], typed: Mapping[str, Any]) -> pd.DataFrame:
    """The plain columns less the vectors; a text file's numbers as numbers, so that they are written so."""
    vectors = [name for role in ("embedding", *VECTORS) if role in used for name in used[role].columns]
    plain = table.plain.drop(columns=vectors, errors="ignore")
    for role in (*BOX, "score", *POSITION) if table.lines is not None else ():
        if role in used:
            plain[used[role].columns[0]] = pd.Series(typed[role]).convert_dtypes()
    return plain
