"""The YuNet detector, on one image at one scale."""

import cv2
import numpy as np

from features.arrays import Pixels
from features.detections import Detection, overlaps
from features.runtime import Network

STRIDES = (8, 16, 32)
SAME_FACE = 0.3
"""Boxes that overlap this much, over their union, are guesses at one face."""
AGREEING = 0.6
"""Guesses that overlap the best one this much are averaged, which steadies the landmarks."""


class YuNet:
    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, pixels: Pixels, threshold: float) -> list[Detection]:
        """The faces that score `threshold` or more, best first."""
        height, width = pixels.shape[:2]
        batch = np.zeros((1, 3, height + -height % 32, width + -width % 32), np.float32)
        for plane, values in zip(batch[0, ::-1], cv2.split(pixels), strict=True):
            plane[:height, :width] = values
        outputs = self._network(batch)
        guesses = []
        for level, stride in enumerate(STRIDES):
            kind, presence, box, points = (output[0] for output in outputs[level :: len(STRIDES)])
            score = np.sqrt(kind * presence).ravel()
            cells = np.flatnonzero(score >= threshold)
            if len(cells):
                origin = np.column_stack(np.divmod(cells, batch.shape[3] // stride)[::-1])
                sides = np.exp(box[cells, 2:])
                parts = origin + box[cells, :2] - sides / 2, sides, np.tile(origin, 5) + points[cells]
                guesses.append(np.column_stack([np.hstack(parts) * stride, score[cells]]))
        return _merged(np.vstack(guesses)) if guesses else []


def _merged(guesses: Pixels) -> list[Detection]:
    """One face for each crowd of guesses; a row is a box, five points and a score."""
    guesses = guesses[np.argsort(-guesses[:, -1], kind="stable")]
    faces = []
    while len(guesses):
        overlap = overlaps(guesses[0, :4], guesses[:, :4])
        agreeing = guesses[overlap >= AGREEING]
        weights = agreeing[:, -1] ** 8
        mean = weights @ agreeing / weights.sum()
        faces.append(Detection(tuple(mean[:4].tolist()), mean[4:14].reshape(5, 2), float(guesses[0, -1])))
        guesses = guesses[overlap < SAME_FACE]
    return faces
