"""Nobody is in two distant places at nearly one time."""

import numpy as np

from refine.arrays import Ints, Mask, consecutive, distinct, with_singletons
from refine.context.album import Album
from refine.context.scenes import DAY, HOUR, kilometres

TOP_SPEED, POSITION_ERROR = 1000.0, 100.0
"""An airliner in km/h, and the kilometres that a stale position may be off."""
CLOCK_ERROR = 1.0
"""Hours that two cameras' clocks may still disagree."""
STUCK = 20
"""More photos than this in one second come from a clock that stands still."""


class Journeys:
    def __init__(self, album: Album) -> None:
        self.album, faces = album, album.faces
        self.trusted = np.zeros(len(album), bool)
        """Faces whose time and place can be relied on."""
        if faces.latitude is None or faces.longitude is None or not album.settings.uses("constraints"):
            return
        self.trusted = np.isfinite(album.time + faces.latitude + faces.longitude)
        rows = album.timeline[self.trusted[album.timeline]]
        moment = np.unique(album.time[rows], return_inverse=True)[1]
        photos = np.bincount(distinct(moment * len(album) + album.photo[rows]) // len(album))
        self.trusted[rows[photos[moment] > STUCK]] = False
        if faces.camera is not None:
            # A camera that makes an impossible journey itself has a wrong clock or position that day.
            legs = self.broken(with_singletons(faces.camera))
            day = faces.camera + (faces.camera.max() + 1.0) * (album.time // DAY)
            self.trusted &= ~(np.isin(day, day[legs]) & (faces.camera >= 0))

    def impossible(self, i: Ints, j: Ints) -> Mask:
        faces = self.album.faces
        hours = np.abs(self.album.time[i] - self.album.time[j]) / HOUR
        if faces.camera is not None:
            hours = hours + CLOCK_ERROR * (faces.camera[i] != faces.camera[j])
        return (
            self.trusted[i] & self.trusted[j] & (kilometres(faces, i, j) > POSITION_ERROR + TOP_SPEED * hours)
        )

    def broken(self, label: Ints) -> Ints:
        """(m, 2) faces that follow each other under one label, too far apart for the time between them."""
        rows = self.album.timeline[self.trusted[self.album.timeline]]
        legs = consecutive(rows[np.argsort(label[rows], kind="stable")], label)
        return np.asarray(legs[self.impossible(legs[:, 0], legs[:, 1])])
