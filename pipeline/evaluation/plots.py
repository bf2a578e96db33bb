"""The precision-recall plot and the study's k-distance plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

from facekin.pipeline.evaluation.runs import Point
from facekin.pipeline.files import replacing

if TYPE_CHECKING:
    from refine.evaluation.study import Sample

LABEL_GAP = 0.03
"""The least distance between two labels, as a share of the plot."""


def plot_curves(curves: Mapping[str, Sequence[Point]], cost: float, path: Path) -> None:
    """Draws precision against recall for each method, with a star at the chosen `cost`."""
    figure = Figure(figsize=(7, 5), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        style = "o-" if name.startswith("refined") else ".--"
        axes.plot([each.recall for each in points], [each.precision for each in points], style, label=name)
    own = min(curves["refined"], key=lambda point: abs(point.at - cost))
    axes.plot(own.recall, own.precision, "k*", markersize=13, label=f"refined, wrong-merge cost {cost:g}")
    # The baselines' far ends would squeeze the corner that matters.
    refined = [point for name in curves if name.startswith("refined") for point in curves[name]]
    axes.set_xlim(max(min(point.recall for point in refined) - 0.2, 0), 1.005)
    axes.set_ylim(max(min(point.precision for point in refined) - 0.1, 0), 1.005)
    for line, (name, points) in zip(axes.get_lines(), curves.items(), strict=False):
        if name.startswith("refined"):
            _label_costs(axes, points, line.get_color(), 8 if name == "refined" else -12)
    axes.set(xlabel="B-cubed recall", ylabel="B-cubed precision")
    axes.set_title("The numbers are the costs of a wrong merge", fontsize=10, pad=16)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    _save(figure, path)


def _label_costs(axes: Axes, points: Sequence[Point], colour: ColorType, rise: int) -> None:
    """Writes each point's cost `rise` points above it, leaving out those that would overlap."""
    last = np.full(2, np.inf)
    for point in points:
        place = (point.recall, point.precision)
        if np.hypot(*(axes.transLimits.transform(place) - last)) > LABEL_GAP:
            last = axes.transLimits.transform(place)
            style: dict[str, Any] = {"color": colour, "fontsize": 8, "textcoords": "offset points"}
            axes.annotate(
                f"{point.at:g}", place, (rise / 4, rise), ha="left" if rise > 0 else "right", **style
            )


def plot_knees(samples: Sequence["Sample"], path: Path) -> None:
    """Draws each sample's sorted k-distances, with a dot at the knee."""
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
