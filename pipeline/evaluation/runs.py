"""The experiments: before and after, every method side by side, cue by cue, and precision against recall."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import import_module

from facekin.pipeline.evaluation.dataset import Dataset, Result, timed
from facekin.pipeline.evaluation.tuning import Baselines
from refine.arrays import Ints
from refine.bases import BASES, base_clusters
from refine.bases.baselines import BASELINES
from refine.errors import InputError
from refine.grouping import group_faces
from refine.metrics import Scores
from refine.settings import CUES, LEARNERS, Settings
from refine.similarity.space import build_space

USUAL_BASELINES = ("plain-dbscan", "chinese-whispers", "average-linkage", "constrained-linkage")
CURVE_BASELINES = ("plain-dbscan", "chinese-whispers")
CURVE_COSTS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 9.0, 30.0)


@dataclass(frozen=True)
class Point:
    at: float
    """The cost of a wrong merge, or a baseline's cosine."""
    precision: float
    recall: float


def before_and_after(data: Dataset, settings: Settings, base: Ints | None = None) -> list[Result]:
    """The base clusters, the user's own if given, and what refinement makes of them."""
    method, start, base_seconds = "given", base, None
    if start is None:
        method = settings.base
        start, base_seconds = timed(lambda: base_clusters(build_space(data.faces), settings))
    grouping, seconds = timed(group_faces, data.faces, settings, None, base)
    return [
        data.judge(method, "base", start, base_seconds),
        data.judge(method, "refined", grouping.labels, seconds),
    ]


def overview(baselines: Baselines, settings: Settings, base: Ints | None) -> Iterator[Result]:
    before, after = before_and_after(baselines.data, settings, base)
    yield before
    for method in USUAL_BASELINES:
        yield baselines.run(method)[0]
    yield after


def compare(baselines: Baselines, settings: Settings, base: Ints | None) -> Iterator[Result]:
    """Every base and every baseline, before and after refinement."""
    # Loaded now, so that the second it takes counts against no method.
    import_module("sklearn.cluster")
    data = baselines.data
    if base is not None:
        yield from before_and_after(data, settings, base)
    for method in BASES:
        try:
            yield from before_and_after(data, replace(settings, base=method))
        except InputError as error:
            yield Result(method, "base", skipped=str(error))
    for method in BASELINES:
        result, labels = baselines.run(method)
        yield result
        if labels is not None:
            grouping, seconds = timed(group_faces, data.faces, settings, None, labels)
            yield data.judge(method, "refined", grouping.labels, seconds + (result.seconds or 0))


def ablate(data: Dataset, settings: Settings, base: Ints | None) -> Iterator[Result]:
    """The refined result without each cue, without all context, and without each learner."""
    cues = [cue for cue in CUES if settings.uses(cue)]
    learners = LEARNERS if all(map(settings.uses, LEARNERS)) else ()
    for name in (*cues, *(["context"] if cues else []), *learners):
        lesser = replace(settings, without=(*settings.without, name))
        grouping, seconds = timed(group_faces, data.faces, lesser, None, base)
        yield data.judge(f"without {name}", "refined", grouping.labels, seconds)


def curves(baselines: Baselines, settings: Settings, base: Ints | None) -> dict[str, list[Point]]:
    """B-cubed precision and recall as the cost of a wrong merge, or a baseline's threshold, is varied."""
    data = baselines.data

    def sweep(chosen: Settings) -> list[tuple[float, Scores]]:
        costs = sorted({*CURVE_COSTS, chosen.wrong_merge_cost})
        groupings = (group_faces(data.faces, replace(chosen, wrong_merge_cost=c), None, base) for c in costs)
        scored = zip(costs, (data.score(grouping.labels) for grouping in groupings), strict=True)
        return [(cost, scores) for cost, scores in scored if scores]

    found = {
        "refined": sweep(settings),
        "refined without context": sweep(replace(settings, without=(*settings.without, "context"))),
        **{method: baselines.curve(method) for method in CURVE_BASELINES},
    }
    return {
        name: [Point(at, scores.precision, scores.recall) for at, scores in points]
        for name, points in found.items()
    }
