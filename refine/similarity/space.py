"""An album's faces, ready to compare."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from refine.arrays import Floats, Ints, Mask, dots
from refine.faces import Faces
from refine.similarity import hubs
from refine.similarity.kinds import FaceKinds
from refine.similarity.neighbours import nearest
from refine.similarity.quality import (
    blandness,
    good_length,
    good_score,
    junk_direction,
    passes_gate,
    poorness,
    relative_length,
    relative_score,
)
from refine.similarity.scale import Scale, fit_scale

NEIGHBOURS = 24
SURE_MATCH = 0.65
COPY, UNMATCHED = 0.92, 0.5
"""Faces this alike are copies of one shot; a face whose best match is less alike than that has none."""


class Norms(NamedTuple):
    """What is usual in the album. A part of it is judged by the norms of the whole."""

    good_length: float
    """The length of a good face's embedding; 0 where length says nothing of quality."""
    good_score: float
    blandness: float
    blandness_spread: float
    width: float
    """The median width of a face in pixels; 0 if unknown."""
    junk: list[float]
    """The direction of the detector's least sure faces; zeros if unknown."""
    strangers: int
    """Good faces with no close match. The more there are, the less a resemblance means."""
    matched: float
    """The share of good faces that have one. It is low in a set of portraits of different people."""


@dataclass(frozen=True)
class Space:
    faces: Faces
    unit: Floats
    """(n, d) embeddings of length 1, under the album's scale."""
    traits: Floats
    """(n, traits) what kind of face each is; no columns for an unknown model."""
    neighbours: Ints
    """(n, k) rows of each face's nearest faces, best first."""
    similarity: Floats
    """(n, k) similarity to those, on the common scale."""
    scale: Scale
    norms: Norms

    @cached_property
    def length(self) -> Floats:
        """Each embedding's length over a good one's; NaN where length says nothing of quality."""
        return relative_length(self.faces, self.norms.good_length)

    @cached_property
    def score(self) -> Floats:
        """Each detector score less a good face's; NaN where unknown."""
        return relative_score(self.faces, self.norms.good_score)

    @cached_property
    def usable(self) -> Mask:
        """Faces that pass the quality gate."""
        return self._hubness < hubs.UNUSABLE if self.blind else passes_gate(self.length, self.score)

    @cached_property
    def blind(self) -> bool:
        """Whether nothing shows the faces' quality: no known model, no detector score, no telling length."""
        return self.scale.kinds is None and not np.isfinite(np.fmax(self.length, self.score)).any()

    @cached_property
    def poorness(self) -> Floats:
        """From 0 for a clear face to 1 for one that the model can hardly read; a guess if `blind`."""
        return (self._hubness / hubs.POOR).clip(0, 1) if self.blind else poorness(self.length, self.score)

    @cached_property
    def _hubness(self) -> Floats:
        # In a part of an album, the faces that were not searched for have no neighbours.
        best = self.similarity.max(axis=1, initial=-1)
        return hubs.hubness(
            self.faces.embedding, np.flatnonzero((best > -1) & (best < SURE_MATCH)), self.scale
        )

    def between(self, i: Ints, j: Ints) -> Floats:
        """The similarity of faces `i[k]` and `j[k]`: about 0 for strangers of their kind, 1 for a copy."""
        return self.scale.rescale(dots(self.unit, i, self.unit, j), dots(self.traits, i, self.traits, j))


def ranked(scale: Scale, traits: Floats, rows: Ints, near: Ints, cosines: Floats) -> tuple[Ints, Floats]:
    """The (rows, k) nearest faces of `rows` and their similarities, best first, given their cosines."""
    levels = dots(traits, np.repeat(rows, near.shape[1]), traits, near.ravel()).reshape(near.shape)
    similarity = scale.rescale(cosines, levels)
    order = np.argsort(-similarity, axis=1, kind="stable")
    return np.take_along_axis(near, order, 1), np.take_along_axis(similarity, order, 1)


def build_space(faces: Faces, kinds: FaceKinds | None = None) -> Space:
    """`kinds` are used if the faces come from their model."""
    scale = fit_scale(faces, kinds)
    unit, traits = scale.project(faces.embedding), scale.traits(faces.embedding)
    neighbours, similarity = ranked(scale, traits, np.arange(len(faces)), *nearest(unit, NEIGHBOURS))
    bland = blandness(faces, scale.centre)
    widths = np.empty(0) if faces.box is None else faces.box[faces.box[:, 2] > 0, 2]
    copy = similarity >= COPY
    best_match = np.max(similarity, axis=1, where=~copy, initial=-1)
    length, score = good_length(faces, best_match), good_score(faces)
    scores = relative_score(faces, score)
    usable = passes_gate(relative_length(faces, length), scores)
    shots = 1 / (1 + copy.sum(axis=1))
    strangers = float(shots[usable & (best_match < UNMATCHED)].sum())
    norms = Norms(
        good_length=length,
        good_score=score,
        blandness=float(bland.mean()),
        blandness_spread=float(bland.std()),
        width=float(np.median(widths)) if len(widths) else 0.0,
        junk=junk_direction(unit, scores).tolist(),
        strangers=round(strangers),
        matched=1 - (strangers + 1) / (float(shots[usable].sum()) + 2),
    )
    return Space(faces, unit, traits, neighbours, similarity, scale, norms)
