"""A decoded photo, and the steps that every decoder shares."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL.ExifTags import Base

from facekin.features.arrays import Pixels
from facekin.features.decoding.formats import MAX_PIXELS, MAX_SIDE
from facekin.features.errors import UnreadablePhotoError
from facekin.features.metadata.tags import Tags
from facekin.features.records import Flag

KEPT_PIXELS = 52_000_000
"""A larger image is reduced as soon as it is decoded. A 50-megapixel phone's stays whole."""


@dataclass(frozen=True)
class Picture:
    pixels: Pixels
    """Upright, and perhaps smaller than the original."""
    size: tuple[int, int]
    """The original's upright width and height."""
    orientation: int
    tags: Tags
    xmp: bytes | None
    flags: tuple[Flag, ...] = ()
    sharpest: bool = False
    """Whether asking for more pixels would give no more."""


def check_size(width: int, height: int) -> None:
    """Raises `UnreadablePhotoError` for an image past the limits, before it is decoded."""
    if max(width, height) > MAX_SIDE:
        raise UnreadablePhotoError(f"{width} x {height} pixels is over the limit of {MAX_SIDE:,} a side")
    if width * height > MAX_PIXELS:
        raise UnreadablePhotoError(
            f"{width} x {height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def halving(width: int, height: int, enough: int) -> int:
    """The largest of the factors 1, 2, 4 and 8 that leaves an image `enough` pixels, within `KEPT_PIXELS`."""
    enough = min(enough, KEPT_PIXELS // 4)
    return next((n for n in (8, 4, 2) if width * height >= enough * n * n), 1)


def reduction(width: int, height: int) -> int:
    """The whole factor that brings an image within `KEPT_PIXELS`."""
    return math.ceil(math.sqrt(width * height / KEPT_PIXELS))


def reduced(pixels: Pixels) -> Pixels:
    """`pixels`, within `KEPT_PIXELS`."""
    height, width = pixels.shape[:2]
    factor = reduction(width, height)
    if factor == 1:
        return pixels
    size = max(1, width // factor), max(1, height // factor)
    return cv2.resize(pixels[: size[1] * factor, : size[0] * factor], size, interpolation=cv2.INTER_AREA)


def as_rgb(pixels: Pixels) -> Pixels:
    """Grey or RGB bytes, with or without alpha, as RGB on white."""
    pixels = np.atleast_3d(pixels)
    if pixels.shape[2] in (2, 4):
        alpha = np.repeat(pixels[..., -1:], pixels.shape[2] - 1, axis=2)
        pixels = np.atleast_3d(255 - cv2.multiply(~pixels[..., :-1], alpha, scale=1 / 255))
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.shape[2] == 1 else pixels


def tagged_orientation(tags: Tags) -> int:
    """The EXIF orientation code; 1 if it is missing or invalid."""
    code = tags.get(Base.Orientation)
    return code if isinstance(code, int) and 1 <= code <= 8 else 1


def turned(pixels: Pixels, orientation: int) -> Pixels:
    """Stored pixels made upright by an EXIF orientation code."""
    if orientation >= 5:
        pixels = cv2.transpose(pixels)
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return pixels if flip is None else cv2.flip(pixels, flip)


def turned_size(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    return (size[1], size[0]) if orientation >= 5 else size
