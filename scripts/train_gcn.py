"""Trains the confidence GCN on half of LFW's people, and writes the weights that facekin ships.

    python -m scripts.train_gcn [LFW_TABLE] [--out FILE] [--albums N] [--steps N]

Needs torch. The other half of the people, and every other table, are left for scoring.
"""

import argparse
import json
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from facekin.pipeline.tables.faces import read_faces
from refine.arrays import Floats, Ints, Mask, unit_rows
from refine.bases.confidence_gcn import LAYERS, SCALE, WEIGHTS_FILE, Array, Graph, forward
from refine.bases.edges import neighbour_lists
from refine.faces import Faces
from refine.similarity.leaves import rows_by_label
from refine.similarity.space import build_space

ROOT = Path(__file__).resolve().parents[1]
LFW = ROOT.parent / "shared" / "data" / "tables" / "lfw.parquet"
CREDIT = "Trained on similarities within Labeled Faces in the Wild (Huang et al., 2007), embedded by SFace."
HIDDEN = 16
MARGIN = 0.1
"""The hinges ask for this much above the floor within a person, and as much below it between two."""
STRESS = 2.0
"""The weight of an edge that is not a confidence edge: similar but different, or dissimilar but the same."""
WRONG_EDGE = 2.0
"""An edge between two people can join them whole; a missed edge usually has others beside it."""
RESTRAINT = 5.0
"""A cost on moving any edge, so that the order of the sure ones, which Infomap relies on, survives."""


def is_training(names: Iterable[str]) -> Mask:
    """Whether each face's person is in the training half, by the name alone."""
    return np.array([zlib.crc32(name.encode()) % 2 == 0 for name in names], bool)


def draw_album(embedding: Floats, person: Ints, random: np.random.Generator) -> tuple[Faces, Ints]:
    """Anything from a household to a crowd of strangers, with simulated poor faces, which LFW lacks."""
    people = [rows for rows in rows_by_label(person, int(person.max()) + 1) if len(rows)]
    count = int(np.exp(random.uniform(np.log(min(20, len(people))), np.log(len(people)))))
    chance = np.array([len(rows) for rows in people]) ** random.uniform(0, 1.5)
    chosen, most = (
        random.choice(len(people), count, replace=False, p=chance / chance.sum()),
        random.integers(20, 160),
    )
    rows = np.concatenate([random.permutation(people[at])[:most] for at in chosen])
    unit = unit_rows(embedding)
    # A random mixture of many faces varies along the directions in which real faces vary.
    pool = unit[random.choice(len(unit), 512)] - unit.mean(axis=0)
    noise = unit_rows(random.normal(size=(len(rows), len(pool))) @ pool)
    amount = random.exponential(random.uniform(0, 0.7), len(rows)).clip(0, 2)
    return Faces(embedding=unit_rows(unit[rows] + amount[:, None] * noise)), person[rows]


class TrainingGraph(Graph):
    """The same graph in torch, with the truth of each edge."""

    def __init__(self, faces: Faces, person: Ints) -> None:
        import torch

        space = build_space(faces)
        lists = neighbour_lists(space)
        super().__init__(space, lists)
        source, target = self.edges.source, self.edges.target.astype(np.int64)
        same = person[lists.faces[source]] == person[lists.faces[target]]
        stress = np.where((self.similarity >= self.floor) == same, 1, STRESS) * np.where(same, 1, WRONG_EDGE)
        importance = stress / np.sqrt(np.bincount(source)[source])
        arrays = (
            source,
            target,
            same,
            importance / importance.sum(),
            self.unit,
            self.similarity,
            self.features,
        )
        tensors = map(torch.from_numpy, arrays)
        self.source, self.target, self.same, self.importance, self.unit, self.similarity, self.features = (
            tensors
        )
        self.stretch = space.scale.stretch

    def gather(self, amounts: Array, vectors: Array) -> Array:
        pulls = amounts[:, None] * vectors.index_select(0, self.target)
        return vectors.new_zeros(vectors.shape).index_add(0, self.source, pulls)

    def compare(self, vectors: Array) -> Array:
        cosine = (vectors.index_select(0, self.source) * vectors.index_select(0, self.target)).sum(1)
        return (self.stretch * cosine.clamp(-0.99999, 0.99999).atanh()).tanh()

    def each_edge(self, function: Callable[[Array, Array], Array], values: Array) -> Array:
        return function(self.features, values)

    def loss(self, weights: dict[str, Array]) -> Array:
        similarity = forward(self, weights)
        above, change = similarity - self.floor, similarity - self.similarity
        hinge = (MARGIN - above.where(self.same, -above)).relu()
        return SCALE * (self.importance * (hinge + RESTRAINT * change**2)).sum()


def train(graphs: list[TrainingGraph], steps: int) -> dict[str, Floats]:
    import torch

    torch.manual_seed(0)
    shapes = {"features": (graphs[0].features.shape[1], HIDDEN), "similarity": (HIDDEN,), "out": (HIDDEN,)}
    weights = {
        f"{layer}.{part}": (0.25 * torch.randn(shape)).requires_grad_()
        for layer in (*LAYERS, "output")
        for part, shape in shapes.items()
    }
    weights["output.out"].data.zero_()
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.03, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        optimiser.zero_grad()
        graphs[step % len(graphs)].loss(weights).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 0.5)
        optimiser.step()
        schedule.step()
    return {name: values.detach().numpy() for name, values in weights.items()}


def save(weights: dict[str, Floats], path: Path) -> None:
    rounded = {name: values.astype(float).round(4).tolist() for name, values in weights.items()}
    path.write_text(json.dumps({"credit": CREDIT, "weights": rounded}) + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", nargs="?", type=Path, default=LFW)
    parser.add_argument("--out", type=Path, default=ROOT / "refine" / "bases" / WEIGHTS_FILE)
    parser.add_argument("--albums", type=int, default=32)
    parser.add_argument("--steps", type=int, default=384)
    options = parser.parse_args()
    table, random = read_faces(options.table, truth_column="person"), np.random.default_rng(0)
    half = is_training(table.table.plain["person"]) & (table.truth >= 0)
    embedding, person = table.faces.embedding[half], table.truth[half]
    graphs = [TrainingGraph(*draw_album(embedding, person, random)) for _ in range(options.albums)]
    save(train(graphs, options.steps), options.out)
    print(f"Trained on {half.sum():,} faces of {len(np.unique(person)):,} people; wrote {options.out}")


if __name__ == "__main__":
    main()
