"""Accuracy on the labelled data, each album scored by a prior that was not trained on it.

    python -m benchmarks.accuracy [--data FOLDER] [SECTION...]

The first run scans the albums and trains the priors; `spread` trains them twice more.
"""

import argparse
from functools import cache
from itertools import compress, product

import numpy as np
from scipy.sparse import csr_array

from benchmarks.heldout import held_out
from benchmarks.markdown import table
from facekin.pipeline.config import load_config
from facekin.pipeline.evaluation.tuning import Baselines
from refine.arrays import Ints, with_singletons
from refine.faces import Faces
from refine.grouping import group_faces
from refine.metrics import UNSCORED
from refine.results import Grouping
from refine.settings import CUES, Settings
from scripts.labelled import ARTEMIS, FILMS, LIBRARIES, PORTRAITS, ROOT, families, labelled
from scripts.train_prior import parse_arguments

DEFAULT = Settings()
LARGE_FAMILY = 30
BANDS = (0.0, 0.75, 0.9, 0.99, 1.001)
PLOT = ROOT / "docs" / "precision-recall.png"


@cache
def main_sets() -> dict[str, tuple[str, ...]]:
    large = tuple(name for name, rows in families().items() if len(rows) >= LARGE_FAMILY)
    return {
        "Films 02-08": FILMS[1:],
        "Artemis": (ARTEMIS,),
        "Families": large,
        "Ageing": ("ageing",),
        "Libraries": LIBRARIES,
    }


@cache
def grouped(name: str, settings: Settings = DEFAULT, seed: int = 0) -> Grouping:
    return group_faces(labelled(name).faces, settings, prior=held_out(name, seed))


def measures(names: tuple[str, ...], measure: str, settings: Settings = DEFAULT, seed: int = 0) -> np.ndarray:
    """One of the `Scores` for each album."""
    return np.array([getattr(labelled(n).score(grouped(n, settings, seed).labels), measure) for n in names])


def results() -> str:
    others = (*FILMS, "artemis", "artemis-facenet", "lfw", PORTRAITS)
    rows = []
    for title, names in (main_sets() | {f"`{name}`": (name,) for name in others}).items():
        rival = np.mean([Baselines(labelled(name)).best().f for name in names])
        scores = (measures(names, measure).mean() for measure in ("f", "precision", "recall"))
        lesser = (measures(names, "f", Settings(without=(part,))).mean() for part in ("context", "bootstrap"))
        rows.append((title, rival, *scores, int(measures(names, "fused").sum()), *lesser))
    header = (
        "Data",
        "Best face-only F",
        "F",
        "Precision",
        "Recall",
        "Fused",
        "F without context",
        "F without bootstrap",
    )
    return table(header, rows)


def ablation() -> str:
    rows = []
    for part in (*CUES, "prior"):
        settings = Settings(without=(part,))
        changes = (measures(names, "f", settings) - measures(names, "f") for names in main_sets().values())
        rows.append((f"`{part}`", *(f"{change.mean():+.3f}" for change in changes)))
    return table(("Change in F without", *main_sets()), rows)


def presets() -> str:
    rows = []
    for preset in ("eager", "default", "cautious"):
        settings = load_config(preset).group
        cells = (_pair(names, "precision", "recall", settings) for names in main_sets().values())
        rows.append((f"{preset} ({settings.wrong_merge_cost:g})", *cells))
    return table(("Precision / recall", *main_sets()), rows)


def spread() -> str:
    rows = [
        (seed, *(_pair(n, "f", "precision", seed=seed) for n in main_sets().values())) for seed in range(3)
    ]
    return table(("F / precision, by seed", *main_sets()), rows)


def confidence() -> str:
    rows = []
    for title, names in main_sets().items():
        given, right = np.concatenate(
            [_placed(labelled(name).truth, grouped(name)) for name in names], axis=1
        )
        band = np.digitize(given, BANDS) - 1
        chosen = [*(band == number for number in range(len(BANDS) - 1)), given >= 0.9]
        rows.append((title, *(f"{right[m].mean():.1%} of {m.sum():,}" if m.any() else "" for m in chosen)))
    header = (
        "Faces right, at confidence",
        "Under 0.75",
        "0.75 to 0.9",
        "0.9 to 0.99",
        "0.99 or more",
        "0.9 or more",
    )
    return table(header, rows)


def columns() -> str:
    """`artemis-facenet` with every subset of its columns."""
    data, optional = labelled("artemis-facenet"), ("score", "photo", "box", "taken_at", "camera", "clothing")
    found = {}
    for chosen in product((False, True), repeat=len(optional)):
        given = {name: getattr(data.faces, name) for name in compress(optional, chosen)}
        faces = Faces(embedding=data.faces.embedding, **given)
        for shipped in (False, True):
            scores = data.score(group_faces(faces, prior=None if shipped else held_out(data.name)).labels)
            found.setdefault((shipped, "score" in given), []).append((scores.precision, scores.f))
    rows = [
        (
            "shipped, which has seen it" if shipped else "held out",
            "yes" if score else "no",
            *np.min(each, 0),
            *np.mean(each, 0),
        )
        for (shipped, score), each in sorted(found.items())
    ]
    return table(("Prior", "With `score`", "Lowest precision", "Lowest F", "Mean precision", "Mean F"), rows)


def plot() -> str:
    """Draws the mean precision against the mean recall on the films and the families."""
    from matplotlib.figure import Figure

    figure = Figure((9, 3.8), layout="constrained")
    for axes, title in zip(figure.subplots(1, 2), ("Films 02-08", "Families"), strict=True):
        names, costs = main_sets()[title], (0.15, 0.4, 1, 3, 9)
        sweep = [Settings(wrong_merge_cost=cost) for cost in costs]
        points = [
            [measures(names, each, settings).mean() for each in ("recall", "precision")] for settings in sweep
        ]
        axes.plot(*np.transpose(points), "o-", label="facekin, by the cost of a wrong merge")
        for cost, point in zip(costs, points, strict=True):
            axes.annotate(f"{cost:g}", point, (4, 4), textcoords="offset points", fontsize=8)
        rivals = [Baselines(labelled(name)) for name in names]
        for method in ("constrained-linkage", "chinese-whispers", "immich"):
            curves = [[(s.recall, s.precision) for _, s in rival.curve(method)] for rival in rivals]
            axes.plot(*np.mean(curves, axis=0).T, "--", label=f"{method}, by its threshold")
        axes.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0.55, 1), ylim=(0.8, 1.005))
        axes.grid(alpha=0.3)
    axes.legend(fontsize=8, loc="lower left")
    figure.savefig(PLOT, dpi=100)
    return f"Wrote {PLOT}"


def _pair(
    names: tuple[str, ...], first: str, second: str, settings: Settings = DEFAULT, seed: int = 0
) -> str:
    return " / ".join(f"{measures(names, each, settings, seed).mean():.3f}" for each in (first, second))


def _placed(truth: Ints, grouping: Grouping) -> np.ndarray:
    """(2, grouped faces): the confidence, and whether that person is half of the rest of the cluster."""
    rows = np.flatnonzero((grouping.labels >= 0) & (truth != UNSCORED))
    cluster, person = grouping.labels[rows], with_singletons(truth[rows])
    alike = csr_array((np.ones(len(rows)), (cluster, person)))[cluster, person] - 1
    others = np.bincount(cluster)[cluster] - 1
    return np.array([grouping.confidence[rows], 2 * alike >= others])[:, others > 0]


if __name__ == "__main__":
    sections = {
        each.__name__: each for each in (results, ablation, presets, confidence, columns, plot, spread)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(sections)}")
    chosen = parse_arguments(parser).sections or sections
    if unknown := set(chosen) - set(sections):
        parser.error(f"no section {min(unknown)}")
    for name in chosen:
        print(f"## {name}\n\n{sections[name]()}\n", flush=True)
