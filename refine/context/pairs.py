"""Pairs of clusters to judge, with the views of them that several cues share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refine.arrays import Floats, Ints, Mask, dots, ratio, run_starts
from refine.context.clusters import Clusters
from refine.context.scenes import HOUR

Features = dict[str, Floats]
"""One value for each pair, by feature name; NaN is unknown."""

PROBES = 10
"""Faces of the first cluster that are looked at one by one, so that a large cluster costs no more."""
REACH = 3
"""Faces of the second cluster looked at on each side of a probe, in time."""
SLOT = 6 * HOUR
CLEAR_LEAD = 0.35
"""A lead over the best rival counts up to this; it is also the lead of a pair with no rival."""


@dataclass(frozen=True)
class Window:
    """For each probe, the second cluster's faces just before and after it. All are (2 * REACH, probes)."""

    face: Ints
    gap: Floats
    """Seconds apart; infinite where there is no such face."""
    seconds: Floats
    """Like `gap`, but also infinite unless both times of day are known."""


class Pairs:
    """Should cluster `a[k]` join `b[k]`? Pairs with one `a` are adjacent, and are each other's rivals."""

    def __init__(self, clusters: Clusters, a: Ints, b: Ints, cosine: Floats | None = None) -> None:
        self.clusters, self.album, self.a, self.b = clusters, clusters.album, a, b
        self.cosine = dots(clusters.centroid, a, clusters.centroid, b) if cosine is None else cosine
        self.similarity = clusters.similarity(a, b, self.cosine)
        self.mean_similarity = clusters.mean_similarity(a, b, self.cosine)
        self.pair, self.probe = clusters.members(a, PROBES)
        self.target = b[self.pair]
        self._probe_starts, self._source_starts = run_starts(self.pair), run_starts(a)
        self._source = np.repeat(
            np.arange(len(self._source_starts)), np.diff(self._source_starts, append=len(a))
        )
        self.open: Mask = np.ones(len(a), bool)
        """Pairs that no constraint speaks against. Only these count as rivals."""

    def __len__(self) -> int:
        return len(self.a)

    def mean(self, values: Floats) -> Floats:
        """From a value per probe to one per pair, NaN left out."""
        seen = np.isfinite(values)
        return ratio(np.bincount(self.pair, np.where(seen, values, 0)), np.bincount(self.pair, seen))

    def most(self, values: Floats) -> Floats:
        return np.fmax.reduceat(values, self._probe_starts)

    def least(self, values: Floats) -> Floats:
        return np.fmin.reduceat(values, self._probe_starts)

    def rival(self, values: Floats, among: Mask | bool = True) -> Ints:
        """For each pair, the other open pair of the same `a` with the highest value, or -1."""
        values = np.where(self.open & among & np.isfinite(values), values, -np.inf)
        first = self._best(values)
        values[first[first >= 0]] = -np.inf
        second = self._best(values)
        return np.where(
            first[self._source] == np.arange(len(self)), second[self._source], first[self._source]
        )

    def lead(self, values: Floats, among: Mask | bool = True, clear: float = CLEAR_LEAD) -> Floats:
        """How far each value is ahead of its best rival's."""
        rival = self.rival(values, among)
        return np.minimum(values - np.where(rival < 0, -np.inf, values[rival]), clear)

    def _best(self, values: Floats) -> Ints:
        top = np.maximum.reduceat(values, self._source_starts)[self._source]
        place = np.where((values == top) & (top > -np.inf), np.arange(len(self)), -1)
        return np.asarray(np.maximum.reduceat(place, self._source_starts))

    @cached_property
    def window(self) -> Window:
        clusters, album = self.clusters, self.album
        place = np.searchsorted(clusters.timeline, self.target * len(album) + album.tick[self.probe])
        place = place + np.arange(-REACH, REACH)[:, None]
        face = clusters.order.take(place, mode="clip")
        start = clusters.start[self.target]
        inside = (place >= start) & (place < start + clusters.size[self.target])
        gap = np.abs(album.date[face] - album.date[self.probe]).astype(np.float32)
        gap[~inside | np.isnan(gap)] = np.inf
        timed = np.isfinite(album.time)
        return Window(face, gap, np.where(timed[face] & timed[self.probe], gap, np.inf))

    def window_dots(self, vectors: Floats, wanted: Mask) -> Floats:
        """The product of each probe's vector with those of its window; NaN where not `wanted`."""
        result = np.full(wanted.shape, np.nan, np.float32)
        probe, side = np.nonzero(wanted.T)
        result[side, probe] = dots(vectors, self.probe[probe], vectors, self.window.face[side, probe])
        return result

    def alike_today(self, look: str) -> tuple[Floats, Floats]:
        """Each probe's cosine with its window in one of the album's `looks`, weighted by nearness in time,
        and the cosines themselves. People change clothes, so faces over `SLOT` apart are left out."""
        alike = self.window_dots(self.album.looks[look], self.window.seconds < SLOT)
        return weighted(alike, 1 / (600 + self.window.seconds)), alike

    @cached_property
    def window_similarity(self) -> Floats:
        space, wanted = self.album.space, np.isfinite(self.window.gap)
        return space.scale.rescale(
            self.window_dots(space.unit, wanted), self.window_dots(space.traits, wanted)
        )


def weighted(values: Floats, weights: Floats | Mask) -> Floats:
    """The weighted mean over a window, NaN left out."""
    seen = np.isfinite(values)
    return ratio(np.where(seen, values * weights, 0).sum(axis=0), (seen * weights).sum(axis=0))
