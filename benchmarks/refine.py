"""The whole of `facekin refine` beside scikit-learn's DBSCAN alone, and on tables built to be hard.

python -m benchmarks.refine [--faces 100000] [--large 1000000] [--table FILE] [--large-table FILE]

Each row is one process, from start to exit, on all cores. Peak memory needs Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.libraries import tiled
from benchmarks.markdown import table

DBSCAN = """
import json, sys
import numpy as np, pandas as pd
from sklearn.cluster import DBSCAN
from refine.metrics import score, truth_codes
faces = pd.read_parquet(sys.argv[1], columns=["embedding", "person"])
unit = np.stack(faces.embedding)
unit /= np.linalg.norm(unit, axis=1, keepdims=True)
labels = DBSCAN(eps=float(sys.argv[2]), min_samples=2, metric=sys.argv[3], n_jobs=-1).fit_predict(unit)
print(json.dumps({"results": [{"f": score(truth_codes(faces.person), labels).f}]}))
"""
COSINE = 0.55
"""Near the peer's best F on these tables."""
HARD = 50_000


def measured(*command: object) -> tuple[float, float, float]:
    """Seconds, peak MB and B-cubed F."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, megabytes, json.loads(output)["results"][-1]["f"]


def facekin(path: Path, folder: Path) -> tuple[float, float, float]:
    options = ("--out", folder / "people.parquet", "--truth-column", "person", "--json")
    return measured("-m", "facekin", "refine", path, *options)


def hard_tables(path: Path, folder: Path) -> dict[str, Path]:
    faces = pd.read_parquet(path).head(HARD)
    crowd = faces.groupby("person").cumcount().eq(0) | faces.person.eq("other")
    crowds = (np.cumsum(crowd) - 1) // 500
    one = faces[faces.person == faces.person[~faces.person.isin(["other", "not_a_face"])].mode()[0]]
    one = one.sample(len(faces), replace=True, random_state=0)
    vectors = np.stack(one.embedding)
    vectors += np.random.default_rng(0).normal(0, 0.5 * vectors.std(), vectors.shape).astype(np.float32)
    alone = np.arange(len(faces)).astype(str)
    tables = {
        "as they are": faces,
        "with crowd photos of 500 faces": faces.assign(photo=faces.photo.mask(crowd, crowds.astype(str))),
        "a photo each, all at one time": faces.assign(photo=alone, taken_at=faces.taken_at.max()),
        "all of one person": one.assign(embedding=list(vectors), photo=alone),
    }
    paths = {title: folder / f"hard{number}.parquet" for number, title in enumerate(tables)}
    for title, faces in tables.items():
        faces.to_parquet(paths[title], index=False)
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=int, default=100_000)
    parser.add_argument("--large", type=int, default=1_000_000, help="0 leaves it out")
    parser.add_argument("--table", type=Path, help="in place of a semi-synthetic table of --faces")
    parser.add_argument("--large-table", type=Path, help="likewise for --large")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path = given.table or tiled(given.faces, folder)
        runs = {
            f"`facekin refine`, {given.faces:,} faces": facekin(path, folder),
            "DBSCAN, cosine": measured("-c", DBSCAN, path, 1 - COSINE, "cosine"),
            "DBSCAN, Euclidean on unit vectors": measured(
                "-c", DBSCAN, path, (2 - 2 * COSINE) ** 0.5, "euclidean"
            ),
        }
        if given.large:
            large = given.large_table or tiled(given.large, folder)
            runs[f"`facekin refine`, {given.large:,} faces"] = facekin(large, folder)
        # A child's peak memory starts at its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as pool:
            hard = pool.submit(hard_tables, path, folder).result()
        runs |= {f"`facekin refine`, {HARD:,} faces, {title}": facekin(hard[title], folder) for title in hard}
    rows = [
        (title, f"{seconds:.1f}", f"{megabytes:,.0f}", f) for title, (seconds, megabytes, f) in runs.items()
    ]
    print(table(("Run", "Seconds", "Peak MB", "B-cubed F"), rows))


if __name__ == "__main__":
    main()
