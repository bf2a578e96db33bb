"""Calls `refine` on a snapshot of the library."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from facekin.pipeline.library.grouping.snapshot import Snapshot
from refine.arrays import by_size
from refine.results import Grouping
from refine.settings import Settings


def refine_snapshot(
    before: Snapshot, settings: Settings, calibration: str | None, workers: int | None
) -> Grouping:
    """A whole grouping or, given the last one's calibration, an incremental one."""
    if not len(before.ids):
        return Grouping.empty()
    if calibration is None:
        from refine.grouping import group_faces

        job = partial(group_faces, before.faces, settings, before.known)
    else:
        from refine.incremental import extend_grouping

        previous = by_size(np.where(before.placed, before.person, -1))
        job = partial(
            extend_grouping, before.faces, previous, ~before.placed, calibration, settings, before.known
        )
    with threadpool_limits(workers):
        return job()
