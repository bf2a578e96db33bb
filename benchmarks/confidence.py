"""The stages of confidence edges: the confidence ratio and B-cubed F after each. Needs the graph extra.

python -m benchmarks.confidence [TABLE...]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import markdown
from facekin.pipeline.tables.faces import read_faces
from refine.arrays import Ints
from refine.bases.confidence_gcn import enhance
from refine.bases.confidence_graph import communities
from refine.bases.edges import CIRCLE, Edges, Lists, determine, fuse, neighbour_lists, overlap, select
from refine.faces import Faces
from refine.metrics import UNSCORED, score
from refine.similarity.space import build_space
from scripts.train_gcn import LFW, is_training

STAGES = ("Similarity alone", "+ fusion", "+ neighbour determination", "+ GCN")


def confidence_ratio(lists: Lists, edges: Edges, person: Ints) -> float:
    """The share of edges that are at or above the floor within a person, or below it between two."""
    a, b = person[lists.faces[edges.source]], person[lists.faces[edges.target]]
    agree = (edges.similarity >= lists.floor) == ((a == b) & (a >= 0))
    return float(agree[(a != UNSCORED) & (b != UNSCORED)].mean())


def stages(faces: Faces, truth: Ints) -> list[tuple[float, float]]:
    """Every stage is judged on the same edges, those inside a face's circle; a cut edge counts as low."""
    space = build_space(faces)
    lists = neighbour_lists(space)
    fused, inside = fuse(lists, overlap(lists)), lists.similarity >= lists.floor - CIRCLE
    plain = select(lists, lists.similarity, inside)
    cut = np.where(determine(lists, fused), fused, -1)
    graphs = (
        plain,
        *(replace(plain, similarity=each[inside]) for each in (fused, cut)),
        enhance(space, lists),
    )
    return [
        (confidence_ratio(lists, edges, truth), score(truth, communities(space, lists, edges, 0)).f)
        for edges in graphs
    ]


def unseen(path: Path) -> tuple[Faces, Ints]:
    """A table's faces and truth; of LFW, only the people that the GCN was not trained on."""
    table = read_faces(path, truth_column="person")
    if path.stem != LFW.stem:
        return table.faces, table.truth
    half = ~is_training(table.table.plain["person"])
    return table.faces.take(half), table.truth[half]


def report(columns: dict[str, list[Path]]) -> str:
    """Markdown, with a column for the mean of each list of tables."""
    found = np.array([np.mean([stages(*unseen(path)) for path in paths], 0) for paths in columns.values()])
    names = [f"{name}, unseen half" if name == LFW.stem else name for name in columns]
    tables = []
    for measure, title in enumerate(("Confidence ratio", "B-cubed F")):
        values, rows = found[:, :, measure].T.round(3), []
        for at, stage in enumerate(STAGES):
            gains = [f" ({gain:+.3f})" if at else "" for gain in values[at] - values[at - 1]]
            cells = (f"{value:.3f}{gain}" for value, gain in zip(values[at], gains, strict=True))
            rows.append([stage, *cells])
        tables.append(markdown.table([title, *names], rows))
    return "\n\n".join(tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path, default=[LFW], help="labelled face tables")
    print(report({path.stem: [path] for path in parser.parse_args().tables}))


if __name__ == "__main__":
    main()
