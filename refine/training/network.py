"""Fits the prior's network to examples."""

from itertools import pairwise

import numpy as np

from refine.arrays import Floats, chance
from refine.classifier.inputs import COLUMN
from refine.classifier.network import Network, encode
from refine.training.adam import Adam
from refine.training.examples import Examples

LAYERS = (96, 48)
BATCH, RATE, DECAY = 512, 5e-3, 2e-4
PASSES, FEWEST_STEPS, MOST_STEPS = 6, 1500, 7000
"""A network sees each example about `PASSES` times, within these bounds."""
NOISE, SHARP_NOISE = 0.3, 0.1
"""Added to each input, in its standard deviations, so that no small coincidence of one album is learnt."""
SHARP = (
    "similarity",
    "plain_similarity",
    "mean_similarity",
    "best_pair",
    "lead",
    "size_a",
    "size_b",
    "strangers",
    "matched",
    "crowding",
)
"""The inputs that get less, since their exact values mean the same in every album."""
ADAPTING_STEPS, ADAPTING_RATE, ADAPTING_PULL = 600, 1e-3, 5e-3
"""An adapted network is pulled towards where it started, so that little data changes it little."""


def fit_network(examples: Examples, members: int, rng: np.random.Generator) -> Network:
    values, missing = np.ma.masked_invalid(np.arcsinh(examples.inputs)), np.isnan(examples.inputs)
    mean = values.mean(axis=0).filled(0).astype(np.float32)
    spread = values.std(axis=0).filled(0)
    spread = np.where(spread > 0, spread, np.inf).astype(np.float32)
    # Inputs that are always missing together share one flag.
    flags = {column.tobytes(): number for number, column in enumerate(np.packbits(missing.T, axis=1))}
    optional = np.array([number for number in sorted(flags.values()) if missing[:, number].any()], int)
    encoded = encode(examples.inputs, mean, spread, optional)
    fitted, steps = [], min(max(PASSES * len(encoded) // BATCH, FEWEST_STEPS), MOST_STEPS)
    for _ in range(members):
        sizes = pairwise((encoded.shape[1], *LAYERS, 1))
        layers = [rng.standard_normal((n + 1, m), np.float32) / np.float32(n**0.5) for n, m in sizes]
        _descend(layers, [0 * layer for layer in layers], DECAY, encoded, examples, steps, RATE, rng)
        fitted.append(layers)
    return Network(mean, spread, optional, *(np.stack(layer) for layer in zip(*fitted, strict=True)))


def adapt_network(start: Network, examples: Examples, rng: np.random.Generator) -> Network:
    encoded, fitted = encode(examples.inputs, start.mean, start.spread, start.optional), []
    for member in zip(start.first, start.second, start.last, strict=True):
        layers = [layer.copy() for layer in member]
        _descend(layers, list(member), ADAPTING_PULL, encoded, examples, ADAPTING_STEPS, ADAPTING_RATE, rng)
        fitted.append(layers)
    stacked = (np.stack(layer) for layer in zip(*fitted, strict=True))
    return Network(start.mean, start.spread, start.optional, *stacked)


def _descend(
    layers: list[Floats],
    anchors: list[Floats],
    pull: float,
    encoded: Floats,
    examples: Examples,
    steps: int,
    rate: float,
    rng: np.random.Generator,
) -> None:
    """Lowers the logistic loss plus the pull towards `anchors`, changing `layers` in place."""
    optimiser = Adam(layers, [rate] * len(layers), steps)
    deviation = np.full(encoded.shape[1], NOISE, np.float32)
    deviation[[COLUMN[name] for name in SHARP]] = deviation[len(COLUMN) :] = SHARP_NOISE
    noise = deviation * rng.standard_normal((16 * BATCH, encoded.shape[1]), np.float32)
    # Drawing by the root of the weight, and weighing by the rest, keeps a few heavy examples from jolting it.
    weight = np.sqrt(examples.weight, dtype=np.float64)
    for rows in rng.choice(len(encoded), (steps, BATCH), p=weight / weight.sum()):
        values = [encoded[rows] + noise[rng.integers(15 * BATCH) :][:BATCH]]
        for layer in layers[:-1]:
            values.append(np.maximum(values[-1] @ layer[:-1] + layer[-1], 0))
        odds = values[-1] @ layers[-1][:-1] + layers[-1][-1]
        say = (weight[rows] / weight[rows].sum()).astype(np.float32)
        error = (chance(odds) - examples.same[rows, None]) * say[:, None]
        gradients: list[Floats] = []
        for layer, anchor, value in zip(layers[::-1], anchors[::-1], values[::-1], strict=True):
            gradients.insert(
                0, np.vstack([value.T @ error + pull * (layer - anchor)[:-1], error.sum(axis=0)])
            )
            if layer is not layers[0]:
                error = (error @ layer[:-1].T) * (value > 0)
        optimiser.step(gradients)
