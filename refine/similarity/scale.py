"""A similarity fitted to the album, so that every face model ends up on one scale."""

from dataclasses import dataclass, replace

import numpy as np

from refine.arrays import Floats, Ints, sum_by, unit_rows
from refine.faces import Faces
from refine.similarity.kinds import FaceKinds, above_level
from refine.similarity.strangers import FEW, stranger_level

SAMPLE = 2000
"""Faces to fit on: enough for the leading directions, and few enough to compare all pairs."""
STRANGER_SPREAD = 0.09
"""The standard deviation of strangers' similarity on the common scale."""
LOOSE, VERY_LOOSE = 0.32, 0.17
"""Average linkage down to these similarities gives rough people; the fit needs no more than that."""
FEW_PEOPLE = 6
"""Pseudo-count that shrinks the album's mean when it has few people."""
LEVEL_ERROR, HARMLESS_LEVEL = 0.05, 0.08
"""How much more than the strangers' level is removed among many people, and how much less among few."""
NUISANCES = 48
"""How many directions of variation within a person (pose, blur, age) are damped."""
BLOCK = 1024


@dataclass(frozen=True)
class Scale:
    centre: Floats
    """(d,) what all faces share."""
    directions: Floats
    """(k, d) orthogonal rows: a vector loses `(v @ directions.T) @ directions`."""
    stretch: float
    """Brings the spread of strangers to `STRANGER_SPREAD`."""
    kinds: FaceKinds | None = None
    """What is known of the face model, if it was recognised. That takes the place of `centre`."""

    def project(self, embedding: Floats) -> Floats:
        """(n, d) embeddings as unit vectors on this scale."""
        unit = np.empty(embedding.shape, np.float32)
        for start in range(0, len(unit), BLOCK):
            block = unit_rows(embedding[start : start + BLOCK])
            block = block - self.centre if self.kinds is None else self.kinds.adjusted(block)
            block -= (block @ self.directions.T) @ self.directions
            unit[start : start + BLOCK] = unit_rows(block)
        return unit

    def traits(self, embedding: Floats) -> Floats:
        """(n, traits), as `FaceKinds.traits` gives them; no columns for an unknown model."""
        return (
            np.empty((len(embedding), 0), np.float32)
            if self.kinds is None
            else self.kinds.traits(unit_rows(embedding))
        )

    def rescale(self, cosine: Floats, level: Floats | float = 0.0) -> Floats:
        """Cosines as similarities: about 0 for strangers, whose `level` is the product of their traits."""
        if self.kinds is not None:
            return above_level(cosine, level)
        return np.tanh(self.stretch * np.arctanh(np.clip(cosine, -0.99999, 0.99999)), dtype=np.float32)


def fit_scale(faces: Faces, kinds: FaceKinds | None = None) -> Scale:
    """Remove what strangers share, damp what varies within people, and measure the spread of strangers."""
    dimensions = faces.embedding.shape[1]
    plain = Scale(np.zeros(dimensions, np.float32), np.zeros((0, dimensions), np.float32), 1.0)
    if kinds is not None and kinds.recognises(faces.embedding):
        plain = replace(plain, centre=kinds.mean, kinds=kinds)
    if len(faces) < FEW:
        return plain
    sample = faces.take(_sample(faces))
    if plain.kinds is not None:
        unit, traits = plain.project(sample.embedding), plain.traits(sample.embedding)
        people = rough_people(plain.rescale(unit @ unit.T, traits @ traits.T), LOOSE)
        return replace(plain, directions=_nuisances(unit, people))
    unit = unit_rows(sample.embedding)
    cosines = unit @ unit.T
    level = stranger_level(sample, unit, cosines)
    # Erring towards too few people here keeps an album's main person from being taken for a crowd.
    people = rough_people((cosines - level) / (1 - level), VERY_LOOSE)
    centre = _centre(unit, people, level)
    centred = unit_rows(unit - centre)
    directions = _nuisances(centred, rough_people(centred @ centred.T, LOOSE))
    return Scale(centre, directions, _stretch(Scale(centre, directions, 1.0).project(unit), people))


def _sample(faces: Faces) -> Ints:
    """Rows chosen by their content, so that the order of the table does not matter."""
    first, last = np.ascontiguousarray(faces.embedding[:, [0, -1]].T, np.float32).view(np.uint32)
    return np.argsort(first * np.uint32(2654435761) + last * np.uint32(40503), kind="stable")[:SAMPLE]


def _centre(unit: Floats, people: Ints, level: float) -> Floats:
    """The mean of few people is mostly those people, so only the part that strangers share is removed."""
    sizes = np.bincount(people)
    mean = np.average(unit, 0, 1 / sizes[people])
    count = np.sqrt(sizes).sum() ** 2 / len(unit)
    trust = count / (count + FEW_PEOPLE)
    shared = level + (1 - level) * (trust * LEVEL_ERROR - (1 - trust) * HARMLESS_LEVEL)
    left = np.clip(1 - shared / max(mean @ mean, 1e-9), 0, 1)
    return np.asarray((1 - np.sqrt(left)) * mean, np.float32)


def rough_people(similarity: Floats, least: float) -> Ints:
    """Labels from average linkage on a square matrix, down to the `least` similarity."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    tree = linkage(squareform(np.maximum(1 - similarity, 0), checks=False), "average")
    return np.asarray(fcluster(tree, 1 - least, "distance") - 1)


def _nuisances(unit: Floats, people: Ints) -> Floats:
    sizes = np.bincount(people)
    residuals = (unit - (sum_by(people, unit, len(sizes)) / sizes[:, None])[people])[sizes[people] > 1]
    freedom = int((sizes - 1).sum())
    if freedom < FEW or np.abs(residuals).max() < 1e-4:
        return np.zeros((0, unit.shape[1]), np.float32)
    _, singular, directions = np.linalg.svd(residuals, full_matrices=False)
    variance = singular**2
    typical = (variance**2).sum() / variance.sum()
    # Whitening, shrunk towards none, and the more so the fewer faces it was measured on.
    kept = 1 / np.sqrt(1 + variance / (typical * (1 + 100 / freedom)))
    lost = 1 - kept[:NUISANCES] / kept[min(NUISANCES, len(kept) - 1)]
    return np.asarray(np.sqrt(lost)[:, None] * directions[:NUISANCES], np.float32)


def _stretch(unit: Floats, people: Ints) -> float:
    """From the lower half of the strangers' cosines, which no missed match can reach."""
    chosen = np.unique(people, return_index=True)[1][:400]
    if len(chosen) < 4:
        return 1.0
    cosines = (unit[chosen] @ unit[:600].T)[people[chosen, None] != people[:600]]
    low, middle = np.arctanh(np.clip(np.quantile(cosines, [0.067, 0.5]), -0.99, 0.99))
    trust = len(chosen) / (len(chosen) + 4)
    return float(np.clip(STRANGER_SPREAD * 1.5 / max(middle - low, 1e-3), 0.45, 1.3) ** trust)
