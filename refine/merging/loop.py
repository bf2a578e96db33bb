"""The merge loop."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from refine.arrays import Floats, Ints, Mask, chance, run_starts
from refine.classifier.inputs import Evidence
from refine.classifier.odds import Classifier
from refine.context.clusters import Clusters
from refine.merging.candidates import candidates, similar_clusters
from refine.merging.caution import needed_odds
from refine.merging.evidence import EvidenceSources
from refine.merging.joining import join
from refine.results import Merges
from refine.similarity.exact import in_parallel

Kept = TypeVar("Kept")

SURE_BARS, FALLING_BARS = (3.5, 3.0), (2.5, 2.0, 1.0)
"""The log-odds that a merge needs, round by round, besides `needed_odds`."""
WIDE_PASS_BELOW = 2000
"""In an album of fewer faces, the last pass can afford many more candidates."""
HOPELESS = -3.5
"""A cluster whose best merge has lower log-odds rests until the next pass."""
MOST_ROUNDS = 6
BATCH = 3000
"""Clusters that are judged at once, on one thread."""
BASE_CONFIDENCE = 0.998
"""The share of faces that tight DBSCAN puts with the right person."""


class MergeLoop:
    def __init__(
        self,
        evidence_from: EvidenceSources,
        classifier: Classifier,
        label: Ints,
        closed: Mask,
        fixed: Mask | None = None,
    ) -> None:
        """Faces in `closed` stay out; clusters with a `fixed` face take others in, but join none."""
        self.evidence_from, self.classifier, self.closed = evidence_from, classifier, closed
        self.fixed = closed if fixed is None else fixed | closed
        self.clusters = Clusters(evidence_from.album, label)
        self.confidence = np.full(len(label), BASE_CONFIDENCE)
        self.partner = np.arange(len(label))
        """For each face, a face of the cluster that its own would best join."""
        self.odds = np.full(len(label), np.nan)
        """The log-odds of that merge; NaN where it has to be judged again."""
        self._made: list[tuple[Ints, Ints, Floats]] = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
        self.similar: Ints = np.empty((len(label), 0), np.int32)
        self._looked_at: Clusters | None = None
        self._wide = False

    def run(self) -> None:
        """Merges, surest first, until nothing merges."""
        self.look_again()
        for bar in SURE_BARS:
            self.merge_round(bar)
        self.look_again()
        for bar in FALLING_BARS:
            self.merge_round(bar)
        self.finish()
        self.look_again(wide=len(self.closed) < WIDE_PASS_BELOW)
        self.finish()

    def finish(self) -> None:
        for _ in range(MOST_ROUNDS):
            if not self.merge_round(-np.inf):
                break

    def look_again(self, *, wide: bool = False) -> None:
        """Finds each cluster's nearest clusters again and has all judged anew, if anything has changed."""
        if self._looked_at is not self.clusters or wide != self._wide:
            self._looked_at, self._wide, movable = self.clusters, wide, ~self.clusters.holding(self.fixed)
            self.similar = similar_clusters(self.clusters, np.flatnonzero(movable))
            self.odds[:] = np.nan

    def merge_round(self, bar: float) -> bool:
        """Makes every merge that has `bar` log-odds and what its size needs; False if there is none."""
        self._choose()
        clusters, label = self.clusters, self.clusters.label
        face = clusters.order[clusters.start]
        a = np.flatnonzero(self.odds[face] >= bar)
        b, odds = label[self.partner[face[a]]], self.odds[face[a]]
        sure = odds >= needed_odds(clusters, a, b)
        a, b, odds = a[sure], b[sure], odds[sure]
        if not len(a):
            return False
        merged, made = join(clusters, a, b, odds, self.evidence_from.constraints)
        self._record(a[made], b[made], chance(odds[made]))
        self.clusters = Clusters(clusters.album, merged)
        # The evidence on a pair is gathered again only if one of its sides has changed.
        changed = np.isin(label, np.append(a, b))
        self.odds[changed | (changed[self.partner] & (self.odds > HOPELESS))] = np.nan
        return True

    def judged(
        self, sources: Mask, keep: Callable[[Evidence, Floats], Kept], *, wide: bool = False
    ) -> list[Kept]:
        """Judges the clusters that hold one of `sources`, and returns what `keep` takes from each batch."""
        clusters, bootstrap = self.clusters, self.evidence_from.bootstrap
        fixed, closed = clusters.holding(self.fixed), clusters.holding(self.closed)
        movable = np.flatnonzero(clusters.holding(sources) & ~fixed)
        if not len(movable):
            return []
        (examine,) = in_parallel(self.evidence_from.about, [clusters])

        def judge(batch: Ints) -> Kept | None:
            pairs = candidates(clusters, batch, self.similar, closed, bootstrap, wide=wide)
            if not len(pairs):
                return None
            evidence = examine(pairs)
            upward = (clusters.weight[pairs.a] <= clusters.weight[pairs.b] + 1e-3) | fixed[pairs.b]
            return keep(evidence, self.classifier.log_odds(evidence, upward))

        batches = np.array_split(movable, 1 + len(movable) // BATCH)
        return [kept for kept in in_parallel(judge, batches) if kept is not None]

    @property
    def merges(self) -> Merges:
        a, b, confidence = (np.concatenate(column) for column in zip(*self._made, strict=True))
        return Merges(a, b, confidence)

    def _choose(self) -> None:
        """Finds the best partner of each cluster that has to be judged again."""
        clusters, stale = self.clusters, np.isnan(self.odds)
        partner, best = np.arange(clusters.count), np.full(clusters.count, -np.inf)
        found = self.judged(stale, lambda each, odds: (each.pairs.a, each.pairs.b, odds), wide=self._wide)
        for a, b, odds in found:
            first = np.lexsort((-odds, a))[run_starts(a)]
            partner[a[first]], best[a[first]] = b[first], odds[first]
        self.partner[stale] = clusters.order[clusters.start[partner[clusters.label[stale]]]]
        self.odds[stale] = best[clusters.label[stale]]

    def _record(self, a: Ints, b: Ints, confidence: Floats) -> None:
        clusters = self.clusters
        # A wrong merge misplaces the faces that move, and their hosts as far as they are outnumbered.
        factor = np.ones(clusters.count)
        np.multiply.at(factor, b, 1 - (1 - confidence) * (clusters.size[a] / clusters.size[b]).clip(max=1))
        factor[a] = confidence
        self.confidence *= factor[clusters.label]
        # Two clusters that chose each other make one merge.
        order = np.argsort(-confidence, kind="stable")
        order = order[clusters.first_of_each_pair(a[order], b[order])]
        self._made.append((clusters.typical[a[order]], clusters.typical[b[order]], confidence[order]))
