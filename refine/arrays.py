"""Array types, and the few operations on labelled arrays that every stage uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def unit_rows(vectors: Floats) -> Floats:
    """Each row scaled to length 1; a row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1)[:, None], dtype=np.float32)


def with_singletons(labels: Ints) -> Ints:
    """Labels renumbered from 0, with each negative one made a cluster of its own."""
    return np.unique(np.where(labels < 0, -1 - np.arange(len(labels)), labels), return_inverse=True)[1]


def by_size(labels: Ints) -> Ints:
    """Labels renumbered from the largest cluster down, ties by first face; a face on its own gets -1."""
    _, first, cluster, sizes = np.unique(
        with_singletons(labels), return_index=True, return_inverse=True, return_counts=True
    )
    rank = np.argsort(np.lexsort((first, -sizes)))
    return np.where(sizes[cluster] > 1, rank[cluster], -1)
