"""Tables as the docs hold them. A slow benchmark prints the `heading`, then each `row` as it comes."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join([heading(header), *map(row, rows)])


def heading(header: Sequence[str]) -> str:
    """The first column is text, the others figures."""
    return row(header) + "\n" + row(["---", *["---:"] * (len(header) - 1)])


def row(cells: Iterable[object]) -> str:
    """A float gets three decimals."""
    return f"| {' | '.join(f'{cell:.3f}' if isinstance(cell, float) else str(cell) for cell in cells)} |"
