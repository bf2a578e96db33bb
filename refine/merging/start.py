"""Where merging starts: the base clusters, bent to the user's decisions and the constraints."""

import numpy as np

from refine.arrays import Ints, Mask, distinct, united, with_singletons
from refine.constraints.rules import Constraints
from refine.errors import InputError
from refine.faces import Known

FEW_OFFENDERS = 0.1
"""Up to this share of a cluster can be put out for sharing photos; more means two people, or twins."""


def start_clusters(base: Ints, known: Known, constraints: Constraints, *, trusted: bool) -> Ints:
    """A cluster that breaks a rule comes apart, for the merge loop to rebuild. A `trusted` base, such as the
    user's own, yields only to their decisions."""
    excluded = known.left_out(len(base))
    base = with_singletons(np.where(excluded, -1, base))
    bonds = [np.where(excluded, -1, codes) for codes in (known.name, known.same) if codes is not None]
    bound = united([np.arange(len(base)), *bonds])
    for i, j in constraints.broken_decisions(bound)[:1]:
        raise InputError(f"rows {i + 1} and {j + 1} are given both as one person and as two")

    loose = np.zeros(len(base), bool)
    if not trusted:
        loose[constraints.shared_photos(base).ravel()] = True
        loose |= (np.bincount(base, loose) > FEW_OFFENDERS * np.bincount(base))[base]
        loose |= _holding(base, constraints.broken_journeys(base))
    # One pair kept apart says little of the rest of its cluster, so at first only its two faces are put out.
    label, apart = united([np.where(loose, -1, base), bound]), constraints.different
    loose[apart[label[apart[:, 0]] == label[apart[:, 1]]]] = True
    loose[constraints.unborn(label)[:, 0]] = True
    label = united([np.where(loose, -1, base), bound])
    loose |= _holding(label, constraints.broken_decisions(label))
    return united([np.where(loose, -1, base), bound])


def _holding(label: Ints, offenders: Ints) -> Mask:
    return np.isin(label, distinct(label[offenders[:, 0]]))
