"""Developing a Bayer sensor's data at half size, in less than half the time that LibRaw takes."""

from typing import Any

import cv2
import numpy as np

from facekin.features.arrays import Pixels

CLIPPED = 0.01
"""The share of pixels that may burn out when the picture is brightened, as in LibRaw."""
LEVELS = 1 << 16
STRIP = 16
"""Rows that go through the tone curve at once: few enough to stay in the processor's cache."""

_LIGHT = np.arange(LEVELS) / (LEVELS - 1)
_BT709 = np.round(255 * np.where(_LIGHT < 0.018, 4.5 * _LIGHT, 1.099 * _LIGHT**0.45 - 0.099)).astype(np.uint8)


def develop_halved(raw: Any) -> Pixels | None:
    """One RGB pixel, as stored, for each 2 x 2 cell of an open `rawpy.RawPy`.

    None unless the file states its colours and white balance and has a plain Bayer pattern, as DNG files do.
    """
    mosaic, pattern = raw.raw_image_visible, raw.raw_pattern
    balance, to_rgb = np.array(raw.camera_whitebalance[:3]), raw.color_matrix[:, :3]
    plain = mosaic.ndim == 2 and pattern is not None and pattern.shape == (2, 2) and raw.color_desc == b"RGBG"
    if not (plain and raw.sizes.pixel_aspect == 1 and balance.min() > 0 and to_rgb.any()):
        return None
    # The pattern counts from the sensor's corner, margins included.
    pattern = np.roll(pattern, (raw.sizes.top_margin, raw.sizes.left_margin), (0, 1))
    height, width = (side // 2 for side in mosaic.shape)
    cells = [np.argwhere(pattern == colour)[0] for colour in range(3)]
    sensed = cv2.merge([np.ascontiguousarray(mosaic[y::2, x::2][:height, :width]) for y, x in cells])
    black = np.array(raw.black_level_per_channel[:3], float)
    gains = balance / balance.min() * (LEVELS - 1) / (raw.white_level - black)
    # Clipping before the colours are mixed keeps burnt highlights white.
    balanced = cv2.transform(sensed, np.column_stack([np.diag(gains), -gains * black]))
    white = np.quantile(cv2.transform(balanced[::16, ::16], to_rgb), 1 - CLIPPED, axis=(0, 1)).max()
    brightened = to_rgb * (LEVELS - 1) / max(white, 256)
    pixels = np.empty((height, width, 3), np.uint8)
    for top in range(0, height, STRIP):
        strip: Pixels = cv2.transform(balanced[top : top + STRIP], brightened)
        pixels[top : top + STRIP] = _BT709.take(strip)
    return pixels
