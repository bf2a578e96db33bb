"""The prior's judge: a few small neural networks whose log-odds are averaged."""

from dataclasses import dataclass

import numpy as np

from refine.arrays import Floats, Ints

WIDEST = 5.0
"""An input counts up to this many standard deviations from its mean in training."""


@dataclass(frozen=True)
class Network:
    mean: Floats
    spread: Floats
    optional: Ints
    """The inputs whose absence is itself an input."""
    first: Floats
    """(members, inputs + optional + 1, width); in every layer the last row is the bias."""
    second: Floats
    last: Floats

    def predict(self, inputs: Floats) -> Floats:
        values = encode(inputs, self.mean, self.spread, self.optional)
        for layer in (self.first, self.second):
            values = values @ layer[:, :-1]
            values += layer[:, -1:]
            np.maximum(values, 0, out=values)
        return np.asarray((values @ self.last[:, :-1] + self.last[:, -1:]).mean(axis=0)[:, 0])


def encode(inputs: Floats, mean: Floats, spread: Floats, optional: Ints) -> Floats:
    """`arcsinh` leaves similarities nearly as they are, and takes the logarithm of counts and seconds."""
    missing = np.isnan(inputs)
    scaled = (np.arcsinh(np.where(missing, np.sinh(mean), inputs)) - mean) / spread
    return np.hstack([scaled.clip(-WIDEST, WIDEST, out=scaled), missing[:, optional]], dtype=np.float32)
