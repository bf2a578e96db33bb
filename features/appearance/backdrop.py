"""The look of a whole photo, for telling whether two were taken in one place."""

import cv2
import numpy as np

from facekin.features.appearance.colours import histogram
from facekin.features.arrays import Floats
from facekin.features.decoding.pyramid import Pyramid

GRID = 32
"""Points sampled along each side."""
SHADES = 4


def backdrop(photo: Pyramid) -> Floats:
    """A colour histogram of 100 bins. It has no layout, since one place is framed in many ways."""
    pixels = cv2.resize(
        photo.view(min(1, GRID / min(photo.size))), (GRID, GRID), interpolation=cv2.INTER_AREA
    )
    return histogram(pixels, np.ones(GRID * GRID, np.float32), SHADES)
