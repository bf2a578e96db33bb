"""Learns `FaceKinds` for one face model from labelled albums."""

from collections.abc import Sequence

import numpy as np

from refine.arrays import chance, lengths, unit_rows, with_singletons
from refine.metrics import UNSCORED
from refine.similarity.kinds import HIGHEST_LEVEL, FaceKinds
from refine.training.adam import Adam
from refine.training.casts import Labelled

WIDTH, TRAITS = 48, 8
STEPS, RATE = 1000, 2e-3
BATCH, FROM_ONE = 400, 40
"""Faces in a step, and the most from one album."""
ELSEWHERE = 0.4
"""The weight of a pair from two albums. Relatives, within one, are the harder strangers."""
NOISE = 1.1
"""The length of the noise on a unit embedding before its traits are read, so that they cannot name a person."""
MIXING_DECAY, HIDDEN_DECAY, OUTPUT_DECAY = 0.03, 1e-5, 0.01


def fit_kinds(albums: Sequence[Labelled], rng: np.random.Generator) -> FaceKinds:
    """Minimises the logistic loss of "one person" on pairs of faces. No person may be in two albums."""
    units = [unit_rows(faces.embedding[truth != UNSCORED]) for faces, truth in albums]
    people = [with_singletons(truth[truth != UNSCORED]) for _, truth in albums]
    everyone, dimensions = np.vstack(units), units[0].shape[1]
    mean, identity = everyone.mean(axis=0), np.eye(dimensions, dtype=np.float32)
    centre, mixing = 0.5 * mean, identity.copy()
    hidden = np.vstack([0.5 * rng.standard_normal((dimensions, WIDTH)), np.zeros(WIDTH)]).astype(np.float32)
    output = 0.01 * rng.standard_normal((WIDTH, TRAITS), np.float32)
    threshold = np.array([0.3], np.float32)
    rates = [RATE * share for share in (0.3, 0.3, 10, 1, 2)]
    optimiser = Adam([centre, mixing, hidden, output, threshold], rates, STEPS)
    say = np.sqrt([len(each) for each in units])
    for _ in range(STEPS):
        chosen = rng.choice(len(units), min(len(units), 40), replace=False, p=say / say.sum())
        most = max(FROM_ONE, BATCH // len(chosen))
        picks = [(album, rng.permutation(len(units[album]))[:most]) for album in chosen]
        unit = np.vstack([units[album][rows] for album, rows in picks])[:BATCH]
        person = np.concatenate([people[album][rows] * len(units) + album for album, rows in picks])[:BATCH]
        within = person[:, None] % len(units) == person % len(units)
        weight = np.where(within, np.float32(1), np.float32(ELSEWHERE)) / np.float32(within.sum())
        np.fill_diagonal(weight, 0)

        mixed = (unit - centre) @ mixing
        length = lengths(mixed).astype(np.float32)[:, None]
        face = mixed / length
        noisy = unit + NOISE / dimensions**0.5 * rng.standard_normal(unit.shape, np.float32)
        read = np.maximum(noisy @ hidden[:-1] + hidden[-1], 0)
        traits = read @ output
        rest = 1 - np.minimum(traits @ traits.T, HIGHEST_LEVEL)
        distance = (1 - face @ face.T) / rest
        error = 14 * weight * (chance(14 * (1 - distance - threshold)) - (person[:, None] == person))

        by_face, by_traits = 2 * (error / rest) @ face, -2 * (error * distance / rest) @ traits
        by_mixed = (by_face - face * (by_face * face).sum(axis=1, keepdims=True)) / length
        by_read = (by_traits @ output.T) * (read > 0)
        optimiser.step(
            [
                -mixing @ by_mixed.sum(axis=0),
                (unit - centre).T @ by_mixed + MIXING_DECAY * (mixing - identity),
                np.vstack([noisy.T @ by_read + HIDDEN_DECAY * hidden[:-1], by_read.sum(axis=0)]),
                read.T @ by_traits + OUTPUT_DECAY * output,
                -error.sum()[None],
            ]
        )
    return FaceKinds(mean, centre, mixing, hidden, output)
