"""Attributes, such as hair. The bootstrap learns which of them tell this album's people apart."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from refine.arrays import dots, unit_rows
from refine.context.clusters import Clusters
from refine.context.pairs import Features, Pairs
from refine.cues.cue import Cue, Measure


class Attributes(Cue):
    FEATURES: ClassVar = {
        "attributes": "the cosine of the two clusters' mean attributes",
        "attributes_lead": "its lead over the best rival's",
        "attributes_today": "the cosine of attributes within six hours, weighted by nearness in time",
    }

    def prepare(self, clusters: Clusters) -> Measure:
        if "attributes" not in self.album.looks:
            return lambda pairs: {}
        means = unit_rows(clusters.mean_look("attributes"))

        def measure(pairs: Pairs) -> Features:
            alike = dots(means, pairs.a, means, pairs.b)
            today, _ = pairs.alike_today("attributes")
            return {
                "attributes": alike,
                "attributes_lead": pairs.lead(alike),
                "attributes_today": pairs.mean(today),
            }

        return measure

    @staticmethod
    def finding(features: Mapping[str, float]) -> str | None:
        if np.isnan(features["attributes"]):
            return None
        return "similar hair or looks" if features["attributes"] > 0.3 else "different hair or looks"


CUE = Attributes
