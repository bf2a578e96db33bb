"""Co-occurrence: two clusters with the same companions may be one person."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from refine.arrays import dots, find, ratio, run_starts
from refine.context.album import Album
from refine.context.clusters import Clusters
from refine.context.pairs import Features, Pairs
from refine.cues.cue import Cue, Measure

BESIDE = np.array([-1, 1, -2, 2, -3, 3])
"""A face's companions are those at these places from it, left to right, which bounds the cost of a crowd."""


class Cooccurrence(Cue):
    FEATURES: ClassVar = {
        "companions": 1,
        "companions_lead": 1,
        "same_company": 1,
        "known_company": 0,
        "photo_faces": 0,
        "prominence": 0,
        "like_companions": -1,
        "family_likeness": -1,
    }

    def __init__(self, album: Album) -> None:
        super().__init__(album)
        box, count = album.faces.box, len(album)
        order = np.lexsort((album.tick if box is None else box[:, 0], album.photo))
        place = np.arange(count)[:, None] + BESIDE
        beside = order.take(place, mode="clip")
        there = (place >= 0) & (place < count) & (album.photo[beside] == album.photo[order, None])
        self.companion = np.empty((count, len(BESIDE)), np.int32)
        self.companion[order] = np.where(there, beside, -1)
        self.crowd = np.bincount(album.photo)[album.photo]
        self.prominence = np.full(count, np.nan, np.float32)
        if box is not None:
            widest = np.fmax.reduceat(box[order, 2], run_starts(album.photo[order]))
            self.prominence = ratio(box[:, 2], widest[album.photo])

    def prepare(self, clusters: Clusters) -> Measure:
        album, label = self.album, clusters.label
        if self.crowd.max() == 1:
            return lambda pairs: {}
        known = (self.companion >= 0) & (clusters.weight[label[self.companion]] > 1.5)
        face, side = np.nonzero(known)
        edges, edge = np.unique(
            label[face] * clusters.count + label[self.companion[face, side]], return_inverse=True
        )
        together = np.append(np.bincount(edge, album.weight[face]), 0)
        # Companions are other people, so they show how alike different people are in that company: relatives,
        # or a model that tells this group apart poorly.
        own, other = np.divmod(edges, clusters.count)
        strength = np.sqrt(together[:-1], dtype=np.float32) * (own != other)
        company = csr_array((strength, (own, other)), shape=(clusters.count,) * 2)
        say = company.sum(axis=1)
        usual = company @ clusters.centroid
        say = np.where(say > 0, say + 1, 0)

        def measure(pairs: Pairs) -> Features:
            probe, side = np.nonzero(known[pairs.probe])
            friend, target = label[self.companion[pairs.probe[probe], side]], pairs.target[probe]
            count = np.bincount(probe, minlength=len(pairs.probe))
            share = together[find(edges, target * clusters.count + friend)] / clusters.weight[friend]
            companions = pairs.mean(ratio(np.bincount(probe, share * (friend != target), len(count)), count))
            seconds = pairs.window.seconds
            nearest = pairs.window.face[seconds.argmin(axis=0), np.arange(len(count))]
            again = np.bincount(probe, clusters.appears(friend, album.photo[nearest[probe]]), len(count))
            return {
                "companions": companions,
                "companions_lead": pairs.lead(companions, clear=1),
                "same_company": pairs.mean(ratio(again, count * (seconds.min(axis=0) < 3600))),
                "known_company": pairs.mean(
                    ratio(count, np.minimum(self.crowd[pairs.probe] - 1, len(BESIDE)))
                ),
                "photo_faces": pairs.mean(self.crowd[pairs.probe].astype(np.float32)),
                "like_companions": ratio(dots(clusters.centroid, pairs.a, usual, pairs.b), say[pairs.b]),
                "family_likeness": ratio(dots(clusters.centroid, pairs.b, usual, pairs.b), say[pairs.b]),
                "prominence": pairs.mean(self.prominence[pairs.probe]),
            }

        return measure

    @staticmethod
    def finding(features: Mapping[str, float]) -> str | None:
        if not features["companions"] >= 0:
            return None
        return "seen with the same people" if features["companions"] > 0.02 else "seen with different people"
