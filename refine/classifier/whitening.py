"""Cluster means with the album's own variation within a person taken out: pose, light, expression."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from refine.arrays import Floats, unit_rows
from refine.context.clusters import Clusters

SHRINKAGE = 0.5
"""Of the mean variance, added to every direction's, since an album has few faces for so many dimensions."""
SAMPLE, FEWEST = 1500, 10
"""The most faces of clusters to measure that variation on, and the fewest that show any."""


def whitened(clusters: Clusters, vectors: Floats, means: Floats) -> Floats:
    """(clusters, d) unit vectors, from the faces' `vectors` and the clusters' `means`; NaN if unknown."""
    label = clusters.label
    rows = np.flatnonzero((clusters.weight[label] > 1.5) & np.isfinite(vectors[:, 0]))
    if len(rows) >= FEWEST:
        rows = rows[:: 1 + len(rows) // SAMPLE]
        residuals = vectors[rows] - means[label[rows]]
        scatter = residuals.T @ residuals
        identity = np.eye(len(scatter), dtype=np.float32)
        scatter += identity * (SHRINKAGE * scatter.diagonal().mean() * (1 + 30 / len(rows)) + 1e-6)
        means = means @ solve_triangular(cholesky(scatter, check_finite=False), identity, check_finite=False)
    return unit_rows(means)
