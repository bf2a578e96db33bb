"""Learns `FaceKinds` for one face model from labelled albums."""

from collections.abc import Sequence

import numpy as np

from refine.arrays import chance, lengths, sum_by, unit_rows, with_singletons
from refine.metrics import UNSCORED
from refine.similarity.kinds import HIGHEST_LEVEL, FaceKinds
from refine.training.adam import Adam
from refine.training.casts import MET_AGAIN, Labelled

WIDTH, TRAITS = 64, 16
STEPS, RATE = 1000, 2e-3
BATCH, FROM_ONE = 400, 40
"""Faces in a step, and the most from one album."""
ELSEWHERE = 0.4
"""The weight of a pair from two albums. Relatives, within one, are the harder strangers."""
NOISE = 0.9
"""The length of the noise added before a face's traits are read, so that they cannot name a person."""
TAIL, TAIL_SHARE, SOFTNESS = 0.17, 0.03, 30
"""The traits are fitted so that this share of strangers of every kind score above this similarity."""
MIXING_DECAY, HIDDEN_DECAY, OUTPUT_DECAY = 0.02, 1e-5, 0.01


def fit_kinds(albums: Sequence[Labelled], rng: np.random.Generator) -> FaceKinds:
    """Fits the mixing to tell people apart, and the traits to a high quantile of strangers' cosines."""
    units = [unit_rows(faces.embedding[truth != UNSCORED]) for faces, truth in albums]
    people = [with_singletons(truth[truth != UNSCORED]) for _, truth in albums]
    centroids = [
        unit_rows(sum_by(who, unit, who.max() + 1))[who] for unit, who in zip(units, people, strict=True)
    ]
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
        usual = np.vstack([centroids[album][rows] for album, rows in picks])[:BATCH]
        weight *= within | (usual @ usual.T < MET_AGAIN)
        np.fill_diagonal(weight, 0)

        mixed = (unit - centre) @ mixing
        length = lengths(mixed).astype(np.float32)[:, None]
        face = mixed / length
        noisy = unit + NOISE / dimensions**0.5 * rng.standard_normal(unit.shape, np.float32)
        read = np.maximum(noisy @ hidden[:-1] + hidden[-1], 0)
        traits = read @ output
        rest = 1 - np.minimum(traits @ traits.T, HIGHEST_LEVEL)
        cosine = face @ face.T
        distance = (1 - cosine) / rest
        same = person[:, None] == person
        error = 14 * weight * (chance(14 * (cosine - threshold)) - same)
        too_alike = 14 * weight * ~same * (chance(SOFTNESS * (1 - distance - TAIL)) - TAIL_SHARE)

        by_face = 2 * error @ face
        by_traits = -2 * (too_alike * distance / rest) @ traits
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
