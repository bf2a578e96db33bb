"""The near misses, ranked by how many faces a yes would put right."""

import numpy as np

from refine.arrays import Floats, Ints, Mask, chance, places_in_runs
from refine.classifier.inputs import Evidence
from refine.merging.loop import MergeLoop
from refine.merging.reasons import NOTHING, verdicts
from refine.results import CueVerdict, Suggestion

WIDE_BELOW = 20_000
"""Faces. With more, the likely merges alone are more than anyone would review."""
MOST, MOST_PER_FACE = 3000, 0.1
"""The larger of the two limits holds."""
LEAST_LOG_ODDS = -6.0
"""A chance of 1 in 400. A tile in a grid costs only a glance, and context misses what a person sees."""
FOR_EACH = 8
"""A cluster is asked about its best partners only."""
WORTH_SAYING = 0.25
"""Log-odds under which a cue is left out of the reasons."""


def suggest(loop: MergeLoop, sources: Mask) -> tuple[Suggestion, ...]:
    """Suggestions for the clusters that hold one of `sources`."""
    clusters = loop.clusters
    found = loop.judged(sources, _near_misses, wide=bool(sources.sum() < WIDE_BELOW))
    if not found:
        return ()
    a, b, confidence, inputs = (np.concatenate(column) for column in zip(*found, strict=True))
    # What the merge adds to B-cubed recall, summed over faces.
    gain = confidence * 2 / (1 / clusters.size[a] + 1 / clusters.size[b])
    order = np.argsort(-gain, kind="stable")
    order = order[clusters.first_of_each_pair(a[order], b[order])][
        : max(MOST, int(MOST_PER_FACE * len(sources)))
    ]
    columns = (clusters.typical[a], clusters.typical[b], confidence, gain)
    reasons = map(_reasons, verdicts(loop.classifier, inputs[order]))
    return tuple(map(Suggestion, *(column[order].tolist() for column in columns), reasons))


def _near_misses(evidence: Evidence, odds: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """Each cluster's best pairs: their clusters, chances and features."""
    a, b = evidence.pairs.a, evidence.pairs.b
    near = np.flatnonzero(odds > LEAST_LOG_ODDS)
    near = near[np.lexsort((-odds[near], a[near]))]
    near = near[places_in_runs(a[near]) < FOR_EACH]
    return a[near], b[near], chance(odds[near]), evidence.matrix[near]


def _reasons(said: list[CueVerdict]) -> tuple[str, ...]:
    """The reasons in words: the faces, then what speaks for one person, then what speaks against."""
    face, *context = said
    context = [each for each in context if each.cue != "album" and each.finding != NOTHING]
    context = [each for each in context if abs(each.weight) > WORTH_SAYING]
    return tuple(each.finding for each in (face, *sorted(context, key=lambda each: -each.weight)))
