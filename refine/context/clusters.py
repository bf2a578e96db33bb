"""The clusters at one moment of the merge loop, with the summaries that cues look things up in."""

from functools import cached_property

import numpy as np

from refine.arrays import Floats, Ints, Mask, distinct, dots, find, ranks, ratio, sum_by
from refine.context.album import Album


class Cells:
    """The faces of each cluster within each group (a scene or an event)."""

    def __init__(self, clusters: "Clusters", group: Ints) -> None:
        self.group, self.count = group, clusters.count
        keys = (group + 1) * self.count + clusters.label
        self.keys, self.of_face = np.unique(keys, return_inverse=True)
        self.weight = np.bincount(self.of_face, clusters.album.weight)
        self.group_weight = np.bincount(group + 1, clusters.album.weight)

    def find(self, face: Ints, cluster: Ints) -> Ints:
        """The cell of `cluster` in the group of `face`, or -1."""
        group = self.group[face]
        return np.where(group < 0, -1, find(self.keys, (group + 1) * self.count + cluster))


class Clusters:
    def __init__(self, album: Album, label: Ints) -> None:
        """`label` numbers the clusters from 0, leaving no number out."""
        self.album, self.label = album, label.astype(np.int64)
        self.size = np.bincount(label)
        self.count = len(self.size)
        self.weight = np.bincount(label, album.weight)
        self.timeline = np.sort(self.label * len(album) + album.tick)
        """Keys of the faces by cluster, then by time."""
        self.order = album.timeline[self.timeline % len(album)]
        self.start = np.cumsum(self.size) - self.size
        self._mean_looks: dict[str, Floats] = {}

        # A poor face says less about the person, so it pulls the centroid less.
        pull = album.weight * np.nan_to_num(album.space.length.clip(0.3, 1), nan=1)
        self.centroid = sum_by(label, album.space.unit, self.count, pull)
        length = np.sqrt(np.einsum("ij,ij->i", self.centroid, self.centroid)).clip(1e-9)
        self.centroid /= length[:, None]
        total, own = np.bincount(label, pull), np.bincount(label, pull**2 / album.weight)
        self.resultant = (length / total).astype(np.float32)
        """The length of the mean face: a centroid cosine times two of these is the mean pair cosine."""
        self.traits = sum_by(label, album.space.traits, self.count, np.asarray(pull / total[label]))
        cosine = ratio(length**2 - own, np.where(self.weight > 1.5, total**2 - own, 0))
        self.cohesion = album.space.scale.rescale(cosine, np.einsum("ij,ij->i", self.traits, self.traits))
        """The mean similarity between different shots of a cluster."""

    def level(self, a: Ints, b: Ints) -> Floats:
        """The cosine to expect between faces of clusters `a[k]` and `b[k]`, were they strangers."""
        return dots(self.traits, a, self.traits, b)

    def similarity(self, a: Ints, b: Ints, cosine: Floats | None = None) -> Floats:
        """The similarity of their centroids, whose `cosine` may be at hand."""
        cosine = dots(self.centroid, a, self.centroid, b) if cosine is None else cosine
        return self.album.space.scale.rescale(
            cosine, self.level(a, b) / np.sqrt(self.resultant[a] * self.resultant[b])
        )

    def mean_similarity(self, a: Ints, b: Ints, cosine: Floats | None = None) -> Floats:
        """The mean similarity of their faces, likewise."""
        cosine = dots(self.centroid, a, self.centroid, b) if cosine is None else cosine
        return self.album.space.scale.rescale(
            cosine * self.resultant[a] * self.resultant[b], self.level(a, b)
        )

    def mean(self, values: Floats) -> Floats:
        """Each cluster's mean of a value per face, NaN left out."""
        weight = self.album.weight * np.isfinite(values)
        return ratio(np.bincount(self.label, weight * np.nan_to_num(values)), np.bincount(self.label, weight))

    def mean_look(self, name: str) -> Floats:
        """(clusters, d) each cluster's mean of one of the album's `looks`; NaN where no face has it."""
        if name not in self._mean_looks:
            self._mean_looks[name] = self.mean_vector(self.album.looks[name])
        return self._mean_looks[name]

    def mean_vector(self, vectors: Floats) -> Floats:
        """Likewise for any (faces, d) vectors."""
        seen = np.isfinite(vectors[:, 0])
        label, vectors = (self.label, vectors) if seen.all() else (self.label[seen], vectors[seen])
        weight = self.album.weight[seen]
        shots = np.bincount(label, weight, self.count)
        means = sum_by(label, vectors, self.count, weight / shots[label])
        means[shots == 0] = np.nan
        return means

    def holding(self, faces: Mask) -> Mask:
        return np.bincount(self.label[faces], minlength=self.count) > 0

    def first_of_each_pair(self, a: Ints, b: Ints) -> Ints:
        """Where each pair of clusters first comes up, whichever way round."""
        return np.sort(np.unique(np.minimum(a, b) * self.count + np.maximum(a, b), return_index=True)[1])

    def members(self, clusters: Ints, most: int | None = None) -> tuple[Ints, Ints]:
        """Up to `most` faces of each of `clusters`, from first to last: (index into `clusters`, row)."""
        size = self.size[clusters]
        taken = size if most is None else np.minimum(size, most)
        owner, rank = ranks(taken)
        place = rank * (size[owner] - 1) // np.maximum(taken[owner] - 1, 1)
        return owner, self.order[self.start[clusters][owner] + place]

    def appears(self, cluster: Ints, photo: Ints) -> Ints:
        """1 where `cluster` has a face in `photo`, else 0."""
        return (find(self._appearances, photo * self.count + cluster) >= 0).astype(np.int64)

    @cached_property
    def _appearances(self) -> Ints:
        return distinct(self.album.photo * self.count + self.label)

    @cached_property
    def usable(self) -> Mask:
        return self.holding(self.album.space.usable)

    @cached_property
    def scenes(self) -> Cells:
        return Cells(self, self.album.scene)

    @cached_property
    def events(self) -> Cells:
        return Cells(self, self.album.event)

    @cached_property
    def typicality(self) -> Floats:
        """Each face's cosine with its cluster's centroid."""
        return dots(self.album.space.unit, np.arange(len(self.label)), self.centroid, self.label)

    @cached_property
    def typical(self) -> Ints:
        """Each cluster's most typical face."""
        return np.asarray(np.lexsort((-self.typicality, self.label))[self.start])
