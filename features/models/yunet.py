"""The YuNet detector, on one image at one scale."""

import math
from functools import lru_cache

import cv2
import numpy as np

from facekin.features.arrays import Pixels
from facekin.features.detection.detections import Detection, Points, overlaps
from facekin.features.models.runtime import Network

STRIDES = (8, 16, 32)
SAME_FACE = 0.3
"""Boxes that overlap this much, over their union, are guesses at one face."""
AGREEING = 0.6
"""Guesses that overlap the best one this much are averaged, which steadies the landmarks."""
VOTE_POWER = 8
"""A guess's weight in that average is its score to this power, so weak guesses count little."""
VOTING = 0.5
"""A guess below this has no weight in a better one, so a face does not depend on the threshold."""


class YuNet:
    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, pixels: Pixels, threshold: float) -> list[Detection]:
        """The faces that score `threshold` or more, best first."""
        height, width = pixels.shape[:2]
        padded = height + -height % 32, width + -width % 32
        batch = np.empty((1, 3, *padded), np.float32)
        batch[..., height:, :] = batch[..., width:] = 0
        for plane, values in zip(batch[0], cv2.split(pixels), strict=True):
            plane[:height, :width] = values
        cells = self._network(batch)[0][0]
        # The score is the geometric mean of two probabilities, so neither is below the threshold squared.
        (likely,) = (np.minimum(cells[0], cells[1]) >= -math.log(threshold**-2 - 1)).nonzero()
        if not len(likely):
            return []
        return _merged(_guesses(cells.T[likely].astype(float, order="C"), _grid(*padded)[likely]), threshold)


@lru_cache(maxsize=32)
def _grid(height: int, width: int) -> Points:
    """The column, row and stride of each cell."""
    levels = [np.meshgrid(range(width // stride), range(height // stride), [stride]) for stride in STRIDES]
    return np.concatenate([np.stack(level, axis=-1).reshape(-1, 3) for level in levels], dtype=float)


def _guesses(cells: Points, grid: Points) -> Points:
    """A row for each cell: its score, box and five points."""
    pairs = cells.reshape(-1, 8, 2)
    score = (1 + np.exp(-pairs[:, 0])).prod(axis=1) ** -0.5
    sides = np.exp(pairs[:, 2]) * grid[:, 2:]
    pairs += grid[:, None, :2]
    cells *= grid[:, 2:]
    pairs[:, 1] -= sides / 2
    pairs[:, 2] = sides
    cells[:, 1] = score
    return cells[:, 1:]


def _merged(guesses: Points, threshold: float) -> list[Detection]:
    """One detection for each group of overlapping guesses, best first."""
    guesses = guesses[guesses[:, 0] >= threshold]
    faces = []
    while len(guesses):
        best = guesses[guesses[:, 0].argmax()]
        overlap = overlaps(best[1:5], guesses[:, 1:5])
        weights = (
            guesses[:, 0] ** VOTE_POWER * (overlap >= AGREEING) * (guesses[:, 0] >= min(best[0], VOTING))
        )
        mean = weights @ guesses / weights.sum()
        faces.append(Detection(tuple(mean[1:5].tolist()), mean[5:].reshape(5, 2), float(best[0])))
        guesses = guesses[overlap < SAME_FACE]
    return faces
