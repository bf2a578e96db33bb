"""Rebuild the shipped prior, refine/classifier/prior.npz, and one held-out prior for each fold.

    python -m scripts.train_prior [--data FOLDER] [--seed N]

It needs the facenet extra. The held-out priors go to build/priors/, for the benchmarks. Only seed 0
replaces the shipped one.
"""

import argparse
import os
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from refine.training.casts import Labelled
from refine.training.examples import joined
from refine.training.trainer import assemble, gather_examples, learn_kinds
from scripts.labelled import BUILD, DEGRADED, FACENET, OTHER_VERSIONS, PHOTOS, ROOT, families, folds, labelled

SHIPPED = ROOT / "refine" / "classifier" / "prior.npz"
SAY = {PHOTOS: 2.2, DEGRADED: 0.8, FACENET: 0.8}
"""By the end of an album's name, its share of variants. Real scans are few, and they are what users have."""
FAMILY_SAY = 2.0


def prior_file(fold: int | None, seed: int) -> Path:
    """The prior that was trained without `fold`; None for the one trained on them all."""
    return BUILD / "priors" / f"seed{seed}-{'all' if fold is None else f'without{fold}'}.npz"


def train(seed: int) -> None:
    """Writes every `prior_file` of this seed. Each fold's examples are gathered once, for all of them."""
    numbers = range(len(folds()))
    left_out = [*numbers, None]

    def albums(chosen: list[int], *, versions: bool = True) -> list[Labelled]:
        names = [name for fold in chosen for name in folds()[fold] if versions or name not in OTHER_VERSIONS]
        return [(labelled(name).faces, labelled(name).truth) for name in names]

    def others(fold: int | None) -> list[int]:
        return [other for other in numbers if other != fold]

    def rng(stage: int, fold: int | None) -> np.random.Generator:
        return np.random.default_rng([seed, stage, left_out.index(fold)])

    with Parallel(-1) as parallel:
        kinds = parallel(delayed(learn_kinds)(albums(others(k), versions=False), rng(0, k)) for k in left_out)
        examples = parallel(
            delayed(gather_examples)(
                albums([k]), kinds[k], None, rng(1, k), np.array([*map(_say, folds()[k])])
            )
            for k in numbers
        )
        priors = parallel(
            delayed(assemble)(joined([examples[j] for j in others(k)]), known, albums(others(k)), rng(2, k))
            for k, known in zip(left_out, kinds, strict=True)
        )
    prior_file(None, seed).parent.mkdir(parents=True, exist_ok=True)
    for fold, prior in zip(left_out, priors, strict=True):
        prior.save(prior_file(fold, seed))


def _say(name: str) -> float:
    if name in families():
        return FAMILY_SAY
    return next((say for ending, say in SAY.items() if name.endswith(ending)), 1.0)


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Parses the command line, with the `--data` option that every reader of the labelled data takes."""
    parser.add_argument("--data", type=Path, help="the labelled data's folder; default ../shared/data")
    given = parser.parse_args()
    if given.data:
        os.environ["FACEKIN_DATA"] = str(given.data)
    return given


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parse_arguments(parser).seed
    train(seed)
    if seed == 0:
        SHIPPED.write_bytes(prior_file(None, seed).read_bytes())
        print(f"Wrote {SHIPPED}")
