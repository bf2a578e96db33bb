"""DBSCAN on standardised embeddings, with its radius read off the k-distance curve (Bavishi and Jaiswal)."""

from dataclasses import dataclass

import numpy as np

from refine.arrays import Floats, Ints, by_size, components, unit_rows
from refine.errors import InputError
from refine.settings import Settings
from refine.similarity.neighbours import nearest
from refine.similarity.space import Space

MIN_POINTS = 3
"""As in the paper. A face counts itself."""
NEIGHBOURS = 48
"""Links kept for each face, so that memory is linear. Only a knot of more near-copies can come loose."""
KNEE_STEP = 0.1
"""The bend is measured over this share of the curve on each side, which smooths out its small steps."""
FIT_SAMPLE = 20_000


@dataclass(frozen=True)
class Knee:
    labels: Ints
    curve: Floats
    """Each face's distance to its second nearest face, ascending."""
    position: int
    eps: float


def cluster(space: Space, settings: Settings) -> Ints:
    labels = np.full(len(space.usable), -1)
    labels[space.usable] = knee_dbscan(
        scale(space.faces.embedding[space.usable], settings.pca_components)
    ).labels
    return by_size(labels)


def scale(embedding: Floats, dimensions: int = 0) -> Floats:
    """Unit vectors of standard scores or, unless `dimensions` is 0, of their leading principal components."""
    if dimensions > embedding.shape[1]:
        raise InputError(f"PCA cannot keep {dimensions} dimensions of {embedding.shape[1]}")
    points = unit_rows(embedding)
    if len(points) < 2:
        return points
    points -= points.mean(axis=0, dtype=np.float64)
    points /= np.maximum(np.sqrt(np.einsum("ij,ij->j", points, points) / len(points)), 1e-6)
    if dimensions:
        sample = points[:: len(points) // FIT_SAMPLE + 1].astype(np.float64)
        points = points @ np.linalg.eigh(sample.T @ sample)[1][:, -dimensions:].astype(np.float32)
    return unit_rows(points)


def knee_dbscan(unit: Floats) -> Knee:
    count = len(unit)
    if count < MIN_POINTS:
        return Knee(np.full(count, -1), np.empty(0), 0, 0.0)
    near, cosine = nearest(unit, NEIGHBOURS)
    distance = np.sqrt(np.maximum(2 - 2 * cosine, 0))
    reach = distance[:, MIN_POINTS - 2]
    curve = np.sort(reach)
    position = find_knee(curve)
    eps = float(curve[position])
    core = reach <= eps
    to_core = (distance <= eps) & core[near]
    face, rank = np.nonzero(to_core & core[:, None])
    labels = components(count, face, near[face, rank])
    border = np.flatnonzero(~core & to_core.any(axis=1))
    labels[border] = labels[near[border, to_core[border].argmax(axis=1)]]
    return Knee(by_size(labels), curve, position, eps)


def find_knee(curve: Floats) -> int:
    """Where an ascending curve bends upwards most sharply.

    The usual rule, the point farthest below the chord, fails here: the faces of people seen once or twice
    end the curve in a plateau, which lifts all of it above the chord.
    """
    step = max(int(KNEE_STEP * len(curve)), 1)
    return step + int(np.argmax(curve[2 * step :] - 2 * curve[step:-step] + curve[: -2 * step]))
