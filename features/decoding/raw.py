"""Camera RAW: the embedded preview where it is large enough, otherwise the developed sensor data."""

import io
import math
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PIL.ExifTags import IFD, Base

from facekin.features.arrays import Pixels
from facekin.features.decoding.bayer import develop_halved
from facekin.features.decoding.picture import (
    Picture,
    as_rgb,
    check_size,
    reduced,
    tagged_orientation,
    turned,
    turned_size,
)
from facekin.features.decoding.raw_previews import DecodePreview, largest_preview, largest_size
from facekin.features.errors import UnreadablePhotoError
from facekin.features.metadata.tags import exif_tags

HALF_SIZE_FROM = 5_600_000
"""From so many pixels a sensor is developed at half size, which needs no slow demosaicing."""
FULL_SIZE = 0.9
"""A preview this share of the sensor's width or height is the whole photo, less margins or a crop."""
SHAPE_TOLERANCE = 0.02
"""How far a smaller preview's aspect ratio may be from the sensor's and still show the same frame."""
CR3_HEADER_BYTES = 1 << 18
"""A CR3 file keeps its tags in the first few tens of kilobytes."""

_SENSOR_PHOTOMETRICS = (32803, 34892)
_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)


def holds_sensor_data(tiff: bytes) -> bool:
    """Whether a TIFF's first image may be only a thumbnail or a mosaic, as in DNG, NEF, ARW and PEF."""
    tags = exif_tags(tiff)
    return (
        Base.DNGVersion in tags
        or Base.SubIFDs in tags
        or tags.get(Base.PhotometricInterpretation) in _SENSOR_PHOTOMETRICS
        or tags.get(Base.NewSubfileType) == 1
        or (Base.Make in tags and Base.StripOffsets not in tags and Base.TileOffsets not in tags)
    )


def decode_raw(data: bytes, enough: int, decode_preview: DecodePreview) -> Picture | None:
    """The photo in a RAW file, or None if `data` turns out not to be one."""
    import rawpy

    tags = _tags(data)
    xmp = tags[Base.XMLPacket] if isinstance(tags.get(Base.XMLPacket), bytes) else None
    with rawpy.RawPy() as raw:
        embedded, opened = None, True
        try:
            raw.open_buffer(io.BytesIO(data))
            sensor, orientation = (
                (raw.sizes.width, raw.sizes.height),
                _ORIENTATION_OF_FLIP[raw.sizes.flip & 7],
            )
        except rawpy.LibRawError:
            if not (Base.DNGVersion in tags or tags.get(Base.NewSubfileType) == 1):
                return None
            sensor, orientation, opened = largest_size(data), tagged_orientation(tags), False
        check_size(*sensor)
        size = turned_size(sensor, orientation)
        with suppress(rawpy.LibRawError, OSError, ValueError):
            if opened and isinstance(jpeg := raw.extract_thumb().data, bytes):
                embedded = decode_preview(jpeg, enough)
        if embedded:
            tags, xmp = {**embedded.tags, **tags}, xmp or embedded.xmp
            preview = _upright(embedded, sensor, orientation)
            if max(preview.size[0] / size[0], preview.size[1] / size[1]) >= FULL_SIZE:
                return Picture(preview.pixels, preview.size, orientation, tags, xmp, preview.flags)
            if math.prod(preview.size) >= enough and _same_shape(preview.size, size):
                return Picture(preview.pixels, size, orientation, tags, xmp, preview.flags)
        if opened and (pixels := _developed(raw, sensor, orientation)) is not None:
            return Picture(pixels, size, orientation, tags, xmp, sharpest=True)
    previews = filter(None, (embedded, largest_preview(data, enough, decode_preview)))
    if not (largest := max(previews, key=lambda each: math.prod(each.size), default=None)):
        raise UnreadablePhotoError(
            "a camera RAW file with no preview, and sensor data that cannot be decoded"
        )
    preview = _upright(largest, sensor, orientation)
    size = size if _same_shape(preview.size, size) else preview.size
    return Picture(preview.pixels, size, orientation, tags, xmp, ("preview_only",))


def _developed(raw: Any, sensor: tuple[int, int], orientation: int) -> Pixels | None:
    """The upright pixels, or None if LibRaw cannot decode them. It crashes if `raw` failed to open."""
    import rawpy

    halve = math.prod(sensor) >= HALF_SIZE_FROM
    try:
        if halve and (halved := develop_halved(raw)) is not None:
            return turned(reduced(halved), orientation)
        pixels = raw.postprocess(
            half_size=halve,
            use_camera_wb=True,
            demosaic_algorithm=rawpy.DemosaicAlgorithm.LINEAR,
        )
    except rawpy.LibRawError:
        return None
    return as_rgb(reduced(pixels))


def _upright(preview: Picture, sensor: tuple[int, int], orientation: int) -> Picture:
    """`preview`, turned as the photo is, unless it has its own turn or was embedded upright."""
    if preview.orientation != 1 or (preview.size[0] >= preview.size[1]) != (sensor[0] >= sensor[1]):
        return preview
    return replace(
        preview, pixels=turned(preview.pixels, orientation), size=turned_size(preview.size, orientation)
    )


def _same_shape(a: tuple[int, int], b: tuple[int, int]) -> bool:
    return math.isclose(a[0] / a[1], b[0] / b[1], rel_tol=SHAPE_TOLERANCE)


def _tags(data: bytes) -> dict[int, Any]:
    """The EXIF tags of a CR3 file or of one built on TIFF."""
    if data[4:12] == b"ftypcrx ":
        boxes = {
            box[1]: exif_tags(data[box.end() : box.end() + CR3_HEADER_BYTES])
            for box in re.finditer(rb"CMT([124])(?=II\*\0|MM\0\*)", data[:CR3_HEADER_BYTES])
        }
        return {**boxes.get(b"1", {}), **boxes.get(b"2", {}), IFD.GPSInfo: boxes.get(b"4")}
    # Olympus and Panasonic files are TIFF with another magic number.
    magic = {b"II": b"II*\0", b"MM": b"MM\0*"}.get(data[:2])
    return exif_tags(data if data[:4] == magic else magic + data[4:]) if magic else {}
