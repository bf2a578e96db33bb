"""A table that has been read, whose columns are found however their names are spelled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from facekin.pipeline.errors import UserError
from refine.arrays import Floats, Ints, Mask

Column: TypeAlias = "pd.Series[Any]"
LISTED_COLUMNS = 20


def spelling(name: str) -> str:
    """What `Taken At`, `takenAt` and `taken_at` have in common."""
    return "".join(filter(str.isalnum, name.casefold()))


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:LISTED_COLUMNS]) + (", ..." if len(names) > LISTED_COLUMNS else "")


@dataclass(frozen=True)
class Table:
    path: Path
    plain: pd.DataFrame
    """The columns of single values, under the names that the file gives them."""
    vectors: dict[str, Floats] = field(default_factory=dict)
    lines: Ints | None = None
    """For a text file, where each row stands in it."""
    composite: tuple[str, ...] = ()
    """The names of the columns that hold lists, records or bytes."""

    def find(self, name: str) -> "Column | None":
        found = find_column(self.path, list(self.plain.columns), name)
        return None if found is None else self.plain[found]

    def column(self, name: str) -> Column:
        column = self.find(name)
        if column is None:
            raise self.missing(f"column {name}")
        return column

    def missing(self, what: str) -> UserError:
        names = listed([*self.plain.columns, *self.composite])
        return UserError(f"{self.path} has no {what}; its columns are: {names}")

    def row(self, position: int) -> str:
        return f"row {position + 1}" + ("" if self.lines is None else f" (line {self.lines[position]})")

    def error(self, position: int, name: object, problem: str) -> UserError:
        return UserError(f"{self.path}: {self.row(position)}, column {name}: {problem}")

    def refuse(self, column: Column, wrong: "Column | Mask", problem: str) -> None:
        """Raise for the first cell that is wrong, quoting it before `problem`."""
        for position in np.flatnonzero(wrong)[:1]:
            raise self.error(position, column.name, f"{str(column.iloc[position])[:80]!r} {problem}")


def find_column(path: Path, names: list[str], name: str) -> str | None:
    matches = [given for given in names if spelling(given) == spelling(name)]
    if len(matches) > 1:
        raise UserError(f"{path} has the column {name} twice, as {matches[0]!r} and {matches[1]!r}")
    return matches[0] if matches else None
