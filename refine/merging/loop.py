"""The merge loop."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from refine.arrays import Floats, Ints, Mask, chance, run_starts, with_singletons
from refine.classifier.bootstrap import train_voters
from refine.classifier.odds import Classifier
from refine.context.clusters import Clusters
from refine.context.pairs import Pairs
from refine.merging.candidates import candidates, similar_clusters
from refine.merging.evidence import Witness
from refine.merging.joining import join
from refine.results import Merges

SURE_BARS, FALLING_BARS = (3.5, 3.0), (3.0, 2.0, 1.0)
"""Log-odds that a merge needs, round by round: before the album has taught anything, and after."""
HOPELESS = -3.5
"""A cluster whose best merge has lower log-odds rests until everything is looked at again."""
MOST_ROUNDS = 12
DOUBTFUL = 0.98
BASE_CONFIDENCE = 0.998
"""The share of faces that tight DBSCAN puts with the right person."""


@dataclass(frozen=True)
class Choices:
    """Each judged cluster's best partner."""

    a: Ints
    b: Ints
    odds: Floats


class MergeLoop:
    def __init__(
        self, witness: Witness, classifier: Classifier, label: Ints, closed: Mask, fixed: Mask | None = None
    ) -> None:
        """Faces in `closed` stay out; clusters with a `fixed` face take others in, but join none."""
        self.witness, self.classifier, self.closed = witness, classifier, closed
        self.fixed = closed if fixed is None else fixed | closed
        self.clusters = Clusters(witness.album, label)
        self.loose = (self.clusters.size[label] == 1) & ~self.fixed
        self.merge_at = float(np.log(witness.album.settings.wrong_merge_cost))
        self.confidence = np.full(len(label), BASE_CONFIDENCE)
        self.hopeful = np.ones(len(label), bool)
        self._made: list[tuple[Ints, Ints, Floats]] = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
        self.look_again()

    def run(self) -> None:
        """Merge the surest pairs, learn from the result, lower the bar, and take a second look."""
        for bar in SURE_BARS:
            self.merge_round(bar)
        self.look_again()
        if self.witness.album.settings.uses("bootstrap"):
            closed = self.clusters.holding(self.closed)
            self.classifier.voters = train_voters(self.witness, self.clusters, self.similar, closed)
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
            if not self.merge_round(self.merge_at):
                break

    def look_again(self) -> None:
        self.similar = similar_clusters(self.clusters, np.flatnonzero(~self.clusters.holding(self.fixed)))
        self.hopeful[:] = True

    def release_doubtful(self) -> None:
        """Faces placed with doubt, or beside their own double, are judged again against fuller clusters."""
        clusters, doubtful = self.clusters, self.confidence < DOUBTFUL
        i, j = self.witness.constraints.shared_photos(clusters.label).T
        doubtful[np.where(clusters.typicality[i] < clusters.typicality[j], i, j)] = True
        doubtful &= self.loose
        self.clusters = Clusters(clusters.album, with_singletons(np.where(doubtful, -1, clusters.label)))
        self.confidence[doubtful] = BASE_CONFIDENCE
        made = self.merges
        kept = ~doubtful[made.a] & ~doubtful[made.b]
        self._made = [(made.a[kept], made.b[kept], made.confidence[kept])]

    def merge_round(self, bar: float) -> bool:
        clusters, best = self.clusters, self._choose()
        self.hopeful = np.isin(clusters.label, best.a[best.odds > HOPELESS])
        sure = best.odds >= max(bar, self.merge_at)
        a, b, odds = best.a[sure], best.b[sure], best.odds[sure]
        if not len(a):
            return False
        label, made = join(clusters, a, b, odds, self.witness.constraints)
        self._record(a[made], b[made], chance(odds[made]))
        self.clusters = Clusters(clusters.album, label)
        return True

    def judged(self, sources: Mask) -> Iterator[tuple[Pairs, Floats, Floats]]:
        """Batches of pairs, inputs and log-odds for the clusters that hold one of `sources`."""
        clusters, fixed = self.clusters, self.clusters.holding(self.fixed)
        examine = self.witness.about(clusters)
        movable = np.flatnonzero(self.clusters.holding(sources) & ~fixed)
        for pairs in candidates(clusters, movable, self.similar, self.clusters.holding(self.closed)):
            evidence = examine(pairs)
            upward = (clusters.weight[pairs.a] <= clusters.weight[pairs.b] + 1e-3) | fixed[pairs.b]
            inputs = self.classifier.inputs(evidence)
            yield pairs, inputs, self.classifier.log_odds(evidence, inputs, upward)

    @property
    def merges(self) -> Merges:
        a, b, confidence = (np.concatenate(column) for column in zip(*self._made, strict=True))
        return Merges(a, b, confidence)

    def _choose(self) -> Choices:
        found: list[tuple[Ints, Ints, Floats]] = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
        found += [(pairs.a, pairs.b, odds) for pairs, _, odds in self.judged(self.hopeful)]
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
