"""What `refine`, `evaluate` and `train` share: their options, and how they print results."""

from collections.abc import Mapping, Sequence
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
BaseLabelsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The same, from a .npy with a label for each face.")
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(metavar="ROLE=NAME", help="Which column is which, such as embedding=emb. Repeatable."),
]
PriorOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A prior from `facekin train`, in place of the shipped one."),
]
SeedOption = Annotated[int | None, typer.Option(metavar="N", help="The same seed gives the same result.")]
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

TRAINED_ON = "The prior was trained on these faces, so the refined scores are higher than on unseen ones."

HEADINGS = {
    "data": "data",
    "method": "method",
    "stage": "stage",
    "datasets": "datasets",
    "faces": "faces",
    "face_only_f": "best face-only F",
    "prior": "prior",
    "before_f": "F before",
    "after_f": "F after",
    "precision": "precision",
    "recall": "recall",
    "f": "F",
    "f_interval": "95% interval",
    "pairwise_precision": "pair P",
    "pairwise_recall": "pair R",
    "pairwise_f": "pair F",
    "purity": "purity",
    "merges_left": "merges left",
    "fused": "fused",
    "clusters": "clusters",
    "noise_share": "noise",
    "silhouette": "silhouette",
    "davies_bouldin": "Davies-B.",
    "seconds": "seconds",
    "trained_on": "trained on",
}


def with_options(settings: Settings, without: list[str] | None = None, **options: Any) -> Settings:
    """The config's settings, overridden by those of the command line's `options` that are not None."""
    from refine.bases import EVERY_BASE

    chosen = {name: value for name, value in options.items() if value is not None}
    chosen["base"] = chosen.get("base", settings.base).lower()
    if chosen["base"] not in EVERY_BASE:
        raise UsageError(f"base: {chosen['base']!r} is not one of {', '.join(EVERY_BASE)}")
    off = [name.strip().lower().replace("-", "") for names in without or () for name in names.split(",")]
    try:
        return replace(settings, without=(*settings.without, *off), **chosen)
    except InputError as error:
        raise UsageError(str(error)) from None


def one_at_most(**options: object) -> None:
    """Refuses options that exclude each other."""
    chosen = [flag(name) for name, value in options.items() if value]
    if len(chosen) > 1:
        raise UsageError(f"give {chosen[0]} or {chosen[1]}, not both")


def refuse_with(subject: str, **options: object) -> None:
    """Refuses any of the `options` that was given, as not going with `subject`."""
    for name in (name for name, value in options.items() if value):
        raise UsageError(f"{flag(name)} does not go with {subject}")


def flag(parameter: str) -> str:
    return f"--{parameter.replace('_', '-')}"


def column_roles(options: list[str] | None) -> dict[str, str]:
    """The `--column` options, as the column for each role."""
    for option in options or ():
        if "=" not in option:
            raise UsageError(f"--column {option}: write it as ROLE=NAME, such as embedding={option}")
    return dict(option.split("=", 1) for option in options or ())


class _Figure(float):
    def __str__(self) -> str:
        return f"{self:.3f}"


def print_rows(rows: Sequence[Mapping[str, Any]], keys: Sequence[str] = tuple(HEADINGS)) -> None:
    """A table with a column for each of `keys` that any row has."""
    shown = [key for key in keys if any(row.get(key) is not None for row in rows)]
    print_table([HEADINGS[key] for key in shown], ([_cell(row.get(key)) for key in shown] for row in rows))


def print_results(results: Sequence["Result"], keys: Sequence[str] = tuple(HEADINGS)) -> None:
    """A row for each result, and then its setting or why it was skipped."""
    print_rows([result.as_json() for result in results if not result.skipped], keys)
    notes = [f"{each.method}, {each.setting}" for each in results if each.setting]
    notes += [f"{each.method} was skipped: {each.skipped}" for each in results if each.skipped]
    if notes:
        say("", *notes)


def gain_in_words(gain: Mapping[str, Any]) -> str:
    low, high = gain["f_interval"]
    return f"F {gain['f']:+.3f} (95% interval {low:+.3f} to {high:+.3f})"


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        return " to ".join(f"{end:.3f}" for end in value)
    return _Figure(value) if isinstance(value, float) else value
