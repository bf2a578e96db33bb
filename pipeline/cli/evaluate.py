"""`facekin evaluate`: scores, baselines and ablations on a table or a folder of photos."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facekin.features.models.face_model import FaceModel
from facekin.pipeline.cli.options import ConfigOption, JsonOption, ModelsOption, WorkersOption
from facekin.pipeline.cli.tabular import (
    BaseColumnOption,
    BaseOption,
    CostOption,
    DateOrderOption,
    EmbeddingsOption,
    WithoutOption,
    print_results,
    with_options,
)
from facekin.pipeline.cli.terminal import note, print_json, say
from facekin.pipeline.config import Config, load_config
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.evaluation.settings import StudySettings
from facekin.pipeline.grouping.lightgbm_import import load_lightgbm_alone
from facekin.pipeline.library import Library
from facekin.pipeline.wording import counted

if TYPE_CHECKING:
    from facekin.pipeline.evaluation.dataset import Result
    from facekin.pipeline.scan.run import Scan

PLOT_FORMATS = (".png", ".svg", ".pdf")


def evaluate(
    data: Annotated[Path, typer.Argument(help="A face table, or a folder of photos.")],
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For a folder: a table of labelled boxes or points.")
    ] = None,
    truth_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of true labels; by default, person.")
    ] = None,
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
    embeddings: EmbeddingsOption = None,
    base: BaseOption = None,
    base_column: BaseColumnOption = None,
    without: WithoutOption = None,
    wrong_merge_cost: CostOption = None,
    date_order: DateOrderOption = None,
    face_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="For a folder: the model that measures the faces.")
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For a folder: keep the measurements for next time.")
    ] = None,
    models: ModelsOption = None,
    workers: WorkersOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the grouping of a labelled table or folder, beside face-only baselines."""
    load_lightgbm_alone()
    from facekin.pipeline.evaluation import runs
    from facekin.pipeline.evaluation.dataset import Dataset
    from facekin.pipeline.evaluation.tuning import Baselines
    from facekin.pipeline.tables.faces import read_faces
    from facekin.pipeline.tables.known import read_base
    from refine.tables.known import truth_of

    chosen = load_config(config)
    settings = with_options(chosen.group, without, base=base, wrong_merge_cost=wrong_merge_cost)
    settings = settings if pca is None else replace(settings, pca_components=pca)
    design = chosen.study or (StudySettings() if study else None)
    if plot and plot.suffix.lower() not in PLOT_FORMATS:
        raise UsageError(f"--plot {plot}: the name must end in {', '.join(PLOT_FORMATS)}")
    if design:
        _refuse("the study", compare=compare, ablation=ablation, base_column=base_column)
    if no_labels:
        _refuse("--no-labels", labels=labels, truth_column=truth_column)

    start = None
    if data.is_dir():
        from facekin.pipeline.evaluation.folder import read_folder

        _refuse("a folder", embeddings=embeddings, base_column=base_column, date_order=date_order)
        with _scanning(chosen, cache, face_model, models, workers) as (library, scan):
            dataset = read_folder(
                data, library, scan, labels=labels, truth_column=truth_column, unlabelled=no_labels
            )
    else:
        given = read_faces(
            data,
            truth_column=truth_column,
            embeddings=embeddings,
            date_order=date_order,
            other_columns=[base_column] if base_column else [],
        )
        _refuse("a table", labels=labels, face_model=face_model, cache=cache)
        note(given.describe())
        labelled = not (truth_column or no_labels) and given.table.find("person") is not None
        dataset = Dataset(given.faces, truth_of(given.table, "person") if labelled else given.truth)
        start = read_base(given.table, base_column, None)
    if dataset.truth is None and (design or plot):
        raise UserError(f"{'The study' if design else '--plot'} needs labels, and {data} gave none")

    report: dict[str, Any] = {"data": data, **dataset.summary()}
    if design and dataset.truth is not None:
        from facekin.pipeline.evaluation.study import study_results

        samples, results = study_results(dataset, dataset.truth, design, settings)
        if plot:
            from facekin.pipeline.evaluation.plots import plot_knees

            plot_knees(samples, plot)
    else:
        baselines = Baselines(dataset)
        results = _gather((runs.compare if compare else runs.overview)(baselines, settings, start), compare)
        if ablation:
            results += _gather(runs.ablate(dataset, settings, start), True)
        if plot:
            from facekin.pipeline.evaluation.plots import plot_curves

            note("Refining at each cost of a wrong merge, for the plot")
            curves = runs.curves(baselines, settings, start)
            plot_curves(curves, settings.wrong_merge_cost, plot)
            report["curves"] = {name: [asdict(point) for point in points] for name, points in curves.items()}

    if as_json:
        print_json(report | {"results": [result.as_json() for result in results]})
        return
    say(_headline(report), "")
    print_results(results)
    if plot:
        say(f"The plot is in {plot}.")


@contextmanager
def _scanning(
    config: Config, cache: Path | None, face_model: str | None, models: Path | None, workers: int | None
) -> Iterator[tuple[Library, "Scan"]]:
    """A library apart from the user's own, and the scan that fills it."""
    from facekin.pipeline.cli.scan_progress import showing_progress
    from facekin.pipeline.scan.model import chosen_model
    from facekin.pipeline.scan.run import Scan

    with (
        TemporaryDirectory(prefix="facekin-") as scratch,
        Library((cache or Path(scratch)) / "facekin-evaluation", create=True) as library,
        showing_progress() as listener,
    ):
        model = chosen_model(library, config.face_model or FaceModel(), face_model, models)
        yield library, Scan(model=model, settings=config.scan, workers=workers, listener=listener)


def _refuse(subject: str, **options: object) -> None:
    for name in (name for name, value in options.items() if value):
        raise UsageError(f"--{name.replace('_', '-')} does not go with {subject}")


def _gather(results: Iterable["Result"], progress: bool) -> list["Result"]:
    done = []
    for result in results:
        done.append(result)
        if progress and not result.skipped:
            note(f"Done: {result.method}, {result.stage}")
    return done


def _headline(report: dict[str, Any]) -> str:
    faces = counted(report["faces"], "face")
    if "people" not in report:
        return f"{faces}, with no labels: these measures describe the clusters, not whether they are right."
    found = f" ({report['found']:.1%} of them detected)" if report["found"] < 1 else ""
    people = counted(report["people"], "person", "people")
    return (
        f"{faces}; {report['labelled']:,} labelled{found}, of {people}. Precision, recall and F are B-cubed."
    )
