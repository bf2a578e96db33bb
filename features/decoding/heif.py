"""HEIC and other HEIF files."""

from typing import Any

import numpy as np
import pillow_heif

from facekin.features.decoding.picture import (
    Picture,
    as_rgb,
    check_size,
    reduced,
    tagged_orientation,
    turned,
    turned_size,
)
from facekin.features.metadata.tags import exif_tags

pillow_heif.options.DECODE_THREADS = 1  # A scan already runs one process per core.
pillow_heif.options.DEPTH_IMAGES = False
pillow_heif.options.AUX_IMAGES = False

# Where the stored pixels 0 1 / 2 3 stand once upright, for each EXIF code from 1 to 8.
_CORNERS = [turned(np.array([[0, 1], [2, 3]], np.uint8), code).tolist() for code in range(1, 9)]


def decode_heif(data: bytes) -> Picture:
    file = pillow_heif.open_heif(data, convert_hdr_to_8bit=True)
    image = file[file.primary_index]
    check_size(*image.size)
    info: dict[str, Any] = image.info
    tags = exif_tags(info["exif"] or b"")
    pixels, size = as_rgb(reduced(np.asarray(image))), image.size
    # libheif has applied the container's turns. EXIF usually repeats them, and must not turn it again.
    turns = [step for step in image._c_image.transformations if step[0] in ("irot", "imir")]
    if turns:
        return Picture(pixels, size, _orientation(turns), tags, info.get("xmp"))
    code = tagged_orientation(tags)
    return Picture(turned(pixels, code), turned_size(size, code), code, tags, info.get("xmp"))


def _orientation(turns: list[tuple[str, int]]) -> int:
    corners = np.array([[0, 1], [2, 3]])
    for kind, value in turns:
        corners = np.rot90(corners, value // 90) if kind == "irot" else np.flip(corners, value)
    return _CORNERS.index(corners.tolist()) + 1
