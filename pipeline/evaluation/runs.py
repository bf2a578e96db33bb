"""The experiments: before and after, every method side by side, cue by cue, and precision against recall."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from importlib import import_module

import numpy as np

from facekin.pipeline.evaluation.dataset import Dataset, Result, timed
from facekin.pipeline.evaluation.tuning import TUNABLE, Baselines
from refine.bases import BASES, base_clusters
from refine.bases.baselines import BASELINES
from refine.errors import InputError
from refine.grouping import group_faces
from refine.metrics import Scores
from refine.settings import CUES, LEARNERS, Settings
from refine.similarity.space import build_space

CURVE_BASELINES = ("plain-dbscan", "chinese-whispers", "constrained-linkage")
CURVE_COSTS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 9.0, 30.0)


@dataclass(frozen=True)
class Point:
    at: float
    """The cost of a wrong merge, or a baseline's cosine."""
    precision: float
    recall: float


def base_name(data: Dataset, settings: Settings) -> str:
    return settings.base if data.base is None else "given"


def before_and_after(data: Dataset, settings: Settings) -> list[Result]:
    """The base clusters, the user's own if given, and what refinement makes of them."""
    method, start, base_seconds = base_name(data, settings), data.base, None
    if start is None:
        start, base_seconds = timed(lambda: base_clusters(build_space(data.faces), settings))
    grouping, seconds = timed(group_faces, data.faces, settings, None, data.base)
    return [
        data.judge(method, "base", start, base_seconds),
        data.judge(method, "refined", grouping.labels, seconds),
    ]


def overview(baselines: Baselines, settings: Settings) -> Iterator[Result]:
    """The base clusters, the baselines that can be tuned, and the refined result."""
    before, after = before_and_after(baselines.data, settings)
    yield before
    for method in TUNABLE:
        yield baselines.run(method)[0]
    yield after


def compare(baselines: Baselines, settings: Settings) -> Iterator[Result]:
    """Every base and every baseline, before and after refinement."""
    # Loaded now, so that the second it takes counts against no method.
    import_module("sklearn.cluster")
    data = baselines.data
    if data.base is not None or settings.base not in BASES:
        yield from before_and_after(data, settings)
    for method in BASES:
        try:
            yield from before_and_after(replace(data, base=None), replace(settings, base=method))
        except InputError as error:
            yield Result(method, "base", skipped=str(error))
    for method in BASELINES:
        result, labels = baselines.run(method)
        yield result
        if labels is not None and method != base_name(data, settings):
            grouping, seconds = timed(group_faces, data.faces, settings, None, labels)
            yield data.judge(method, "refined", grouping.labels, seconds + (result.seconds or 0))


def ablate(data: Dataset, settings: Settings) -> Iterator[Result]:
    """The refined result without each cue, without all context, and without each learner."""
    cues = [cue for cue in CUES if settings.uses(cue)]
    learners = LEARNERS if all(map(settings.uses, LEARNERS)) else ()
    for name in (*cues, *(["context"] if cues else []), *learners):
        lesser = replace(settings, without=(*settings.without, name))
        grouping, seconds = timed(group_faces, data.faces, lesser, None, data.base)
        yield data.judge(f"without {name}", "refined", grouping.labels, seconds)


def curves(baselines: Baselines, settings: Settings) -> dict[str, list[Point]]:
    """B-cubed precision and recall as the cost of a wrong merge, or a baseline's threshold, is varied."""
    data = baselines.data

    def sweep(chosen: Settings) -> list[tuple[float, Scores]]:
        costs = sorted({*CURVE_COSTS, chosen.wrong_merge_cost})
        groupings = (
            group_faces(data.faces, replace(chosen, wrong_merge_cost=c), None, data.base) for c in costs
        )
        scored = zip(costs, (data.score(grouping.labels) for grouping in groupings), strict=True)
        return [(cost, scores) for cost, scores in scored if scores]

    quick = [method for method in CURVE_BASELINES if not BASELINES[method].too_slow_for(len(data.faces))]
    found = {
        "refined": sweep(settings),
        "refined without context": sweep(replace(settings, without=(*settings.without, "context"))),
        **{method: baselines.curve(method) for method in quick},
    }
    return {
        name: [Point(at, scores.precision, scores.recall) for at, scores in points]
        for name, points in found.items()
    }


def mean_curves(each: Sequence[dict[str, list[Point]]]) -> dict[str, list[Point]]:
    """The curves that every dataset has, averaged point by point."""
    shared = [name for name in each[0] if all(name in curves for curves in each)]
    stacked = {name: [[astuple(point) for point in curves[name]] for curves in each] for name in shared}
    return {name: [Point(*at) for at in np.mean(stacked[name], 0).round(10).tolist()] for name in shared}
