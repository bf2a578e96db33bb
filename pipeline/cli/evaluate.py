"""`facekin evaluate`: scores, baselines and ablations on tables, folders of photos or libraries."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facekin.pipeline.cli.datasets import (
    DataArgument,
    DataOptions,
)
from facekin.pipeline.cli.options import JsonOption, taking
from facekin.pipeline.cli.tabular import (
    TRAINED_ON,
    BaseColumnOption,
    BaseLabelsOption,
    BaseOption,
    CostOption,
    PriorOption,
    SeedOption,
    WithoutOption,
    gain_in_words,
    one_at_most,
    print_results,
    print_rows,
    refuse_with,
    with_options,
)
from facekin.pipeline.cli.terminal import note, print_json, say
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.evaluation.settings import StudySettings
from facekin.pipeline.wording import counted

if TYPE_CHECKING:
    from facekin.pipeline.evaluation.report import Evaluation

PLOT_FORMATS = (".png", ".svg", ".pdf")


@taking(DataOptions)
def evaluate(
    options: DataOptions,
    data: DataArgument,
    no_labels: Annotated[
        bool, typer.Option("--no-labels", help="Give only the measures that need no labels.")
    ] = False,
    compare: Annotated[
        bool, typer.Option("--compare", help="Run every method, before and after refinement.")
    ] = False,
    ablation: Annotated[bool, typer.Option("--ablation", help="Also refine without each cue.")] = False,
    study: Annotated[
        bool, typer.Option("--study", help="Run the DBSCAN study on samples of the labelled faces.")
    ] = False,
    pca: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Dimensions kept by the study and by dbscan-knee.")
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Plot precision against recall, or the study's k-distances."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the results, version and settings as .json.")
    ] = None,
    base: BaseOption = None,
    base_column: BaseColumnOption = None,
    base_labels: BaseLabelsOption = None,
    without: WithoutOption = None,
    wrong_merge_cost: CostOption = None,
    prior: PriorOption = None,
    seed: SeedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the grouping of labelled tables or folders, beside face-only baselines."""
    from threadpoolctl import threadpool_limits

    from facekin.pipeline.evaluation import report

    chosen = options.configured
    one_at_most(base=base, base_column=base_column, base_labels=base_labels)
    settings = with_options(
        chosen.group,
        without,
        base=base,
        wrong_merge_cost=wrong_merge_cost,
        pca_components=pca,
        prior=prior,
        seed=seed,
    )
    design = chosen.study or (StudySettings() if study else None)
    for name, path, suffixes in (("plot", plot, PLOT_FORMATS), ("out", out, (".json",))):
        if path and path.suffix.lower() not in suffixes:
            raise UsageError(f"--{name} {path}: the name must end in {', '.join(suffixes)}")
    if design:
        refuse_with("the study", compare=compare, ablation=ablation, album_column=options.album_column)
        refuse_with("the study", base_column=base_column, base_labels=base_labels)
        if len(data) > 1:
            raise UsageError("the study takes one dataset")

    datasets = replace(options, no_labels=no_labels, base_column=base_column, base_labels=base_labels).read(
        data
    )
    needing = (
        "The study" if design else "--plot" if plot else "A mean" if datasets[1:] and not no_labels else ""
    )
    for dataset in datasets:
        if needing and dataset.truth is None:
            raise UserError(f"{needing} needs labels, and {dataset.name} gave none")

    with threadpool_limits(options.workers):
        if design:
            evaluation = report.study(datasets[0], design, settings, plot)
        else:
            evaluation = report.evaluate(
                datasets, settings, note, compare=compare, ablation=ablation, plot=plot
            )
    if out:
        report.save(evaluation.as_json(), out)
    if as_json:
        print_json(evaluation.as_json())
        return
    (_print_several if datasets[1:] else _print_one)(evaluation)
    for what, path in (("The plot is", plot), ("The results are", out)):
        if path:
            say(f"{what} in {path}.")


def _print_one(evaluation: "Evaluation") -> None:
    (outcome,) = evaluation.outcomes
    say(_headline(outcome.data.summary()), "")
    print_results(outcome.results)
    if best := outcome.best_face_only:
        say("", f"Best face-only: {best.method}, F {best.f:.3f}. Refined: F {outcome.refined.f:.3f}.")
    if outcome.trained_on:
        say(TRAINED_ON)


def _print_several(evaluation: "Evaluation") -> None:
    print_rows(
        [
            {
                "data": outcome.data.name,
                "faces": len(outcome.data.faces),
                "face_only_f": outcome.best_face_only and outcome.best_face_only.f,
                "trained_on": "yes" if outcome.trained_on else None,
                **outcome.refined.as_json(),
            }
            for outcome in evaluation.outcomes
        ],
        ("data", "faces", "face_only_f", "precision", "recall", "f", "merges_left", "fused", "trained_on"),
    )
    say("", f"Means over the {len(evaluation.outcomes)} datasets; counts and seconds are sums.", "")
    print_rows(evaluation.means())
    if gain := evaluation.gain():
        say("", f"Refined against the best face-only method of each dataset: {gain_in_words(gain)}.")
    if seen := sum(outcome.trained_on for outcome in evaluation.outcomes):
        say(
            f"The prior was trained on {seen} of these, so the refined scores are higher than on unseen data."
        )


def _headline(summary: dict[str, Any]) -> str:
    faces = counted(summary["faces"], "face")
    if "people" not in summary:
        return f"{faces}, with no labels: these measures describe the clusters, not whether they are right."
    found = f" ({summary['found']:.1%} of them detected)" if summary["found"] < 1 else ""
    people = counted(summary["people"], "person", "people")
    return (
        f"{faces}; {summary['labelled']:,} labelled{found}, of {people}. Precision, recall and F are B-cubed."
    )
