"""The HEVC tiles of a HEIC file, decoded by FFmpeg, which takes under half of libheif's time."""

from collections.abc import Iterator
from typing import NamedTuple

import av
import cv2
import numpy as np

from facekin.features.arrays import Pixels
from facekin.features.decoding.boxes import Fields, boxes
from facekin.features.decoding.frames import standard_range

_RED_AND_BLUE = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)} | dict.fromkeys((2, 5, 6), (0.299, 0.114))
"""Their shares of luma, for each matrix of ITU-T H.273 that cameras use. Unspecified, 2, means BT.601."""


class DamagedTilesError(ValueError):
    """Some tiles are cut off or cannot be decoded."""


class Colour(NamedTuple):
    transfer: int
    matrix: int
    full_range: bool


class Tiles(NamedTuple):
    """The primary image, as a grid of one or more tiles."""

    coded: list[bytes]
    """Row by row."""
    configuration: bytes
    colour: Colour | None
    """The container's, which overrules the tiles' own."""


def decode_tiles(data: bytes, size: tuple[int, int], factor: int) -> Pixels:
    """The primary image of `size`, as stored, reduced by `factor`. Each tile is reduced before all else.

    Raises `ValueError` or `LookupError` for a file that is not plain HEVC tiles.
    """
    tiles = _find_tiles(memoryview(data))
    decoder = av.VideoCodecContext.create("hevc", "r")
    decoder.extradata, decoder.thread_count = tiles.configuration, 1
    decoder.options = {
        "max_pixels": str(4 * size[0] * size[1] + (1 << 20)),
        "err_detect": "explode",
        # The smoothing of block edges takes a fifth of the time, and halving smooths them too.
        "skip_loop_filter": "all" if factor > 1 else "default",
    }
    width, height = (max(1, side // factor) for side in size)
    pixels = np.empty((height, width, 3), np.uint8)
    left = top = 0
    for frame in _frames(decoder, tiles.coded):
        if top >= height or (len(tiles.coded) > 1 and (frame.width % factor or frame.height % factor)):
            raise ValueError("the tiles do not fit the image")
        tile = _rgb(frame, factor, tiles.colour)[: height - top, : width - left]
        pixels[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
        left += tile.shape[1]
        if left == width:
            left, top = 0, top + tile.shape[0]
    if top < height:
        raise ValueError("tiles are missing")
    return pixels


def _frames(decoder: av.VideoCodecContext, coded: list[bytes]) -> Iterator[av.VideoFrame]:
    try:
        for packet in (*map(av.Packet, coded), None):
            yield from decoder.decode(packet)
    except av.FFmpegError as error:
        raise DamagedTilesError from error


def _rgb(frame: av.VideoFrame, factor: int, colour: Colour | None) -> Pixels:
    """One tile in RGB, reduced by `factor`."""
    colour = colour or Colour(frame.color_trc, frame.colorspace, frame.color_range == 2)
    bits = frame.format.components[0].bits
    size = max(1, frame.width // factor), max(1, frame.height // factor)
    planes = []
    for plane in frame.planes:
        values = np.frombuffer(plane, np.uint8 if bits == 8 else np.uint16)  # type: ignore[call-overload]
        values = values.reshape(plane.height, -1)[:, : plane.width]
        if (plane.width, plane.height) != size:
            values = cv2.resize(values, size, interpolation=cv2.INTER_AREA)
        planes.append(values if bits == 8 else cv2.convertScaleAbs(values, alpha=2.0 ** (8 - bits)))
    red, blue = _RED_AND_BLUE[colour.matrix]
    green = 1 - red - blue
    cb, cr = 2 - 2 * blue, 2 - 2 * red
    matrix = np.array([[1, 0, cr], [1, -cb * blue / green, -cr * red / green], [1, cb, 0]])
    matrix *= 1 if colour.full_range else 255 / np.array([219, 224, 224])
    black = [0 if colour.full_range else 16, 128, 128]
    luma, blueness, redness = planes
    pixels = cv2.transform(cv2.merge([luma, blueness, redness]), np.column_stack([matrix, -matrix @ black]))
    return standard_range(pixels, colour.transfer)


def _find_tiles(file: memoryview) -> Tiles:
    meta = dict(boxes(dict(boxes(file))[b"meta"][4:]))
    primary = int.from_bytes(meta[b"pitm"][4:])
    items = _derived_from(meta.get(b"iref"), primary) or [primary]
    properties, extents = _properties(meta[b"iprp"]), _extents(meta[b"iloc"])
    if len(items) == 1 and items != [primary]:
        raise ValueError("the image is derived from one other, in a way that is left to libheif")
    (configuration,) = {bytes(properties[item][b"hvcC"]) for item in items}
    colour = None
    if nclx := (properties[items[0]] | properties[primary]).get(b"nclx"):
        colour = Colour(int.from_bytes(nclx[2:4]), int.from_bytes(nclx[4:6]), nclx[6] >= 128)
    pieces = [piece for item in items for piece in extents[item]]
    if any(start + length > len(file) for start, length in pieces):
        raise DamagedTilesError
    if sum(length for _, length in pieces) > len(file):
        raise ValueError("the tiles share their data")
    coded = [b"".join(file[start : start + length] for start, length in extents[item]) for item in items]
    return Tiles(coded, configuration, colour)


def _derived_from(references: memoryview | None, item: int) -> list[int]:
    """The items that `item` is put together from, in order."""
    for kind, content in boxes(references[4:]) if references else ():
        assert references is not None
        read, id_bytes = Fields(content), 4 if references[0] else 2
        if kind == b"dimg" and read(id_bytes) == item:
            return [read(id_bytes) for _ in range(read(2))]
    return []


def _properties(box: memoryview) -> dict[int, dict[bytes, memoryview]]:
    """Each item's properties by their type; a colour property by its kind of profile."""
    parts = dict(boxes(box))
    listed = [
        (bytes(value[:4]), value[4:]) if kind == b"colr" else (kind, value)
        for kind, value in boxes(parts[b"ipco"])
    ]
    read = Fields(parts[b"ipma"])
    id_bytes, index_bytes = 4 if read(1) else 2, 1 + read(3) % 2
    found = {}
    for _ in range(read(4)):
        item = read(id_bytes)
        indices = [read(index_bytes) % (1 << (8 * index_bytes - 1)) for _ in range(read(1))]
        found[item] = dict(listed[index - 1] for index in indices if index)
    return found


def _extents(box: memoryview) -> dict[int, list[tuple[int, int]]]:
    """The start and length of each piece of each item that lies in the file proper."""
    read = Fields(box)
    version = read(4) >> 24
    (offset_bytes, length_bytes), (base_bytes, index_bytes) = divmod(read(1), 16), divmod(read(1), 16)
    id_bytes, found = 4 if version == 2 else 2, {}
    if not length_bytes:
        raise ValueError("the items have no lengths")
    for _ in range(read(id_bytes)):
        item, elsewhere, base = read(id_bytes), read(4 if version else 2), read(base_bytes)
        pieces = [
            (read(index_bytes * bool(version)), read(offset_bytes), read(length_bytes))
            for _ in range(read(2))
        ]
        if not elsewhere:
            found[item] = [(base + offset, length) for _, offset, length in pieces]
    return found
