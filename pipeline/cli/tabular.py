"""What `refine`, `evaluate` and `demo` share: their options, and how they print results."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from facekin.pipeline.cli.terminal import print_table, say
from facekin.pipeline.errors import UsageError
from refine.errors import InputError
from refine.settings import CUES, LEARNERS, Settings

if TYPE_CHECKING:
    from facekin.pipeline.evaluation.dataset import Result

EmbeddingsOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A .npy with a row for each face; by default, the table's own name."),
]
BaseOption = Annotated[
    str | None, typer.Option(metavar="METHOD", help="The method that makes the clusters to start from.")
]
BaseColumnOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Start from your own clusters; -1 or empty is noise.")
]
WithoutOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="CUE",
        help=f"Switch off {', '.join(CUES)}, context (all of those), {' or '.join(LEARNERS)}. Repeatable.",
    ),
]
CostOption = Annotated[
    float | None,
    typer.Option(metavar="X", help="How many missed merges one wrong merge is worth; higher merges less."),
]
DateOrderOption = Annotated[
    Literal["dmy", "mdy"] | None,
    typer.Option(case_sensitive=False, help="Whether 01/02/2024 has the day or the month first."),
]

HEADINGS = {
    "precision": "precision",
    "recall": "recall",
    "f": "F",
    "pairwise_precision": "pair P",
    "pairwise_recall": "pair R",
    "pairwise_f": "pair F",
    "purity": "purity",
    "merges_left": "merges left",
    "clusters": "clusters",
    "noise_share": "noise",
    "silhouette": "silhouette",
    "davies_bouldin": "Davies-B.",
    "seconds": "seconds",
}


def with_options(
    settings: Settings,
    base: str | None,
    base_column: str | None,
    without: list[str] | None,
    wrong_merge_cost: float | None,
) -> Settings:
    """The config's settings, overridden by the command line."""
    from refine.bases import BASES

    if base and base_column:
        raise UsageError("give --base or --base-column, not both")
    method = (base or settings.base).lower()
    if method not in BASES:
        raise UsageError(f"base: {method!r} is not one of {', '.join(BASES)}")
    off = [name.strip().lower().replace("-", "") for names in without or () for name in names.split(",")]
    cost = settings.wrong_merge_cost if wrong_merge_cost is None else wrong_merge_cost
    try:
        return replace(settings, base=method, without=(*settings.without, *off), wrong_merge_cost=cost)
    except InputError as error:
        raise UsageError(str(error)) from None


class _Figure(float):
    def __str__(self) -> str:
        return f"{self:.3f}"


def print_results(results: Sequence["Result"], measures: Sequence[str] = tuple(HEADINGS)) -> None:
    """One row for each result, with the measures that any of them has, and then the notes."""
    rows: list[dict[str, Any]] = [result.as_json() for result in results if not result.skipped]
    shown = [name for name in measures if any(row.get(name) is not None for row in rows)]
    print_table(
        ["method", "stage", *(HEADINGS[name] for name in shown)],
        ([row["method"], row["stage"], *(_cell(row.get(name)) for name in shown)] for row in rows),
    )
    notes = [f"{each.method}, {each.setting}" for each in results if each.setting]
    notes += [f"{each.method} was skipped: {each.skipped}" for each in results if each.skipped]
    if notes:
        say("", *notes)


def _cell(value: object) -> object:
    return _Figure(value) if isinstance(value, float) else value
