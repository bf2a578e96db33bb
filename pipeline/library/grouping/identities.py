"""Decides which person each new cluster is, so that ids stay the same from one grouping to the next."""

import numpy as np

from refine.arrays import Ints


def identify(clusters: Ints, previous: Ints, name: Ints, tied: Ints, reserved: Ints, first_new: int) -> Ints:
    """Returns each face's person id, shape (faces,). So are the first four arguments, with -1 for none.

    A cluster takes the id of the named person among its faces (`name`), else of a person that a decision ties
    them to (`tied`), else of the `previous` person with whom it shares the most faces, unless that id is
    `reserved`. The other clusters get ids from `first_new` up, the largest first.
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
