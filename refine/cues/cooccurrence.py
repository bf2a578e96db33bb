"""Co-occurrence: two clusters with the same companions may be one person."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from refine.arrays import dots, find, places_in_runs, ratio
from refine.context.album import Album
from refine.context.clusters import Clusters
from refine.context.pairs import Features, Pairs
from refine.cues.cue import Cue, Measure

USUAL_COMPANIONS = 6


class Cooccurrence(Cue):
    FEATURES: ClassVar = {
        "companions": "the share of the photos of a's companions that b is in",
        "companions_lead": "its lead over the best rival's",
        "same_company": "the share of a's companions who are in b's nearest photo too",
        "known_company": "the share of a's companions who are in clusters",
        "photo_faces": "the faces in a's photos",
        "like_companions": "a's cosine with b's companions",
        "family_likeness": "b's cosine with its own companions",
        "mate_similarity": "the best similarity to b among the other faces in a's photos",
        "lead_over_companions": "a's similarity to b, less its best to one of b's usual companions",
        "own_mates": "the best similarity of a's faces to those beside them",
    }

    def __init__(self, album: Album) -> None:
        super().__init__(album)
        self.companion = album.companions
        self.crowd = np.bincount(album.photo)[album.photo]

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

        order = np.lexsort((-strength, own))
        rank = places_in_runs(own[order])
        closest = np.full((clusters.count, USUAL_COMPANIONS), -1, np.int32)
        kept = (rank < USUAL_COMPANIONS) & (strength[order] > 0)
        closest[own[order][kept], rank[kept]] = other[order][kept]

        def measure(pairs: Pairs) -> Features:
            # That a stands beside b is for the constraints to weigh, so here such a photo says nothing.
            beside = self.companion[pairs.probe]
            present = beside >= 0
            present &= ~(present & (label[beside] == pairs.target[:, None])).any(axis=1, keepdims=True)
            probe, side = np.nonzero(known[pairs.probe] & present)
            friend, target = label[beside[probe, side]], pairs.target[probe]
            count = np.bincount(probe, minlength=len(pairs.probe))
            share = together[find(edges, target * clusters.count + friend)] / clusters.weight[friend]
            companions = pairs.mean(ratio(np.bincount(probe, share, len(count)), count))
            seconds = pairs.window.seconds
            nearest = pairs.window.face[seconds.argmin(axis=0), np.arange(len(count))]
            again = np.bincount(probe, clusters.appears(friend, album.photo[nearest[probe]]), len(count))
            row, side = np.nonzero(present)
            mate = label[beside[row, side]]
            mates = np.full((len(count), self.companion.shape[1]), np.nan, np.float32)
            mates[row, side] = clusters.similarity(mate, pairs.target[row])
            row, side = np.nonzero(
                (closest[pairs.b] >= 0)
                & (closest[pairs.b] != pairs.a[:, None])
                & (clusters.weight[pairs.a, None] > 1.5)
            )
            others = np.full((len(pairs), USUAL_COMPANIONS), np.nan, np.float32)
            others[row, side] = clusters.similarity(pairs.a[row], closest[pairs.b[row], side])
            return {
                "lead_over_companions": pairs.similarity - np.fmax.reduce(others, axis=1),
                "mate_similarity": pairs.mean(np.fmax.reduce(mates, axis=1)),
                "own_mates": pairs.mean(
                    np.fmax.reduce(np.where(present, album.likeness[pairs.probe], np.nan), axis=1)
                ),
                "companions": companions,
                "companions_lead": pairs.lead(companions, clear=1),
                "same_company": pairs.mean(ratio(again, count * (seconds.min(axis=0) < 3600))),
                "known_company": pairs.mean(
                    ratio(count, np.minimum(self.crowd[pairs.probe] - 1, self.companion.shape[1]))
                ),
                "photo_faces": pairs.mean(self.crowd[pairs.probe].astype(np.float32)),
                "like_companions": ratio(dots(clusters.centroid, pairs.a, usual, pairs.b), say[pairs.b]),
                "family_likeness": ratio(dots(clusters.centroid, pairs.b, usual, pairs.b), say[pairs.b]),
            }

        return measure

    @staticmethod
    def finding(features: Mapping[str, float]) -> str | None:
        if not features["companions"] >= 0:
            return None
        return "seen with the same people" if features["companions"] > 0.02 else "seen with different people"


CUE = Cooccurrence
