"""A similarity fitted to the album, so that every face model ends up on one scale."""

from dataclasses import dataclass

import numpy as np

from refine.arrays import Floats, Ints, sum_by, unit_rows
from refine.faces import Faces

SAMPLE = 2000
"""Faces to fit on: enough for the leading directions, and few enough to compare all pairs."""
STRANGER_LEVEL, STRANGER_SPREAD = 0.1, 0.09
"""The mean cosine of strangers in most models, and their standard deviation on the common scale."""
PERSON_SHARE = 0.4
"""The share of a face's variance that is the person's own."""
LOOSE = 0.32
"""Average linkage down to this similarity gives rough people; the fit needs no more than that."""
NUISANCES = 48
"""How many directions of variation within a person (pose, blur, age) are damped."""
BLOCK = 1024
FEW = 20
"""With fewer faces or pairs than this, typical values are better than measured ones."""


@dataclass(frozen=True)
class Metric:
    centre: Floats
    """(d,) what all faces share."""
    directions: Floats
    """(k, d) orthogonal rows: a vector loses `(v @ directions.T) @ directions`."""
    stretch: float
    """Brings the spread of strangers to `STRANGER_SPREAD`."""

    def project(self, embedding: Floats) -> Floats:
        unit = np.empty(embedding.shape, np.float32)
        for start in range(0, len(unit), BLOCK):
            block = unit_rows(embedding[start : start + BLOCK])
            block -= self.centre
            block -= (block @ self.directions.T) @ self.directions
            unit[start : start + BLOCK] = unit_rows(block)
        return unit

    def rescale(self, cosine: Floats) -> Floats:
        return np.tanh(self.stretch * np.arctanh(np.clip(cosine, -0.99999, 0.99999)), dtype=np.float32)


def fit_metric(faces: Faces) -> Metric:
    """Centre on the mean person, damp what varies within people, and measure the spread of strangers."""
    dimensions = faces.embedding.shape[1]
    plain = Metric(np.zeros(dimensions, np.float32), np.zeros((0, dimensions), np.float32), 1.0)
    if len(faces) < FEW:
        return plain
    sample = faces.take(_sample(faces))
    unit = unit_rows(sample.embedding)
    level = _stranger_level(unit, sample.photo)
    people = _rough_people((unit @ unit.T - level) / (1 - level))
    sizes = np.bincount(people)
    # The mean of few people is mostly those people, so only part of it is shared by all.
    shared = level / (level + PERSON_SHARE * (1 - level) / len(sizes))
    centre = (shared * np.average(unit, 0, 1 / sizes[people])).astype(np.float32)
    centred = unit_rows(unit - centre)
    people = _rough_people(centred @ centred.T)
    directions = _nuisances(centred, people)
    projected = Metric(centre, directions, 1.0).project(unit)
    return Metric(centre, directions, _stretch(projected, people))


def _sample(faces: Faces) -> Ints:
    """Rows chosen by their content, so that the order of the table does not matter."""
    first, last = np.ascontiguousarray(faces.embedding[:, [0, -1]].T, np.float32).view(np.uint32)
    return np.argsort(first * np.uint32(2654435761) + last * np.uint32(40503), kind="stable")[:SAMPLE]


def _stranger_level(unit: Floats, photo: Ints | None) -> float:
    """The mean cosine between different people, although most pairs may show one person."""
    cosines = unit @ unit.T
    if photo is not None:
        together = cosines[np.triu((photo[:, None] == photo) & (photo >= 0), 1)]
        if len(together) >= FEW and (level := float(np.median(together))) < 0.3:
            return max(level, 0.01)
    low, middle = np.quantile(cosines[:400, :400][np.triu_indices(min(len(unit), 400), 1)], [0.1, 0.5])
    level = float(np.clip(min(middle, low + 0.13 * (1 - low)), 0.01, 0.999))
    if level < 0.3:
        return level
    # Either the model puts all faces in a narrow cone, or the album shows one person. Only in the first
    # case do people remain once the mean is gone.
    centred = unit_rows(unit - unit.mean(0))
    similarity = centred @ centred.T
    people = _rough_people(similarity)
    copies = (similarity > 0.9).sum(1)
    repeated = np.bincount(people, 1 / copies)[people] > 2.5
    return level if repeated.mean() > 0.5 or level > 0.8 > np.mean(copies > 1) + 0.3 else STRANGER_LEVEL


def _rough_people(similarity: Floats) -> Ints:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    tree = linkage(squareform(np.maximum(1 - similarity, 0), checks=False), "average")
    return np.asarray(fcluster(tree, 1 - LOOSE, "distance") - 1)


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
