"""Clothing, which counts only within a time slot, and less where people dress alike."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from refine.arrays import Floats, dots, sum_by, unit_rows
from refine.context.album import Album
from refine.context.clusters import Cells, Clusters
from refine.context.pairs import Features, Pairs, weighted
from refine.cues.cue import Cue, Measure

OTHERS = (1, 2, 3, 5, 8, 13)
"""Steps along the timeline to the faces that show how alike people dress there."""


class Clothing(Cue):
    FEATURES: ClassVar = {
        "clothes": "the cosine of clothes within six hours, weighted by nearness in time",
        "clothes_lead": "the lead of the first over the best rival's",
        "outfit": "the cosine with b's mean clothes in that scene or event",
        "outfit_lead": "its lead over the best rival's",
        "dress_code": "how alike others dress at that time",
    }

    def __init__(self, album: Album) -> None:
        super().__init__(album)
        if "clothing" not in album.looks:
            return
        self.vectors = album.looks["clothing"]
        self.seen = np.isfinite(self.vectors).all(axis=1)
        ordered, rows = self.vectors[album.timeline], album.timeline
        others = np.full((2 * len(OTHERS), len(album)), np.nan, np.float32)
        for number, step in enumerate(OTHERS):
            alike = np.einsum("ij,ij->i", ordered[:-step], ordered[step:])
            others[2 * number, rows[:-step]] = others[2 * number + 1, rows[step:]] = alike
        self.usual = weighted(others, np.ones_like(others))

    def prepare(self, clusters: Clusters) -> Measure:
        if "clothing" not in self.album.looks:
            return lambda pairs: {}
        slots = [(cells, self._outfits(cells)) for cells in (clusters.events, clusters.scenes)]

        def measure(pairs: Pairs) -> Features:
            probe, (near, _) = pairs.probe, pairs.alike_today("clothing")
            outfit = np.full(len(probe), np.nan, np.float32)
            undated = np.isnan(self.album.time[probe])
            for (cells, outfits), counts in zip(slots, (undated, np.ones(len(probe), bool)), strict=True):
                cell = cells.find(probe, pairs.target)
                found = np.flatnonzero((cell >= 0) & counts)
                outfit[found] = dots(self.vectors, probe[found], outfits, cell[found])
            clothes, overall = pairs.mean(near), pairs.mean(outfit)
            return {
                "clothes": clothes,
                "clothes_lead": pairs.lead(clothes, clear=0.6),
                "outfit": overall,
                "outfit_lead": pairs.lead(overall, clear=0.6),
                "dress_code": pairs.mean(self.usual[probe]),
            }

        return measure

    def _outfits(self, cells: Cells) -> Floats:
        rows = np.flatnonzero(self.seen)
        sums = sum_by(cells.of_face[rows], self.vectors[rows], len(cells.keys), self.album.weight[rows])
        return np.where(sums.any(axis=1, keepdims=True), unit_rows(sums), np.nan)

    @staticmethod
    def finding(features: Mapping[str, float]) -> str | None:
        alike = float(np.fmax(features["clothes"], features["outfit"]))
        if np.isnan(alike):
            return None
        if alike < 0.3:
            return "different clothes"
        words = "same clothes" if alike > 0.6 else "similar clothes"
        return f"{words}, but many dress alike" if features["dress_code"] > 0.5 else words


CUE = Clothing
