"""Each face's most similar faces."""

import faiss
import numpy as np

from refine.arrays import Floats, Ints


def nearest(unit: Floats, k: int) -> tuple[Ints, Floats]:
    """Rows and cosines of each row's k nearest other rows, best first; both (n, min(k, n - 1))."""
    count = len(unit)
    k = max(min(k, count - 1), 0)
    if k == 0:
        return np.empty((count, 0), np.int32), np.empty((count, 0), np.float32)
    cosines, rows = faiss.knn(unit, unit, k + 1, faiss.METRIC_INNER_PRODUCT)
    others = np.argsort(rows == np.arange(count)[:, None], axis=1, kind="stable")[:, :k]
    return np.take_along_axis(rows, others, 1).astype(np.int32), np.take_along_axis(cosines, others, 1)
