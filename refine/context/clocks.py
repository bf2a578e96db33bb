"""One timeline for cameras whose clocks disagree."""

import numpy as np

from refine.arrays import Floats, Ints, run_starts
from refine.faces import Faces

SHIFTS = np.arange(-25 * 3600, 25 * 3600 + 1, 120.0)
"""Clock errors to try: any time zone, and a day off."""
MOMENT = 150.0
"""Seconds within which two cameras tend to catch the same person."""
CAMERAS, WITNESSES = 24, 300
"""The most used cameras are aligned, each on this many of its faces."""


def common_time(faces: Faces, clusters: Ints) -> Floats:
    """Seconds on one clock for all cameras; NaN where the time of day is unknown."""
    if faces.taken_at is None:
        return np.full(len(faces), np.nan)
    time = np.array(faces.taken_at, float)
    if faces.day_only is not None:
        time[faces.day_only] = np.nan
    if faces.utc_offset is not None:
        time -= 60 * _offsets(faces, time, faces.utc_offset)
    if faces.camera is None:
        return time
    witness = np.isfinite(time) & (faces.camera >= 0) & (np.bincount(clusters)[clusters] > 1)
    cameras, counts = np.unique(faces.camera[witness], return_counts=True)
    ranked = cameras[np.argsort(-counts, kind="stable")[:CAMERAS]]
    # Each cluster gets a stretch of the axis to itself, so one sorted array serves them all.
    span = np.ptp(time[witness]) + 4 * SHIFTS[-1] if witness.any() else 0
    aligned = np.empty(0)
    for camera in ranked:
        own = np.unique((time + span * clusters)[witness & (faces.camera == camera)])
        shift = _clock_error(own[:: 1 + len(own) // WITNESSES], aligned) if len(aligned) else 0.0
        time[faces.camera == camera] += shift
        aligned = np.union1d(aligned, own + shift)
    return time


def _offsets(faces: Faces, time: Floats, offset: Floats) -> Floats:
    """Each face's minutes east of UTC, borrowed where it has none from the nearest photo with a local zone.

    A camera borrows once a day, from itself if it gave a zone that day, so that its own shots stay in step.
    """
    lends = np.isfinite(time + offset) & (True if faces.in_utc is None else ~faces.in_utc)
    if not lends.any():
        return np.nan_to_num(offset)
    known = np.flatnonzero(lends)[np.argsort(time[lends], kind="stable")]
    middles = (time[known][1:] + time[known][:-1]) / 2
    camera = np.zeros(len(time), int) if faces.camera is None else faces.camera
    outing = np.unique(np.nan_to_num(time) // 86400 * (camera.max() + 2) + camera, return_inverse=True)[1]
    order = np.lexsort((time, ~lends, outing))
    borrower = order[run_starts(outing[order])][outing]
    borrowed = np.where(
        lends[borrower], offset[borrower], offset[known][np.searchsorted(middles, time[borrower])]
    )
    return np.where(np.isfinite(offset), offset, borrowed)


def _clock_error(own: Floats, aligned: Floats) -> float:
    """The shift under which this camera sees people when the others do, if one stands out."""
    moved = own + SHIFTS[:, None]
    after = np.searchsorted(aligned, moved).clip(max=len(aligned) - 1)
    gap = np.minimum(np.abs(aligned[after] - moved), np.abs(aligned[np.maximum(after - 1, 0)] - moved))
    fit = np.exp(-gap / MOMENT).sum(axis=1)
    best = int(fit.argmax())
    elsewhere = fit[np.abs(SHIFTS - SHIFTS[best]) > 3 * 3600].max()
    return float(SHIFTS[best]) if fit[best] > 1.25 * max(fit[len(SHIFTS) // 2], elsewhere) + 2 else 0.0
