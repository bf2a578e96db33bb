"""A photo at several resolutions, addressed in the original's upright pixels."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from facekin.features.arrays import Pixels
from facekin.features.decoding.picture import turned

Frame = NDArray[np.float64]
"""A 2 x 3 similarity transform from a crop's coordinates to the original's. Pixel edges are whole numbers."""

WIDEST = 1.8
"""Past this aspect ratio a photo is a panorama, whose faces go by its shorter side."""
LARGEST_VIEW = 2_000_000
"""Pixels; bounds a detector's memory on a very long panorama."""


class Pyramid:
    """Halves the pixels on demand, so that every view and crop is read from a level near its own scale."""

    def __init__(
        self, pixels: Pixels, size: tuple[int, int], decode_again: Callable[[int], Pixels] | None = None
    ) -> None:
        """`decode_again` gives the photo with at least so many pixels, if `pixels` are a reduction."""
        self.size, self._decode_again = size, decode_again
        self._sharper: Pyramid | None = None
        self.scale = math.sqrt(pixels.shape[0] * pixels.shape[1] / math.prod(size))
        """Decoded pixels for each pixel of the original, along a side."""
        self.reach = min(max(size), WIDEST * min(size))
        """The length that faces are sized against: the longer side, unless the photo is a panorama."""
        self._levels = [(pixels, (pixels.shape[1] / size[0], pixels.shape[0] / size[1]))]

    def sharpened(self, scale: float) -> "Pyramid":
        """The photo at about `scale` times its original size or more, decoded again if that is needed."""
        if self._sharper:
            return self._sharper.sharpened(scale)
        if self._decode_again is None or self.scale >= min(scale, 0.75):
            return self
        pixels = self._decode_again(math.floor(math.prod(self.size) * min(1, scale) ** 2))
        if pixels.size <= self._levels[0][0].size:
            self._decode_again = None
            return self
        self._sharper = Pyramid(pixels, self.size, self._decode_again)
        if abs(pixels.shape[1] / 2 - self._levels[0][0].shape[1]) < 1:  # Its halves are made already.
            self._sharper._levels += self._levels
        return self._sharper

    def turned_view(self, reach: int, turns: int) -> tuple[Pixels, Frame]:
        """The whole photo at no more than `reach`, turned anticlockwise by quarter `turns`."""
        scale = min(1, reach / self.reach, math.sqrt(LARGEST_VIEW / math.prod(self.size)))
        pixels = turned(self.view(scale), (1, 8, 3, 6)[turns])
        size = pixels.shape[1], pixels.shape[0]
        return pixels, frame_around(np.array(self.size) / 2, 1 / scale, turns * math.pi / 2, size)

    def view(self, scale: float) -> Pixels:
        """The whole photo at `scale` times its original size."""
        pixels, _ = self._level(scale)
        width, height = (max(1, round(side * scale)) for side in self.size)
        return pixels if pixels.shape[:2] == (height, width) else cv2.resize(pixels, (width, height))

    def level(self, scale: float) -> Pixels:
        """The whole photo, halved as often as leaves it `scale` times its original size or more."""
        return self._level(scale)[0]

    def square(self, side: int) -> Pixels:
        """The whole photo squeezed to `side` by `side`. Unlike `view`, it drops no odd row or column."""
        pixels, scale = self._level(side / max(self.size))
        across, down = (each * length / side for each, length in zip(scale, self.size, strict=True))
        to_level = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, to_level, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def crop(self, frame: Frame, size: tuple[int, int], *, extend: bool = False) -> Pixels:
        """What `frame` shows. Beyond the photo it is black or, with `extend`, the colour of the edge."""
        pixels, scale = self._level(1 / math.hypot(frame[0, 0], frame[1, 0]))
        # Plain floats, since NumPy's overhead would double the cost of a small crop.
        to_level, cuts = [], []
        for (across, down, shift), factor, limit in zip(
            frame.tolist(), scale, pixels.shape[1::-1], strict=True
        ):
            across, down = across * factor, down * factor
            shift = shift * factor + ((across + down) / 2 - 0.5)  # OpenCV counts from pixel centres.
            # Only the part in reach is handed over, because OpenCV refuses a side of 32,767 pixels or more.
            low = shift + min(0, across * size[0]) + min(0, down * size[1])
            high = shift + max(0, across * size[0]) + max(0, down * size[1])
            start = int(min(max(low - 3, 0), limit - 1))
            cuts.append(slice(start, int(min(max(high + 4, 1), limit))))
            to_level.append((across, down, shift - start))
        return cv2.warpAffine(
            pixels[cuts[1], cuts[0]],
            np.array(to_level),
            size,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT,
        )

    def _level(self, scale: float) -> tuple[Pixels, tuple[float, float]]:
        """The smallest level with at least `scale`, and its own scale across and down."""
        depth = max(0, math.floor(math.log2(self.scale / scale) + 0.01))
        while len(self._levels) <= depth and min(self._levels[-1][0].shape[:2]) >= 2:
            pixels, above = self._levels[-1]
            height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
            half = cv2.resize(
                pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
            )
            self._levels.append((half, (above[0] / 2, above[1] / 2)))
        return self._levels[min(depth, len(self._levels) - 1)]


def frame_around(centre: NDArray[np.float64], step: float, angle: float, size: tuple[int, int]) -> Frame:
    """A crop around `centre`, turned `angle` radians clockwise, whose pixels are `step` photo pixels."""
    cos, sin = step * math.cos(angle), step * math.sin(angle)
    (x, y), (width, height) = centre.tolist(), size
    return np.array(
        [[cos, -sin, x - (cos * width - sin * height) / 2], [sin, cos, y - (sin * width + cos * height) / 2]]
    )


def to_photo(frame: Frame, points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Points (n, 2) of a crop, in the photo's coordinates."""
    return points @ frame[:, :2].T + frame[:, 2]
