"""What holds for an album whatever its clusters are: the timeline, the scenes and the copies."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refine.arrays import Floats, Ints, components, ranks, with_singletons
from refine.context.clocks import common_time
from refine.context.scenes import centred_unit, find_scenes
from refine.faces import Faces
from refine.settings import Settings
from refine.similarity.space import COPY, Space

BURST, BURST_SECONDS = 0.78, 5.0
"""Faces this alike and this few seconds apart are one shot."""
REPEAT = 0.98
"""Two faces this alike in one photo are one face, listed twice."""
ONE_PHOTO = 12
"""More faces than this in one second may come from a clock that stands still."""
BESIDE = np.array([-1, 1, -2, 2, -3, 3])
"""A face's companions are those at these places from it, left to right, which bounds the cost of a crowd."""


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

    @cached_property
    def companions(self) -> Ints:
        """(n, 6) rows of the faces beside each face in its photo, or -1."""
        box, count = self.faces.box, len(self)
        order = np.lexsort((self.tick if box is None else box[:, 0], self.photo))
        place = np.arange(count)[:, None] + BESIDE
        beside = order.take(place, mode="clip")
        there = (place >= 0) & (place < count) & (self.photo[beside] == self.photo[order, None])
        companions = np.empty((count, len(BESIDE)), np.int32)
        companions[order] = np.where(there & self.settings.uses("cooccurrence"), beside, -1)
        return companions

    @cached_property
    def likeness(self) -> Floats:
        """(n, 6) each face's similarity to its `companions`, or NaN."""
        likeness = np.full(self.companions.shape, np.nan, np.float32)
        face, side = np.nonzero(self.companions >= 0)
        likeness[face, side] = self.space.between(face, self.companions[face, side])
        return likeness

    @cached_property
    def looks(self) -> dict[str, Floats]:
        """`clothing`, `attributes`, `head` and `torso`, where given and switched on.

        Each is (n, d): unit vectors around the album's own mean, with NaN for unknown rows.
        """
        faces, uses, found = self.faces, self.settings.uses, {}
        if faces.clothing is not None and uses("clothing"):
            # Square roots keep a histogram's largest bin from drowning the rest.
            found["clothing"] = np.sign(faces.clothing) * np.sqrt(np.abs(faces.clothing))
        if faces.attributes is not None and uses("attributes"):
            seen = faces.attributes[np.isfinite(faces.attributes).all(axis=1)]
            found["attributes"] = faces.attributes / (seen.std(axis=0) + 1e-6 if len(seen) else 1)
        if faces.appearance is not None and uses("appearance") and faces.appearance.shape[1] > 1:
            found["head"], found["torso"] = np.array_split(faces.appearance, 2, axis=1)
        looks = {name: centred_unit(vectors) for name, vectors in found.items()}
        return {name: vectors for name, vectors in looks.items() if np.isfinite(vectors).any()}


def build_album(space: Space, clusters: Ints, settings: Settings) -> Album:
    """`clusters`, numbered from 0, only serve to align the cameras' clocks."""
    faces, count = space.faces, len(space.faces)
    photo = with_singletons(_photos_by_time(faces) if faces.photo is None else faces.photo)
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


def _photos_by_time(faces: Faces) -> Ints:
    """For a table without photos: a number for each second of each camera, or -1 where that is unsure.

    Two people side by side would otherwise look like one person in two shots of the same moment.
    """
    photo = np.full(len(faces), -1)
    if faces.taken_at is not None and (faces.taken_at % 60 > 0).mean() > 0.5:
        rows = np.flatnonzero(faces.taken_at % 86400 > 0)
        camera = np.zeros(len(faces)) if faces.camera is None else faces.camera
        moment = np.unique(faces.taken_at[rows] + 1j * camera[rows], return_inverse=True)[1]
        photo[rows] = np.where(np.bincount(moment)[moment] <= ONE_PHOTO, moment, -1)
    return photo


def _without_repeats(space: Space, photo: Ints) -> Ints:
    """A repeated face goes to a copy of its photo, where it does not stand beside itself."""
    i, rank = np.nonzero((space.similarity >= REPEAT) & (photo[space.neighbours] == photo[:, None]))
    if not len(i):
        return photo
    face, repeat = components(len(photo), i, space.neighbours[i, rank]), np.empty(len(photo), np.int64)
    repeat[np.argsort(face, kind="stable")] = ranks(np.bincount(face))[1]
    return with_singletons(repeat * len(photo) + photo)
