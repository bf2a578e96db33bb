"""Hair, beard, glasses and headwear, as colours and textures around a face. It classifies nothing."""

import cv2
import numpy as np

from facekin.features.arrays import Floats
from facekin.features.decoding.pyramid import Pyramid, frame_around
from facekin.features.detection.detections import Detection

CROP, FACE_IN_CROP = 48, 23
"""Sides, in pixels, of the crop and of the face in it."""
REGIONS = {
    "crown": (0, -0.68, 0.22, 0.08),
    "hairline": (0, -0.5, 0.22, 0.06),
    "temples": (0.42, -0.4, 0.07, 0.12),
    "ears": (0.52, -0.05, 0.06, 0.15),
    "beside the jaw": (0.52, 0.4, 0.08, 0.15),
    "chin": (0, 0.47, 0.12, 0.05),
    "upper lip": (0, 0.22, 0.1, 0.03),
    "brows": (0.19, -0.2, 0.1, 0.04),
    "eyes": (0.19, -0.08, 0.1, 0.04),
}
"""Bells mirrored left and right: centre, then deviations, in sides of the face from its centre."""
CHEEKS = (0.18, 0.08, 0.08, 0.06)
DARK = 12
"""Added before the logarithm, so that noise in black hair does not dominate."""
FLAT = 0.05
"""Added to edge strengths, so that a smooth region has no direction."""

_OPPONENTS = np.array([[1 / 3, 3, 0], [1 / 3, -3, 3], [1 / 3, 0, -3]], np.float32)


def head(photo: Pyramid, face: Detection) -> Floats | None:
    """For each region: lightness, two tints and the direction of its edges. None if the hair is cut off.

    Colours are ratios to the cheeks, which cancels exposure and white balance and keeps no skin colour.
    """
    crown = face.centre + face.axes[1] * face.side * REGIONS["crown"][1]
    if not ((crown >= 0) & (crown < photo.size)).all():
        return None
    frame = frame_around(face.centre, face.side / FACE_IN_CROP, face.roll, (CROP, CROP))
    colours = np.log(photo.crop(frame, (CROP, CROP), extend=True) + np.float32(DARK)) @ _OPPONENTS
    across, down = (
        _REGIONS @ np.abs(cv2.Sobel(colours[..., 0], -1, *order)).ravel() + FLAT for order in ((1, 0), (0, 1))
    )
    contrast = (_REGIONS - _CHEEKS) @ colours.reshape(-1, 3)
    return np.column_stack([contrast, np.log(across / down)]).ravel().astype(np.float32)


def _bell(x: float, y: float, width: float, height: float) -> Floats:
    """Weights over the crop's pixels that sum to 1: a bell and its mirror image."""
    steps = (np.arange(CROP) + 0.5 - CROP / 2) / FACE_IN_CROP
    # The floor keeps the tails out of the denormal range, where arithmetic is slow.
    bell = np.exp(
        -0.5 * (((abs(steps) - x) / width) ** 2 + ((steps[:, None] - y) / height) ** 2).clip(max=50)
    )
    weights: Floats = (bell / bell.sum()).ravel().astype(np.float32)
    return weights


_REGIONS = np.array([_bell(*region) for region in REGIONS.values()])
_CHEEKS = _bell(*CHEEKS)
