"""Training examples: the pairs that the merge loop really meets, with their true answers."""

from typing import NamedTuple

import numpy as np

from refine.arrays import Floats, Ints, Mask, chance, run_starts, with_singletons
from refine.classifier.inputs import FEATURES, Evidence
from refine.classifier.odds import Classifier
from refine.classifier.prior import Prior
from refine.context.clusters import Clusters
from refine.faces import Known
from refine.grouping import merged
from refine.metrics import UNSCORED
from refine.similarity.kinds import FaceKinds
from refine.training.lessons import Lesson

REPEATS = 1.6
"""A pair that comes up round after round is kept about this many times."""
EASY_SHARE = 0.05
"""The share that is kept of the pairs that are already judged well; they weigh more to make up for it."""
FULL_SAY = 2000
"""An album of more faces than this is thinned, so that it does not outweigh the others."""


class Examples(NamedTuple):
    inputs: Floats
    same: Mask
    weight: Floats


def joined(parts: list[Examples]) -> Examples:
    return Examples(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def examples_from(
    lesson: Lesson, guide: Prior | None, kinds: FaceKinds | None, rng: np.random.Generator
) -> Examples:
    """`guide` steers the loop; without one, the fixed rule does."""
    recorder = _Recorder(guide, kinds, lesson.truth)
    merged(lesson.faces, lesson.settings, Known(), lesson.base, recorder)
    if not recorder.seen:
        return Examples(np.empty((0, len(FEATURES)), np.float32), np.empty(0, bool), np.empty(0))
    # Threads may have recorded them in any order.
    recorder.seen.sort(key=lambda batch: batch[4].tobytes())
    inputs, same, weight, odds, pair = (np.concatenate(column) for column in zip(*recorder.seen, strict=True))
    _, which, times = np.unique(pair, return_inverse=True, return_counts=True)
    interest = np.clip(12 * chance(np.where(same, -odds, odds)), EASY_SHARE, 1)
    share = interest * np.minimum(1, REPEATS / times[which]) * min(1, FULL_SAY / len(lesson.faces))
    kept = rng.random(len(same)) < share
    return Examples(inputs[kept], same[kept], (weight / interest)[kept])


class _Recorder(Classifier):
    def __init__(self, guide: Prior | None, kinds: FaceKinds | None, truth: Ints) -> None:
        super().__init__(guide)
        self._kinds = kinds
        self.person = np.where(truth == UNSCORED, -1, with_singletons(truth))
        self.seen: list[tuple[Floats, Mask, Floats, Floats, Ints]] = []

    @property
    def kinds(self) -> FaceKinds | None:
        return self._kinds

    def log_odds(self, evidence: Evidence, wanted: Mask) -> Floats:
        pairs, clusters = evidence.pairs, evidence.pairs.clusters
        odds = super().log_odds(evidence, wanted)
        who = self._majority(clusters)
        a, b = who[pairs.a], who[pairs.b]
        # A mistake about larger clusters costs more faces.
        weight = np.minimum(clusters.weight[pairs.a], clusters.weight[pairs.b]).clip(1, 30) ** 0.75
        pair = clusters.typical[pairs.a] * len(clusters.label) + clusters.typical[pairs.b]
        known = wanted & pairs.open & (a >= 0) & (b >= 0)
        self.seen.append((evidence.matrix[known], (a == b)[known], weight[known], odds[known], pair[known]))
        return odds

    def _majority(self, clusters: Clusters) -> Ints:
        count, labelled = len(self.person), self.person >= 0
        keys, faces = np.unique((clusters.label * count + self.person)[labelled], return_counts=True)
        keys = keys[np.lexsort((-faces, keys // count))]
        cluster, person = np.divmod(keys[run_starts(keys // count)], count)
        who = np.full(clusters.count, -1)
        who[cluster] = person
        return who
