"""Attributes, such as hair, weighted per cluster by how well each tells that person from the others."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from refine.arrays import Floats, ratio, sum_by
from refine.context.album import Album
from refine.context.clusters import Clusters
from refine.context.pairs import Features, Pairs, weighted
from refine.context.scenes import HOUR, centred_unit
from refine.cues.cue import Cue, Measure

BORROWED = 6.0
"""A cluster's own variance is blended with this many shots' worth of the album's."""
STEADIEST = 0.03
"""No attribute is taken to vary less within a person than this share of its variance in the album."""


class Attributes(Cue):
    FEATURES: ClassVar = {
        "traits": "the log-likelihood ratio of a's attributes under b and under anyone",
        "traits_lead": "its lead over the best rival's",
        "traits_misfit": "a's squared distance from b, in b's own variances",
        "traits_today": "the cosine of attributes within six hours",
    }

    def __init__(self, album: Album) -> None:
        super().__init__(album)
        values = album.faces.attributes
        self.rows = np.empty(0, int) if values is None else np.flatnonzero(np.isfinite(values).all(axis=1))
        if values is None or len(self.rows) < 2:
            return
        seen = values[self.rows]
        seen = seen[:, seen.std(axis=0) > 1e-5 * np.abs(seen).max(axis=0)]
        self.values = (seen - seen.mean(axis=0)) / seen.std(axis=0)
        self.unit = centred_unit(values)
        # Attributes that move together would otherwise be counted several times.
        sample = self.values[:: 1 + len(seen) // 2000]
        correlation = sample.T @ sample / len(sample)
        self.independent = np.trace(correlation) / max(float((correlation**2).sum()), 1e-9)

    def prepare(self, clusters: Clusters) -> Measure:
        if len(self.rows) < 2 or not self.values.size:
            return lambda pairs: {}
        label, weight = clusters.label[self.rows], self.album.weight[self.rows]
        shots = np.bincount(label, weight, clusters.count)[:, None].astype(np.float32)
        mean = ratio(sum_by(label, self.values, clusters.count, weight), shots)
        scatter = sum_by(label, (self.values - mean[label]) ** 2, clusters.count, weight)
        freedom = np.maximum(shots - 1, 0)
        usual = np.clip((scatter.sum(axis=0) + BORROWED) / (freedom.sum() + BORROWED), STEADIEST, 0.98)
        between = 1 - usual

        def measure(pairs: Pairs) -> Features:
            a, b = pairs.a, pairs.b
            within = (scatter[b] + BORROWED * usual) / (freedom[b] + BORROWED)
            trust = between / (between + ratio(within, shots[b]))
            noise = 1 / np.clip(shots[a], 1, 3)
            same = within * noise + between * (1 - trust)
            misfit = (mean[a] - trust * mean[b]) ** 2 / same
            other = usual * noise + between
            evidence = _surprise(mean[a] ** 2 / other, other) - _surprise(misfit, same)
            traits = self.independent * evidence.sum(axis=1)
            seconds = pairs.window.seconds
            today = weighted(pairs.window_dots(self.unit, seconds < 6 * HOUR), 1 / (600 + seconds))
            return {
                "traits": traits,
                "traits_lead": pairs.lead(traits, clear=3),
                "traits_misfit": (misfit * between).sum(axis=1) / between.sum(),
                "traits_today": pairs.mean(today),
            }

        return measure

    @staticmethod
    def finding(features: Mapping[str, float]) -> str | None:
        if not abs(features["traits"]) > 0.5:
            return None
        return "similar hair or looks" if features["traits"] > 0 else "different hair or looks"


def _surprise(squared: Floats, variance: Floats) -> Floats:
    """Minus the log density of Student's t with five degrees of freedom, whose tails forgive a hat."""
    return np.asarray(3 * np.log1p(squared / 5) + np.log(variance) / 2)


CUE = Attributes
