"""CSV as spreadsheets save it: any usual encoding and separator, a title above the header, empty rows."""

import csv
import io
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from facekin.pipeline.tables.write import FORMULA_START
from facekin.pipeline.text_files import read_as_text
from refine.errors import InputError
from refine.tables.headers import USUAL_NAMES
from refine.tables.table import Column, Table, spelling

SEPARATORS = ",;\t"
TOTALS = ("total", "totals", "sum", "grand total")
"""What a spreadsheet's last row starts with when it adds up the others."""
HEADER_WITHIN = 50
"""Lines searched for the header."""
ALSO_VALUES = {"person", "people", "box", *map(spelling, USUAL_NAMES)}
"""Names that a cell may well hold, so that one alone does not make its line the header."""


def read_text(path: Path, names: Collection[str], rows: int | None = None) -> Table:
    """Every cell as text. The header is the line that holds most of `names`.

    Empty rows are dropped, unless it takes them all to make up `rows`: then they are faces without context.
    """
    content = read_as_text(path).encode()
    if b"\0" in content:
        raise InputError(f"{path} is not text; give CSV, or a .parquet, .feather, .npz or .npy file")
    lines = list(islice(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), HEADER_WITHIN))
    above, separator, width = _find_header(path, lines, {spelling(name) for name in names})
    content = content[len("".join(lines[:above]).encode()) :]
    try:
        cells = _cells(content, separator, width)
    except pd.errors.ParserError as error:
        counted = f" (the header, line {above + 1}, counts as 1)" if above else ""
        raise InputError(f"{path} has a stray separator or quote: {str(error).strip()}{counted}") from None

    header, cells = [str(name).strip() for name in cells.iloc[0]], cells.iloc[1:]
    filled = np.column_stack([cells[place].str.strip().ne("").to_numpy(bool) for place in cells])
    for position in np.flatnonzero(filled[:, width])[:1]:
        raise InputError(
            f"{path}: line {above + position + 2} has more cells than the header; "
            f"put quotes around a cell that holds {separator!r}"
        )
    kept = np.flatnonzero(filled.any(axis=1))
    if len(kept) > 1 and cells[0].iloc[kept[-1]].strip(" :").lower() in TOTALS:
        kept = kept[:-1]
    if rows is not None and len(kept) < rows <= len(cells) and not filled[rows:].any():
        kept = np.arange(rows)
    places = [place for place in range(width) if header[place] or filled[:, place].any()]
    plain = cells[places] if len(kept) == len(cells) else cells[places].iloc[kept]
    plain = plain.apply(_unescaped) if b"'" in content and len(plain) else plain
    plain.columns = pd.Index([header[place] or f"column {place + 1}" for place in places])
    for name in plain.columns[plain.columns.duplicated()]:
        raise InputError(f"{path} has the column {name} twice")
    return Table(str(path), plain.reset_index(drop=True), lines=above + kept + 2)


def _cells(content: bytes, separator: str, width: int) -> pd.DataFrame:
    """Every cell as text, in columns numbered from 0 to `width`; the last is what lies past the header."""
    # Arrow is five times as fast, but needs rows of one length, closed quotes and no space before a cell.
    if f"{separator} ".encode() not in content and content.count(b'"') % 2 == 0:
        names = list(map(str, range(width)))
        with suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 24),
                pyarrow.csv.ParseOptions(
                    delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            )
            columns = [*table.columns, pa.repeat("", len(table))]
            return pd.DataFrame(
                {place: pd.array(each, "string[pyarrow]") for place, each in enumerate(columns)}
            )
    return pd.read_csv(
        io.BytesIO(content),
        sep=separator,
        header=None,
        names=range(width + 1),
        dtype="string[pyarrow]",
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )


def _unescaped(text: Column) -> Column:
    """`text` without the apostrophes that the table writer puts before formulas."""
    escaped = text.str.contains(f"^'(?:{FORMULA_START})")
    return text.mask(escaped, text.str[1:]) if escaped.any() else text


def _find_header(path: Path, lines: list[str], names: set[str]) -> tuple[int, str, int]:
    """The number of lines above the header, its separator and its number of cells."""
    found = []
    for above, line in enumerate(lines):
        for separator in SEPARATORS if line.strip(SEPARATORS + " \r\n") else "":
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator))
            known = names.intersection(spelling(cell) for cell in cells)
            sure = len(known) if len(known) > 1 or known - ALSO_VALUES else 0
            # Failing known names, the header is the first line that is as wide as the table and no title.
            found.append(((sure, len(cells), any(cells[1:])), above, separator))
    if not found:
        raise InputError(f"{path} is empty")
    (_, width, _), above, separator = max(found, key=lambda candidate: candidate[0])
    return above, separator, width
