"""The images that a RAW file built on TIFF lists, for when LibRaw cannot decode its sensor data."""

import io
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from facekin.features.decoding.picture import Picture

DecodePreview = Callable[[bytes, int], Picture]
Directory = Mapping[int, Any]

MAX_DIRECTORIES = 32
"""Real files have two to six."""

_VIEWABLE = (2, 6)
"""The photometric interpretations RGB and YCbCr; the others are sensor data and masks."""
_PLACES = (
    (Base.JpegIFOffset, Base.JpegIFByteCount),
    (Base.StripOffsets, Base.StripByteCounts),
    (Base.TileOffsets, Base.TileByteCounts),
)


def largest_size(data: bytes) -> tuple[int, int]:
    """The width and height of the largest image listed, which is the sensor's."""
    return max([(1, 1), *map(_size, _directories(data))], key=math.prod)


def largest_preview(data: bytes, enough: int, decode: DecodePreview) -> Picture | None:
    """The largest JPEG, JPEG XL or uncompressed preview that can be decoded, as it is stored."""
    previews = []
    for directory in _directories(data):
        if directory.get(Base.PhotometricInterpretation, 6) in _VIEWABLE:
            with suppress(Exception):  # Decoders raise almost anything on a damaged preview.
                previews.append(_decoded(data, directory, enough, decode))
    return max(previews, key=lambda preview: math.prod(preview.size), default=None)


def _decoded(data: bytes, directory: Directory, enough: int, decode: DecodePreview) -> Picture:
    starts, lengths = next(
        (directory[start], directory[length]) for start, length in _PLACES if start in directory
    )
    starts, lengths = np.atleast_1d(starts).tolist(), np.atleast_1d(lengths).tolist()
    stored = data[starts[0] : starts[-1] + lengths[-1]]
    if directory.get(Base.Compression) == 1:
        width, height = _size(directory)
        return Picture(
            np.frombuffer(stored, np.uint8).reshape(height, width, 3), (width, height), 1, {}, None
        )
    if len(starts) > 1:
        raise ValueError("the preview is compressed in pieces")
    return decode(stored, enough)


def _directories(data: bytes) -> list[Directory]:
    """The main directories and their subdirectories, as far as they can be read."""
    found: list[Directory] = []
    file = io.BytesIO(data)
    with suppress(Exception):  # Damaged directories raise almost anything.
        waiting = [ImageFileDirectory_v2(data[:8]).next]
        while waiting and len(found) < MAX_DIRECTORIES:
            file.seek(waiting.pop())
            (directory := ImageFileDirectory_v2(data[:8])).load(file)
            found.append(directory)
            waiting += filter(None, [directory.next, *directory.get(Base.SubIFDs, ())])
    return found


def _size(directory: Directory) -> tuple[int, int]:
    return int(directory.get(Base.ImageWidth, 1)), int(directory.get(Base.ImageLength, 1))
