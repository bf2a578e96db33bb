"""The faces themselves: how alike they are, how good, and how far ahead of any rival."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from refine.arrays import dots, ratio
from refine.context.album import Album
from refine.context.clusters import Clusters
from refine.context.pairs import Features, Pairs, weighted
from refine.cues.cue import Cue, Measure
from refine.similarity.quality import blandness

ESTABLISHED = 2.5
"""A cluster of more shots than this is somebody, where a lone face may be anything."""
NEAREST = 12
GRADES = ((0.55, "very similar faces"), (0.38, "similar faces"), (0.25, "somewhat similar faces"))
TRAITS = ("length", "score", "blandness", "width", "junk", "company")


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
        "usual_cohesion": 0,
        "kinship": 1,
        "strangers": -1,
        "standout": 1,
        **{f"{trait}_{side}": 0 for trait in TRAITS for side in "ab"},
    }

    def __init__(self, album: Album) -> None:
        super().__init__(album)
        space, faces = album.space, album.faces
        unknown = np.full(len(album), np.nan, np.float32)
        norms, (near, alike) = space.norms, (space.neighbours[:, :NEAREST], space.similarity[:, :NEAREST])
        bland = blandness(faces, space.metric.centre) - norms.blandness
        self.traits = {
            "length": space.length,
            "score": space.score,
            "blandness": bland / (norms.blandness_spread or np.nan),
            "width": unknown if faces.box is None else faces.box[:, 2] / (norms.width or np.nan),
            "junk": np.where(np.isnan(space.score), np.nan, space.unit @ np.array(norms.junk, np.float32)),
            "company": weighted(space.score[near.T], alike.T > 0),
        }

    def prepare(self, clusters: Clusters) -> Measure:
        space = self.album.space
        traits = {name: clusters.mean(values) for name, values in self.traits.items()}
        cohesion = space.rescale(clusters.cohesion)
        say = np.where(np.isnan(cohesion), 0, np.sqrt(clusters.weight))
        usual = np.nansum(cohesion * say) / (say.sum() or np.nan)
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
                "usual_cohesion": np.full(len(a), usual),
                "kinship": mean / np.sqrt(np.maximum(cohesion[a], 0.1) * np.maximum(cohesion[b], 0.1)),
                "strangers": np.full(len(a), float(space.norms.strangers)),
                "standout": similarity - crowding[a],
                **{f"{name}_{side}": v[i] for name, v in traits.items() for side, i in (("a", a), ("b", b))},
            }

        return measure

    @staticmethod
    def finding(features: Mapping[str, float]) -> str:
        similarity = max(features["similarity"], features["best_pair"])
        return next((words for floor, words in GRADES if similarity >= floor), "faces not very alike")
