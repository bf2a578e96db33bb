"""Accuracy on the shared data, each table scored by a prior that was not trained on it.

python -m benchmarks.accuracy

The first run trains four priors, which takes about six minutes on two cores.
"""

from dataclasses import astuple

import numpy as np
from scipy.sparse import csr_array

from benchmarks.heldout import held_out
from benchmarks.markdown import table
from facekin.pipeline.config import load_config
from refine.arrays import Ints, Mask, with_singletons
from refine.grouping import group_faces
from refine.metrics import UNSCORED, Scores
from refine.results import Grouping
from refine.settings import CUES, Settings
from scripts.prior.tables import LIBRARIES, REAL, labelled

COLUMNS = {**{f"`{name}`": (name,) for name in REAL}, "Libraries": LIBRARIES}
VARIANTS = {
    "Default": Settings(),
    **{f"Without `{name}`": Settings(without=(name,)) for name in (*CUES, "context")},
    "Prior alone (without `bootstrap`)": Settings(without=("bootstrap",)),
    "Bootstrap alone (without `prior`)": Settings(without=("prior",)),
}
PRESETS = {name or "default": load_config(name).group for name in ("eager", None, "cautious")}
BANDS = (0.0, 0.75, 0.9, 0.99, 1.001)


def grouped(name: str, settings: Settings) -> Grouping:
    return group_faces(labelled(name).faces, settings, classifier=held_out(name, settings))


def mean_scores(names: tuple[str, ...], settings: Settings, stage: str = "labels") -> Scores:
    """The mean over the tables, but the sum of the merges left."""
    each = np.array([astuple(labelled(n).score(getattr(grouped(n, settings), stage))) for n in names])
    return Scores(*each[:, :-1].mean(axis=0).tolist(), int(each[:, -1].sum()))


def results() -> str:
    rows = []
    for title, names in COLUMNS.items():
        base, refined = (mean_scores(names, Settings(), stage) for stage in ("base", "labels"))
        left = f"{base.merges_left} → {refined.merges_left}"
        rows.append((title, base.f, f"{refined.f:.4f}", refined.precision, refined.recall, left))
    return table(("Data", "Base F", "F", "Precision", "Recall", "Merges left"), rows)


def ablation() -> str:
    rows = [(row, *(f"{mean_scores(n, s).f:.4f}" for n in COLUMNS.values())) for row, s in VARIANTS.items()]
    return table(("F", *COLUMNS), rows)


def presets() -> str:
    rows = []
    for preset, settings in PRESETS.items():
        scores = (mean_scores(names, settings) for names in COLUMNS.values())
        rows.append(
            (
                f"{preset} ({settings.wrong_merge_cost:g})",
                *(f"{s.precision:.3f} / {s.recall:.3f}" for s in scores),
            )
        )
    return table(("Precision / recall", *COLUMNS), rows)


def calibration() -> str:
    rows = []
    for kind, names in (("real", REAL), ("libraries", LIBRARIES)):
        found = [(labelled(name).truth, grouped(name, Settings())) for name in names]
        for what, judge in (("Merges", _merges), ("Faces", _faces)):
            confidence, right = np.concatenate([judge(*each) for each in found], axis=1)
            band = np.digitize(confidence, BANDS) - 1
            chosen = [*(band == number for number in range(len(BANDS) - 1)), confidence >= 0.9]
            rows.append((f"{what}, {kind}", *(f"{right[m].mean():.1%} of {m.sum():,}" for m in chosen)))
    return table(
        ("Right, at confidence", "Under 0.75", "0.75 to 0.9", "0.9 to 0.99", "0.99 or more", "0.9 or more"),
        rows,
    )


def _merges(truth: Ints, grouping: Grouping) -> tuple[np.ndarray, Mask]:
    """A merge is right if the most typical faces of its two sides are one person."""
    a, b = truth[grouping.merges.a], truth[grouping.merges.b]
    scored = (a != UNSCORED) & (b != UNSCORED)
    return grouping.merges.confidence[scored], ((a == b) & (a >= 0))[scored]


def _faces(truth: Ints, grouping: Grouping) -> tuple[np.ndarray, Mask]:
    """A face is right if its person is at least half of the other faces in its cluster."""
    rows = np.flatnonzero((grouping.labels >= 0) & (truth != UNSCORED))
    cluster, person = grouping.labels[rows], with_singletons(truth[rows])
    alike = csr_array((np.ones(len(rows)), (cluster, person)))[cluster, person] - 1
    others = np.bincount(cluster)[cluster] - 1
    return grouping.confidence[rows][others > 0], (2 * alike >= others)[others > 0]


if __name__ == "__main__":
    for section in (results, ablation, presets, calibration):
        print(f"## {section.__name__}\n\n{section()}\n", flush=True)
