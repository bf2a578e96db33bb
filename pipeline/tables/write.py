"""The one table writer: CSV, Parquet or Feather by extension, atomic, and safe to open in a spreadsheet."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import pandas as pd

from facekin.pipeline.errors import UsageError
from facekin.pipeline.files import replacing
from refine.tables.cells import NUMBER

SEPARATORS = {".csv": ",", ".tsv": "\t"}
PARQUET, FEATHER = (".parquet", ".pq"), (".feather", ".arrow")
FORMULA_START = "'*[\t\r\n]|'*[\t-\r \xa0\u3000]*[-=+@]"
"""Text that a spreadsheet would run, and text that would read back as the escaped form of such text."""
UTC_OFFSET = "[+-][0-9]{2}:[0-9]{2}"


def check_table_path(path: Path) -> None:
    """Refuse, before the work is done, a path that `write_table` could not write."""
    if path.suffix.lower() not in (*SEPARATORS, *PARQUET, *FEATHER):
        raise UsageError(f"{path}: the name must end in .csv, .tsv, .parquet or .feather")
    if path.is_dir():
        raise UsageError(f"{path} is a folder; give a file name")


def refuse_overwriting(outputs: Sequence[Path], inputs: Iterable[Path | None]) -> None:
    """Refuse an output that is, under any name, one of the inputs or another output."""
    taken = [path for path in inputs if path]
    for path in outputs:
        for other in taken:
            if (
                path.samefile(other)
                if path.exists() and other.exists()
                else path.resolve() == other.resolve()
            ):
                raise UsageError(f"writing {path} would overwrite {other}; give another name")
        taken.append(path)


def write_table(table: pd.DataFrame | Mapping[str, Any], path: Path | None, mode: int | None = None) -> None:
    """Replace `path` with the table, or leave it as it was. With no path, print it as CSV.

    `mode` is as for `replacing`. Give columns that hold file names as lists, since a DataFrame
    cannot hold names that are not UTF-8.
    """
    if not isinstance(table, pd.DataFrame):
        table = pd.DataFrame({name: _encodable(values) for name, values in table.items()})
    if path is None:
        sys.stdout.flush()
        _write_text(table, sys.stdout.buffer, ",")
        return
    check_table_path(path)
    with replacing(path, mode) as file:
        if path.suffix.lower() in PARQUET:
            table.to_parquet(file, index=False)
        elif path.suffix.lower() in FEATHER:
            table.to_feather(file)
        else:
            _write_text(table, file, SEPARATORS[path.suffix.lower()])


def _encodable(values: Any) -> Any:
    if not isinstance(values, list | tuple):
        return values
    return pd.array(
        [v.encode(errors="backslashreplace").decode() if isinstance(v, str) else v for v in values]
    )


def _write_text(table: pd.DataFrame, file: IO[bytes], separator: str) -> None:
    header = _as_text(table.columns.to_series())
    texts = {
        str(name): _as_text(column)
        for name, column in table.items()
        if column.dtype.kind in "OU" and len(column)
    }
    # Excel reads UTF-8 only after a byte-order mark, which plain ASCII can do without.
    accented = any(text.str.contains(r"[^\x00-\x7f]").any() for text in (header, *texts.values()))
    table = table.copy(deep=False)
    for name, text in texts.items():
        table[name] = text
    # With CRLF as the line end, the csv module quotes a cell that holds either character.
    stray_return = any(text.str.contains("\r", regex=False).any() for text in (header, *texts.values()))
    table.to_csv(
        file,
        sep=separator,
        header=header.tolist(),
        index=False,
        encoding="utf-8-sig" if accented else "utf-8",
        lineterminator="\r\n" if stray_return else "\n",
    )


def _as_text(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Formulas get the apostrophe by which spreadsheets mark text; the table reader takes it off again."""
    text = column.astype("string[pyarrow]")
    harmless = text.str.fullmatch(f"(?:{NUMBER}|{UTC_OFFSET})", na=False)
    risky = text.str.contains(f"^(?:{FORMULA_START})", na=False) & ~harmless
    return text.mask(risky, "'" + text) if risky.any() else text
