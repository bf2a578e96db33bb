"""Every method on the small real tables, before and after refinement, and the DBSCAN study.

python -m benchmarks.comparison [--data FOLDER] [--write]

Needs the graph extra.
"""

import argparse
import re

import numpy as np

from benchmarks import markdown
from benchmarks.heldout import held_out
from facekin.pipeline.evaluation import tuning
from facekin.pipeline.evaluation.settings import StudySettings
from facekin.pipeline.evaluation.study import study_results
from refine.bases import BASES
from refine.bases.baselines import BASELINES
from refine.grouping import group_faces
from refine.settings import Settings
from scripts.labelled import ROOT, labelled
from scripts.train_prior import parse_arguments

REAL = ("artemis", "artemis-facenet", "film", "ageing")
METHODS = (*BASES, *BASELINES)
PAGE = ROOT / "docs" / "comparison.md"


def compare(name: str) -> np.ndarray:
    """(methods, 2): each one's F before and after refinement; NaN where it is too slow to run."""
    data, scores = labelled(name), np.full((len(METHODS), 2), np.nan)
    tuned = tuning.Baselines(data)
    for row, method in enumerate(METHODS):
        settings, base = (
            (Settings(base=method), None) if method in BASES else (Settings(), tuned.run(method)[1])
        )
        if method in BASES or base is not None:
            grouping = group_faces(data.faces, settings, base=base, prior=held_out(name))
            scores[row] = data.f(grouping.base), data.f(grouping.labels)
    return scores


def method_table(columns: dict[str, np.ndarray]) -> str:
    """Each column is (methods, 2), and its best figure is in bold."""
    rows = []
    for at, method in enumerate(METHODS):
        cells = []
        for scores in (column.round(3) for column in columns.values()):
            pair = (f"**{f:.3f}**" if f == np.nanmax(scores) else f"{f:.3f}" for f in scores[at])
            cells.append("" if np.isnan(scores[at]).any() else " → ".join(pair))
        tuned = method in BASELINES and BASELINES[method].tunable
        rows.append([f"`{method}`{' †' * tuned}", *cells])
    return markdown.table(["Method", *columns], rows)


def study_table() -> str:
    data, rows = labelled("lfw"), []
    runs = (study_results(data, data.truth, StudySettings(), Settings(pca_components=n))[1] for n in (0, 64))
    for result, reduced in zip(*runs, strict=True):
        shape, scores = result.shape, result.scores
        values = (shape.silhouette, shape.davies_bouldin, scores.purity, shape.noise_share, scores.f)
        rows.append([result.method, *values, reduced.scores.f])
    measures = ("Silhouette", "Davies-Bouldin", "Purity", "Noise", "B-cubed F", "F with PCA 64")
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
    parser.add_argument("--write", action="store_true", help="also replace the tables in docs/comparison.md")
    given = parse_arguments(parser)
    tables = {"real": method_table({name: compare(name) for name in REAL}), "study": study_table()}
    print("\n\n".join(f"## {name}\n\n{table}" for name, table in tables.items()))
    if given.write:
        write_page(tables)


if __name__ == "__main__":
    main()
