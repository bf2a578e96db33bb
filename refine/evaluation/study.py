"""The DBSCAN study (Bavishi and Jaiswal): the knee rule against k-means and agglomerative clustering."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter

import numpy as np
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.exceptions import ConvergenceWarning

from refine.arrays import Floats, Ints
from refine.bases.knee import MIN_POINTS, knee_dbscan, scale
from refine.errors import InputError
from refine.similarity.leaves import rows_by_label

LARGEST_SHARE = 0.1
"""Of a sample, for one person. LFW's most photographed man would otherwise fill the smallest alone."""


@dataclass(frozen=True)
class Result:
    method: str
    labels: Ints
    seconds: float


@dataclass(frozen=True)
class Sample:
    size: int
    rows: Ints
    curve: Floats
    """The sorted k-distances."""
    knee: int
    """A position in `curve`."""
    eps: float
    points: Floats
    """The scaled vectors that every method was given."""
    results: list[Result]


def run_study(
    embedding: Floats,
    person: Ints,
    sizes: Sequence[int] = (500, 1000, 1500),
    components: int | None = None,
    seed: int = 0,
) -> list[Sample]:
    """The three methods on a sample of each size, or of as many faces as there are.

    Samples hold people with two faces or more; a negative `person` is nobody. k-means and agglomerative
    clustering are told the true number of people, which DBSCAN has to find.
    """
    drawn = {len(rows): rows for rows in (draw_sample(person, size, seed) for size in sizes)}
    if min(drawn, default=MIN_POINTS) < MIN_POINTS:
        raise InputError(f"the study needs {MIN_POINTS} faces or more, of people with at least two each")
    return [_compare(embedding, person, rows, components or 0, seed) for rows in drawn.values()]


def draw_sample(person: Ints, size: int, seed: int) -> Ints:
    """Rows of people taken at random, one after another, until there are `size`."""
    random, labelled = np.random.default_rng(seed), np.flatnonzero(person >= 0)
    names, codes = np.unique(person[labelled], return_inverse=True)
    people = [
        random.permutation(labelled[rows]) for rows in rows_by_label(codes, len(names)) if len(rows) > 1
    ]
    people = [people[at] for at in random.permutation(len(people))]
    most = max(int(LARGEST_SHARE * size), 2)
    # The faces past a person's share are used only when there are too few people to fill the sample.
    rows = np.concatenate([labelled[:0], *(own[:most] for own in people), *(own[most:] for own in people)])
    return np.sort(rows[:size])


def _compare(embedding: Floats, person: Ints, rows: Ints, components: int, seed: int) -> Sample:
    points, people = scale(embedding[rows], components), len(np.unique(person[rows]))
    start = perf_counter()
    knee = knee_dbscan(points)
    results = [Result("dbscan", knee.labels, perf_counter() - start)]
    rivals = {"k-means": KMeans(people, random_state=seed), "agglomerative": AgglomerativeClustering(people)}
    for method, model in rivals.items():
        start = perf_counter()
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            labels = model.fit_predict(points)
        results.append(Result(method, labels, perf_counter() - start))
    return Sample(len(rows), rows, knee.curve, knee.position, knee.eps, points, results)
