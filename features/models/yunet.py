"""The YuNet detector, on one image at one scale."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facekin.features.arrays import Pixels
from facekin.features.detection.detections import Detection, overlap
from facekin.features.models.runtime import Network
from facekin.features.records import Box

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
        batch = np.empty((*padded, 3), np.float32)
        batch[:height, :width] = pixels
        batch[height:] = batch[:, width:] = 0
        cells = self._network(batch.reshape(1, 1, len(batch), -1))[0][0]
        # The score is the geometric mean of two probabilities, so neither is below the threshold squared.
        (likely,) = (np.minimum(cells[0], cells[1]) >= -math.log(threshold**-2 - 1)).nonzero()
        guesses = map(_guess, _places(likely.tolist(), *padded), cells.T[likely].tolist())
        return _merged([guess for guess in guesses if guess.score >= threshold])


class _Guess(NamedTuple):
    """What one cell says. In plain floats: there are few, and NumPy's overhead would treble their cost."""

    score: float
    box: Box
    landmarks: list[float]


def _places(cells: list[int], height: int, width: int) -> Iterator[tuple[int, int, int]]:
    """The left, top and stride of each of the numbered cells."""
    for cell in cells:
        rest = cell
        for stride in STRIDES:
            row, column = divmod(rest, width // stride)
            if row < height // stride:
                yield column * stride, row * stride, stride
                break
            rest -= height * width // stride**2


def _guess(place: tuple[int, int, int], values: list[float]) -> _Guess:
    (left, top, stride), (kind, presence, x, y, w, h, *points) = place, values
    w, h = math.exp(w) * stride, math.exp(h) * stride
    return _Guess(
        ((1 + math.exp(-kind)) * (1 + math.exp(-presence))) ** -0.5,
        (left + x * stride - w / 2, top + y * stride - h / 2, w, h),
        [corner + value * stride for corner, value in zip((left, top) * 5, points, strict=True)],
    )


def _merged(guesses: list[_Guess]) -> list[Detection]:
    """One detection for each group of overlapping guesses, best first."""
    guesses, faces = sorted(guesses, key=lambda guess: -guess.score), []
    while guesses:
        best = guesses[0]
        overlaps = [(guess, overlap(best.box, guess.box)) for guess in guesses]
        least = min(best.score, VOTING)
        voters = [guess for guess, shared in overlaps if shared >= AGREEING and guess.score >= least]
        weights = [guess.score**VOTE_POWER for guess in voters]
        mean = np.dot(weights, [(*guess.box, *guess.landmarks) for guess in voters]) / sum(weights)
        faces.append(Detection(tuple(mean[:4].tolist()), mean[4:].reshape(5, 2), best.score))
        guesses = [guess for guess, shared in overlaps if shared < SAME_FACE]
    return faces
