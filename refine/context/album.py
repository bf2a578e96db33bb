"""What holds for an album whatever its clusters are: the timeline, the scenes and the copies."""

from dataclasses import dataclass

import numpy as np

from refine.arrays import Floats, Ints, components, ranks, with_singletons
from refine.context.clocks import common_time
from refine.context.scenes import find_scenes
from refine.faces import Faces
from refine.settings import Settings
from refine.similarity.space import COPY, Space

BURST, BURST_SECONDS = 0.78, 5.0
"""Faces this alike and this few seconds apart are one shot."""
REPEAT = 0.98
"""Two faces this alike in one photo are one face, listed twice."""


@dataclass(frozen=True)
class Album:
    space: Space
    settings: Settings
    photo: Ints
    """Photos numbered from 0; a face with no photo has one to itself."""
    time: Floats
    """Seconds on the common clock; NaN where the time of day is unknown."""
    date: Floats
    """Like `time`, but also where only the day is known."""
    timeline: Ints
    """The rows in order of `date`, undated last."""
    tick: Ints
    """Each face's place in `timeline`."""
    scene: Ints
    event: Ints
    shot: Ints
    """Copies and bursts of one face share a number."""
    weight: Floats
    """Each face's share of its shot, so that a shot counts as one piece of evidence."""

    @property
    def faces(self) -> Faces:
        return self.space.faces

    def __len__(self) -> int:
        return len(self.photo)


def build_album(space: Space, clusters: Ints, settings: Settings) -> Album:
    """`clusters`, numbered from 0, only serve to align the cameras' clocks."""
    faces, count = space.faces, len(space.faces)
    photo = np.arange(count) if faces.photo is None else with_singletons(faces.photo)
    photo = _without_repeats(space, photo)
    time = common_time(faces, clusters)
    date = time if faces.taken_at is None else np.where(np.isnan(time), faces.taken_at, time)
    timeline = np.lexsort((space.unit[:, 0], photo, date))
    tick = np.empty(count, np.int64)
    tick[timeline] = np.arange(count)

    i, rank = np.nonzero(space.similarity >= BURST)
    j = space.neighbours[i, rank]
    burst = (np.abs(time[i] - time[j]) <= BURST_SECONDS) & settings.uses("scene")
    copy = ((space.similarity[i, rank] >= COPY) | burst) & (photo[i] != photo[j])
    shot = components(count, i[copy], j[copy])
    weight = (1 / np.bincount(shot)[shot]).astype(np.float32)
    return Album(space, settings, photo, time, date, timeline, tick, *find_scenes(faces, time), shot, weight)


def _without_repeats(space: Space, photo: Ints) -> Ints:
    """A repeated face goes to a copy of its photo, where it does not stand beside itself."""
    i, rank = np.nonzero((space.similarity >= REPEAT) & (photo[space.neighbours] == photo[:, None]))
    if not len(i):
        return photo
    face, repeat = components(len(photo), i, space.neighbours[i, rank]), np.empty(len(photo), np.int64)
    repeat[np.argsort(face, kind="stable")] = ranks(np.bincount(face))[1]
    return with_singletons(repeat * len(photo) + photo)
