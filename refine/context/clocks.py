"""One timeline for cameras whose clocks disagree."""

import numpy as np

from refine.arrays import Floats, Ints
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
        time -= 60 * _offsets(time, faces.utc_offset)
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


def _offsets(time: Floats, offset: Floats) -> Floats:
    """A photo without an offset is taken to be in the zone of the last photo that has one."""
    known = np.flatnonzero(np.isfinite(time + offset))
    if not len(known):
        return np.zeros(len(time))
    known = known[np.argsort(time[known])]
    middles = (time[known][1:] + time[known][:-1]) / 2
    return np.where(np.isfinite(offset), offset, offset[known][np.searchsorted(middles, time)])


def _clock_error(own: Floats, aligned: Floats) -> float:
    """The shift under which this camera sees people when the others do, if one stands out."""
    moved = own + SHIFTS[:, None]
    after = np.searchsorted(aligned, moved).clip(max=len(aligned) - 1)
    gap = np.minimum(np.abs(aligned[after] - moved), np.abs(aligned[np.maximum(after - 1, 0)] - moved))
    fit = np.exp(-gap / MOMENT).sum(axis=1)
    best = int(fit.argmax())
    elsewhere = fit[np.abs(SHIFTS - SHIFTS[best]) > 3 * 3600].max()
    return float(SHIFTS[best]) if fit[best] > 1.25 * max(fit[len(SHIFTS) // 2], elsewhere) + 2 else 0.0
