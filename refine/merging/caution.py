"""How sure the classifier must be before two clusters merge."""

import numpy as np

from refine.arrays import Floats, Ints
from refine.context.clusters import Clusters

STAKE = 0.15
"""A merge needs this much more log-odds for each doubling of its smaller side, up to 16 shots."""
EACH_MISSING_SIGN = 0.3
"""And this for each sign of quality, embedding length or detector score, that an unknown model lacks."""
BOTH_POOR = 4.0
"""And this if both sides' faces are poor, since models find poor faces alike. The prior can judge those by
itself only if it has their times, and knows the model or can tell their quality by their length."""
BEYOND_DOUBT = 0.58, 0.68
"""Between these mean similarities the last two fade away, unless neither side passes the quality gate."""


def needed_odds(clusters: Clusters, a: Ints, b: Ints) -> Floats:
    """The log-odds at which clusters `a[k]` and `b[k]` merge."""
    smaller = np.minimum(clusters.weight[a], clusters.weight[b]).clip(1, 16)
    album, space = clusters.album, clusters.album.space
    unreadable = space.scale.kinds is None and not space.norms.good_length
    timed = np.isfinite(album.time) & album.settings.uses("scene")
    poor = clusters.mean(space.poorness * (unreadable | ~timed))
    doubt = BOTH_POOR * np.minimum(poor[a], poor[b]) + EACH_MISSING_SIGN * (unreadable + space.blind)
    doubt *= np.interp(
        clusters.mean_similarity(a, b) * (clusters.usable[a] | clusters.usable[b]), BEYOND_DOUBT, (1, 0)
    )
    return np.asarray(np.log(album.settings.wrong_merge_cost) + STAKE * np.log2(smaller) + doubt)
