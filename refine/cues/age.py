"""Age: a face changes over the years, so a cluster is compared with the other's faces of about its date."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from refine.context.clusters import Clusters
from refine.context.pairs import Features, Pairs, weighted
from refine.context.scenes import DAY
from refine.cues.cue import Cue, Measure

YEAR = 365.25 * DAY


class Age(Cue):
    FEATURES: ClassVar = {
        "years_apart": "whole years between the nearest dates of the two, up to 8",
        "years_b": "the years that b spans, in threes",
        "peer_similarity": "the similarity of a's faces to b's of the nearest dates",
        "peer_best": "the best such pair",
    }

    def prepare(self, clusters: Clusters) -> Measure:
        dates = self.album.date[clusters.order]
        years = (np.fmax.reduceat(dates, clusters.start) - dates[clusters.start]) / YEAR

        def measure(pairs: Pairs) -> Features:
            gap = pairs.window.gap / YEAR
            nearest = gap.min(axis=0)
            peers = weighted(pairs.window_similarity, 1 / (1 + gap) ** 2)
            # The probes nearest in time to the other cluster are where the two would link.
            say = np.where(np.isnan(peers), np.nan, 1 / (1 + nearest) ** 2)
            similarity = pairs.mean(peers * say) / pairs.mean(say)
            return {
                "years_apart": np.round(pairs.least(np.where(np.isnan(peers), np.nan, nearest))).clip(max=8),
                "years_b": np.where(np.isnan(similarity), np.nan, np.round(years[pairs.b] / 3).clip(max=4)),
                "peer_similarity": similarity,
                "peer_best": pairs.most(np.fmax.reduce(pairs.window_similarity, axis=0)),
            }

        return measure

    @staticmethod
    def finding(features: Mapping[str, float]) -> str | None:
        if features["years_b"] > 0 and features["peer_similarity"] > features["mean_similarity"] + 0.05:
            return "more alike at about the same age"
        return f"{features['years_apart']:.0f} or more years apart" if features["years_apart"] >= 2 else None


CUE = Age
