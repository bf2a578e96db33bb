"""What is known of one face model beforehand: how alike strangers of each kind score.

A model finds any two children alike, and any two blurred faces, or two in sunglasses. No album can show this
by itself: portraits of twenty children look like twenty photos of one adult.
"""

from dataclasses import dataclass

import numpy as np

from refine.arrays import Floats, unit_rows

HIGHEST_LEVEL = 0.7
"""No kind of stranger is taken to have a higher mean cosine."""
SAMPLE = 2000
LEAST_SHARE, LEAST_COSINE = 0.3, 0.16
"""An album is of the model if its mean goes this share of the way to the model's, at this cosine or more."""
NARROW, NARROW_COSINE = 0.89, 0.27
"""A longer mean than this needs more, since it may be another model's narrow cone that leans the same way."""


@dataclass(frozen=True)
class FaceKinds:
    """For a model with embeddings of length d."""

    mean: Floats
    """(d,) the mean unit embedding."""
    centre: Floats
    """(d,) what is taken from every unit embedding."""
    mixing: Floats
    """(d, d) a map near the identity that then damps what says least of who it is."""
    hidden: Floats
    """(d + 1, width) the first layer of the network that reads a face's traits; the last row is the bias."""
    output: Floats
    """(width, traits)"""

    def recognises(self, embedding: Floats) -> bool:
        """Whether these (n, d) embeddings come from this model, whose faces all lean one way."""
        if embedding.shape[1] != len(self.mean):
            return False
        mean = unit_rows(embedding[:: 1 + len(embedding) // SAMPLE]).mean(axis=0)
        usual, own = np.linalg.norm(self.mean), np.linalg.norm(mean)
        cosine = NARROW_COSINE if own > NARROW else LEAST_COSINE
        return bool(mean @ self.mean / usual > max(LEAST_SHARE * usual, cosine * own))

    def adjusted(self, unit: Floats) -> Floats:
        """Unit embeddings, (n, d), under which ordinary strangers have a cosine near 0."""
        return unit_rows((unit - self.centre) @ self.mixing)

    def traits(self, unit: Floats) -> Floats:
        """(n, traits). The product of two rows is the cosine to expect of strangers of those two kinds."""
        return np.asarray(np.maximum(unit @ self.hidden[:-1] + self.hidden[-1], 0) @ self.output)


def above_level(cosine: Floats, level: Floats | float) -> Floats:
    """Cosines moved so that `level`, which strangers score, becomes 0 and a copy stays 1."""
    level = np.clip(level, -HIGHEST_LEVEL, HIGHEST_LEVEL)
    return np.asarray((cosine - level) / (1 - level), np.float32)
