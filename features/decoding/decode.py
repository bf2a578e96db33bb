"""From a file's bytes to upright RGB pixels."""

import io
import threading
import warnings
from dataclasses import replace

import numpy as np
import simplejpeg
from PIL import Image, ImageFile, UnidentifiedImageError

from facekin.features.arrays import Pixels
from facekin.features.decoding.formats import sniff
from facekin.features.decoding.picture import (
    Picture,
    as_rgb,
    check_size,
    halving,
    reduced,
    reduction,
    tagged_orientation,
    turned,
    turned_size,
)
from facekin.features.decoding.raw import decode_raw, holds_sensor_data
from facekin.features.errors import UnreadablePhotoError
from facekin.features.metadata.tags import exif_tags
from facekin.features.records import Flag

Image.MAX_IMAGE_PIXELS = None  # Pillow's own limit is below a 200-megapixel photo; `check_size` replaces it.
_LENIENCE = threading.Lock()


def decode(data: bytes, enough: int) -> Picture:
    """The photo in `data`, upright, and reduced to as few as `enough` pixels where that saves time."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _decode(data, enough)
    except UnreadablePhotoError:
        raise
    except UnidentifiedImageError as error:
        raise UnreadablePhotoError(
            f"the {sniff(data)} header is damaged or of an unsupported kind"
        ) from error
    except MemoryError as error:
        raise UnreadablePhotoError("not enough memory to decode it") from error
    except Exception as error:  # Decoders raise almost anything on a damaged file.
        detail = " ".join(str(error).split()) or type(error).__name__
        raise UnreadablePhotoError(f"damaged {sniff(data)} file: {detail}") from error


def preview(data: bytes, side: int) -> Image.Image:
    """The photo upright, with its longer side at most `side` pixels."""
    image = Image.fromarray(decode(data, side * side * 2 // 3).pixels)
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    return image


def _decode(data: bytes, enough: int) -> Picture:
    kind = sniff(data)
    if kind is None:
        raise UnreadablePhotoError("not an image in a known format" if data else "the file is empty")
    if kind == "video":
        raise UnreadablePhotoError("a video, not a photo")
    if kind == "heif":
        from facekin.features.decoding.heif import decode_heif

        return decode_heif(data, enough)
    if kind == "raw" or (kind == "tiff" and holds_sensor_data(data)):
        if picture := decode_raw(data, enough, _decode_plain):
            return picture
        if kind == "raw":
            raise UnreadablePhotoError("a camera RAW file that is damaged or that LibRaw does not know")
    return _decode_plain(data, enough)


def _decode_plain(data: bytes, enough: int) -> Picture:
    """As `decode`, for the formats in which RAW files keep their previews too."""
    kind = sniff(data)
    if kind == "jxl":
        from facekin.features.decoding.jxl import decode_jxl

        return decode_jxl(data)
    try:
        return _decode_with_pillow(data, enough)
    except OSError:
        # Pillow keeps what it has decoded only under this setting, which holds for the whole process.
        with _LENIENCE:
            before, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, True
            try:
                return replace(_decode_with_pillow(data, enough), flags=("truncated",))
            finally:
                ImageFile.LOAD_TRUNCATED_IMAGES = before


def _decode_with_pillow(data: bytes, enough: int) -> Picture:
    kind = sniff(data)
    with Image.open(io.BytesIO(data), formats=[str(kind).upper()]) as image:
        size = image.size
        check_size(*size)
        tags = exif_tags(image)
        orientation = tagged_orientation(tags)
        pixels, flags = _jpeg_pixels(data, image, enough) if kind == "jpeg" else (_pillow_pixels(image), ())
        xmp = image.info.get("xmp")
    if kind != "tiff":  # Pillow turns a TIFF itself.
        pixels, size = turned(pixels, orientation), turned_size(size, orientation)
    xmp = xmp if isinstance(xmp, bytes) else None
    return Picture(pixels, size, orientation, tags, xmp, flags, sharpest=kind != "jpeg")


def _jpeg_pixels(data: bytes, image: Image.Image, enough: int) -> tuple[Pixels, tuple[Flag, ...]]:
    """The pixels as stored, and `truncated` if the data ends too soon."""
    # The other eighths that libjpeg offers have no SIMD code, and are slower than no reduction.
    factor = halving(*image.size, enough)
    width, height = (-(-side // factor) for side in image.size)
    flags: tuple[Flag, ...] = ()
    for strict in () if image.mode == "CMYK" else (True, False):
        try:
            return simplejpeg.decode_jpeg(data, min_width=width, min_height=height, strict=strict), flags
        except (
            ValueError
        ) as error:  # Also for harmless faults, and for chroma layouts that only Pillow takes.
            flags = ("truncated",) if "premature end" in str(error).lower() else flags
    image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
    return _pillow_pixels(image), flags


def _pillow_pixels(image: Image.Image) -> Pixels:
    """An image of any mode as RGB bytes, within `KEPT_PIXELS`."""
    if image.mode.startswith(("I", "F")):
        return as_rgb(reduced(_deep_grey(np.asarray(image))))
    if image.mode not in ("L", "LA", "RGB", "RGBA"):
        plain = "L" if image.mode == "1" else "RGB"
        image = image.convert("RGBA" if image.has_transparency_data else plain)
    factor = reduction(*image.size)
    return as_rgb(np.asarray(image.reduce(factor) if factor > 1 else image))


def _deep_grey(values: Pixels) -> Pixels:
    """More than 8 bits as 8. The brightest pixel gives the range, as 12-bit scans fill few of their 16."""
    sample = values[::4, ::4]
    brightest = float(sample[np.isfinite(sample)].max(initial=0)) or 1.0
    scaled = np.multiply(values, 255 / brightest, dtype=np.float32)
    return np.nan_to_num(scaled, copy=False).clip(0, 255, out=scaled).round(out=scaled).astype(np.uint8)
