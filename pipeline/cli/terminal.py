"""Printing. Names and paths go out as plain text: nothing in them can drive the terminal."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    """The text with control characters, direction overrides and undecodable bytes spelt out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(*lines: object) -> None:
    """Prints results, one argument a line."""
    print(*map(plain, lines), sep="\n")


def note(*lines: object) -> None:
    """Prints progress or a warning to standard error, one argument a line."""
    print(*map(plain, lines), sep="\n", file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, default=str, indent=2 if sys.stdout.isatty() else None))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns that are never cut or wrapped; numbers go to the right, and None is blank."""
    from rich.cells import cell_len

    body = list(rows)
    numeric = [any(isinstance(row[i], int | float) for row in body) for i in range(len(header))]
    lines = [list(header), *(["" if cell is None else plain(cell) for cell in row] for row in body)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = zip(line, gaps, numeric, strict=True)
        print("  ".join(gap + cell if right else cell + gap for cell, gap, right in cells).rstrip())
