"""From examples to a network."""

import numpy as np
from sklearn.neural_network import MLPClassifier

from refine.arrays import Floats
from refine.classifier.network import Network, encode
from scripts.prior.examples import Examples

LAYERS = (48, 24)
BATCH = 512
DECAY = 4e-4
"""Strong, since a few thousand real faces lie behind all the examples; weaker does worse on unseen albums."""
STRETCHES, STRETCH = 30, 50_000
"""Training takes this many stretches of random examples; the weights after the later half are averaged."""
NOISE = 0.05


def fit_network(examples: Examples, members: int, seed: int = 0) -> Network:
    values, missing = np.ma.masked_invalid(np.arcsinh(examples.inputs)), np.isnan(examples.inputs)
    mean = values.mean(axis=0).filled(0).astype(np.float32)
    spread = np.where(values.std(axis=0).filled(0) > 0, values.std(axis=0), np.inf).astype(np.float32)
    # Inputs that are always missing together share one flag.
    optional = np.sort(np.unique(np.packbits(missing.T, axis=1), axis=0, return_index=True)[1])
    optional = optional[missing[:, optional].any(axis=0)]
    encoded, rng = encode(examples.inputs, mean, spread, optional), np.random.default_rng(seed)
    fitted = [_member(encoded, examples, rng) for _ in range(members)]
    return Network(mean, spread, optional, *(np.stack(layer) for layer in zip(*fitted, strict=True)))


def _member(encoded: Floats, examples: Examples, rng: np.random.Generator) -> list[Floats]:
    model = MLPClassifier(
        LAYERS,
        alpha=DECAY * BATCH,
        batch_size=BATCH,
        learning_rate_init=3e-3,
        shuffle=False,
        random_state=rng.integers(2**31),
    )
    noise = NOISE * rng.standard_normal((STRETCH, encoded.shape[1]), np.float32)
    weight, snapshots = examples.weight.astype(np.float32), []
    for _ in range(STRETCHES):
        rows = rng.integers(len(encoded), size=STRETCH)
        model.partial_fit(encoded[rows] + noise, examples.same[rows], weight[rows], classes=[False, True])
        snapshots.append([np.vstack(layer) for layer in zip(model.coefs_, model.intercepts_, strict=True)])
        # Weights that decay towards 0 become subnormal numbers, which are very slow to multiply.
        for layer in model.coefs_:
            layer[np.abs(layer) < 1e-12] = 1e-12
    layers = [np.mean(layer, axis=0) for layer in zip(*snapshots[STRETCHES // 2 :], strict=True)]
    return [np.where(np.abs(layer) < 1e-5, 0, layer) for layer in layers]
