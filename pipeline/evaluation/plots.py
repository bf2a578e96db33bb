"""The precision-recall plot and the study's k-distance plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from facekin.pipeline.evaluation.runs import Point
from facekin.pipeline.files import replacing
from refine.evaluation.study import Sample


def plot_curves(curves: Mapping[str, Sequence[Point]], cost: float, path: Path) -> None:
    figure = Figure(figsize=(7, 5), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        style = "o-" if name.startswith("refined") else ".--"
        axes.plot([each.recall for each in points], [each.precision for each in points], style, label=name)
    (own,) = (point for point in curves["refined"] if point.at == cost)
    axes.plot(own.recall, own.precision, "k*", markersize=13, label=f"refined, wrong-merge cost {cost:g}")
    # The baselines' far ends would squeeze the corner that matters.
    refined = [point for name in curves if name.startswith("refined") for point in curves[name]]
    axes.set_xlim(max(min(point.recall for point in refined) - 0.2, 0), 1.005)
    axes.set_ylim(max(min(point.precision for point in refined) - 0.1, 0), 1.005)
    axes.set(xlabel="B-cubed recall", ylabel="B-cubed precision")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    _save(figure, path)


def plot_knees(samples: Sequence[Sample], path: Path) -> None:
    figure = Figure(figsize=(7, 5), layout="constrained")
    axes = figure.subplots()
    for sample in samples:
        (line,) = axes.plot(sample.curve, label=f"{len(sample.rows):,} faces: eps {sample.eps:.2f}")
        axes.plot(sample.knee, sample.curve[sample.knee], "o", color=line.get_color())
    axes.set(xlabel="Faces, in order of distance", ylabel="k-distance", title="The knee gives DBSCAN's eps")
    axes.grid(alpha=0.3)
    axes.legend()
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=130)
