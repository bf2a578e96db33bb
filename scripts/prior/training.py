"""Training the prior on some of the folds. Results are kept in build/ until the code changes."""

import hashlib

import numpy as np
from joblib import Memory, Parallel, delayed

from refine.classifier.network import Network
from scripts.prior.albums import lessons
from scripts.prior.examples import Examples, examples_from, joined
from scripts.prior.fitting import fit_network
from scripts.prior.tables import BUILD, FOLDS, ROOT, SCANNED, labelled

VARIANTS = 100
"""For each table."""
SCARCE = {"film": 3, "ageing": 3, SCANNED: 2}
"""Real albums are few and small, so they get this many times as many."""
MEMBERS = 6

_remembered = Memory(BUILD / "prior", verbose=0).cache


def priors(choices: list[tuple[int, ...]]) -> list[Network]:
    """A prior for each choice of folds."""
    sources = sorted(path for folder in ("refine", "scripts/prior") for path in (ROOT / folder).rglob("*.py"))
    code = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    if all(_fitted.check_call_in_cache(folds, code) for folds in choices):
        return [_fitted(folds, code) for folds in choices]
    labelled(SCANNED)
    with Parallel(-1) as parallel:
        parallel(delayed(_examples)(fold, code) for fold in sorted(set().union(*choices)))
        return list(parallel(delayed(_fitted)(folds, code) for folds in choices))


@_remembered
def _fitted(folds: tuple[int, ...], code: str) -> Network:
    return fit_network(joined([_examples(fold, code) for fold in folds]), MEMBERS)


@_remembered
def _examples(fold: int, code: str) -> Examples:
    """The loop is steered first by a rule of thumb, then by what that taught, so that the examples are of
    states that a trained loop reaches. Nothing of one fold enters another's examples."""
    return _collect(fold, fit_network(_collect(fold, None, VARIANTS // 4), 1), VARIANTS)


def _collect(fold: int, guide: Network | None, count: int) -> Examples:
    rng, found = np.random.default_rng([fold, count]), []
    for name in FOLDS[fold]:
        data = labelled(name)
        assert data.truth is not None
        for lesson in lessons(data.faces, data.truth, count * SCARCE.get(name, 1), rng):
            found.append(examples_from(lesson, guide, rng))
    return joined([examples for examples in found if examples])
