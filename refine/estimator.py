"""`group_faces` as a scikit-learn clusterer."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from refine.arrays import Floats, Ints
from refine.contact_sheet import PEOPLE_SHOWN, Row, contact_sheet, spread_over
from refine.errors import InputError
from refine.explain import explain
from refine.metrics import score
from refine.placing import Fitted, Placement, place_faces, probabilities
from refine.results import Explanation, Suggestion
from refine.settings import Settings
from refine.tables.arguments import read_arguments
from refine.tables.dates import DateOrder
from refine.tables.faces import FaceTable
from refine.tables.frames import as_column, is_table
from refine.tables.grouping import group_with_names
from refine.tables.known import cluster_codes, person_codes, read_names, spread_names, truth_of
from refine.tables.vectors import cells_of


class FaceRefiner(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Groups faces by person, from their embeddings and the context of their photos.

    It starts from small, pure clusters and merges them on face, time, company and clothing.

    Parameters
    ----------
    wrong_merge_cost : how many missed merges one wrong merge is worth. Higher merges less.
    base : the face-only method that makes the clusters to start from.
    without : cues to switch off; "context" is all of them.
    largest_cluster, pca_components : for the bases "split-linkage" and "dbscan-knee".
    prior : the path of a file from `facekin train`, in place of the shipped prior.
    seed : a whole number for a repeatable result, or None or a RandomState to draw one at each fit.
    columns : which column plays a role, such as {"embedding": "emb"}, where its name does not tell.
    date_order : "dmy" or "mdy", for dates written like 01/02/2024.

    Attributes
    ----------
    labels_ : (n,) each face's group, from 0 for the largest; -1 for a face on its own.
    confidence_ : (n,) the chance that the face belongs there; NaN for a face on its own.
    names_ : (groups,) each group's name, or None.
    base_labels_ : (n,) the clusters that merging started from.
    merges_, suggestions_ : the merges made and nearly made, as in `refine.results.Grouping`.
    columns_ : the column that was read for each role.
    unused_columns_ : the columns that were not read.
    n_features_in_ : the length of an embedding.

    References
    ----------
    Zhang, Kalashnikov and Mehrotra, "A Unified Framework for Context Assisted Face Clustering", ICMR 2013.
    """

    def __init__(
        self,
        *,
        wrong_merge_cost: float = Settings.wrong_merge_cost,
        base: str = Settings.base,
        without: Sequence[str] = Settings.without,
        largest_cluster: float = Settings.largest_cluster,
        pca_components: int = Settings.pca_components,
        prior: str | PathLike[str] | None = None,
        seed: int | np.random.RandomState | None = Settings.seed,
        columns: Mapping[str, str] | None = None,
        date_order: DateOrder | None = None,
    ) -> None:
        self.wrong_merge_cost, self.base, self.without = wrong_merge_cost, base, without
        self.largest_cluster, self.pca_components = largest_cluster, pca_components
        self.prior, self.seed, self.columns, self.date_order = prior, seed, columns, date_order

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        context: Any = None,
        base_labels: ArrayLike | None = None,
        names: ArrayLike | None = None,
        different: ArrayLike | None = None,
    ) -> Self:
        """Group `X`: embeddings of shape (n, d), or a face table from pandas, Polars or PyArrow.

        `context` is a table of the other columns; it may also come second. Labels in `y` are ignored.
        `base_labels`, shape (n,), are clusters to start from; a negative or missing one is noise.
        `names`, shape (n,), and `different`, pairs of rows counted from 0, bind the result.
        """
        settings = self._settings()
        table = self._read(X, y if context is None and is_table(y) else context)
        faces = table.faces
        base = None if base_labels is None else cluster_codes(_per_face(base_labels, "base_labels", table))
        of_face = None if names is None else _per_face(names, "names", table)
        named = read_names(len(faces), of_face, table.people, faces.photo)
        grouping, known = group_with_names(faces, named, _pairs(different), settings, base)

        self._fitted = Fitted(faces, table.identifiers, grouping, settings, known)
        self.n_features_in_ = faces.embedding.shape[1]
        self.columns_ = {role: str(match) for role, match in table.used.items()}
        self.unused_columns_ = list(table.unused)
        self.labels_, self.confidence_ = grouping.labels, grouping.confidence
        self.base_labels_, self.merges_, self.suggestions_ = (
            grouping.base,
            grouping.merges,
            grouping.suggestions,
        )
        name_codes = spread_names(grouping.labels, known.name)
        self._face_names = named.text(name_codes)
        groups, first = np.unique(grouping.labels, return_index=True)
        self.names_ = np.array([*named.spelt, None], object)[name_codes[first[groups >= 0]]]
        self._sheet = self._contact_sheet(table)
        return self

    def fit_predict(self, X: Any, y: Any = None, **options: Any) -> Ints:
        """`fit`, then `labels_`."""
        return self.fit(X, y, **options).labels_

    def predict(self, X: Any, context: Any = None) -> Ints:
        """Each new face's fitted group, shape (m,); -1 for nobody. The fitted groups do not change.

        The faces are judged together, since they are each other's context: give an event's faces at once.
        """
        joined = self._place(self._read(X, context, fitted=True)).joined
        return np.append(self.labels_, -1)[joined]

    def predict_proba(self, X: Any, context: Any = None) -> Floats:
        """The chance of each fitted group and, last, of nobody: shape (m, groups + 1). Rows sum to 1."""
        return probabilities(self._place(self._read(X, context, fitted=True)), self.labels_)

    def place(self, X: Any, context: Any = None) -> pd.DataFrame:
        """`predict` as a DataFrame of `person`, `name` and `confidence`.

        A face that joins a named face that was on its own has that name, though no group.
        """
        placed = self._place(self._read(X, context, fitted=True))
        person = np.append(self.labels_, -1)[placed.joined]
        name = self._face_names.take(placed.joined, allow_fill=True)
        confidence = np.where((person >= 0) | ~name.isna(), placed.confidence, np.nan)
        index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
        return pd.DataFrame({"person": person, "name": name, "confidence": confidence}, index=index)

    def score(self, X: Any, y: Any = None, context: Any = None) -> float:
        """B-cubed F of `X`, fitted or new, against the true labels `y` or else its `person` column."""
        table = self._read(X, context, fitted=True)
        truth = truth_of(table.table, "person") if y is None else person_codes(_per_face(y, "y", table))
        return score(truth, self._place(table).cluster).f

    def to_frame(self, what: Literal["faces", "people", "merges", "suggestions"] = "faces") -> pd.DataFrame:
        """The fitted results as a DataFrame, with a row for each face, group, merge or near miss."""
        check_is_fitted(self)
        labels = self.labels_
        match what:
            case "faces":
                columns = {
                    "name": self._face_names,
                    "confidence": self.confidence_,
                    "base": self.base_labels_,
                }
                return pd.DataFrame({"person": labels, **columns})
            case "people":
                names, sizes = pd.array(self.names_, "string"), np.bincount(labels[labels >= 0])
                return pd.DataFrame({"person": np.arange(len(sizes)), "name": names, "faces": sizes})
            case "merges":
                return pd.DataFrame(asdict(self.merges_))
            case "suggestions":
                headers = [each.name for each in fields(Suggestion)]
                return pd.DataFrame(map(asdict, self.suggestions_), columns=headers)
        raise InputError(f"to_frame takes faces, people, merges or suggestions, not {what!r}")

    def explain(self, a: int, b: int) -> Explanation:
        """Weigh the clusters of rows `a` and `b` or, if they are one, face `a` against the rest of it."""
        check_is_fitted(self)
        labels, fitted = self.labels_, self._fitted
        if a == b or not (0 <= a < len(labels) and 0 <= b < len(labels)):
            raise InputError(f"give two different rows from 0 to {len(labels) - 1}")
        left, right = (
            np.flatnonzero(labels == labels[i]) if labels[i] >= 0 else np.array([i]) for i in (a, b)
        )
        if a in right:
            left, right = np.array([a]), right[right != a]
        calibration = fitted.grouping.calibration
        return explain(fitted.faces, labels, left, right, calibration, fitted.settings, fitted.known)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook: the contact sheet if the faces came with thumbnails, or else the usual diagram."""
        if sheet := getattr(self, "_sheet", None):
            return {"text/plain": repr(self), "text/html": sheet}
        return dict(super()._repr_mimebundle_(**options))

    def _settings(self) -> Settings:
        seed = self.seed
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        return Settings(
            wrong_merge_cost=self.wrong_merge_cost,
            base=self.base,
            without=(self.without,) if isinstance(self.without, str) else tuple(self.without),
            largest_cluster=self.largest_cluster,
            pca_components=self.pca_components,
            prior=None if self.prior is None else Path(self.prior).absolute(),
            seed=int(seed),
        )

    def _read(self, X: Any, context: Any, *, fitted: bool = False) -> FaceTable:
        if fitted:
            check_is_fitted(self)
        table = read_arguments(X, context, self.columns, self.date_order)
        if fitted and (length := table.faces.embedding.shape[1]) != self.n_features_in_:
            raise InputError(
                f"X has {length} features, but {type(self).__name__} is expecting {self.n_features_in_} "
                "features as input: use the face model that was fitted"
            )
        return table

    def _place(self, table: FaceTable) -> Placement:
        return place_faces(self._fitted, table.faces, table.identifiers)

    def _contact_sheet(self, table: FaceTable) -> str | None:
        column = table.table.find_name((self.columns or {}).get("thumbnail", "thumbnail"))
        if column not in table.table.nested:
            return None
        thumbnails, rows = cells_of(table.table, column), []
        for group, name in enumerate(self.names_[:PEOPLE_SHOWN]):
            # From the surest face to the least sure, so that a mistake shows.
            members = np.flatnonzero(self.labels_ == group)
            members = members[np.argsort(-self.confidence_[members], kind="stable")]
            images = [thumbnails[face] for face in spread_over(members.tolist())]
            rows.append(Row(name or f"person {group}", len(members), images))
        return contact_sheet(rows, len(self.names_))


def _per_face(values: Any, name: str, table: FaceTable) -> "pd.Series[Any]":
    column = as_column(values, name)
    if len(column) != len(table.faces):
        raise InputError(f"{name} has {len(column)} rows, but there are {len(table.faces)} faces")
    return column


def _pairs(different: Any) -> Ints:
    pairs = np.asarray(() if different is None else different)
    if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu"):
        raise InputError("different must be pairs of row numbers")
    return pairs.astype(np.int64).reshape(-1, 2)
