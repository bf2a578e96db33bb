"""From a frame that FFmpeg decoded to upright RGB pixels."""

import math
from functools import cache

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from facekin.features.arrays import Pixels

PQ, HLG = 16, 18
"""The two HDR transfer curves, as ITU-T H.273 numbers them."""
SDR_WHITE = {PQ: 0.58, HLG: 0.75}
"""The signal level of diffuse white, from ITU-R BT.2408."""
KNEE = 0.6
"""The share of white from which highlights are compressed."""

_BT2020_TO_709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
_ORIENTATION_OF_MATRIX = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}


def frame_orientation(frame: av.VideoFrame) -> int:
    """The EXIF code that does what the frame's display matrix asks."""
    stored = frame.side_data.get("DISPLAYMATRIX")
    if stored is None:
        return 1
    matrix = np.frombuffer(bytes(stored), np.int32)[[0, 1, 3, 4]].astype(float)
    return _ORIENTATION_OF_MATRIX.get(tuple(np.round(matrix / (abs(matrix).max() or 1)).tolist()), 1)


class Converter:
    """Converts frames of one stream, reusing FFmpeg's scaler."""

    def __init__(self) -> None:
        self._reformatter = av.video.reformatter.VideoReformatter()

    def __call__(self, frame: av.VideoFrame, most_pixels: int) -> Pixels:
        """The frame as stored, in standard range, halved until it has at most `most_pixels`."""
        factor = 2 ** max(0, math.ceil(math.log(frame.width * frame.height / most_pixels, 4)))
        width, height = max(1, frame.width // factor), max(1, frame.height // factor)
        converted = self._reformatter.reformat(frame, width, height, "rgb24", interpolation="AREA", threads=1)
        pixels: Pixels = converted.to_ndarray()
        if frame.interlaced_frame and factor == 1:
            pixels = pixels[::2]  # One field: two would comb a moving face.
        return standard_range(pixels, frame.color_trc)


def standard_range(pixels: Pixels, transfer: int) -> Pixels:
    """RGB `pixels` as an ordinary screen shows them, if their `transfer` curve is an HDR one."""
    if transfer not in SDR_WHITE:
        return pixels
    # Mixing the primaries after the curve is close enough for skin, and keeps to 8 bits.
    return cv2.transform(cv2.LUT(pixels, _tone_curve(transfer)), _BT2020_TO_709)


@cache
def _tone_curve(transfer: int) -> NDArray[np.uint8]:
    """For each of 256 HDR signal levels, the sRGB level."""
    light = _light(np.arange(256) / 255, transfer) / _light(np.array(SDR_WHITE[transfer]), transfer)
    light = np.where(light < KNEE, light, KNEE + (1 - KNEE) * np.tanh((light - KNEE) / (1 - KNEE)))
    return np.asarray(np.round(255 * light ** (1 / 2.2)), np.uint8)


def _light(signal: NDArray[np.float64], transfer: int) -> NDArray[np.float64]:
    """Displayed light, by the curves of ITU-R BT.2100."""
    if transfer == HLG:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991) / 0.17883) + 0.28467) / 12)
        return scene**1.2
    power = signal ** (1 / 78.84375)
    return np.asarray(((power - 0.8359375).clip(0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125))
