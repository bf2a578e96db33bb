"""The bootstrap: a classifier fitted to the album's own people, which votes on where each face belongs.

It is kernel ridge regression from a face, its head, its clothes and its time to the clusters of the moment,
with each face judged by a fit that leaves it out. That vote is a weighted sum of the other faces' clusters,
and the weights do not depend on the clusters. So they are found once, as each face's links, and every merge
and every decision changes the votes at no cost. A link is strong where two faces share what the faces around
them do not, so uniforms, or one room's light, count for little.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import ClassVar

import numpy as np
from scipy.linalg import lapack

from refine.arrays import Floats, Ints, dots, ratio, unit_rows
from refine.classifier.whitening import whitened
from refine.context.album import Album
from refine.context.clusters import Clusters
from refine.context.pairs import Features, Pairs
from refine.context.scenes import HOUR
from refine.cues.cue import Cue, Measure
from refine.similarity.exact import in_parallel, largest

WEIGHTS = {
    "face": (0.5, 0.8),
    "head": (0.36, 0.7),
    "torso": (0.2, 0.5),
    "clothing": (0.4, 1.3),
    "attributes": (0.14, 0.18),
}
"""Each cosine's weight in the kernel: at any distance in time, and in addition at one moment."""
FACE_SQUARED, ANYONE, AT_ONE_MOMENT = 2.5, 0.2, 0.7
"""The weights of the faces' squared cosine and of two constants. All were fitted to leave-one-out error."""
FADING = 6 * HOUR
RIDGE = 0.35
UNCENTRED = 50
"""Faces are taken around their mean, shrunk by this pseudo-count."""
WHITENED = ("face", "head", "attributes")
LINKS = 24
"""The links kept for each face, strongest first whatever their sign."""
WHOLE_BELOW, LARGE = 1200, 20_000
STRETCH, LARGE_STRETCH, MARGIN = 900, 320, 32
"""A larger album is fitted in stretches of its timeline, each with a margin, so that time stays linear."""


class Bootstrap(Cue):
    FEATURES: ClassVar = {
        "vote": "the share of the vote on a's faces that goes to b, with a's own faces left out",
        "vote_lead": "its lead over the best rival's",
        "vote_within": "the share that a's faces give to each other",
        "vote_spent": "the share that goes to clusters of several shots, other than a",
        "vote_of_mates": "the best vote for b among the other faces in a's photos",
        "vote_relayed": "the vote that reaches b by way of other lone faces",
        "best_link": "the strongest single link from a to b",
        "novelty": "how little of a's faces the other faces explain",
        **{f"fitted_{name}": f"the cosine of the mean {name} vectors, whitened" for name in WHITENED},
        "fitted_lead": "the lead of the first of these over the best rival's",
        "fitted_sum_lead": "likewise for a sum of them all",
    }

    def __init__(self, album: Album) -> None:
        super().__init__(album)
        count = len(album)
        width = min(LINKS, count)
        self.linked: Ints = np.repeat(np.arange(count, dtype=np.int32)[:, None], width, axis=1)
        """(faces, links) rows."""
        self.strength: Floats = np.zeros((count, width), np.float32)
        self.novelty: Floats = np.full(count, np.nan, np.float32)
        # One face stands for each shot, or a face's copies would take its whole vote.
        first = np.unique(album.shot[album.timeline], return_index=True)[1]
        in_parallel(self._fit, list(_stretches(album, album.timeline[np.sort(first)])))
        stand_in = album.timeline[first][album.shot]
        self.linked, self.strength = self.linked[stand_in], self.strength[stand_in]
        self.novelty = self.novelty[stand_in]

    def _fit(self, stretch: tuple[Ints, slice]) -> None:
        rows, core = stretch
        kernel = _kernel(self.album, rows)
        own = kernel.diagonal()[core].copy()
        factor, _ = lapack.spotrf(kernel.T, overwrite_a=True)
        half, _ = lapack.spotri(factor, overwrite_c=True)
        inverse, precision = (half + half.T)[core], half.diagonal()[core]
        inverse[np.arange(len(inverse)), np.arange(len(rows))[core]] = 0
        width = min(self.linked.shape[1], len(rows))
        columns, _ = largest(np.abs(inverse), width)
        self.linked[rows[core], :width] = rows[columns]
        self.strength[rows[core], :width] = -np.take_along_axis(inverse, columns, 1) / precision[:, None]
        self.novelty[rows[core]] = 1 / (precision * own)

    def prepare(self, clusters: Clusters) -> Measure:
        label, album = clusters.label, self.album
        lone = clusters.weight[label] < 1.5
        means = {"face": whitened(clusters, album.space.unit, clusters.mean_vector(album.space.unit))}
        for name in sorted(album.looks.keys() & WHITENED):
            means[name] = whitened(clusters, album.looks[name], clusters.mean_look(name))

        def votes(faces: Ints, cluster: Ints) -> Floats:
            return np.asarray(
                np.einsum("ij,ij->i", self.strength[faces], label[self.linked[faces]] == cluster[:, None])
            )

        def measure(pairs: Pairs) -> Features:
            probe, target = pairs.probe, pairs.target
            fitted = np.where(np.isnan(self.novelty[probe]), np.float32(np.nan), np.float32(1))
            linked, strength = self.linked[probe], self.strength[probe]
            voted = label[linked]
            own, to_target = voted == label[probe, None], strength * (voted == target[:, None])
            within = pairs.mean(fitted * np.einsum("ij,ij->i", strength, own))
            left = np.maximum(1 - within, 0.15)
            vote = pairs.mean(fitted * to_target.sum(axis=1)) / left
            spent = np.einsum("ij,ij->i", strength, ~own & ~lone[linked])

            mates = album.companions[probe]
            row, side = np.nonzero(
                (mates >= 0) & lone[mates] & lone[probe, None] & (label[mates] != target[:, None])
            )
            of_mates = np.zeros(mates.shape, np.float32)
            of_mates[row, side] = votes(mates[row, side], target[row])
            row, rank = np.nonzero((lone[linked[:, :6]] & (strength[:, :6] > 0.05)) & ~own[:, :6])
            relayed = np.bincount(
                row, strength[row, rank] * votes(linked[row, rank], target[row]), len(probe)
            )
            alike = {name: dots(each, pairs.a, each, pairs.b) for name, each in means.items()}
            together = sum(
                np.nan_to_num(each) * (1 if name == "face" else 0.2) for name, each in alike.items()
            )
            return {
                **{f"fitted_{name}": each for name, each in alike.items()},
                "fitted_lead": pairs.lead(alike["face"]),
                "fitted_sum_lead": pairs.lead(np.asarray(together)),
                "vote": vote,
                "vote_lead": pairs.lead(vote, clear=1),
                "vote_within": within,
                "vote_spent": ratio(pairs.mean(fitted * spent), left),
                "vote_of_mates": pairs.mean(fitted * of_mates.max(axis=1)),
                "vote_relayed": pairs.mean(fitted * relayed) / left,
                "best_link": pairs.most(fitted * to_target.max(axis=1)),
                "novelty": pairs.mean(self.novelty[probe]),
            }

        return measure

    @staticmethod
    def finding(features: Mapping[str, float]) -> str | None:
        if np.isnan(features["vote"]):
            return None
        return (
            f"context that in this album suggests {'one person' if features['vote'] > 0.2 else 'two people'}"
        )


def _stretches(album: Album, rows: Ints) -> Iterator[tuple[Ints, slice]]:
    """From `rows` in order of time, those of each fit and the part that it is for. Many undated get none."""
    if len(rows) < WHOLE_BELOW:
        yield rows, slice(None)
        return
    dated = rows[np.isfinite(album.date[rows])]
    size = STRETCH if len(album) < LARGE else LARGE_STRETCH
    edges = np.linspace(0, len(dated), -(-len(dated) // size) + 1).astype(int)
    for start, stop in pairwise(edges):
        first = max(start - MARGIN, 0)
        yield dated[first : stop + MARGIN], slice(start - first, stop - first)


def _kernel(album: Album, rows: Ints) -> Floats:
    """(rows, rows) how alike the faces are, by all that the album has of them, with the ridge added."""
    face = album.space.unit[rows]
    face = unit_rows(face - face.sum(axis=0) / (len(rows) + UNCENTRED))
    looks = {name: np.nan_to_num(vectors[rows]) for name, vectors in album.looks.items()}

    def summed(when: int) -> Floats:
        parts = [np.float32(np.sqrt(WEIGHTS[name][when])) * vectors for name, vectors in looks.items()]
        joined = np.hstack([face[:, :0], *parts])
        return np.asarray(joined @ joined.T)

    cosine = face @ face.T
    kernel = summed(0) + ANYONE + cosine * (WEIGHTS["face"][0] + FACE_SQUARED * cosine)
    if album.settings.uses("scene"):
        kernel += _nearness(album, rows) * (summed(1) + AT_ONE_MOMENT + WEIGHTS["face"][1] * cosine)
    np.fill_diagonal(kernel, kernel.diagonal().max() + RIDGE)
    return np.asarray(kernel, np.float32)


def _nearness(album: Album, rows: Ints) -> Floats:
    """(rows, rows) 1 at one moment, fading to 0. An undated photo is near nothing but itself."""
    date, photo = album.date[rows] / FADING, album.photo[rows]
    known = np.isfinite(date)
    place = np.where(known, date, np.max(date, where=known, initial=0) + 100 * (1 + photo))
    # Long pauses are shortened, so that single precision is enough.
    moments, which = np.unique(place, return_inverse=True)
    place = np.cumsum(np.diff(moments, prepend=moments[0]).clip(max=12)).astype(np.float32)[which]
    return np.asarray(np.exp(-np.minimum(np.abs(place[:, None] - place), 30)))
