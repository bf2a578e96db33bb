"""Making one round's merges so that no chain of them breaks a constraint."""

import numpy as np

from refine.arrays import Floats, Ints, Mask, components, run_starts
from refine.constraints.rules import Constraints
from refine.context.clusters import Clusters


def join(clusters: Clusters, a: Ints, b: Ints, odds: Floats, constraints: Constraints) -> tuple[Ints, Mask]:
    """New labels after each `a` joins its `b`, and which of those merges were made. No `a` repeats.

    Where merges clash, the less sure one waits for the next round, to be judged on what is known by then.
    """
    merged, made = _without_clashes(clusters, a, b, odds, constraints)
    # Clashes can undo every merge of a tangle, and would do so in each round. Its surest then goes alone.
    tangle = components(clusters.count, a, b)[a]
    stuck = np.flatnonzero(~np.isin(tangle, tangle[made]))
    if len(stuck):
        stuck = stuck[np.lexsort((-odds[stuck], tangle[stuck]))]
        tried = np.r_[np.flatnonzero(made), stuck[run_starts(tangle[stuck])]]
        merged, made[tried] = _without_clashes(clusters, a[tried], b[tried], odds[tried], constraints)
    return merged, made


def _without_clashes(
    clusters: Clusters, a: Ints, b: Ints, odds: Floats, constraints: Constraints
) -> tuple[Ints, Mask]:
    home, sureness = np.full(clusters.count, -1), np.full(clusters.count, np.inf)
    home[a], sureness[a] = b, odds
    label = clusters.label
    while True:
        moving = np.flatnonzero(home >= 0)
        group = components(clusters.count, moving, home[moving])
        merged = group[label]
        i, j = label[constraints.shared_photos(merged)].T
        # The classifier has already weighed a photo shared by the two sides of one merge.
        unweighed = np.column_stack([i, j])[(home[i] != j) & (home[j] != i)]
        broken = np.vstack([constraints.broken_decisions(merged), constraints.broken_journeys(merged)])
        i, j = np.vstack([unweighed, label[broken]]).T
        weaker = np.where(sureness[i] <= sureness[j], i, j)[i != j]
        if not len(weaker):
            return merged, home[a] >= 0
        home[weaker], sureness[weaker] = -1, np.inf
