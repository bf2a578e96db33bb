"""Learning from the album itself: split its pure clusters, and learn what puts them together again."""

import numpy as np

from refine.arrays import Floats, Ints, Mask, dots, with_singletons
from refine.candidates import candidates
from refine.clusters import Clusters
from refine.cues import COLUMN, CUES, FEATURES
from refine.evidence import Witness
from refine.trees import Trees, grow

VOTERS = 3
SPLIT_SHARE, MOST_SPLIT = 0.25, 1500
"""Each voter splits off this share of the shots, up to this many."""
ENOUGH = 25
"""With fewer "same" or "different" pairs than this, the album teaches nothing."""
UNRELATED = 0.25
"""Clusters less alike than this are taken for two people."""
CONTEXT = [name for cue in ("scene", "cooccurrence", "clothing", "attributes") for name in CUES[cue].FEATURES]
FACE_BASED = ("scene_similarity", "scene_best_pair", "lead_in_scene")


def voter_features(with_prior: bool) -> list[str]:
    """Beside a prior, voters see only context: faces chose their pairs, so faces would look infallible."""
    return [name for name in CONTEXT if name not in FACE_BASED] if with_prior else list(FEATURES)


def train_voters(witness: Witness, clusters: Clusters, similar: Ints, closed: Mask) -> list[Trees]:
    """Classifiers for which "same" and "different" weigh alike, so that they give a likelihood ratio."""
    settings = clusters.album.settings
    names, rng = voter_features(settings.uses("prior")), np.random.default_rng(settings.seed)
    voters = []
    for _ in range(VOTERS):
        matrix, same = _split_pairs(witness, clusters, similar, closed, rng)
        matrix = matrix[:, [COLUMN[name] for name in names]]
        if min(same.sum(), (~same).sum()) >= ENOUGH and np.isfinite(matrix).any():
            weight = len(same) / 2 / np.where(same, same.sum(), (~same).sum())
            options = {
                "num_leaves": 6,
                "learning_rate": 0.12,
                "lambda_l2": 8,
                "max_bin": 31,
                "num_threads": 1,
            }
            voters.append(grow(matrix, same, weight, [FEATURES[name] for name in names], 40, **options))
    return voters


def _split_pairs(
    witness: Witness, clusters: Clusters, similar: Ints, closed: Mask, rng: np.random.Generator
) -> tuple[Floats, Mask]:
    """Features of split-off shots against their own cluster (true) and against other people's (false)."""
    album, label = clusters.album, clusters.label
    # A shot leaves whole, or its copies would give it away. The least typical go first: they are the most
    # like the faces that are still to be placed.
    luck = np.zeros(len(album))
    luck[album.timeline] = rng.normal(0, 0.15, len(album))
    first = album.timeline[np.unique(album.shot[album.timeline], return_index=True)[1]]
    first = first[
        (clusters.weight[label[first]] > 2.5)
        & (album.shot[first] != album.shot[clusters.typical[label[first]]])
    ]
    first = first[np.argsort((clusters.typicality + luck)[first])][
        : min(int(len(first) * SPLIT_SHARE), MOST_SPLIT)
    ]
    leaving = np.isin(album.shot, album.shot[first])
    split = Clusters(album, with_singletons(np.where(leaving, clusters.count + album.shot, label)))
    parent = label[split.order[split.start]]
    sources = np.unique(split.label[first])
    shut = closed[parent] | (split.weight < 1.5)
    examine = witness.about(split)
    matrices, answers = [np.empty((0, len(COLUMN)), np.float32)], [np.empty(0, bool)]
    for pairs in candidates(split, sources, similar, shut):
        evidence, (a, b) = examine(pairs), (parent[pairs.a], parent[pairs.b])
        unrelated = album.space.rescale(dots(clusters.centroid, a, clusters.centroid, b)) < UNRELATED
        usable = pairs.open & ((a == b) | unrelated)
        matrices.append(evidence.matrix[usable])
        answers.append((a == b)[usable])
    return np.vstack(matrices), np.concatenate(answers)
