"""Labels in a table: the user's own clusters, names for faces and photos, and the truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from refine.arrays import Ints, Mask, with_singletons
from refine.errors import InputError
from refine.metrics import UNSCORED, truth_codes
from refine.names import is_not_a_face
from refine.tables.cells import NUMBER, ids_of, names_of, text_of, whole_numbers
from refine.tables.table import Column, Table
from refine.tables.vectors import cells_of


@dataclass(frozen=True)
class Names:
    """The names of faces and of photos, under one set of codes."""

    spelt: list[str]
    """Each code's name, as it was first written."""
    of_face: Ints
    """(n,) codes; -1 for a face without a name."""
    not_a_face: Mask
    of_photo: Ints
    """(m, 2) pairs of a photo's code and a name's code."""

    def text(self, codes: Ints) -> "pd.api.extensions.ExtensionArray":
        """The names for `codes`, missing for -1."""
        return pd.array(self.spelt, "string").take(codes, allow_fill=True)

    def given_to_nobody(self, codes: Ints) -> list[str]:
        """The names that are not among `codes`."""
        return [self.spelt[code] for code in np.setdiff1d(np.arange(len(self.spelt)), codes)]


def cluster_codes(column: Column) -> Ints:
    """A code for each distinct label, shape (n,); -1 for noise, which is a negative number or no name."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        return np.where(column < 0, -1, pd.factorize(column)[0])
    return np.maximum(truth_codes(whole_numbers(ids_of(column))), -1)


def truth_of(table: Table, name: str) -> Ints:
    """The named column as codes for `refine.metrics.score`."""
    truth = person_codes(table.column(name))
    if (truth == UNSCORED).all():
        raise InputError(f"{table.source}: column {name} has no label to score against")
    return truth


def person_codes(column: Column) -> Ints:
    """Like `refine.metrics.truth_codes`, but one name is one code whatever its letter case or spacing."""
    text = whole_numbers(text_of(column))
    codes = truth_codes(text)
    named = codes >= 0
    codes[named] = pd.factorize(names_of(text[named]))[0]
    return codes


def read_names(
    count: int, of_face: "Column | None", people: list[list[str]] | None, photo: Ints | None
) -> Names:
    """From a name for each of `count` faces, and the names that each face's `photo` is tagged with."""
    own = text_of(pd.Series([""] * count) if of_face is None else of_face)
    tags = [(row, name) for row, names in enumerate(people or ()) for name in names]
    text = pd.concat([own, text_of(pd.Series([name for _, name in tags], dtype=object))], ignore_index=True)
    codes = np.maximum(person_codes(text), -1)
    distinct, first = np.unique(codes, return_index=True)
    pairs = np.empty((0, 2), np.int64)
    if tags and photo is not None:
        pairs = np.column_stack([photo[[row for row, _ in tags]], codes[count:]])
        pairs = np.unique(pairs[(pairs >= 0).all(axis=1)], axis=0)
    false_detections = [name for name in own.unique() if is_not_a_face(name)]
    spelt = whole_numbers(text).iloc[first[distinct >= 0]].tolist()
    return Names(spelt, codes[:count], own.isin(false_detections).to_numpy(bool), pairs)


def names_in_photos(table: Table, name: str) -> list[list[str]]:
    """Each row's names, from a column of lists or of text parted by semicolons or bars."""
    if name in table.nested:
        return [
            list(map(str, cell)) if pd.api.types.is_list_like(cell) else [] for cell in cells_of(table, name)
        ]
    text = text_of(table.plain[name])
    table.refuse(text, text.str.fullmatch(f"{NUMBER}|(?i:true|false)"), "is not a list of names")
    # "Ann, Bob" is two people and "Smith, Ann" is one, and nothing in the cell tells which.
    if not text.str.contains("[;|]").any():
        table.refuse(text, text.str.contains(",", regex=False), "may be one name or two; part names with ;")
    return [cell.replace("|", ";").split(";") if cell else [] for cell in text.tolist()]


def spread_names(labels: Ints, name: Ints | None) -> Ints:
    """For each face, the name code that any face of its cluster has, or -1."""
    if name is None:
        return np.full(len(labels), -1)
    cluster, named = with_singletons(labels), np.flatnonzero(name >= 0)
    of_cluster = np.full(cluster.max(initial=-1) + 1, -1)
    of_cluster[cluster[named]] = name[named]
    return of_cluster[cluster]
