"""Training examples: the pairs that the merge loop really meets, with their true answers."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from refine.arrays import Floats, Ints, Mask, run_starts, with_singletons
from refine.classifier.network import Network
from refine.classifier.odds import Classifier
from refine.context.clusters import Clusters
from refine.grouping import group_faces
from refine.merging.evidence import Evidence
from refine.metrics import UNSCORED
from scripts.prior.albums import Lesson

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


def examples_from(lesson: Lesson, guide: Network | None, rng: np.random.Generator) -> Examples | None:
    """`guide` steers the loop; without one, a rule of thumb does."""
    recorder = _Recorder(guide, lesson.truth)
    group_faces(lesson.faces, lesson.settings, base=lesson.base, classifier=recorder)
    if not recorder.seen:
        return None
    inputs, same, weight, odds, pair = (np.concatenate(column) for column in zip(*recorder.seen, strict=True))
    _, which, times = np.unique(pair, return_inverse=True, return_counts=True)
    interest = np.clip(12 * expit(np.where(same, -odds, odds)), EASY_SHARE, 1)
    chance = interest * np.minimum(1, REPEATS / times[which]) * min(1, FULL_SAY / len(lesson.faces))
    kept = rng.random(len(same)) < chance
    return Examples(inputs[kept], same[kept], (weight / interest)[kept])


class _Recorder(Classifier):
    def __init__(self, guide: Network | None, truth: Ints) -> None:
        super().__init__(guide)
        self.person = np.where(truth == UNSCORED, -1, with_singletons(truth))
        self.seen: list[tuple[Floats, Mask, Floats, Floats, Ints]] = []

    @property
    def with_prior(self) -> bool:
        return True

    def log_odds(self, evidence: Evidence, inputs: Floats, wanted: Mask) -> Floats:
        pairs, clusters = evidence.pairs, evidence.pairs.clusters
        odds = super().log_odds(evidence, inputs, wanted) if self.prior else _rule_of_thumb(evidence, wanted)
        who = self._majority(clusters)
        a, b = who[pairs.a], who[pairs.b]
        # A mistake about larger clusters costs more faces.
        weight = np.minimum(clusters.weight[pairs.a], clusters.weight[pairs.b]).clip(1, 30) ** 0.75
        pair = clusters.typical[pairs.a] * len(clusters.label) + clusters.typical[pairs.b]
        known = wanted & pairs.open & (a >= 0) & (b >= 0)
        self.seen.append((inputs[known], (a == b)[known], weight[known], odds[known], pair[known]))
        return odds

    def _majority(self, clusters: Clusters) -> Ints:
        count, labelled = len(self.person), self.person >= 0
        keys, faces = np.unique((clusters.label * count + self.person)[labelled], return_counts=True)
        keys = keys[np.lexsort((-faces, keys // count))]
        cluster, person = np.divmod(keys[run_starts(keys // count)], count)
        who = np.full(clusters.count, -1)
        who[cluster] = person
        return who


def _rule_of_thumb(evidence: Evidence, wanted: Mask) -> Floats:
    odds = 14 * (evidence["similarity"] + evidence["best_pair"] - 0.84) + 0.35 * np.log(evidence["size_b"])
    odds += 8 * np.minimum(evidence["lead_over_people"] - 0.1, 0)
    odds -= 3 * ~evidence.pairs.clusters.usable[evidence.pairs.a]
    return np.where(wanted & evidence.pairs.open, odds, -np.inf)
