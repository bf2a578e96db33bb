"""Attributes so steady within a person that a clear difference means two people."""

import numpy as np

from refine.arrays import Floats, Ints, Mask, run_starts
from refine.bases.dbscan import TIGHT
from refine.context.album import Album
from refine.context.clusters import Clusters
from refine.similarity.space import COPY

STEADY = 0.02
"""Between sure matches, a steady attribute has at most this share of its variance in the album."""
WITNESSES = 30
"""The sure matches that it takes to tell."""
DISTINCT = 1.0
"""In the album's standard deviations; for a steady attribute, five times the usual difference or more."""


class SteadyAttributes:
    def __init__(self, album: Album) -> None:
        values, space = album.faces.attributes, album.space
        self.values = np.empty((0, len(album)), np.float32)
        """(attributes, faces), in standard deviations."""
        self._last: tuple[Ints | None, list[Floats]] = None, []
        if values is None or not (album.settings.uses("constraints") and album.settings.uses("attributes")):
            return
        seen = np.asarray(np.isfinite(values).all(axis=1))
        sure = (space.similarity[:, :1] >= TIGHT) & (space.similarity[:, :1] < COPY) & seen[:, None]
        i, rank = np.nonzero(sure & seen[space.neighbours[:, :1]])
        if len(i) >= WITNESSES:
            within = ((values[i] - values[space.neighbours[i, rank]]) ** 2).mean(axis=0) / 2
            spread = values[seen].std(axis=0)
            steady = (within < STEADY * spread**2) & (np.ptp(values[seen], axis=0) > 0)
            self.values = (values[:, steady] / spread[steady]).T

    def distinct(self, clusters: Clusters, a: Ints, b: Ints) -> Mask:
        found = np.zeros(len(a), bool)
        for mean in self._means(clusters):
            found |= np.abs(mean[a] - mean[b]) > DISTINCT
        return found

    def clashes(self, clusters: Clusters, group: Ints) -> Ints:
        """(m, 2) distinct clusters that have one `group`."""
        found = [np.empty((0, 2), np.int64)]
        for mean in self._means(clusters):
            ends = np.column_stack([_first(group, mean), _first(group, -mean)])
            found.append(ends[mean[ends[:, 1]] - mean[ends[:, 0]] > DISTINCT])
        return np.vstack(found)

    def _means(self, clusters: Clusters) -> list[Floats]:
        if self._last[0] is not clusters.label:
            self._last = clusters.label, [clusters.mean(values) for values in self.values]
        return self._last[1]


def _first(group: Ints, values: Floats) -> Ints:
    order = np.lexsort((values, group))
    return order[run_starts(group[order])]
