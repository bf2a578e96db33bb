"""Faces in, people out."""

import numpy as np
from scipy.sparse import coo_array

from refine.arrays import Ints, by_size, unit_rows, with_singletons
from refine.bases import base_clusters
from refine.faces import Faces, Known
from refine.neighbours import nearest
from refine.results import Grouping, Merges, Suggestion
from refine.settings import Settings
from refine.space import build_space


def group_faces(
    faces: Faces, settings: Settings | None = None, known: Known | None = None, base: Ints | None = None
) -> Grouping:
    space, known, count = build_space(faces), known or Known(), len(faces)
    base = base_clusters(space, settings or Settings()) if base is None else base
    labels = np.array(base)
    for offset, bound in enumerate((known.same, known.name), 1):
        if bound is not None:
            labels = np.where(bound >= 0, bound + offset * count, labels)
    if known.excluded is not None:
        labels = np.where(known.excluded, -1, labels)
    clusters = with_singletons(labels)
    first = np.unique(clusters, return_index=True)[1]
    members = coo_array((np.ones(count, np.float32), (clusters, np.arange(count))), shape=(len(first), count))
    rows, cosines = nearest(unit_rows(members @ space.unit), 1)
    suggestions = tuple(
        Suggestion(int(first[a]), int(first[rows[a, 0]]), float(cosines[a, 0]), 1.0, ("similar faces",))
        for a in np.flatnonzero((cosines > 0.45).any(axis=1))
    )
    labels, none = by_size(labels), np.empty(0, int)
    confidence = np.where(labels < 0, np.nan, 1.0)
    return Grouping(
        labels, confidence, space.usable, by_size(base), Merges(none, none, np.empty(0)), suggestions, "{}"
    )
