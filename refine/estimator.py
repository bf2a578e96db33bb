"""`group_faces` as a scikit-learn clusterer."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin

from refine.arrays import Ints
from refine.columns import Columns, codes, faces_from_columns
from refine.errors import InputError
from refine.explain import explain
from refine.faces import Known
from refine.grouping import group_faces
from refine.results import Explanation
from refine.settings import Settings


class FaceRefiner(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Groups faces by person. The parameters are those of `refine.settings.Settings`.

    After `fit`: `labels_` (-1 for a face on its own), `confidence_`, `base_labels_`, `merges_` and
    `suggestions_`, as in `refine.results.Grouping`.
    """

    def __init__(
        self,
        *,
        wrong_merge_cost: float = Settings.wrong_merge_cost,
        base: str = Settings.base,
        without: Sequence[str] = Settings.without,
        largest_cluster: float = Settings.largest_cluster,
        pca_components: int = Settings.pca_components,
        seed: int = Settings.seed,
    ) -> None:
        self.wrong_merge_cost, self.base, self.without = wrong_merge_cost, base, without
        self.largest_cluster, self.pca_components, self.seed = largest_cluster, pca_components, seed

    def fit(
        self,
        X: Any,
        y: object = None,
        *,
        context: Columns | None = None,
        base_labels: ArrayLike | None = None,
        names: ArrayLike | None = None,
        different: ArrayLike | None = None,
    ) -> Self:
        """`X` is the embeddings, or a face table with an `embedding` column; `y` is ignored.

        `context` has the other columns of a face table. `base_labels` are clusters to start from (-1 or
        missing is noise). `names`, and `different` pairs of rows counted from 0, bind the result.
        """
        if "embedding" in getattr(X, "keys", tuple)():
            X, context = X["embedding"], X if context is None else context
        elif any(name in getattr(X, "columns", ()) for name in ("photo", "taken_at", "score", "w")):
            raise InputError("the table has no column embedding")
        without = (self.without,) if isinstance(self.without, str) else tuple(self.without)
        settings = Settings(**self.get_params() | {"without": without})
        faces = faces_from_columns(X, context)
        known = Known(name=None if names is None else _codes(names), different=_pairs(different))
        grouping = group_faces(faces, settings, known, None if base_labels is None else _codes(base_labels))
        self._fitted = faces, grouping.calibration, settings, known
        self.n_features_in_ = faces.embedding.shape[1]
        self.labels_, self.confidence_, self.base_labels_ = (
            grouping.labels,
            grouping.confidence,
            grouping.base,
        )
        self.merges_, self.suggestions_ = grouping.merges, grouping.suggestions
        return self

    def explain(self, a: int, b: int) -> Explanation:
        """Weigh the clusters of rows `a` and `b` or, if they are one, face `a` against the rest of it."""
        labels = self.labels_
        if a == b or not (0 <= a < len(labels) and 0 <= b < len(labels)):
            raise InputError(f"give two different rows from 0 to {len(labels) - 1}")
        left, right = (
            np.flatnonzero(labels == labels[i]) if labels[i] >= 0 else np.array([i]) for i in (a, b)
        )
        if a in right:
            left, right = np.array([a]), right[right != a]
        faces, calibration, settings, known = self._fitted
        return explain(faces, labels, left, right, calibration, settings, known)


def _codes(values: Any) -> Ints:
    return np.where(
        pd.to_numeric(pd.Series(values), errors="coerce").lt(0).to_numpy(bool, na_value=False),
        -1,
        codes(values),
    )


def _pairs(different: Any) -> Ints:
    pairs = np.asarray(() if different is None else different)
    if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu"):
        raise InputError("different must be pairs of row numbers")
    return pairs.astype(np.int64).reshape(-1, 2)
