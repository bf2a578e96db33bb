"""The search index against an exact scan: recall of the ten nearest faces, and the time of one query.

python -m benchmarks.index [--faces 1000000] [--table FILE] [--sweep]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import faiss
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import markdown
from benchmarks.libraries import big_table
from refine.arrays import Floats, unit_rows
from refine.index import FaceIndex, IndexSettings
from refine.similarity.exact import largest, most_similar

K = 10
QUERIES = 1000
SCANNED_QUERIES = 20
"""A scan's time does not depend on the query."""
REPEATS = 2
DEFAULT = IndexSettings(exact_below=0)
OTHERS = ({"copies": 0}, {"copies": 2}, {"leaf_size": 1024}, {"leaf_size": 4096})
PROBES = (16, 128, FaceIndex.PROBES, 2 * FaceIndex.PROBES)
MEASURES = ("Build, s", "MB", "Probes", "Recall@10", "Of matches", "ms", "Times the scan")
MATCH = 0.5
"""A neighbour this similar is very likely the same person; below it, the ten nearest are mostly strangers."""


def each_query(search: Callable[[Floats], object], queries: Floats, at_once: int = 1) -> float:
    """Seconds of processor time for one query, in the fastest of a few passes."""
    passes = []
    for _ in range(REPEATS):
        start = time.process_time()
        for row in range(0, len(queries), at_once):
            search(queries[row : row + at_once])
        passes.append(time.process_time() - start)
    return min(passes) / len(queries)


def scan_seconds(unit: Floats, queries: Floats) -> dict[str, float]:
    flat = faiss.IndexFlatIP(unit.shape[1])
    flat.add(unit)
    return {
        "NumPy": each_query(lambda query: largest((unit @ query[0])[None], K), queries[:SCANNED_QUERIES]),
        "Faiss": each_query(lambda query: flat.search(query, K), queries[:SCANNED_QUERIES]),
    }


def report(unit: Floats, queries: Floats, sweep: bool) -> None:
    start = time.process_time()
    true, cosines = most_similar(queries, unit, K)
    batched = (time.process_time() - start) / len(queries)
    scans = scan_seconds(unit, queries)
    scan = min(scans.values())
    print(f"{len(unit):,} faces; {len(queries):,} queries that are not in the index; one core.")
    print("Exact scan:", ", ".join(f"{name} {1000 * seconds:.1f} ms" for name, seconds in scans.items()))
    print(f"Exact scan of all the queries at once: {1000 * batched:.2f} ms each\n")
    print(markdown.heading(["Leaf size", "Copies", *MEASURES]))
    for change in ({}, *(OTHERS if sweep else ())):
        settings, start = replace(DEFAULT, **change), time.process_time()
        index = FaceIndex.build(unit, np.arange(len(unit)), settings)
        built = round(time.process_time() - start), round(len(index.to_bytes()) / 1e6)
        shared = [settings.leaf_size, settings.copies, *built]
        for probes in PROBES:
            found = (true[:, :, None] == index.search(queries, K, probes)[0][:, None]).any(axis=2)
            seconds = each_query(lambda query: index.search(query, K, probes), queries)  # noqa: B023
            recalls = found.mean(), found[cosines >= MATCH].mean()
            speed = f"{1000 * seconds:.2f}", round(scan / seconds)
            print(markdown.row([*shared, probes, *recalls, *speed]), flush=True)
            shared = [""] * len(shared)
            if found.mean() > 0.995:
                break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=int, default=1_000_000)
    parser.add_argument("--table", type=Path, help="a face table; by default a semi-synthetic one")
    parser.add_argument("--sweep", action="store_true", help="also try other leaf sizes and copies")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        unit = unit_rows(np.stack(big_table(given.faces, Path(folder), given.table).embedding))
    asked = np.random.default_rng(1).choice(len(unit), min(QUERIES, len(unit) // 10), replace=False)
    queries, unit = unit[asked], np.delete(unit, asked, axis=0)
    faiss.omp_set_num_threads(1)
    with threadpool_limits(1):
        report(unit, queries, given.sweep)


if __name__ == "__main__":
    main()
