"""What the cells of a column mean: text, numbers and UTC offsets."""

import unicodedata
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from refine.arrays import Floats
from refine.tables.table import Column, Table

# Patterns for whole columns spell their classes out: with \d or \s, pandas matches row by row in Python.
NUMBER = r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
BLANKS = ("", "nan", "nat", "na", "n/a", "#n/a", "<na>", "null", "none", "-")
"""How programs write a missing number or date. Names have their own rule, in `refine.names`."""
THOUSANDS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
CLOCK_OFFSET = r"(?i)^(?:utc|gmt)?\s*([+-]|)(?:(\d\d?):(\d\d)(?::00)?|(0\d|1[0-4])(00|30|45))$"
WIDEST_ZONE_HOURS = 14


def text_of(column: Column) -> Column:
    """Trimmed text, empty where the cell is."""
    return column.astype("string[pyarrow]").fillna("").str.strip()


def value_of(column: Column) -> Column:
    """Like `text_of`, for numbers and dates, where `n/a` and its kin are empty too."""
    text = _normalised(text_of(column), "NFKC").str.replace("\N{MINUS SIGN}", "-", regex=False)
    return text.mask(text.str.lower().isin(BLANKS), "")


def ids_of(column: Column) -> Column:
    """Text for paths and ids, with accents composed; letter case is kept."""
    return _normalised(text_of(column), "NFC")


def names_of(column: Column) -> Column:
    """Text for comparing typed names: lower case, plain punctuation and spaces, and no final full stop."""
    text = _normalised(text_of(column), "NFKC").str.lower()
    text = text.str.replace("[\u2018\u2019\u02bc]", "'", regex=True).str.replace(
        "[\u2010-\u2014]", "-", regex=True
    )
    return text.str.replace(r"[\x00-\x20]+", " ", regex=True).str.rstrip(". ")


def whole_numbers(text: Column) -> Column:
    """`text` with 12.0 written as 12. A column of whole numbers gains the .0 once it has an empty cell."""
    return text.mask(text.str.fullmatch("-?[0-9]+[.,]0"), text.str[:-2])


def _normalised(text: Column, form: Literal["NFC", "NFKC"]) -> Column:
    if not text.str.contains(r"[^\x00-\x7f]").any():
        return text
    codes, distinct = pd.factorize(text)
    composed = [unicodedata.normalize(form, name) for name in distinct]
    return pd.Series(pd.array(composed, "string[pyarrow]")[codes], name=text.name)


def numbers_of(table: Table, column: Column) -> Floats:
    """Numbers with a decimal point or comma; NaN for an empty cell."""
    if column.dtype.kind in "fiu":
        return np.asarray(column.to_numpy(float, na_value=np.nan))
    text = value_of(column)
    table.refuse(column, ~text.str.fullmatch(f"(?:{NUMBER})?"), "is not a number like 1234.5")
    numbers = text.str.replace(",", ".").mask(text == "").astype("float64[pyarrow]")
    return np.asarray(numbers.to_numpy(float, na_value=np.nan))


def pixels_of(table: Table, columns: Sequence[Column]) -> list[Floats]:
    """Like `numbers_of`, where values can pass 999: 1,200 is read only if other cells show what it means."""
    texts = [value_of(column) for column in columns if column.dtype.kind not in "fiu"]
    cells = pd.concat(texts) if texts else pd.Series([], dtype="string[pyarrow]")
    doubtful = cells.str.fullmatch(THOUSANDS)
    for mark in ",.":
        marked = cells.str.contains(mark, regex=False)
        # Points are taken as decimal where every cell has one, as when a program rounds to three places.
        if (marked & ~doubtful).any() or (mark == "." and (marked | (cells == "")).all()):
            continue
        for text in texts:
            table.refuse(
                text,
                text.str.contains(mark, regex=False),
                "could have decimals or a thousands separator; write it like 1200 or 1.2",
            )
    return [numbers_of(table, column) for column in columns]


def offsets_of(table: Table, column: Column) -> Floats:
    """Minutes east of UTC, from `+05:30`, `+0530`, minutes, or hours: no zone is 14 minutes from UTC."""
    if column.dtype.kind == "m":
        return np.asarray(column.dt.total_seconds().to_numpy(float, na_value=np.nan) / 60)
    text = value_of(column)
    codes, distinct = pd.factorize(text.mask(text.str.lower().isin(("z", "utc", "gmt")), "0"))
    parts = pd.Series(distinct).str.extract(CLOCK_OFFSET)
    hours, minutes = (parts[a].fillna(parts[b]).astype(float).to_numpy() for a, b in ((1, 3), (2, 4)))
    clock = (np.where(parts[0].fillna("") == "-", -1, 1) * (60 * hours + minutes))[codes]
    rest = pd.Series(distinct.take(codes), name=column.name).mask(~np.isnan(clock), "")
    number = numbers_of(table, rest)
    return np.where(np.isnan(clock), np.where(abs(number) <= WIDEST_ZONE_HOURS, 60 * number, number), clock)
