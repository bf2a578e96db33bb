"""A table from any source, whose columns are found however their names are spelled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from refine.arrays import Ints, Mask
from refine.errors import InputError

Column: TypeAlias = "pd.Series[Any]"
Nested: TypeAlias = NDArray[Any] | Callable[[], Iterable[Any]]
"""A column of lists, records or bytes: an array, or a function that reads it as batches of Arrow arrays."""
LISTED_COLUMNS = 20


def spelling(name: str) -> str:
    """The letters and digits of a name in lower case: what `Taken At`, `takenAt` and `taken_at` share."""
    return "".join(filter(str.isalnum, name.casefold()))


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:LISTED_COLUMNS]) + (", ..." if len(names) > LISTED_COLUMNS else "")


@dataclass(frozen=True)
class Table:
    source: str
    """What messages call the table: its path, or the argument that it came in."""
    plain: pd.DataFrame
    """The columns of single values, under their own names."""
    nested: dict[str, Nested] = field(default_factory=dict)
    lines: Ints | None = None
    """For a text file, each row's line number."""

    def __len__(self) -> int:
        return len(self.plain)

    @property
    def names(self) -> list[str]:
        return [*self.plain.columns, *self.nested]

    def find_name(self, name: str) -> str | None:
        """The table's own spelling of `name`, if it has that column."""
        wanted = spelling(name)
        matches = [own for own in self.names if spelling(own) == wanted]
        if len(matches) > 1:
            raise InputError(
                f"{self.source} has the column {name} twice, as {matches[0]!r} and {matches[1]!r}"
            )
        return matches[0] if matches else None

    def find(self, name: str) -> "Column | None":
        """The plain column of that name, if there is one."""
        found = self.find_name(name)
        return None if found is None or found in self.nested else self.plain[found]

    def column(self, name: str) -> Column:
        column = self.find(name)
        if column is None:
            raise self.missing(f"column {name}" + (" of single values" if self.find_name(name) else ""))
        return column

    def missing(self, what: str) -> InputError:
        return InputError(f"{self.source} has no {what}; its columns are: {listed(self.names)}")

    def row(self, position: int) -> str:
        return f"row {position + 1}" + ("" if self.lines is None else f" (line {self.lines[position]})")

    def error(self, position: int, name: object, problem: str) -> InputError:
        return InputError(f"{self.source}: {self.row(position)}, column {name}: {problem}")

    def refuse(self, column: Column, wrong: "Column | Mask", problem: str) -> None:
        """Raise for the first cell that is wrong, quoting it before `problem`."""
        for position in np.flatnonzero(wrong)[:1]:
            raise self.error(position, column.name, f"{str(column.iloc[position])[:80]!r} {problem}")
