"""Colour histograms that change smoothly with the light."""

import cv2
import numpy as np

from features.arrays import Floats, Pixels


def histogram(pixels: Pixels, weights: Floats, lightness: int, chroma: int, span: float = 40) -> Floats:
    """Weighted counts in `lightness` x `chroma` x `chroma` CIELAB bins, summing to 1.

    Each pixel is shared between the bins around it, so a colour near a border does not jump.
    """
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).reshape(-1, 3).astype(np.float32)
    tint = (lab[:, 1:] - 128) / span
    tint = np.sign(tint) * np.abs(tint).clip(max=1) ** 0.75 / 2 + 0.5
    light, a, b = (
        _shares(lab[:, 0] / 255, lightness),
        _shares(tint[:, 0], chroma),
        _shares(tint[:, 1], chroma),
    )
    counts = (light * weights.reshape(-1, 1)).T @ (a[:, :, None] * b[:, None, :]).reshape(len(lab), -1)
    shares: Floats = (counts / counts.sum()).ravel().astype(np.float32)
    return shares


def _shares(values: Floats, bins: int) -> Floats:
    shares: Floats = (1 - np.abs(values[:, None] * (bins - 1) - np.arange(bins, dtype=np.float32))).clip(0)
    return shares
