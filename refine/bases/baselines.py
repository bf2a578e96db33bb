"""Simple rivals, which also serve as bases. They see raw cosines, a gate and at most who shares a photo.

Immich's and Ente's are their published assignment rules on our embeddings, not the programs themselves.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refine.arrays import Floats, Ints, Mask, by_size, components, unit_rows
from refine.errors import InputError
from refine.faces import Faces
from refine.settings import Settings
from refine.similarity.neighbours import nearest
from refine.similarity.space import Space

NEIGHBOURS = 60
WHISPER_ROUNDS, WHISPER_BATCHES = 6, 32
"""Faces are relabelled a batch at a time, which is as good as one at a time and many times faster."""


@dataclass(frozen=True)
class Gate:
    score: float
    """The least detector confidence."""
    length: float
    """The least length of an embedding, as a share of the median length."""

    def passes(self, faces: Faces) -> Mask:
        length = np.sqrt(np.einsum("ij,ij->i", faces.embedding, faces.embedding))
        long: Mask = length >= self.length * np.median(length)
        return long if faces.score is None else long & ~(faces.score < self.score)


USUAL_GATE = Gate(0.8, 0.62)


class Graph:
    """The faces that pass a gate, with their nearest neighbours."""

    def __init__(self, faces: Faces, gate: Gate) -> None:
        self.count, self.rows = len(faces), np.flatnonzero(gate.passes(faces))
        self.unit = unit_rows(faces.embedding[self.rows])
        self.photo = None if faces.photo is None else faces.photo[self.rows]

    @cached_property
    def neighbours(self) -> tuple[Ints, Floats]:
        return nearest(self.unit, NEIGHBOURS)

    @cached_property
    def tree(self) -> Floats:
        """SciPy's average-linkage tree."""
        return _average_tree(self.unit, None)

    @cached_property
    def constrained_tree(self) -> Floats:
        """The same, where clusters that share a photo are joined last."""
        return self.tree if self.photo is None else _average_tree(self.unit, self.photo)

    def links(self, cosine: float) -> tuple[Ints, Ints, Floats]:
        """Each face, its neighbour and their cosine, by face and then best first."""
        near, similar = self.neighbours
        face, rank = np.nonzero(similar >= cosine)
        return face, near[face, rank], similar[face, rank]


def dbscan(graph: Graph, cosine: float) -> Ints:
    """With two faces to a core point: the components of the graph of close pairs."""
    face, near, _ = graph.links(cosine)
    return components(len(graph.unit), face, near)


def ente(graph: Graph, cosine: float) -> Ints:
    """Each face joins the most similar face that came before it."""
    face, near, _ = graph.links(cosine)
    earlier = near < face
    joining, best = np.unique(face[earlier], return_index=True)
    return components(len(graph.unit), joining, near[earlier][best])


def immich(graph: Graph, cosine: float) -> Ints:
    """Each face joins its most similar placed neighbour; failing that, one with two neighbours starts anew.

    Faces with a single neighbour wait until the end.
    """
    near, similar = graph.neighbours
    degree = (similar >= cosine).sum(axis=1)
    labels = [-1] * len(near)
    for face in np.r_[np.flatnonzero(degree > 1), np.flatnonzero(degree == 1)].tolist():
        placed = (labels[other] for other in near[face, : degree[face]].tolist() if labels[other] >= 0)
        labels[face] = next(placed, face if degree[face] > 1 else -1)
    return np.array(labels)


def chinese_whispers(graph: Graph, cosine: float) -> Ints:
    """In random order, each face takes the label that weighs most among its neighbours (Biemann, 2006)."""
    face, near, weight = graph.links(cosine)
    count, rng = len(graph.unit), np.random.default_rng(0)
    labels = np.arange(count)
    for _ in range(WHISPER_ROUNDS):
        batch = rng.integers(0, WHISPER_BATCHES, count, np.uint8)[face]
        for links in np.split(np.argsort(batch, kind="stable"), np.cumsum(np.bincount(batch))[:-1]):
            keys, key = np.unique(face[links] * count + labels[near[links]], return_inverse=True)
            voter, label = np.divmod(keys, count)
            order = np.lexsort((-np.bincount(key, weight[links]), voter))
            best = order[np.unique(voter[order], return_index=True)[1]]
            labels[voter[best]] = label[best]
    return labels


def average_linkage(graph: Graph, cosine: float) -> Ints:
    from scipy.cluster.hierarchy import fcluster

    return fcluster(graph.tree, 1 - cosine, "distance")


def constrained_linkage(graph: Graph, cosine: float) -> Ints:
    """Average linkage under the same-photo rule: a cluster never holds two faces of one photo."""
    from scipy.cluster.hierarchy import fcluster

    return fcluster(graph.constrained_tree, 1 - cosine, "distance")


def hdbscan(graph: Graph, cosine: float) -> Ints:
    from sklearn.cluster import HDBSCAN

    return np.asarray(HDBSCAN(min_cluster_size=2, copy=True).fit_predict(graph.unit))


def affinity_propagation(graph: Graph, cosine: float) -> Ints:
    """With `cosine` as the preference: a face less similar than that to every exemplar becomes one."""
    from sklearn.cluster import AffinityPropagation

    model = AffinityPropagation(damping=0.7, preference=cosine, affinity="precomputed", random_state=0)
    with warnings.catch_warnings(action="ignore"):
        # Pairs of equal faces keep it from settling; its last state is still its answer.
        return np.asarray(model.fit_predict(graph.unit @ graph.unit.T))


@dataclass(frozen=True)
class Baseline:
    rule: Callable[[Graph, float], Ints]
    level: float | None = 0.42
    """The usual threshold, from the mean cosine of all pairs (0) to 1; None if the rule has none."""
    tunable: bool = True
    """Whether it is quick enough to try many thresholds."""
    most_faces: int | None = None
    """For a quadratic method, the size past which it would take minutes or gigabytes."""

    def too_slow_for(self, faces: int) -> str | None:
        """Why the method is not run on so many faces, if it is not."""
        if self.most_faces is None or faces <= self.most_faces:
            return None
        return f"its cost is quadratic, so it is run on at most {self.most_faces:,} faces"

    def cluster(self, graph: Graph, cosine: float) -> Ints:
        """A label for each face; those that fail the gate are on their own."""
        labels = np.full(graph.count, -1)
        if len(graph.rows) > 1:
            labels[graph.rows] = self.rule(graph, cosine)
        return by_size(labels)


BASELINES = {
    "plain-dbscan": Baseline(dbscan),
    "chinese-whispers": Baseline(chinese_whispers, level=0.36),
    "average-linkage": Baseline(average_linkage, level=0.28, most_faces=5_000),
    "constrained-linkage": Baseline(constrained_linkage, level=0.28, most_faces=5_000),
    "immich": Baseline(immich),
    "ente": Baseline(ente),
    "hdbscan": Baseline(hdbscan, level=None, tunable=False, most_faces=15_000),
    "affinity-propagation": Baseline(affinity_propagation, level=0.2, tunable=False, most_faces=5_000),
}


def cluster(space: Space, settings: Settings) -> Ints:
    """The baseline that the settings name as the base, at its usual threshold and gate."""
    baseline, faces = BASELINES[settings.base], space.faces
    if problem := baseline.too_slow_for(len(faces)):
        raise InputError(f"base {settings.base}: {problem}")
    return baseline.cluster(Graph(faces, USUAL_GATE), cosine_at(baseline.level or 0, mean_cosine(faces)))


def mean_cosine(faces: Faces) -> float:
    """The mean cosine of all pairs of faces."""
    centre = unit_rows(faces.embedding).mean(axis=0, dtype=np.float64)
    return float(centre @ centre)


def cosine_at(level: float, mean: float) -> float:
    """The cosine at `level` of the way from the `mean` cosine to 1, which suits any face model."""
    return float(mean + level * (1 - mean))


def _average_tree(unit: Floats, photo: Ints | None) -> Floats:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    distance = np.maximum(1 - unit @ unit.T, 0)
    if photo is not None:
        # So far apart that one such pair lifts the mean of any two clusters past every cosine distance.
        distance[(photo[:, None] == photo) & (photo >= 0)] = 2 * len(unit) ** 2
    return linkage(squareform(distance, checks=False), "average")
