"""Learning from the album itself: split its pure clusters, and learn what puts them together again."""

import numpy as np

from refine.arrays import Floats, Ints, Mask, dots, with_singletons
from refine.classifier.trees import Trees, grow
from refine.context.clusters import Clusters
from refine.cues import COLUMN, CUES, FEATURES
from refine.merging.candidates import candidates
from refine.merging.evidence import Witness

VOTERS = 3
SPLIT_SHARE, MOST_SPLIT = 0.3, 1500
"""Each voter splits off this share of the shots, up to this many."""
LUCK = 0.15
"""Noise on typicality, so that each voter gets another split."""
ENOUGH = 15
"""With fewer "same" or "different" pairs than this, the album teaches nothing."""
UNRELATED = 0.25
"""Clusters less alike than this are taken for two people."""
CONTEXT = ("scene", "cooccurrence", "clothing", "attributes")
FACE_BASED = ("scene_similarity", "scene_best_pair", "lead_in_scene")


def voter_columns(with_prior: bool) -> list[int]:
    """Beside a prior, voters see only context: faces chose their pairs, so faces would look infallible."""
    context = [name for cue in CONTEXT for name in CUES[cue].FEATURES if name not in FACE_BASED]
    return [COLUMN[name] for name in (context if with_prior else FEATURES)]


def train_voters(witness: Witness, clusters: Clusters, similar: Ints, closed: Mask) -> list[Trees]:
    """Classifiers for which "same" and "different" weigh alike, so that they give a likelihood ratio."""
    settings = clusters.album.settings
    columns, rng = voter_columns(settings.uses("prior")), np.random.default_rng(settings.seed)
    directions, voters = np.array(list(FEATURES.values()))[columns].tolist(), []
    for _ in range(VOTERS):
        matrix, same = _split_pairs(witness, clusters, similar, closed, _leavers(clusters, rng))
        matrix = matrix[:, columns]
        if min(same.sum(), (~same).sum()) < ENOUGH or np.isnan(matrix).all():
            break
        voters.append(
            grow(matrix, same, len(same) / 2 / np.where(same, same.sum(), (~same).sum()), directions)
        )
    return voters


def _leavers(clusters: Clusters, rng: np.random.Generator) -> Ints:
    """One face of each shot to split off. The least typical are the most like those still to be placed."""
    album, label = clusters.album, clusters.label
    luck = np.zeros(len(album))
    luck[album.timeline] = rng.normal(0, LUCK, len(album))
    first = album.timeline[np.unique(album.shot[album.timeline], return_index=True)[1]]
    first = first[album.shot[first] != album.shot[clusters.typical[label[first]]]]
    first = first[np.argsort((clusters.typicality + luck)[first])]
    return np.asarray(first[: min(int(len(first) * SPLIT_SHARE), MOST_SPLIT)])


def _split_pairs(
    witness: Witness, clusters: Clusters, similar: Ints, closed: Mask, leavers: Ints
) -> tuple[Floats, Mask]:
    """Features of split-off shots against their own cluster (true) and against other people's (false)."""
    album, label = clusters.album, clusters.label
    # A shot leaves whole, or its copies would give it away.
    leaving = np.isin(album.shot, album.shot[leavers])
    split = Clusters(album, with_singletons(np.where(leaving, clusters.count + album.shot, label)))
    parent = label[split.order[split.start]]
    shut = closed[parent] | (clusters.weight[parent] < 1.5) | split.holding(leaving)
    examine = witness.about(split)
    matrices, answers = [np.empty((0, len(COLUMN)), np.float32)], [np.empty(0, bool)]
    for pairs in candidates(split, np.unique(split.label[leavers]), similar, shut, plausible=False):
        evidence, a, b = examine(pairs), parent[pairs.a], parent[pairs.b]
        unrelated = album.space.rescale(dots(clusters.centroid, a, clusters.centroid, b)) < UNRELATED
        # The user's answers add what faces cannot: different people who look alike.
        usable = (pairs.open & ((a == b) | unrelated)) | witness.constraints.decided(clusters, a, b)
        matrices.append(evidence.matrix[usable])
        answers.append((a == b)[usable])
    return np.vstack(matrices), np.concatenate(answers)
