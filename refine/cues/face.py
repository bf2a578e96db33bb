"""The faces themselves: how alike they are, how good, and how far ahead of any rival."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from refine.arrays import dots, ratio, run_starts
from refine.context.album import Album
from refine.context.clusters import Clusters
from refine.context.pairs import PROBES, Features, Pairs, weighted
from refine.cues.cue import Cue, Measure
from refine.similarity.quality import blandness

ESTABLISHED = 2.5
"""A cluster of more shots than this is somebody, where a lone face may be anything."""
NEAREST = 12
TIGHTEST = 0.72
"""A higher cohesion comes from near copies, and says nothing of how the person varies."""
MOST_STRANGERS, MOST_IF_DATED = 4000, 800
"""The prior has seen few albums with more, undated and dated, and past that it would grow ever more
reluctant to merge."""
GRADES = ((0.55, "very similar faces"), (0.38, "similar faces"), (0.25, "somewhat similar faces"))


class Face(Cue):
    FEATURES: ClassVar = {
        "similarity": "the similarity of the two centroids",
        "plain_similarity": "the same, without regard to the kinds of face",
        "mean_similarity": "the mean similarity of their faces",
        "fit": "that, over b's cohesion",
        "best_pair": "the similarity of the most alike two faces",
        "best_member": "the best cosine of one of a's faces with b's centroid, if a has several",
        "best_member_b": "the best cosine of one of b's faces with a's centroid, if a has several",
        "neighbour_share": "b's share of the nearest faces of a's, weighted by similarity",
        "lead": "the lead of the centroids' similarity over the best rival's",
        "lead_over_people": "likewise, among rivals of three shots or more",
        "best_pair_lead": "the lead of the best pair over the best rival's",
        "rival_kinship": "the similarity of b and its best rival",
        "crowding": "how alike a's 13th to 24th nearest faces are",
        "crowding_b": "likewise for b",
        "size_a": "a's shots",
        "size_b": "b's shots",
        "cohesion_a": "the mean similarity within a",
        "cohesion_b": "likewise within b",
        "usual_cohesion": "the album's mean cohesion",
        "kinship": "the mean similarity, over both cohesions",
        "strangers": "the album's good faces that have no close match",
        "matched": "the share of its good faces that have one",
        "standout": "the similarity less a's crowding",
        "level": "the cosine to expect of strangers of these two kinds",
        "level_a": "likewise for two of a's kind",
        "level_b": "likewise for two of b's kind",
        "length_a": "a's mean embedding length, over a good face's",
        "length_b": "likewise for b",
        "score_a": "a's mean detector score, less a good face's",
        "score_b": "likewise for b",
        "blandness_a": "how far a points the way that all faces share",
        "width_a": "a's mean width, over the album's median",
        "junk_a": "a's likeness to the detector's least sure faces",
        "company_a": "the mean detector score of a's nearest faces",
    }

    def __init__(self, album: Album) -> None:
        super().__init__(album)
        space, faces = album.space, album.faces
        unknown = np.full(len(album), np.nan, np.float32)
        norms, (near, alike) = space.norms, (space.neighbours[:, :NEAREST], space.similarity[:, :NEAREST])
        bland = blandness(faces, space.scale.centre) - norms.blandness
        dated = np.isfinite(album.date).mean() > 0.5
        self.strangers = float(min(norms.strangers, MOST_IF_DATED if dated else MOST_STRANGERS))
        self.qualities = {
            "length": space.length,
            "score": space.score,
            "blandness": bland / (norms.blandness_spread or np.nan),
            "width": unknown if faces.box is None else faces.box[:, 2] / (norms.width or np.nan),
            "junk": np.where(np.isnan(space.score), np.nan, space.unit @ np.array(norms.junk, np.float32)),
            "company": weighted(space.score[near.T], alike.T > 0),
        }

    def prepare(self, clusters: Clusters) -> Measure:
        space = self.album.space
        qualities = {name: clusters.mean(values) for name, values in self.qualities.items()}
        cohesion = clusters.cohesion.clip(max=TIGHTEST)
        say = np.where(np.isnan(cohesion), 0, np.sqrt(clusters.weight))
        usual = np.nansum(cohesion * say) / (say.sum() or np.nan)
        # How alike the nearest faces of other clusters are: high in a big album, and for a common look.
        outside = clusters.label[space.neighbours[:, NEAREST:]] != clusters.label[:, None]
        crowding = clusters.mean(ratio((space.similarity[:, NEAREST:] * outside).sum(1), outside.sum(1)))

        def measure(pairs: Pairs) -> Features:
            a, b = pairs.a, pairs.b
            similarity = pairs.similarity
            level, mean = clusters.level(a, b), pairs.mean_similarity
            near = clusters.label[space.neighbours[pairs.probe, :NEAREST]]
            alike = space.similarity[pairs.probe, :NEAREST]
            hit, foreign = near == pairs.target[:, None], near != a[pairs.pair, None]
            best = pairs.most(np.max(alike, axis=1, where=hit, initial=0))
            vote = np.exp(12 * alike) * foreign
            established = clusters.weight[b] > ESTABLISHED
            rival = pairs.rival(similarity)
            kinship = clusters.similarity(b, b[rival])
            several = np.flatnonzero(clusters.weight[a[pairs.pair]] > 1.5)
            members, members_b = (
                np.full(len(pairs.probe), np.nan, np.float32),
                np.full(len(a), np.nan, np.float32),
            )
            members[several] = dots(
                space.unit, pairs.probe[several], clusters.centroid, pairs.target[several]
            )
            several = np.flatnonzero(clusters.weight[a] > 1.5)
            owner, face = clusters.members(b[several], 2 * PROBES)
            members_b[several] = np.maximum.reduceat(
                dots(space.unit, face, clusters.centroid, a[several[owner]]), run_starts(owner)
            )
            levels = {"level": level, "level_a": clusters.level(a, a), "level_b": clusters.level(b, b)}
            return {
                **(levels if space.scale.kinds else {}),
                "similarity": similarity,
                "plain_similarity": space.scale.rescale(pairs.cosine),
                "mean_similarity": mean,
                "fit": mean / np.maximum(cohesion[b], 0.1),
                "best_pair": np.maximum(best, mean),
                "best_member": pairs.most(members),
                "best_member_b": members_b,
                "neighbour_share": pairs.mean(ratio((vote * hit).sum(1), vote.sum(1))),
                "lead": pairs.lead(similarity),
                "lead_over_people": pairs.lead(similarity, established),
                "best_pair_lead": pairs.lead(np.maximum(best, mean)),
                "rival_kinship": np.where(rival < 0, np.nan, kinship),
                "crowding": crowding[a],
                "crowding_b": crowding[b],
                "size_a": clusters.weight[a],
                "size_b": clusters.weight[b],
                "cohesion_a": cohesion[a],
                "cohesion_b": cohesion[b],
                "usual_cohesion": np.full(len(a), usual),
                "kinship": mean / np.sqrt(np.maximum(cohesion[a], 0.1) * np.maximum(cohesion[b], 0.1)),
                "strangers": np.full(len(a), self.strangers),
                "matched": np.full(len(a), space.norms.matched),
                "standout": similarity - crowding[a],
                **{f"{name}_a": values[a] for name, values in qualities.items()},
                **{f"{name}_b": qualities[name][b] for name in ("length", "score")},
            }

        return measure

    @staticmethod
    def finding(features: Mapping[str, float]) -> str:
        similarity = max(features["similarity"], features["best_pair"])
        return next((words for floor, words in GRADES if similarity >= floor), "faces not very alike")


CUE = Face
