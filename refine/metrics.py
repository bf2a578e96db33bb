"""How good a grouping is, against the truth or by its shape alone.

In `labels`, a negative number is a face on its own. In `truth`, `LONE` is a face that is nobody else's
(a bystander or a false detection) and `UNSCORED` is left out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from refine.arrays import Floats, Ints, run_starts, unit_rows, with_singletons
from refine.errors import InputError
from refine.names import is_no_name, words

LONE, UNSCORED = -1, -2
LONE_LABELS = ("other", "others", "stranger", "strangers", "bystander", "not a face", "1", "1 0")
"""The placeholders that say a face is nobody else's, as `refine.names.words` spells them; the last are -1."""
ESTABLISHED = 5
"""The faces that a person needs to be counted in `Scores.fused`."""

SHAPE_SAMPLE = 5000
"""Shape measures average over at most this many faces or clusters: a standard error of about 0.003."""
BLOCK_CELLS = 4_000_000


@dataclass(frozen=True)
class Scores:
    precision: float
    recall: float
    f: float
    """B-cubed (Bagga and Baldwin, 1998), like `precision` and `recall`."""
    pairwise_precision: float
    pairwise_recall: float
    pairwise_f: float
    purity: float
    merges_left: int
    """How many merges would put each person's pieces together."""
    fused: int
    """People of five faces or more, most of whose faces lie in clusters that are mainly someone else's."""


@dataclass(frozen=True)
class Shape:
    clusters: int
    """Clusters of two faces or more."""
    noise_share: float
    silhouette: float | None
    """By cosine distance, over the clustered faces; None with fewer than two clusters."""
    davies_bouldin: float | None
    """By Euclidean distance between unit vectors, over the same faces."""


def truth_codes(people: Any) -> Ints:
    """A code for each true name, shape (n,): `LONE` for `other` and `not_a_face`, `UNSCORED` for no name."""
    codes, names = pd.factorize(pd.Series(people))
    meaning = [
        code if not is_no_name(name) else LONE if words(name) in LONE_LABELS else UNSCORED
        for code, name in enumerate(map(str, names))
    ]
    return np.array([*meaning, UNSCORED], np.int64)[codes]


def score(truth: Ints, labels: Ints) -> Scores:
    """Agreement of `labels` with `truth`, both (n,), in O(n log n)."""
    if len(truth) != len(labels):
        raise InputError(f"{len(labels)} labels cannot be scored against {len(truth)} true ones")
    scored = truth != UNSCORED
    if not scored.any():
        raise InputError("no face has a true label to score against")
    people, clusters = with_singletons(truth[scored]), with_singletons(labels[scored])
    of_person, of_cluster = np.bincount(people), np.bincount(clusters)
    pieces, counts = np.unique(people * len(of_cluster) + clusters, return_counts=True)
    person, cluster = np.divmod(pieces, len(of_cluster))
    size = counts.astype(float)

    precision = float(size @ (size / of_cluster[cluster])) / len(people)
    recall = float(size @ (size / of_person[person])) / len(people)
    right, claimed, true = _pairs(counts), _pairs(of_cluster), _pairs(of_person)
    pairwise_precision = right / claimed if claimed else 1.0
    pairwise_recall = right / true if true else 1.0
    order = np.lexsort((-counts, cluster))
    majority = order[run_starts(cluster[order])]
    at_home = np.bincount(person[majority], size[majority], len(of_person))
    return Scores(
        precision=precision,
        recall=recall,
        f=_harmonic_mean(precision, recall),
        pairwise_precision=pairwise_precision,
        pairwise_recall=pairwise_recall,
        pairwise_f=_harmonic_mean(pairwise_precision, pairwise_recall),
        purity=float(at_home.sum()) / len(people),
        merges_left=len(pieces) - len(of_person),
        fused=int(((of_person >= ESTABLISHED) & (at_home < of_person / 2)).sum()),
    )


def shape(embedding: Floats, labels: Ints) -> Shape:
    """The measures that need no truth. Exact up to `SHAPE_SAMPLE` faces, then from a fixed sample."""
    everyone = with_singletons(labels)
    clustered = np.bincount(everyone)[everyone] > 1
    cluster = with_singletons(labels[clustered])
    sizes = np.bincount(cluster)
    noise_share = float(1 - clustered.mean()) if len(labels) else 0.0
    if len(sizes) < 2:
        return Shape(len(sizes), noise_share, None, None)
    unit = unit_rows(embedding[clustered])
    weights = (1 / sizes[cluster]).astype(np.float32)
    means = csr_array((weights, (cluster, np.arange(len(cluster))))) @ unit
    return Shape(
        len(sizes),
        noise_share,
        _silhouette(unit, cluster, sizes, means),
        _davies_bouldin(unit, cluster, sizes, means),
    )


def _silhouette(unit: Floats, cluster: Ints, sizes: Ints, means: Floats) -> float:
    """A face's mean cosine to a cluster is its product with the cluster's mean, so no pair is visited."""
    widths = []
    for rows in _sample_blocks(len(unit), len(means)):
        distance = 1 - unit[rows] @ means.T
        own = (np.arange(len(rows)), cluster[rows])
        within = distance[own] * sizes[own[1]] / (sizes[own[1]] - 1)
        distance[own] = np.inf
        between = distance.min(axis=1)
        widths.append((between - within) / np.maximum(np.maximum(within, between), 1e-6))
    return float(np.concatenate(widths).mean())


def _davies_bouldin(unit: Floats, cluster: Ints, sizes: Ints, means: Floats) -> float:
    offsets = means[cluster]
    offsets -= unit
    spread = np.bincount(cluster, np.sqrt(np.einsum("ij,ij->i", offsets, offsets))) / sizes
    squares = np.einsum("ij,ij->i", means, means)
    worst = []
    for rows in _sample_blocks(len(means), len(means)):
        apart = np.sqrt(np.maximum(squares[rows, None] + squares - 2 * means[rows] @ means.T, 1e-12))
        apart[np.arange(len(rows)), rows] = np.inf
        worst.append(((spread[rows, None] + spread) / apart).max(axis=1))
    return float(np.concatenate(worst).mean())


def _sample_blocks(count: int, columns: int) -> Iterator[Ints]:
    rows = np.random.default_rng(0).choice(count, min(count, SHAPE_SAMPLE), replace=False)
    step = max(BLOCK_CELLS // columns, 1)
    return (rows[start : start + step] for start in range(0, len(rows), step))


def _pairs(sizes: Ints) -> int:
    return int(sizes @ (sizes - 1)) // 2


def _harmonic_mean(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0.0
