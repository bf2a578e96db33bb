"""The faces themselves: how alike they are, how good, and how far ahead of any rival."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from refine.album import Album
from refine.arrays import dots, ratio
from refine.clusters import Clusters
from refine.cues.cue import Cue, Measure
from refine.pairs import Features, Pairs
from refine.quality import blandness

ESTABLISHED = 2.5
"""A cluster of more shots than this is somebody, where a lone face may be anything."""
NEAREST = 12


class Face(Cue):
    FEATURES: ClassVar = {
        "similarity": 1,
        "mean_similarity": 1,
        "fit": 1,
        "best_pair": 1,
        "neighbour_share": 1,
        "lead": 1,
        "lead_over_people": 1,
        "best_pair_lead": 1,
        "rival_kinship": 1,
        "rival_size": 0,
        "crowding": -1,
        "crowding_b": -1,
        "size_a": 0,
        "size_b": 0,
        "cohesion_a": 0,
        "cohesion_b": 0,
        **{f"{trait}_{side}": 0 for trait in ("length", "score", "blandness", "width") for side in "ab"},
    }

    def __init__(self, album: Album) -> None:
        super().__init__(album)
        space, faces = album.space, album.faces
        unknown = np.full(len(album), np.nan, np.float32)
        norms = space.norms
        self.traits = {
            "length": space.length,
            "score": unknown if faces.score is None else faces.score,
            "blandness": (blandness(faces, space.metric.centre) - norms.blandness)
            / (norms.blandness_spread or np.nan),
            "width": unknown if faces.box is None else faces.box[:, 2] / (norms.width or np.nan),
        }

    def prepare(self, clusters: Clusters) -> Measure:
        space = self.album.space
        traits = {name: clusters.mean(values) for name, values in self.traits.items()}
        cohesion = space.rescale(clusters.cohesion)
        # How alike the nearest faces of other clusters are: high in a big album, and for a common look.
        outside = clusters.label[space.neighbours[:, NEAREST:]] != clusters.label[:, None]
        crowding = clusters.mean(ratio((space.similarity[:, NEAREST:] * outside).sum(1), outside.sum(1)))

        def measure(pairs: Pairs) -> Features:
            a, b = pairs.a, pairs.b
            similarity = space.rescale(pairs.cosine)
            mean = space.rescale(pairs.cosine * clusters.resultant[a] * clusters.resultant[b])
            near = clusters.label[space.neighbours[pairs.probe, :NEAREST]]
            alike = space.similarity[pairs.probe, :NEAREST]
            hit, foreign = near == pairs.target[:, None], near != a[pairs.pair, None]
            best = pairs.most(np.max(alike, axis=1, where=hit, initial=0))
            vote = np.exp(12 * alike) * foreign
            established = clusters.weight[b] > ESTABLISHED
            rival = pairs.rival(similarity)
            kinship = space.rescale(dots(clusters.centroid, b, clusters.centroid, b[rival]))
            return {
                "similarity": similarity,
                "mean_similarity": mean,
                "fit": mean / np.maximum(cohesion[b], 0.1),
                "best_pair": np.maximum(best, mean),
                "neighbour_share": pairs.mean(ratio((vote * hit).sum(1), vote.sum(1))),
                "lead": pairs.lead(similarity),
                "lead_over_people": pairs.lead(similarity, established),
                "best_pair_lead": pairs.lead(np.maximum(best, mean)),
                "rival_kinship": np.where(rival < 0, np.nan, kinship),
                "rival_size": np.where(rival < 0, 0, clusters.weight[b[rival]]),
                "crowding": crowding[a],
                "crowding_b": crowding[b],
                "size_a": clusters.weight[a],
                "size_b": clusters.weight[b],
                "cohesion_a": cohesion[a],
                "cohesion_b": cohesion[b],
                **{f"{name}_{side}": v[i] for name, v in traits.items() for side, i in (("a", a), ("b", b))},
            }

        return measure

    @staticmethod
    def finding(features: Mapping[str, float]) -> str:
        similarity = max(features["similarity"], features["best_pair"])
        grades = ((0.55, "very similar"), (0.4, "similar"), (0.25, "somewhat similar"), (-1.0, "unlike"))
        return next(words for floor, words in grades if similarity >= floor) + " faces"
