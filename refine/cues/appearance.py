"""Appearance: a learnt descriptor of the head, which lasts, and of the upper body, which lasts for hours."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from refine.arrays import dots, unit_rows
from refine.context.clusters import Clusters
from refine.context.pairs import Features, Pairs
from refine.cues.cue import Cue, Measure


class Appearance(Cue):
    FEATURES: ClassVar = {
        "head": "the cosine of the two clusters' mean heads",
        "head_lead": "its lead over the best rival's",
        "head_today": "the cosine of heads within six hours, weighted by nearness in time",
        "torso_today": "likewise for upper bodies",
        "figure_best": "the best sum of both for one pair of faces within six hours",
        "figure_lead": "its lead over the best rival's",
    }

    def prepare(self, clusters: Clusters) -> Measure:
        if not {"head", "torso"} <= self.album.looks.keys():
            return lambda pairs: {}
        means = unit_rows(clusters.mean_look("head"))

        def measure(pairs: Pairs) -> Features:
            head = dots(means, pairs.a, means, pairs.b)
            (head_today, heads), (torso_today, torsos) = pairs.alike_today("head"), pairs.alike_today("torso")
            best = pairs.most(np.fmax.reduce(heads + torsos, axis=0))
            return {
                "head": head,
                "head_lead": pairs.lead(head),
                "head_today": pairs.mean(head_today),
                "torso_today": pairs.mean(torso_today),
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
