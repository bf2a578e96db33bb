"""Colour histograms that change smoothly with the light."""

import cv2
import numpy as np

from facekin.features.arrays import Floats, Pixels

TINTS = 5
"""Bins along each of CIELAB's two colour axes."""
VIVID = 25
"""The distance from grey at which the outermost bins lie. Beyond it the light matters more than the dye."""


def histogram(pixels: Pixels, weights: Floats, shades: int) -> Floats:
    """Weighted counts in `shades` x `TINTS` x `TINTS` CIELAB bins, summing to 1.

    Each pixel is shared between the bins around it, so a colour near a border does not jump.
    """
    lab: Pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).reshape(-1, 3)
    light = _shares(_LEVELS / np.float32(255), shades).take(lab[:, 0], axis=1) * weights
    red, yellow = _TINT_SHARES.take(lab[:, 1], axis=1), _TINT_SHARES.take(lab[:, 2], axis=1)
    counts = ((light[:, None] * red).reshape(-1, len(lab)) @ yellow.T).ravel()
    shares: Floats = (counts / counts.sum()).astype(np.float32)
    return shares


def _shares(values: Floats, bins: int) -> Floats:
    """How each value from 0 to 1 is shared among `bins`: shape (bins, values)."""
    return np.asarray((1 - np.abs(values * (bins - 1) - np.arange(bins)[:, None])).clip(0), np.float32)


_LEVELS = np.arange(256, dtype=np.float32)
# The power narrows the bins near grey, where most clothes and walls are.
_TINT_SHARES = _shares(
    0.5 + np.sign(_LEVELS - 128) * (abs(_LEVELS - 128) / VIVID).clip(max=1) ** 0.75 / 2, TINTS
)
