"""The near misses, ranked by how many faces a yes would put right."""

import numpy as np
from scipy.special import expit

from refine.arrays import Floats, Mask, run_starts
from refine.cues import CUES, FEATURES
from refine.loop import MergeLoop
from refine.results import Suggestion

MOST = 2000
LEAST_LOG_ODDS = -4.0
"""Under a chance of about 1 in 50, a question wastes the user's time."""
FOR_EACH = 2
"""A cluster is asked about its best partners only."""


def suggest(loop: MergeLoop, sources: Mask) -> tuple[Suggestion, ...]:
    """Suggestions for the clusters that hold one of `sources`."""
    clusters, found = loop.clusters, []
    for evidence, odds in loop.judged(sources):
        near = np.flatnonzero(odds > LEAST_LOG_ODDS)
        near = near[np.lexsort((-odds[near], evidence.pairs.a[near]))]
        starts = run_starts(evidence.pairs.a[near])
        near = near[np.arange(len(near)) - np.repeat(starts, np.diff(starts, append=len(near))) < FOR_EACH]
        found.append(
            (evidence.pairs.a[near], evidence.pairs.b[near], expit(odds[near]), evidence.matrix[near])
        )
    if not found:
        return ()
    a, b, confidence, matrix = (np.concatenate(column) for column in zip(*found, strict=True))
    # What the merge adds to B-cubed recall, summed over faces.
    gain = confidence * 2 / (1 / clusters.size[a] + 1 / clusters.size[b])
    order = np.argsort(-gain, kind="stable")
    order = order[clusters.first_of_each_pair(a[order], b[order])][:MOST]
    first, second = clusters.typical[a].tolist(), clusters.typical[b].tolist()
    return tuple(
        Suggestion(
            first[k], second[k], float(confidence[k]), float(gain[k]), tuple(findings(matrix[k]).values())
        )
        for k in order
    )


def findings(evidence: Floats) -> dict[str, str]:
    """What each cue has to say of one pair, in plain words."""
    features = dict(zip(FEATURES, evidence.tolist(), strict=True))
    return {name: words for name, cue in CUES.items() if (words := cue.finding(features))}
