"""Appearance: a learnt descriptor of the head, which lasts, and of the upper body, which lasts for hours."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from refine.arrays import dots, sum_by, unit_rows
from refine.context.clusters import Clusters
from refine.context.pairs import Features, Pairs, weighted
from refine.context.scenes import HOUR
from refine.cues.cue import Cue, Measure

SLOT = 6 * HOUR


class Appearance(Cue):
    FEATURES: ClassVar = {
        "head": "the cosine of the two clusters' mean heads",
        "head_lead": "its lead over the best rival's",
        "torso": "the cosine of their mean upper bodies",
        "head_today": "the cosine of heads within six hours, weighted by nearness in time",
        "torso_today": "likewise for upper bodies",
        "figure_best": "the best sum of both for one pair of faces within six hours",
        "figure_lead": "its lead over the best rival's",
    }

    def prepare(self, clusters: Clusters) -> Measure:
        looks = {name: self.album.looks[name] for name in ("head", "torso") if name in self.album.looks}
        if not looks:
            return lambda pairs: {}
        rows = np.flatnonzero(np.isfinite(looks["head"][:, 0]))
        label, weight = clusters.label[rows], self.album.weight[rows]
        seen = np.where(np.bincount(label, minlength=clusters.count) > 0, 1, np.nan)
        means = {
            name: unit_rows(
                sum_by(label, each if len(rows) == len(each) else each[rows], clusters.count, weight)
            )
            for name, each in looks.items()
        }

        def measure(pairs: Pairs) -> Features:
            a, b, seconds = pairs.a, pairs.b, pairs.window.seconds
            overall = {name: dots(mean, a, mean, b) * seen[a] * seen[b] for name, mean in means.items()}
            near = {name: pairs.window_dots(each, seconds < SLOT) for name, each in looks.items()}
            best = pairs.most(np.fmax.reduce(near["head"] + near["torso"], axis=0))
            return {
                **overall,
                "head_lead": pairs.lead(overall["head"]),
                **{f"{name}_today": pairs.mean(weighted(near[name], 1 / (600 + seconds))) for name in near},
                "figure_best": best,
                "figure_lead": pairs.lead(best, clear=0.7),
            }

        return measure

    @staticmethod
    def finding(features: Mapping[str, float]) -> str | None:
        if np.isnan(features["head"]):
            return None
        if features["figure_best"] > 0.7:
            return "the same head and shoulders"
        return "similar heads" if features["head"] > 0.25 else "heads not very alike"


CUE = Appearance
