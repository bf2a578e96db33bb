"""The merge loop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from refine.arrays import Floats, Ints, Mask, chance, run_starts, with_singletons
from refine.classifier.inputs import Evidence
from refine.classifier.odds import Classifier
from refine.context.clusters import Clusters
from refine.merging.candidates import candidates, similar_clusters
from refine.merging.evidence import EvidenceSources
from refine.merging.joining import join
from refine.results import Merges
from refine.similarity.exact import in_parallel

Kept = TypeVar("Kept")

SURE_BARS, FALLING_BARS = (3.5, 3.0), (3.0, 2.0, 1.0)
"""Log-odds that a merge needs, round by round: before the nearest clusters are searched for again, and after."""
HOPELESS = -3.5
"""A cluster whose best merge has lower log-odds rests until everything is looked at again."""
STAKE = 0.4
"""A merge needs this much more log-odds for each doubling of its smaller side, since more would be spoilt."""
MOST_ROUNDS = 12
BATCH = 3000
"""Clusters that are judged at once, on one thread."""
DOUBTFUL = 0.98
BASE_CONFIDENCE = 0.998
"""The share of faces that tight DBSCAN puts with the right person."""


@dataclass(frozen=True)
class Choices:
    """Each judged cluster's best partner."""

    a: Ints
    b: Ints
    odds: Floats


def needed_odds(clusters: Clusters, a: Ints, b: Ints) -> Floats:
    """The log-odds at which clusters `a[k]` and `b[k]` merge."""
    smaller = np.minimum(clusters.weight[a], clusters.weight[b]).clip(1, 32)
    return np.asarray(np.log(clusters.album.settings.wrong_merge_cost) + STAKE * np.log2(smaller))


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
        self.loose = (self.clusters.size[label] == 1) & ~self.fixed
        self.merge_at = float(np.log(evidence_from.album.settings.wrong_merge_cost))
        self.confidence = np.full(len(label), BASE_CONFIDENCE)
        self.hopeful = np.ones(len(label), bool)
        self._made: list[tuple[Ints, Ints, Floats]] = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
        self.look_again()

    def run(self) -> None:
        """Merge the surest pairs, lower the bar, and take a second look."""
        for bar in SURE_BARS:
            self.merge_round(bar)
        self.look_again()
        for bar in (*FALLING_BARS, self.merge_at):
            self.merge_round(bar)
        self.release_doubtful()
        self.look_again()
        self.settle()

    def settle(self) -> None:
        """Merge, surest first, until nothing merges."""
        for bar in FALLING_BARS[1:]:
            self.merge_round(bar)
        for _ in range(MOST_ROUNDS):
            everyone = self.hopeful.all()
            if not self.merge_round(self.merge_at):
                if everyone:
                    break
                self.look_again()

    def look_again(self) -> None:
        self.similar = similar_clusters(self.clusters, np.flatnonzero(~self.clusters.holding(self.fixed)))
        self.hopeful[:] = True
        self._choices: Choices | None = None

    def release_doubtful(self) -> None:
        """Faces placed with doubt, or beside their own double, are judged again against fuller clusters."""
        clusters, doubtful = self.clusters, self.confidence < DOUBTFUL
        i, j = self.evidence_from.constraints.shared_photos(clusters.label).T
        doubtful[np.where(clusters.typicality[i] < clusters.typicality[j], i, j)] = True
        doubtful &= self.loose
        self.clusters = Clusters(clusters.album, with_singletons(np.where(doubtful, -1, clusters.label)))
        self.confidence[doubtful] = BASE_CONFIDENCE
        made = self.merges
        kept = ~doubtful[made.a] & ~doubtful[made.b]
        self._made = [(made.a[kept], made.b[kept], made.confidence[kept])]

    def merge_round(self, bar: float) -> bool:
        # After a round that merged nothing, the evidence is the same.
        clusters, best = self.clusters, self._choices or self._choose()
        self._choices = best
        self.hopeful = np.isin(clusters.label, best.a[best.odds > HOPELESS])
        sure = best.odds >= np.maximum(bar, needed_odds(clusters, best.a, best.b))
        a, b, odds = best.a[sure], best.b[sure], best.odds[sure]
        if not len(a):
            return False
        label, made = join(clusters, a, b, odds, self.evidence_from.constraints)
        self._record(a[made], b[made], chance(odds[made]))
        self.clusters, self._choices = Clusters(clusters.album, label), None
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

    def _choose(self) -> Choices:
        found: list[tuple[Ints, Ints, Floats]] = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
        found += self.judged(self.hopeful, lambda evidence, odds: (evidence.pairs.a, evidence.pairs.b, odds))
        a, b, odds = (np.concatenate(column) for column in zip(*found, strict=True))
        best = np.lexsort((-odds, a))[run_starts(a)]
        return Choices(a[best], b[best], odds[best])

    def _record(self, a: Ints, b: Ints, confidence: Floats) -> None:
        clusters = self.clusters
        factor = np.ones(clusters.count)
        alone = clusters.size[b] == 1
        factor[b[alone]] = confidence[alone]
        factor[a] = confidence
        self.confidence *= factor[clusters.label]
        # Two clusters that chose each other make one merge.
        order = np.argsort(-confidence, kind="stable")
        order = order[clusters.first_of_each_pair(a[order], b[order])]
        self._made.append((clusters.typical[a[order]], clusters.typical[b[order]], confidence[order]))
