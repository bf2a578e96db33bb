"""Search among many faces: k-means leaves with boundary copies, held and scanned by Faiss."""

import io
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import faiss
import numpy as np

from refine.arrays import Floats, Ints, unit_rows
from refine.errors import InputError
from refine.similarity.leaves import make_leaves

COSINE = faiss.METRIC_INNER_PRODUCT
CODE_BITS = 4
"""For each pair of values. Faiss scans 4-bit codes in registers, far faster than it reads vectors."""
CODE_SAMPLE = 4096
FEWEST_CANDIDATES, CANDIDATES_PER_HIT, CANDIDATES_PER_PROBE = 240, 16, 2
"""How many of the best codes are checked against their vectors; with fewer, true neighbours drop out."""
FIRST_SHARE, FEWEST_PROBES = 1 / 16, 16
"""A search looks at this share of its leaves first, which settles a person who has many faces."""
SETTLED, STRANGERS = 0.55, 0.33
"""Cosines of the first look's last hit, from the mean of all pairs (0) to 1. At the first, a better hit could
only be in the nearest leaves; at the second it could be anywhere, so every probe is spent."""
STALE_SHARE = 0.25
"""Added faces get no copies and make leaves outgrow their bound, so past this share a rebuild pays."""


@dataclass(frozen=True, kw_only=True)
class IndexSettings:
    exact_below: int = 50_000
    """A scan of this many faces takes about a millisecond, so leaves would save nothing."""
    leaf_size: int = 256
    """The most faces of its own in a leaf. Smaller leaves search faster and build more slowly."""
    copies: int = 8
    """How many of the nearest leaves a face near a boundary may be copied to."""

    def __post_init__(self) -> None:
        if self.leaf_size < 1 or self.copies < 0:
            raise InputError("leaf_size must be 1 or more, and copies 0 or more")


class FaceIndex:
    """The faces most similar to a query, by cosine. Make one with `build` or `from_bytes`."""

    PROBES = 512
    """Enough leaves to find 98% of the ten nearest among a million faces, strangers included."""

    def __init__(self, store: Any, ids: Ints, capacity: float, copies: float, mean_cosine: float) -> None:
        self._store, self.ids, self._mean_cosine = store, ids, mean_cosine
        self._capacity, self._copies = int(capacity), int(copies)

    @classmethod
    def build(cls, embeddings: Floats, ids: Ints, settings: IndexSettings | None = None) -> Self:
        """An index of (n, d) embeddings, normalised or not, that answers with their `ids`."""
        settings = settings or IndexSettings()
        unit = _prepared(embeddings)
        ids = _checked_ids(ids, len(unit))
        if len(unit) < max(settings.exact_below, 2**CODE_BITS):
            store = faiss.IndexFlatIP(unit.shape[1])
            store.add(unit)
            return cls(store, ids, max(settings.exact_below, 2**CODE_BITS) - 1, 0, 0)
        mean, capacity = unit.mean(axis=0, dtype=np.float64), len(unit) * (1 + STALE_SHARE)
        return cls(_leaf_store(unit, settings), ids, capacity, settings.copies, min(float(mean @ mean), 0.99))

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def stale(self) -> bool:
        """Whether so many faces were added that `build` is worth running again."""
        return len(self) > self._capacity

    def add(self, embeddings: Floats, ids: Ints) -> None:
        """Put each new face in the leaf nearest to it."""
        unit = _prepared(embeddings, self._store.d)
        ids = _checked_ids(ids, len(unit))
        self._store.add(unit)
        self.ids = np.concatenate([self.ids, ids])

    def search(self, queries: Floats, k: int, probes: int = PROBES) -> tuple[Ints, Floats]:
        """Ids and cosines, both (q, min(k, len(self))), best first; -1 and -inf where too few were found.

        `probes` is the most leaves to search for one query.
        """
        if k < 0 or probes < 1:
            raise InputError("k must be 0 or more, and probes 1 or more")
        unit, k = _prepared(queries, self._store.d), min(k, len(self))
        ids, cosines = np.full((len(unit), k), -1, np.int64), np.full((len(unit), k), -np.inf, np.float32)
        if not ids.size:
            return ids, cosines
        first = probes
        if isinstance(self._store, faiss.IndexRefine):
            first = min(max(int(probes * FIRST_SHARE), FEWEST_PROBES), probes)
        for query, hits in enumerate(self._hits(unit, k, first)):
            last = (hits[-1][1] - self._mean_cosine) / (1 - self._mean_cosine) if len(hits) == k else -1
            wanted = int(probes * min((SETTLED - last) / (SETTLED - STRANGERS), 1))
            if wanted > first:
                hits = self._hits(unit[query : query + 1], k, wanted)[0]
            ids[query, : len(hits)] = self.ids[[row for row, _ in hits]]
            cosines[query, : len(hits)] = [cosine for _, cosine in hits]
        np.minimum(cosines, 1, out=cosines)
        return ids, cosines

    def to_bytes(self) -> bytes:
        """The whole index. It holds the embeddings, so it is as private as they are."""
        buffer = io.BytesIO()
        store = faiss.serialize_index(self._store)
        np.savez(buffer, store=store, ids=self.ids, limits=[self._capacity, self._copies, self._mean_cosine])
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            # The archive's checksums keep damaged bytes away from Faiss, which trusts what it reads.
            with np.lib.npyio.NpzFile(io.BytesIO(data)) as saved:
                return cls(faiss.deserialize_index(saved["store"]), saved["ids"], *saved["limits"].tolist())
        except Exception as error:
            raise InputError(f"the search index is damaged: {error}") from error

    def _hits(self, unit: Floats, k: int, probes: int) -> list[list[tuple[int, float]]]:
        """For each query, up to k rows with their cosines."""
        options, asked = None, k * (self._copies + 1)
        if isinstance(self._store, faiss.IndexRefine):
            candidates = max(FEWEST_CANDIDATES, CANDIDATES_PER_HIT * k, CANDIDATES_PER_PROBE * probes)
            options = faiss.IndexRefineSearchParameters(
                k_factor=max(candidates / asked, 1),
                base_index_params=faiss.SearchParametersIVF(nprobe=probes),
            )
        products, rows = self._store.search(unit, asked, params=options)
        hits = []
        for found, cosines in zip(rows.tolist(), products.tolist(), strict=True):
            # A face comes back once for each probed leaf that holds it.
            distinct = dict(zip(found, cosines, strict=True))
            distinct.pop(-1, None)
            hits.append(list(islice(distinct.items(), k)))
        return hits


def _leaf_store(unit: Floats, settings: IndexSettings) -> Any:
    """Leaves of short codes, whose best candidates are ranked again by half-precision vectors."""
    leaves = make_leaves(unit, settings.leaf_size, settings.copies, sparing=True)
    count, width = unit.shape
    coder = faiss.ProductQuantizer(width, width // 2, CODE_BITS)
    coder.cp.min_points_per_centroid = 1
    coder.train(unit[np.random.default_rng(0).choice(count, min(count, CODE_SAMPLE), replace=False)])

    centre_codes = faiss.IndexPQFastScan(width, coder.M, CODE_BITS, COSINE)
    centre_codes.pq, centre_codes.is_trained = coder, True
    centres = faiss.IndexRefine(centre_codes, _half_precision(width))
    centres.k_factor = 2
    centres.add(leaves.centres)

    lists = faiss.IndexIVFPQ(centres, width, len(leaves.centres), coder.M, CODE_BITS, COSINE)
    lists.pq, lists.by_residual, lists.is_trained, lists.ntotal = coder, False, True, count
    codes = coder.compute_codes(unit)
    for leaf, members in enumerate(leaves.members):
        rows, leaf_codes = members.astype(np.int64), codes[members]
        lists.invlists.add_entries(leaf, len(rows), faiss.swig_ptr(rows), faiss.swig_ptr(leaf_codes))
    packed = faiss.IndexIVFPQFastScan(lists)
    # Faiss borrows `centres` without telling Python, and would keep a pointer into `lists`.
    packed.referenced_objects, packed.orig_invlists = [centres], None
    vectors = _half_precision(width)
    vectors.add(unit)
    return faiss.IndexRefine(packed, vectors)


def _half_precision(width: int) -> Any:
    return faiss.IndexScalarQuantizer(width, faiss.ScalarQuantizer.QT_fp16, COSINE)


def _prepared(embeddings: Floats, width: int | None = None) -> Floats:
    """Rows of length 1, padded to an even width since a code covers two values."""
    vectors = np.asarray(embeddings, np.float32)
    if vectors.ndim != 2 or not np.isfinite(vectors).all():
        raise InputError("embeddings must be a matrix of finite numbers, one row for each face")
    odd = vectors.shape[1] % 2
    if width is not None and vectors.shape[1] + odd != width:
        raise InputError(f"embeddings of {vectors.shape[1]} values do not fit an index of {width}")
    return unit_rows(np.pad(vectors, ((0, 0), (0, 1))) if odd else vectors)


def _checked_ids(ids: Ints, count: int) -> Ints:
    if np.shape(ids) != (count,):
        raise InputError(f"there are {count} embeddings but {np.size(ids)} ids")
    return np.array(ids, np.int64)
