"""Camera RAW: the embedded preview where it is large enough, otherwise the developed sensor data."""

import io
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PIL.ExifTags import IFD, Base

from facekin.features.decoding.picture import Picture, as_rgb, check_size, reduced, turned, turned_size
from facekin.features.errors import UnreadablePhotoError
from facekin.features.metadata.tags import exif_tags

DecodeJpeg = Callable[[bytes, int], Picture]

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


def decode_raw(data: bytes, enough: int, decode_jpeg: DecodeJpeg) -> Picture | None:
    """None if `data` turns out not to be a RAW file."""
    import rawpy

    tags = _tags(data)
    with rawpy.RawPy() as raw:
        try:
            raw.open_buffer(io.BytesIO(data))
        except rawpy.LibRawError as error:
            if Base.DNGVersion in tags or tags.get(Base.NewSubfileType) == 1:
                raise UnreadablePhotoError(
                    "a camera RAW file of which only the thumbnail can be read: it is damaged, "
                    "or LibRaw does not know its kind"
                ) from error
            return None
        sensor = raw.sizes.width, raw.sizes.height
        check_size(*sensor)
        orientation = _ORIENTATION_OF_FLIP[raw.sizes.flip & 7]
        size = turned_size(sensor, orientation)
        xmp = tags[Base.XMLPacket] if isinstance(tags.get(Base.XMLPacket), bytes) else None
        preview = None
        with suppress(rawpy.LibRawError, OSError):
            thumb = raw.extract_thumb()
            if isinstance(thumb.data, bytes):
                preview = decode_jpeg(thumb.data, enough)
        if preview:
            tags, xmp = {**preview.tags, **tags}, xmp or preview.xmp
            if preview.orientation == 1 and _is_as_stored(preview.size, sensor):
                pixels, shown = turned(preview.pixels, orientation), turned_size(preview.size, orientation)
                preview = replace(preview, pixels=pixels, size=shown)
            if max(preview.size[0] / size[0], preview.size[1] / size[1]) >= FULL_SIZE:
                return Picture(preview.pixels, preview.size, orientation, tags, xmp)
            if math.prod(preview.size) >= enough and _same_shape(preview.size, size):
                return Picture(preview.pixels, size, orientation, tags, xmp)
        try:
            pixels = raw.postprocess(
                half_size=math.prod(sensor) >= 4 * enough,
                use_camera_wb=True,
                demosaic_algorithm=rawpy.DemosaicAlgorithm.LINEAR,
            )
        except rawpy.LibRawError as error:
            raise UnreadablePhotoError(
                "a camera RAW file with no large preview, and sensor data that LibRaw cannot decode"
            ) from error
    return Picture(as_rgb(reduced(pixels)), size, orientation, tags, xmp)


def _is_as_stored(preview: tuple[int, int], sensor: tuple[int, int]) -> bool:
    """False for the few previews that were turned upright before they were embedded."""
    return (preview[0] >= preview[1]) == (sensor[0] >= sensor[1])


def _same_shape(a: tuple[int, int], b: tuple[int, int]) -> bool:
    return math.isclose(a[0] / a[1], b[0] / b[1], rel_tol=SHAPE_TOLERANCE)


def _tags(data: bytes) -> dict[int, Any]:
    if data[4:12] == b"ftypcrx ":
        boxes = {
            box[1]: exif_tags(data[box.end() : box.end() + CR3_HEADER_BYTES])
            for box in re.finditer(rb"CMT([124])(?=II\*\0|MM\0\*)", data[:CR3_HEADER_BYTES])
        }
        return {**boxes.get(b"1", {}), **boxes.get(b"2", {}), IFD.GPSInfo: boxes.get(b"4")}
    # Olympus and Panasonic files are TIFF with another magic number.
    magic = {b"II": b"II*\0", b"MM": b"MM\0*"}.get(data[:2])
    return exif_tags(data if data[:4] == magic else magic + data[4:]) if magic else {}
