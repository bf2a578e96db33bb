"""Results on several datasets, summed up. Each dataset weighs alike."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import stdtrit

from facekin.pipeline.evaluation.dataset import Result

SUMMED = ("merges_left", "fused", "seconds")
AVERAGED = ("precision", "recall", "f", "pairwise_f", "noise_share", "silhouette")


def interval(values: Sequence[float], lowest: float = 0.0) -> tuple[float, float] | None:
    """Student's 95% interval for the mean, cut to the range from `lowest` to 1; None for one value."""
    if len(values) < 2:
        return None
    mean, error = float(np.mean(values)), float(np.std(values, ddof=1) / np.sqrt(len(values)))
    half = float(stdtrit(len(values) - 1, 0.975)) * error
    return max(mean - half, lowest), min(mean + half, 1.0)


def mean_results(results: Sequence[Result]) -> list[dict[str, Any]]:
    """For each method and stage: mean measures, summed counts, and `f_interval`."""
    rows: defaultdict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for result in results:
        if not result.skipped:
            rows[result.method, result.stage].append(result.as_json())
    means = []
    for (method, stage), each in rows.items():
        mean: dict[str, Any] = {"method": method, "stage": stage, "datasets": len(each)}
        for name in (*AVERAGED, *SUMMED):
            if values := [row[name] for row in each if row.get(name) is not None]:
                mean[name] = sum(values) / len(values) if name in AVERAGED else sum(values)
                mean |= {"f_interval": interval(values)} if name == "f" else {}
        means.append(mean)
    return means


def gain(before: Sequence[Result], after: Sequence[Result]) -> dict[str, Any]:
    """The mean gain in F from `before` to `after`, paired by dataset, with its interval."""
    gains = [second.f - first.f for first, second in zip(before, after, strict=True)]
    return {"f": sum(gains) / len(gains), "f_interval": interval(gains, lowest=-1.0)}
