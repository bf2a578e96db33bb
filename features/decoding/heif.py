"""HEIC and other HEIF files."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pillow_heif

from facekin.features.decoding.heif_tiles import DamagedTilesError, decode_tiles
from facekin.features.decoding.picture import (
    Picture,
    as_rgb,
    check_size,
    halving,
    reduced,
    tagged_orientation,
    turned,
    turned_size,
)
from facekin.features.metadata.tags import exif_tags
from facekin.features.records import Flag

pillow_heif.options.DECODE_THREADS = 1  # A scan already runs one process per core.
pillow_heif.options.DEPTH_IMAGES = False
pillow_heif.options.AUX_IMAGES = False

# Where the stored pixels 0 1 / 2 3 stand once upright, for each EXIF code from 1 to 8.
_CORNERS = [turned(np.array([[0, 1], [2, 3]], np.uint8), code).tolist() for code in range(1, 9)]


def decode_heif(data: bytes, enough: int) -> Picture:
    """The primary image, reduced to no fewer than `enough` pixels. libheif reads the header."""
    file = pillow_heif.open_heif(data, convert_hdr_to_8bit=True)
    image = file[file.primary_index]
    check_size(*image.size)
    info: dict[str, Any] = image.info
    tags, steps = exif_tags(info["exif"] or b""), image._c_image.transformations
    turns = [step for step in steps if step[0] in ("irot", "imir")]
    by_container, pixels = _orientation(turns), None
    flags: tuple[Flag, ...] = ()
    if image.mode.startswith("RGB") and not image.has_alpha and _crops_only_padding(steps):
        factor = halving(*image.size, enough)
        try:
            pixels = turned(decode_tiles(data, turned_size(image.size, by_container), factor), by_container)
        except (ValueError, LookupError) as error:  # libheif takes unusual files, and what is left of others.
            flags = ("truncated",) if isinstance(error, DamagedTilesError) else ()
    if pixels is None:
        pixels = as_rgb(reduced(np.asarray(image)))
    # EXIF usually repeats the container's turns, and must not turn the image again.
    by_exif = 1 if turns else tagged_orientation(tags)
    size, orientation = turned_size(image.size, by_exif), by_container if turns else by_exif
    return Picture(turned(pixels, by_exif), size, orientation, tags, info.get("xmp"), flags)


def _crops_only_padding(steps: Sequence[tuple[Any, ...]]) -> bool:
    """Whether any crop comes before the turns, and only evens out the right and bottom edges."""
    crops = [(place, step) for place, step in enumerate(steps) if step[0] == "clap"]
    return all(place == 0 and step[1:3] == (0, 0) and max(step[3:5]) <= 1 for place, step in crops)


def _orientation(turns: list[tuple[str, int]]) -> int:
    """The EXIF code that does what the container's rotations and mirrorings do."""
    corners = np.array([[0, 1], [2, 3]])
    for kind, value in turns:
        corners = np.rot90(corners, value // 90) if kind == "irot" else np.flip(corners, value)
    return _CORNERS.index(corners.tolist()) + 1
