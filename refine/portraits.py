"""Finds the cluster that each named portrait shows."""

from dataclasses import dataclass

import numpy as np

from refine.arrays import Floats, Ints, places_in_runs, unit_rows, with_singletons

WITNESSES = 3
"""A cluster is judged by the median of this many faces, those most like the portrait: one may be a stray."""
LONE_PENALTY = 0.04
"""Cosine taken off for each of those that a small cluster lacks: among many strangers, some one is alike."""
MARGIN = 0.08
"""The cosine by which a match must beat a rival person or name."""


@dataclass(frozen=True)
class PortraitMatch:
    faces: Ints
    """The faces most like the portraits, in the cluster that is clearly theirs; empty if there is none."""
    candidates: Ints
    """Otherwise, a face of each cluster that may be theirs, likeliest first."""


def match_portraits(
    portraits: Floats, name: Ints, labels: Ints, embedding: Floats, match_at: float
) -> dict[int, PortraitMatch]:
    """The match for each name, given (k, d) embeddings of portraits and the (k,) code of each one's name.

    `labels` (n,) are the clusters of the (n, d) `embedding`, with -1 for a face on its own. `match_at` is
    the least cosine at which the face model takes two faces for one person.
    """
    cluster, unit = with_singletons(labels), unit_rows(embedding)
    size = np.bincount(cluster)
    witnesses = np.minimum(size, WITNESSES)
    names = np.unique(name).tolist()
    scores, best_faces = np.empty((len(names), len(size)), np.float32), []
    for row, code in enumerate(names):
        cosine = (unit_rows(portraits[name == code]) @ unit.T).max(axis=0)
        order = np.lexsort((-cosine, cluster))
        top = order[places_in_runs(cluster[order]) < WITNESSES]
        middle = top[places_in_runs(cluster[top]) == witnesses[cluster[top]] // 2]
        scores[row] = cosine[middle] - LONE_PENALTY * (WITNESSES - witnesses)
        best_faces.append(top[scores[row, cluster[top]] >= match_at - MARGIN])
    matches = {}
    for row, (code, faces) in enumerate(zip(names, best_faces, strict=True)):
        score = scores[row]
        near = np.flatnonzero(score >= max(score.max(initial=0), match_at) - MARGIN)
        near = near[np.argsort(-score[near], kind="stable")]
        # Stray shots of the person, which the grouping left alone, are no rivals to their own cluster.
        rivals = near[size[near] >= WITNESSES] if (size[near] >= WITNESSES).any() else near
        other_names = np.delete(scores[:, rivals[:1]], row, axis=0).max(initial=-1)
        if len(rivals) == 1 and score[rivals[0]] >= max(match_at, other_names + MARGIN):
            matches[code] = PortraitMatch(faces[cluster[faces] == rivals[0]], faces[:0])
        else:
            firsts = [
                faces[cluster[faces] == each][0] for each in rivals if score[each] > other_names - MARGIN
            ]
            matches[code] = PortraitMatch(faces[:0], np.array(firsts, np.int64))
    return matches
