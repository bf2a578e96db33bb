"""The part of a large album that bears on a few of its faces."""

import numpy as np

from refine.arrays import Floats, Ints, distinct, ranks
from refine.faces import Faces, Known
from refine.similarity.calibration import Calibration
from refine.similarity.neighbours import nearest_to
from refine.similarity.space import NEIGHBOURS, Space, ranked

CONTENDERS, LEAST_ALIKE = 8, 0.25
"""The clusters of this many of each face's nearest faces are drawn in, if they are at least this alike."""
SAMPLE = 24
"""This many faces stand for a larger cluster."""
ALONG = np.arange(-12, 13)
"""Steps along the timeline to the faces that are drawn in for their context."""


class Vicinity:
    """Only the faces that are `search`ed for get neighbours, so only they can be judged."""

    def __init__(self, faces: Faces, calibration: Calibration) -> None:
        self.faces, self.calibration = faces, calibration
        self.unit = calibration.scale.project(faces.embedding)
        self.traits = calibration.scale.traits(faces.embedding)
        width = min(NEIGHBOURS, len(faces) - 1)
        self.focus, self.near = np.empty(0, np.int64), np.empty((0, width), np.int64)
        self.similarity: Floats = np.empty((0, width), np.float32)

    def search(self, rows: Ints) -> None:
        found = nearest_to(self.unit, rows, NEIGHBOURS)
        near, similarity = ranked(self.calibration.scale, self.traits, rows, *found)
        self.focus, self.near = np.append(self.focus, rows), np.vstack([self.near, near])
        self.similarity = np.vstack([self.similarity, similarity])

    def contenders(self) -> Ints:
        return distinct(self.near[:, :CONTENDERS][self.similarity[:, :CONTENDERS] > LEAST_ALIKE])

    def part(self, label: Ints, known: Known, also: Ints) -> tuple[Ints, Space, Known]:
        """The rows that bear on the faces searched for, and those faces and decisions on their own."""
        faces, chosen = self.faces, np.zeros(len(self.faces), bool)
        for rows in (self.focus, self.near, also, self._context(), known.different, _deciders(label, known)):
            chosen[rows] = True
        chosen[_samples(label, distinct(label[self.contenders()]))] = True
        rows, place = np.flatnonzero(chosen), np.cumsum(chosen) - 1

        neighbours = np.repeat(np.arange(len(rows))[:, None], self.near.shape[1], axis=1)
        similarity = np.full(neighbours.shape, -1, np.float32)
        neighbours[place[self.focus]], similarity[place[self.focus]] = place[self.near], self.similarity
        scale, norms = self.calibration.scale, self.calibration.norms
        space = Space(
            faces.take(rows), self.unit[rows], self.traits[rows], neighbours, similarity, scale, norms
        )
        return rows, space, known.take(rows, place)

    def _context(self) -> Ints:
        """The faces in the same photos, and those just before and after."""
        photo, taken_at, found = self.faces.photo, self.faces.taken_at, [self.focus]
        if photo is not None:
            found.append(np.flatnonzero(np.isin(photo, photo[self.focus]) & (photo >= 0)))
        if taken_at is not None:
            timeline, times = np.argsort(taken_at), taken_at[self.focus]
            place = np.searchsorted(taken_at[timeline], times[np.isfinite(times)])
            found.append(timeline.take(place[:, None] + ALONG, mode="clip").ravel())
        return np.concatenate(found)


def _samples(label: Ints, clusters: Ints) -> Ints:
    rows = np.flatnonzero(np.isin(label, clusters))
    rows = rows[np.argsort(label[rows], kind="stable")]
    size = np.bincount(label)[clusters]
    taken = np.minimum(size, SAMPLE)
    owner, rank = ranks(taken)
    return np.asarray(rows[(np.cumsum(size) - size)[owner] + rank * size[owner] // taken[owner]])


def _deciders(label: Ints, known: Known) -> Ints:
    """One face for each decision on each cluster."""
    found = [np.empty(0, np.int64)]
    for codes in (known.name, known.same):
        if codes is not None:
            rows = np.flatnonzero(codes >= 0)
            found.append(rows[np.unique(codes[rows] * len(label) + label[rows], return_index=True)[1]])
    return np.concatenate(found)
