"""What keeps two clusters apart: the user's decisions, a shared photo, an impossible journey."""

from dataclasses import dataclass

import numpy as np

from refine.arrays import Floats, Ints, Mask, consecutive, distinct, find
from refine.constraints.travel import Journeys
from refine.context.album import Album
from refine.context.clusters import Clusters
from refine.context.pairs import Pairs
from refine.context.scenes import DAY
from refine.faces import Known

SHARED_PHOTO, TWICE = 1.4, 0.01
"""The least log-odds that a shared photo costs, and the usual share of faces whose person is in it twice."""
MIRROR_SHARE = 0.06
"""Mirrors, posters and collages show a person twice in a photo, but in no larger a share of photos."""
DOUBLE_FIT, DOUBLE_SIMILARITY, DOUBLE_SHOTS, COLLAGE_SHARE, DOUBLE_PENALTY = 0.88, 0.48, 3.5, 0.5, 1.5
"""Collages split a person into clusters that no face tells apart: their mean similarity is this share of the
larger's cohesion and at least this high, and the larger has this many shots. Unlike twins, they are
together in no more than this share of their photos. Their shared photos then cost only this much."""


@dataclass(frozen=True)
class Objections:
    """One entry per pair."""

    decided: Mask
    """The user has said that these are two people, or a birth date does."""
    journey: Mask
    shared_photos: Floats | Ints
    """Copies and bursts count once."""
    double: Mask
    """They look like one person, whom collages or mirrors show twice."""
    side_by_side: Mask
    """They share more photos than mirrors explain."""
    penalty: Floats
    """The log-odds that the shared photos cost."""

    @property
    def final(self) -> Mask:
        return self.decided | self.journey | self.side_by_side


class Constraints:
    def __init__(self, album: Album, known: Known) -> None:
        self.album, self.active = album, album.settings.uses("constraints")
        self.name = np.full(len(album), -1) if known.name is None else known.name
        self.named = np.flatnonzero(self.name >= 0)
        self.different = np.asarray(known.different, np.int64).reshape(-1, 2)
        self.born = np.full(len(album), np.nan) if known.born is None else known.born
        taken_at = np.full(len(album), np.nan) if album.faces.taken_at is None else album.faces.taken_at
        self.seen_by = np.where(known.bound(len(album)), np.nan, taken_at + DAY)
        """When each face's person must have been born. A face that the user placed may have a wrong date."""
        self.journeys = Journeys(album)
        self.too_far = np.empty((0, 2), np.int64)
        """Pairs of faces found to make an impossible journey."""

    def objections(self, pairs: Pairs) -> Objections:
        clusters, album, a, b = pairs.clusters, self.album, pairs.a, pairs.b
        journey = _listed(clusters, a, b, self.too_far)
        shared: Floats | Ints = np.zeros(len(pairs))
        smaller = np.where(clusters.size[a] <= clusters.size[b], a, b)
        if self.active:
            pair, face = clusters.members(smaller)
            shared = np.bincount(
                pair, clusters.appears((a + b - smaller)[pair], album.photo[face]) * album.weight[face]
            )
        if self.journeys.trusted.any():
            probe = np.broadcast_to(pairs.probe, pairs.window.face.shape)
            impossible = self.journeys.impossible(probe, pairs.window.face) & np.isfinite(
                pairs.window.seconds
            )
            journey |= pairs.most(impossible.any(axis=0).astype(float)) > 0
        double = _doubles(pairs, a + b - smaller, shared)
        side_by_side = (shared > 1.01 + MIRROR_SHARE * clusters.weight[smaller]) & ~double
        # How unlikely so many shared photos are by mirrors and mistakes alone (Poisson's deviance).
        expected = TWICE * clusters.weight[smaller].clip(1)
        excess = np.maximum(shared, expected)
        deviance = SHARED_PHOTO + excess * np.log(excess / expected) - excess + expected
        penalty = np.select([shared == 0, double], [0, DOUBLE_PENALTY], deviance)
        return Objections(self.decided(clusters, a, b), journey, shared, double, side_by_side, penalty)

    def decided(self, clusters: Clusters, a: Ints, b: Ints) -> Mask:
        name = np.full(clusters.count, -1)
        name[clusters.label[self.named]] = self.name[self.named]
        apart = (name[a] >= 0) & (name[b] >= 0) & (name[a] != name[b])
        if np.isfinite(self.born).any():
            born = np.fmax.reduceat(self.born[clusters.order], clusters.start)
            seen_by = np.fmin.reduceat(self.seen_by[clusters.order], clusters.start)
            apart |= (seen_by[a] < born[b]) | (seen_by[b] < born[a])
        return np.asarray(apart | _listed(clusters, a, b, self.different))

    def broken_decisions(self, label: Ints) -> Ints:
        """(m, 2) faces that `label` puts together against the user's word."""
        named = consecutive(self.named[np.lexsort((self.name[self.named], label[self.named]))], label)
        found = np.vstack(
            [named[self.name[named[:, 0]] != self.name[named[:, 1]]], self.different, self.unborn(label)]
        )
        return np.asarray(found[label[found[:, 0]] == label[found[:, 1]]])

    def unborn(self, label: Ints) -> Ints:
        """(m, 2): a face from before the birth of its person under `label`, and one of that person's."""
        dated, holder = np.flatnonzero(np.isfinite(self.born)), np.full(label.max() + 1, -1)
        holder[label[dated]] = dated
        early = np.flatnonzero((holder[label] >= 0) & (self.seen_by < self.born[holder[label]]))
        return np.column_stack([early, holder[label[early]]])

    def broken_journeys(self, label: Ints) -> Ints:
        """Likewise for journeys, which are remembered."""
        legs = self.journeys.broken(label)
        self.too_far = np.unique(np.vstack([self.too_far, legs]), axis=0)
        return legs

    def shared_photos(self, label: Ints) -> Ints:
        """Likewise for faces in one photo."""
        if not self.active:
            return np.empty((0, 2), np.int64)
        key = label * len(label) + self.album.photo
        return consecutive(np.argsort(key, kind="stable"), key)


def _doubles(pairs: Pairs, larger: Ints, shared: Floats | Ints) -> Mask:
    clusters, weight = pairs.clusters, pairs.clusters.weight
    least = np.maximum(DOUBLE_FIT * clusters.cohesion[larger], DOUBLE_SIMILARITY)
    double = (shared > 0) & (pairs.mean_similarity >= least) & (weight[larger] > DOUBLE_SHOTS)
    rows = np.flatnonzero(double)
    pair, face = clusters.members(np.append(pairs.a[rows], pairs.b[rows]))
    beside = (pairs.album.likeness[face] >= DOUBLE_SIMILARITY).sum(axis=1)
    pair, photos = pair % max(len(rows), 1), pairs.album.weight[face] / (1 + beside)
    twice, total = (np.bincount(pair, photos * chosen, len(rows)) for chosen in (beside > 0, 1))
    double[rows] = np.maximum(twice, shared[rows]) <= COLLAGE_SHARE * total
    return np.asarray(double)


def _listed(clusters: Clusters, a: Ints, b: Ints, faces: Ints) -> Mask:
    (i, j), count = clusters.label[faces].T, clusters.count
    return find(distinct(np.concatenate([i * count + j, j * count + i])), a * count + b) >= 0
