"""Cluster means with the album's own variation within a person taken out: pose, light, expression."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from refine.arrays import Floats, sum_by, unit_rows
from refine.context.clusters import Clusters

SHRINKAGE = 0.5
"""Of the mean variance, added to every direction's, since an album has few faces for so many dimensions."""
SAMPLE, FEWEST = 1500, 10
"""The most faces of clusters to measure that variation on, and the fewest that show any."""


def whitened_means(clusters: Clusters, vectors: Floats) -> Floats:
    """(clusters, d) unit vectors from (faces, d) ones. An unknown row is NaN in both."""
    seen = np.isfinite(vectors[:, 0])
    label, vectors = (clusters.label, vectors) if seen.all() else (clusters.label[seen], vectors[seen])
    weight = clusters.album.weight[seen]
    shots = np.bincount(label, weight, clusters.count).astype(np.float32)
    means = sum_by(label, vectors, clusters.count, weight / shots[label])
    rows = np.flatnonzero(shots[label] > 1.5)
    if len(rows) >= FEWEST:
        rows = rows[:: 1 + len(rows) // SAMPLE]
        residuals = vectors[rows] - means[label[rows]]
        scatter = residuals.T @ residuals
        identity = np.eye(len(scatter), dtype=np.float32)
        scatter += identity * (SHRINKAGE * scatter.diagonal().mean() * (1 + 30 / len(rows)) + 1e-6)
        means = means @ solve_triangular(cholesky(scatter, check_finite=False), identity, check_finite=False)
    means = unit_rows(means)
    means[shots == 0] = np.nan
    return means
