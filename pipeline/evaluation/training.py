"""Training a prior on labelled datasets, and cross-validating what that gains."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from facekin.pipeline.evaluation.dataset import Dataset, Result
from refine.arrays import Ints
from refine.classifier.prior import Prior
from refine.errors import InputError
from refine.grouping import group_faces
from refine.settings import Settings
from refine.training import train_prior

FEWEST_PEOPLE = 2
"""Of two faces or more, in each part that is trained on or scored."""


@dataclass(frozen=True)
class HeldOut:
    """One dataset's scores under the starting prior, and under a prior trained without it."""

    data: Dataset
    before: Result
    after: Result


def trained(datasets: Sequence[Dataset], start: Prior, seed: int) -> Prior:
    """`start`, adapted to the datasets' labels."""
    return train_prior([(data.faces, _truth(data)) for data in datasets], start, seed)


def cross_validate(
    datasets: Sequence[Dataset], start: Prior, settings: Settings, folds: int, note: Callable[[str], None]
) -> list[HeldOut]:
    """Scores every dataset, or every part of a single one, with a prior trained on the other folds."""
    found = []
    parts = list(_folds(datasets, folds, settings.seed))
    for number, (taught, held_out) in enumerate(parts, 1):
        note(f"Cross-validating: fold {number} of {len(parts)}")
        priors = {"before": start, "after": trained(taught, start, settings.seed)}
        for data in held_out:
            labels = {
                name: group_faces(data.faces, settings, prior=each).labels for name, each in priors.items()
            }
            found.append(
                HeldOut(data, *(Result(name, "refined", data.score(labels[name])) for name in priors))
            )
    return found


def _folds(
    datasets: Sequence[Dataset], folds: int, seed: int
) -> Iterator[tuple[list[Dataset], list[Dataset]]]:
    """The datasets to train on and those to score, for each fold."""
    if sum(len(_recurring(_truth(data))) for data in datasets) < FEWEST_PEOPLE * 2:
        raise InputError(
            f"training needs at least {FEWEST_PEOPLE * 2} labelled people with two faces or more"
        )
    if len(datasets) > 1:
        folds = min(folds, len(datasets))
        for fold in range(folds):
            yield (
                [data for at, data in enumerate(datasets) if at % folds != fold],
                list(datasets[fold::folds]),
            )
        return
    # Split by person, so that nobody who is scored was trained on. People are dealt out from the largest.
    (data,), truth = datasets, _truth(datasets[0])
    people = _recurring(truth)
    folds = min(folds, len(people) // FEWEST_PEOPLE)
    part = np.random.default_rng(seed).integers(folds, size=len(truth))
    for fold in range(folds):
        part[np.isin(truth, people[fold::folds])] = fold
    for fold in range(folds):
        scored = data.take(np.flatnonzero(part == fold), f"{data.name}, part {fold + 1}")
        yield [data.take(np.flatnonzero(part != fold), data.name)], [scored]


def _recurring(truth: Ints) -> Ints:
    """The people with two faces or more, most faces first."""
    people, faces = np.unique(truth[truth >= 0], return_counts=True)
    return people[np.argsort(-faces, kind="stable")][: (faces > 1).sum()]


def _truth(data: Dataset) -> Ints:
    if data.truth is None:
        raise InputError(f"training needs labels, and {data.name} gave none")
    return data.truth
