"""The near misses, ranked by how many faces a yes would put right."""

import numpy as np

from refine.arrays import Mask, chance, places_in_runs
from refine.merging.loop import MergeLoop
from refine.merging.reasons import NOTHING, verdicts
from refine.results import CueVerdict, Suggestion

MOST = 2000
LEAST_LOG_ODDS = -4.0
"""Under a chance of about 1 in 50, a question wastes the user's time."""
FOR_EACH = 2
"""A cluster is asked about its best partners only."""
WORTH_SAYING = 0.25
"""Log-odds under which a cue is left out of the reasons."""


def suggest(loop: MergeLoop, sources: Mask) -> tuple[Suggestion, ...]:
    """Suggestions for the clusters that hold one of `sources`."""
    clusters, found = loop.clusters, []
    for pairs, inputs, odds in loop.judged(sources):
        near = np.flatnonzero(odds > LEAST_LOG_ODDS)
        near = near[np.lexsort((-odds[near], pairs.a[near]))]
        near = near[places_in_runs(pairs.a[near]) < FOR_EACH]
        found.append((pairs.a[near], pairs.b[near], chance(odds[near]), inputs[near]))
    if not found:
        return ()
    a, b, confidence, inputs = (np.concatenate(column) for column in zip(*found, strict=True))
    # What the merge adds to B-cubed recall, summed over faces.
    gain = confidence * 2 / (1 / clusters.size[a] + 1 / clusters.size[b])
    order = np.argsort(-gain, kind="stable")
    order = order[clusters.first_of_each_pair(a[order], b[order])][:MOST]
    columns = (clusters.typical[a], clusters.typical[b], confidence, gain)
    reasons = map(_reasons, verdicts(loop.classifier, inputs[order]))
    return tuple(map(Suggestion, *(column[order].tolist() for column in columns), reasons))


def _reasons(said: list[CueVerdict]) -> tuple[str, ...]:
    """The faces, then what speaks for one person, then what speaks against."""
    face, *context = said
    context = [each for each in context if each.cue != "album" and each.finding != NOTHING]
    context = [each for each in context if abs(each.weight) > WORTH_SAYING]
    return tuple(each.finding for each in (face, *sorted(context, key=lambda each: -each.weight)))
