"""Decides which person each new cluster is, so that ids stay the same from one grouping to the next."""

import numpy as np

from refine.arrays import Ints


def identify(clusters: Ints, previous: Ints, name: Ints, tied: Ints, reserved: Ints, first_new: int) -> Ints:
    """Each face's person, given its cluster and its `previous` person; -1 is none throughout.

    A cluster is the person that `name` gives its faces, else one they are `tied` to, else the one it shares
    the most faces with, unless that id is `reserved`. The rest get new ids, the largest cluster first.
    """
    person = np.full(int(clusters.max(initial=-1)) + 2, -1)
    bound = np.union1d(tied, reserved)
    taken: set[int] = set()
    for claims in (name, tied, np.where(np.isin(previous, bound), -1, previous)):
        rows = (claims >= 0) & (clusters >= 0)
        pairs, shared = np.unique(claims[rows] * len(person) + clusters[rows], return_counts=True)
        claimants, claimed = np.divmod(pairs[np.argsort(-shared, kind="stable")], len(person))
        for claimant, cluster in zip(claimants.tolist(), claimed.tolist(), strict=True):
            if claimant not in taken and person[cluster] < 0:
                person[cluster] = claimant
                taken.add(claimant)
    present, first, sizes = np.unique(clusters, return_index=True, return_counts=True)
    present = present[np.lexsort((first, -sizes))]
    unclaimed = present[(present >= 0) & (person[present] < 0)]
    person[unclaimed] = first_new + np.arange(len(unclaimed))
    return np.where((name >= 0) & (clusters >= 0), name, person[clusters])
