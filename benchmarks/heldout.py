"""For each labelled album, a prior trained without it, its other versions and the rest of its fold."""

from functools import cache
from pathlib import Path

from refine.classifier.prior import Prior
from scripts.labelled import fold_of
from scripts.train_prior import prior_file, train


def prior_path(name: str, seed: int = 0) -> Path:
    """The priors are kept in build/priors/, and trained if they are not there."""
    path = prior_file(fold_of(name), seed)
    if not path.exists():
        train(seed)
    return path


def held_out(name: str, seed: int = 0) -> Prior:
    return _loaded(prior_path(name, seed))


_loaded = cache(Prior.load)
