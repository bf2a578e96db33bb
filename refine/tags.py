"""Works out who is who from names without boxes, which say who is in a photo but not which face.

A cluster has a name if that explains the tags of its photos far better than chance, than any other name, and
than any other cluster in those photos. Each name that is settled leaves fewer faces for the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaln

from refine.arrays import Floats, Ints, Mask, distinct, dots, find, ranks, sum_by, unit_rows, with_singletons
from refine.faces import Faces, Known
from refine.results import Grouping
from refine.similarity.quality import good_score, relative_score

TAGGED, MISSED = 3.0, 1.0
"""Pseudo-counts for how often a person is tagged in a tagged photo. Tags are often incomplete."""
UNSEEN = 0.05
"""How often a tagged person's face was not detected, for each time that it was."""
CLEAR = np.log(10)
"""The log-odds by which a name must beat every other explanation."""
RESEMBLANCE_WEIGHT = 1.5
"""Log-odds for each standard deviation by which a cluster is more like a name's faces than strangers are."""
ESTABLISHED, LEAST_RESEMBLANCE = 3, 2.0
"""A cluster of this many clear faces joins a name only with this resemblance: two people may share it."""
POOR, SHARP, LEAST_CLARITY = -0.1, -0.02, 0.25
"""Detector scores, relative to a good face's, between which faces become recognisable."""
MOST_CANDIDATES = 4
STRANGERS = 2000
"""Faces that are sampled to learn how much strangers resemble each name."""


@dataclass(frozen=True)
class Inference:
    name: Ints
    """(n,) the name that each face is newly given, or -1. Only faces in photos with that tag get one."""
    unclear: dict[int, list[int]]
    """For each name that the tags leave open, one face of each cluster that may have it, likeliest first."""


def infer_names(labels: Ints, faces: Faces, tags: Ints, known: Known | None = None) -> Inference:
    """Gives names to the faces of those clusters for which the tags make it clear.

    `labels` (n,) are clusters, with -1 for a face on its own. `tags` (m, 2) are pairs of a code of
    `faces.photo` and a name's code, as in `known.name`.
    """
    album = _Album(labels, faces, tags, known or Known())
    given = np.full(len(labels), -1)
    while len((claims := album.claims()).score):
        possible, is_new = claims.clear & ~claims.unlike, ~np.isin(claims.name, album.name)
        # A name starts with its likeliest cluster alone, so that the others can be compared with that one.
        rank = np.where(possible | is_new, claims.score, -np.inf)
        order = np.argsort(-rank, kind="stable")
        is_best = np.zeros(len(rank), bool)
        is_best[order[np.unique(claims.name[order], return_index=True)[1]]] = True
        taken = possible & (is_best | ~is_new & (claims.size < ESTABLISHED))
        if not taken.any():
            return Inference(given, _open_questions(claims))
        album.name[claims.cluster[taken]] = claims.name[taken]
        rows = taken[claims.claim]
        given[claims.face[rows]] = claims.name[claims.claim[rows]]
    return Inference(given, {})


def group_with_tags(
    faces: Faces, tags: Ints, known: Known, group: Callable[[Known], Grouping]
) -> tuple[Grouping, Known]:
    """Groups, names what the (m, 2) `tags` make clear, and groups again. Also returns what is then known."""
    grouping = group(known)
    if faces.photo is None or not len(tags):
        return grouping, known
    found = infer_names(grouping.labels, faces, tags, known).name
    if (found < 0).all():
        return grouping, known
    known = replace(known, name=found if known.name is None else np.maximum(found, known.name))
    return group(known), known


@dataclass(frozen=True)
class _Claims:
    """Each claim is that one unnamed cluster has one name."""

    cluster: Ints
    name: Ints
    size: Ints
    hits: Ints
    """The cluster's photos that have the tag."""
    score: Floats
    """Log-odds against the cluster's being somebody else."""
    clear: Mask
    unlike: Mask
    """The cluster is established, and does not resemble the faces that have the name."""
    face: Ints
    claim: Ints
    """Together with `face`: each face in a photo with the claimed tag, and its claim."""


class _Album:
    """The tags and clusters, with each cluster's `name` so far."""

    def __init__(self, labels: Ints, faces: Faces, tags: Ints, known: Known) -> None:
        assert faces.photo is not None
        self.photo = photo = np.where(known.left_out(len(faces)), -1, faces.photo)
        self.cluster, self.unit = with_singletons(labels), unit_rows(faces.embedding)
        self.size = np.bincount(self.cluster)
        self.mean = sum_by(self.cluster, self.unit, len(self.size), 1 / self.size[self.cluster])
        self.name = np.full(len(self.size), -1)
        if known.name is not None:
            np.maximum.at(self.name, self.cluster, known.name)
        sharpness = np.interp(np.nan_to_num(relative_score(faces, good_score(faces))), (POOR, SHARP), (0, 1))
        self.clarity = np.bincount(self.cluster, sharpness) / self.size
        """For each cluster, from 0 to 1: how well its faces can be recognised."""
        pairs = self.cluster[known.different]
        self.apart = np.concatenate([pairs, pairs[:, ::-1]])
        tags = np.unique(np.asarray(tags, np.int64).reshape(-1, 2), axis=0)
        self.tag_photo, self.tag_name = tags[np.isin(tags[:, 0], photo[photo >= 0])].T
        self.names = int(max(self.name.max(initial=0), self.tag_name.max(initial=0))) + 1
        # Every pair of a face and a tag of its photo. A mirror shows one person twice, who counts once.
        start, end = (np.searchsorted(self.tag_photo, photo, side) for side in ("left", "right"))
        is_first = np.zeros(len(photo), bool)
        is_first[np.unique(np.column_stack([photo, self.cluster]), axis=0, return_index=True)[1]] = True
        self.pair_face, place = ranks((end - start) * is_first)
        self.pair_tag = start[self.pair_face] + place
        self.tagged_faces = np.bincount(self.cluster, (end > start) & is_first)
        self.share = np.minimum(np.bincount(self.tag_name) / max(self.tagged_faces.sum(), 1), 0.5)
        """For each name, the chance that any one face in a tagged photo has it."""

    def claims(self) -> _Claims:
        unnamed = self.name[self.cluster[self.pair_face]] < 0
        face, tag = self.pair_face[unnamed], self.pair_tag[unnamed]
        others = np.bincount(tag, minlength=len(self.tag_name)) - 1
        keys = self.cluster[face] * self.names + self.tag_name[tag]
        possible = ~np.isin(keys, self._ruled_out())
        face, tag = face[possible], tag[possible]
        keys, claim, hits = np.unique(keys[possible], return_inverse=True, return_counts=True)
        cluster, name = np.divmod(keys, self.names)

        misses = self.tagged_faces[cluster] - hits
        if_theirs = betaln(TAGGED + hits, MISSED + misses) - betaln(TAGGED, MISSED)
        by_chance = np.minimum(self.share[self.tag_name[tag]] * (UNSEEN + others[tag]), 0.5)
        if_not = np.bincount(claim, np.log(by_chance), len(keys)) + misses * np.log1p(-self.share[name])
        resemblance = self._resemblance(cluster, name)
        looks = np.nan_to_num(RESEMBLANCE_WEIGHT * (np.clip(resemblance, -1, 5) - 1))
        clearest = np.zeros(self.names + 1)
        np.maximum.at(clearest, self.name, self.clarity)
        clarity = np.minimum(self.clarity[cluster], clearest[name])
        # A turned head is unlike its own person too, so that says little against it.
        looks *= np.where(looks < 0, np.maximum(clarity, LEAST_CLARITY), 1)
        score = np.log(self.share[name]) + if_theirs - if_not + looks

        rival = np.maximum(_best_other(cluster, score), 0)
        np.maximum.at(rival, claim, _best_other(tag, score[claim]))
        is_established = (self.size[cluster] >= ESTABLISHED) & (clarity > 0.5)
        unlike = is_established & (resemblance < LEAST_RESEMBLANCE)
        return _Claims(
            cluster, name, self.size[cluster], hits, score, score - rival >= CLEAR, unlike, face, claim
        )

    def _ruled_out(self) -> Ints:
        """Keys of the clusters that cannot have a name, since they are seen with or told apart from it."""
        name = self.name[self.cluster]
        known = np.flatnonzero((name >= 0) & (self.photo >= 0))
        known = known[np.argsort(self.photo[known])]
        start, end = (np.searchsorted(self.photo[known], self.photo, side) for side in ("left", "right"))
        beside, place = ranks(end - start)
        seen_with = self.cluster[beside] * self.names + name[known[start[beside] + place]]
        one, other = self.apart[self.name[self.apart[:, 1]] >= 0].T
        return distinct(np.concatenate([seen_with, one * self.names + self.name[other]]))

    def _resemblance(self, cluster: Ints, name: Ints) -> Floats:
        """How much more each cluster is like the name's faces than strangers are, in standard deviations.

        NaN for a name that has no face yet.
        """
        face_name = self.name[self.cluster]
        known = np.flatnonzero(np.isin(face_name, name))
        names, position, count = np.unique(face_name[known], return_inverse=True, return_counts=True)
        if not len(names):
            return np.full(len(cluster), np.nan)
        means = sum_by(position, self.unit[known], len(names), 1 / count[position])
        sample = np.arange(0, len(face_name), -(-len(face_name) // STRANGERS))
        similar = means @ self.unit[sample].T
        similar[face_name[sample] == names[:, None]] = np.nan
        similar[np.isnan(similar).all(axis=1)] = 0
        usual = np.nanmedian(similar, axis=1)
        # Only the lower half is free of the name's own stray faces.
        below = np.minimum(similar - usual[:, None], 0)
        spread = np.maximum(np.sqrt(2 * np.nanmean(below**2, axis=1)), 0.5 / np.sqrt(self.unit.shape[1]))
        row = find(names, name)
        return np.where(row >= 0, (dots(self.mean, cluster, means, row) - usual[row]) / spread[row], np.nan)


def _best_other(groups: Ints, score: Floats) -> Floats:
    """For each element, the highest score among the others of its group; -inf if it is alone."""
    order = np.lexsort((-score, groups))
    groups, ranked = groups[order], np.append(score[order], -np.inf)
    first = np.searchsorted(groups, groups)
    second = np.where(np.searchsorted(groups, groups, "right") - first > 1, first + 1, len(groups))
    best = np.empty(len(order))
    best[order] = ranked[np.where(first == np.arange(len(order)), second, first)]
    return best


def _open_questions(claims: _Claims) -> dict[int, list[int]]:
    """The likely claims that rest on several photos, which a person can settle at a glance."""
    face = np.zeros(len(claims.score), np.int64)
    face[claims.claim] = claims.face
    worth = np.flatnonzero((claims.score >= 0) & (claims.hits >= 2))
    questions: dict[int, list[int]] = {}
    for claim in worth[np.argsort(-claims.score[worth], kind="stable")]:
        questions.setdefault(int(claims.name[claim]), []).append(int(face[claim]))
    return {name: faces[:MOST_CANDIDATES] for name, faces in questions.items()}
