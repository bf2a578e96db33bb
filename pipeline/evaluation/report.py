"""Runs an evaluation on one dataset or several, and records it so that it can be repeated."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from facekin.pipeline.evaluation import runs
from facekin.pipeline.evaluation.dataset import Dataset, Result
from facekin.pipeline.evaluation.means import gain, mean_results
from facekin.pipeline.evaluation.settings import StudySettings
from facekin.pipeline.evaluation.tuning import TUNABLE, Baselines
from facekin.pipeline.files import replacing
from refine.settings import METHOD_VERSION, Settings


@dataclass(frozen=True)
class Outcome:
    """Every result on one dataset."""

    data: Dataset
    results: list[Result]
    method: str
    """The method whose refined result is facekin's own."""
    trained_on: bool = False

    @property
    def refined(self) -> Result:
        return next(each for each in self.results if (each.method, each.stage) == (self.method, "refined"))

    @property
    def best_face_only(self) -> Result | None:
        """The baseline with the highest F; None without labels."""
        scored = [each for each in self.results if each.stage == "face-only" and each.scores]
        return max((each for each in scored if each.method in TUNABLE), key=lambda each: each.f, default=None)

    def as_json(self) -> dict[str, Any]:
        best = self.best_face_only
        return {
            "data": self.data.name,
            **({"face_model": self.data.face_model} if self.data.face_model else {}),
            **self.data.summary(),
            "trained_on": self.trained_on,
            "results": [result.as_json() for result in self.results],
            **({"best_face_only": best.as_json()} if best else {}),
        }


@dataclass(frozen=True)
class Evaluation:
    settings: Settings
    outcomes: list[Outcome]
    curves: dict[str, list[runs.Point]] | None = None

    def means(self) -> list[dict[str, Any]]:
        best = [replace(each, method="best face-only") for each in self._best_face_only()]
        return mean_results([*(result for outcome in self.outcomes for result in outcome.results), *best])

    def gain(self) -> dict[str, Any] | None:
        """What refinement gains over each dataset's best face-only method; None without labels."""
        best = self._best_face_only()
        return gain(best, [outcome.refined for outcome in self.outcomes]) if best else None

    def as_json(self) -> dict[str, Any]:
        found = [outcome.as_json() for outcome in self.outcomes]
        body = {"datasets": found, "mean": self.means(), "gain": self.gain()} if found[1:] else found[0]
        curves = {name: list(map(asdict, points)) for name, points in (self.curves or {}).items()}
        return provenance(self.settings) | body | ({"curves": curves} if curves else {})

    def _best_face_only(self) -> list[Result]:
        return [best for outcome in self.outcomes if (best := outcome.best_face_only)]


def evaluate(
    datasets: Sequence[Dataset],
    settings: Settings,
    note: Callable[[str], None],
    *,
    compare: bool = False,
    ablation: bool = False,
    plot: Path | None = None,
) -> Evaluation:
    """Scores each dataset. With `plot`, also draws precision against recall, as a mean over them."""
    outcomes, curves = [], []
    for data in datasets:
        seen = data.truth is not None and data.was_trained_on(settings)
        baselines, results = Baselines(data), []
        experiment = (runs.compare if compare else runs.overview)(baselines, settings)
        for result in chain(experiment, runs.ablate(data, settings) if ablation else ()):
            results.append(result)
            if (compare or ablation) and len(datasets) == 1 and not result.skipped:
                note(f"Done: {result.method}, {result.stage}")
        outcomes.append(Outcome(data, results, runs.base_name(data, settings), seen))
        if plot:
            note("Refining at each cost of a wrong merge, for the plot")
            curves.append(runs.curves(baselines, settings))
        if len(datasets) > 1:
            note(f"Done: {data.name} ({len(outcomes)} of {len(datasets)})")
    if not plot:
        return Evaluation(settings, outcomes)
    from facekin.pipeline.evaluation.plots import plot_curves

    mean = runs.mean_curves(curves)
    plot_curves(mean, settings.wrong_merge_cost, plot)
    return Evaluation(settings, outcomes, mean)


def study(data: Dataset, design: StudySettings, settings: Settings, plot: Path | None) -> Evaluation:
    """Scores the DBSCAN study on samples of a labelled dataset. With `plot`, also draws its knees."""
    from facekin.pipeline.evaluation.study import study_results

    assert data.truth is not None
    samples, results = study_results(data, data.truth, design, settings)
    if plot:
        from facekin.pipeline.evaluation.plots import plot_knees

        plot_knees(samples, plot)
    return Evaluation(settings, [Outcome(data, results, settings.base)])


def provenance(settings: Settings) -> dict[str, Any]:
    """What it takes to get the same figures again."""
    return {
        "version": version("facekin"),
        "method_version": METHOD_VERSION,
        "seed": settings.seed,
        "settings": asdict(settings),
    }


def save(report: dict[str, Any], path: Path) -> None:
    with replacing(path) as file:
        file.write(json.dumps(report, default=str, indent=2).encode() + b"\n")
