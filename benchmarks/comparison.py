"""Every method on every shared table, before and after refinement; the DBSCAN study; the confidence stages.

python -m benchmarks.comparison [--libraries 12] [--write]

Needs the graph extra. Held-out priors and tuned baselines are kept in build/, so only the first run is slow.
"""

import argparse
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from inspect import getsource
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from joblib import Memory, cpu_count
from threadpoolctl import threadpool_limits

from benchmarks import confidence, markdown
from benchmarks.heldout import held_out
from facekin.pipeline.evaluation import tuning
from facekin.pipeline.evaluation.settings import StudySettings
from facekin.pipeline.evaluation.study import study_results
from refine import metrics
from refine.arrays import Ints
from refine.bases import BASES
from refine.classifier.prior import Prior
from refine.evaluation import baselines
from refine.grouping import group_faces
from refine.settings import Settings
from refine.similarity import neighbours
from scripts.labelled import labelled
from scripts.train_gcn import LFW, ROOT
from scripts.train_prior import parse_arguments

REAL = ("artemis", "artemis-facenet", "film", "ageing", "lfw")
METHODS = (*BASES, *baselines.BASELINES)
PAGE = ROOT / "docs" / "comparison.md"
MISSING = (np.nan, np.nan)


@Memory(ROOT / "build" / "comparison", verbose=0).cache
def baseline_labels(path: Path, inputs: tuple[object, ...]) -> dict[str, Ints | None]:
    """`inputs` is only the cache's key: whatever else the labels depend on."""
    tuned = tuning.Baselines(labelled(path.stem))
    return {method: tuned.run(method)[1] for method in baselines.BASELINES}


def compare(path: Path, prior: Prior) -> list[tuple[float, float]]:
    """Each method's F before and after refinement with `prior`."""
    data, scores = labelled(path.stem), []
    inputs = (path.stat().st_mtime_ns, *map(getsource, (tuning, baselines, metrics, neighbours)))
    given = baseline_labels(path, inputs)
    for method in METHODS:
        if (method, path) == ("confidence-gcn", LFW) or (method in given and given[method] is None):
            scores.append(MISSING)
            continue
        settings = Settings(base=method) if method in BASES else Settings()
        grouping = group_faces(data.faces, settings, base=given.get(method), prior=prior)
        scores.append((data.score(grouping.base).f, data.score(grouping.labels).f))
    print(f"Done: {path.stem}", file=sys.stderr)
    return scores


def method_table(columns: dict[str, np.ndarray]) -> str:
    """Each column is (methods, 2), and its best figure is in bold."""
    rows = []
    for at, method in enumerate(METHODS):
        cells = []
        for scores in (column.round(3) for column in columns.values()):
            pair = (f"**{f:.3f}**" if f == np.nanmax(scores) else f"{f:.3f}" for f in scores[at])
            cells.append("" if np.isnan(scores[at]).any() else " → ".join(pair))
        tuned = method in baselines.BASELINES and baselines.BASELINES[method].tunable
        rows.append([f"`{method}`{' †' * tuned}", *cells])
    return markdown.table(["Method", *columns], rows)


def study_table() -> str:
    data, rows = labelled(LFW.stem), []
    runs = (study_results(data, data.truth, StudySettings(), Settings(pca_components=n))[1] for n in (0, 64))
    for result, reduced in zip(*runs, strict=True):
        shape, scores = result.shape, result.scores
        values = (shape.silhouette, shape.davies_bouldin, scores.purity, shape.noise_share, scores.f)
        rows.append([result.method, *values, reduced.scores.f, round(1000 * result.seconds)])
    measures = ("Silhouette", "Davies-Bouldin", "Purity", "Noise", "B-cubed F", "F with PCA 64", "ms")
    return markdown.table(["Method and faces", *measures], rows)


def write_page(tables: dict[str, str]) -> None:
    text = PAGE.read_text("utf-8")
    for name, table in tables.items():
        start, end = f"<!-- {name} -->", "<!-- end -->"
        before, after = re.split(f"{start}.*?{end}", text, flags=re.DOTALL)
        text = f"{before}{start}\n\n{table}\n\n{end}{after}"
    PAGE.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libraries", type=int, default=12, choices=range(1, 13), metavar="N")
    parser.add_argument("--workers", type=int, default=cpu_count())
    parser.add_argument("--write", action="store_true", help="also replace the tables in docs/comparison.md")
    given = parse_arguments(parser)
    real = {name: LFW.with_stem(name) for name in REAL}
    libraries = [LFW.with_stem(f"library{number:02d}") for number in range(1, given.libraries + 1)]
    columns = {name: [path] for name, path in real.items()} | {"libraries (semi-synthetic)": libraries}
    paths = sorted([*real.values(), *libraries], key=lambda path: -path.stat().st_size)
    priors = [held_out(path.stem) for path in paths]
    with ProcessPoolExecutor(given.workers, get_context("spawn"), threadpool_limits, (1,)) as pool:
        scores = dict(zip(paths, map(np.array, pool.map(compare, paths, priors)), strict=True))
    each = np.array([scores[path] for path in libraries])
    tables = {
        "real": method_table({name: scores[path] for name, path in real.items()}),
        "semi-synthetic": method_table(
            {f"Mean of {len(each)} libraries": each.mean(0), "Lowest": each.min(0)}
        ),
        "study": study_table(),
        "stages": confidence.report(columns),
    }
    print("\n\n".join(f"## {name}\n\n{table}" for name, table in tables.items()))
    if given.write:
        write_page(tables)


if __name__ == "__main__":
    main()
