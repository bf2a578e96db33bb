"""A few blocks of colour from a face: enough to know the same shot after a crop, turn or resize.

The blocks are too coarse to show who it is, and match no other shot of the person.
"""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np
import simplejpeg

from facekin.features.appearance import thumbnail
from facekin.features.arrays import Floats
from facekin.features.models.dinov2 import ABOVE, ACROSS

CELLS = 8
"""Blocks along each side."""
REACH = 1.3
"""The mosaic's side, in sides of the face."""
SAME_SHOT, EDITED_SHOT = 0.17, 0.4
"""The difference up to which a face is the same shot, and up to which it may be that shot retouched.

Nine in ten crops and turns stay under 0.12. No two people among 846 real faces came closer than 0.25.
"""
TINT = 128
"""The shift of the mean colour that counts as a difference of 1."""
NEAREST = 8
"""How many mosaics are worth aligning with a face."""

_SHIFTS = np.linspace(-0.12, 0.12, 9)
_FRAMES = np.array(list(product(_SHIFTS, _SHIFTS, np.geomspace(0.85, 1 / 0.85, 7))))
"""How the detector's box may differ between two looks at one face: across, down and scale."""
_AS_FOUND = np.array([[0.0, 0.0, 1.0]])


def mosaic(jpeg: bytes) -> bytes:
    """`CELLS` by `CELLS` RGB values from a face's figure or, failing that, its thumbnail."""
    return _blocks(jpeg, _AS_FOUND).round().astype(np.uint8).tobytes()


class Mosaics:
    """Stored mosaics, to compare faces with."""

    def __init__(self, mosaics: Sequence[bytes]) -> None:
        blocks = np.frombuffer(b"".join(mosaics), np.uint8).reshape(len(mosaics), -1)
        self._means, self._patterns = _split(blocks.astype(np.float32))

    def matching(self, jpeg: bytes, limit: float) -> list[int]:
        """The positions of the mosaics that differ by at most `limit` from the face in this figure."""
        means, patterns = _split(_blocks(jpeg, _FRAMES))
        as_found = len(_FRAMES) // 2
        near = np.argsort(-(self._patterns @ patterns[as_found]))[:NEAREST]
        pattern = 2 - 2 * (self._patterns[near] @ patterns.T).max(axis=1)
        tint = (((self._means[near] - means[as_found]) / TINT) ** 2).mean(axis=1)
        return [int(row) for row in near[pattern + tint <= limit**2]]


def _blocks(jpeg: bytes, frames: Floats) -> Floats:
    """The blocks' mean colours in each frame, shape (frames, 3 * CELLS**2)."""
    pixels = simplejpeg.decode_jpeg(jpeg)
    height, width = pixels.shape[:2]
    side = width / (thumbnail.MARGIN if height == width else ACROSS)
    centre = np.array([width / 2, height / 2 if height == width else ABOVE * side])
    steps = frames[:, 2:] * REACH * np.linspace(-0.5, 0.5, CELLS + 1)
    x, y = (centre[axis] + side * (frames[:, [axis]] + steps) for axis in (0, 1))
    across, down = (
        each.reshape(len(frames), -1).astype(np.float32)
        for each in np.broadcast_arrays(x[:, None], y[..., None])
    )
    sums = cv2.integral(pixels, sdepth=cv2.CV_32F)
    corners = cv2.remap(sums, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    totals = np.diff(np.diff(corners.reshape(-1, CELLS + 1, CELLS + 1, 3), axis=1), axis=2)
    areas = (side * frames[:, 2:] * REACH / CELLS) ** 2
    return np.asarray((totals.reshape(len(frames), -1) / areas).clip(0, 255))


def _split(blocks: Floats) -> tuple[Floats, Floats]:
    """Each row's mean colour, shape (n, 3), and what is left of the row, scaled to length 1."""
    colours = blocks.reshape(len(blocks), -1, 3).astype(np.float32)
    means = colours.mean(axis=1)
    patterns = (colours - means[:, None]).reshape(len(blocks), -1)
    return means, patterns / np.linalg.norm(patterns, axis=1, keepdims=True).clip(1e-6)
