"""JPEG XL files."""

from contextlib import suppress

import numpy as np
from imagecodecs import brotli_decode, jpegxl_decode

from facekin.features.decoding.boxes import boxes
from facekin.features.decoding.picture import Picture, as_rgb, check_size, reduced
from facekin.features.metadata.tags import exif_tags

MAX_TAG_BYTES = 16 << 20
"""For a compressed EXIF or XMP box, once unpacked."""

_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def decode_jxl(data: bytes) -> Picture:
    """The first frame. libjxl turns it as the codestream says, which overrules EXIF."""
    parts: dict[bytes, bytes] = {}
    start = data[:32]
    for kind, content in () if data.startswith(b"\xff\x0a") else boxes(memoryview(data)):
        if kind in (b"jxlc", b"jxlp") and not start.startswith(b"\xff\x0a"):
            start = bytes(content[4 * (kind == b"jxlp") :][:32])
        elif kind in (b"Exif", b"xml "):
            parts[kind] = bytes(content)
        elif kind == b"brob" and bytes(content[:4]) in (b"Exif", b"xml "):
            with suppress(RuntimeError):
                parts[bytes(content[:4])] = bytes(brotli_decode(bytes(content[4:]), out=MAX_TAG_BYTES))
    width, height, orientation = _header(start)
    check_size(width, height)
    pixels = jpegxl_decode(data, index=0, numthreads=1)
    size = pixels.shape[1], pixels.shape[0]
    pixels = reduced(pixels.astype(np.float32) if pixels.dtype == np.float16 else pixels)
    if pixels.dtype != np.uint8:
        white = 1.0 if pixels.dtype.kind == "f" else 2 ** max(9, int(pixels.max()).bit_length()) - 1
        pixels = np.multiply(pixels, 255 / white, dtype=np.float32).clip(0, 255).round().astype(np.uint8)
    exif = parts.get(b"Exif", b"")
    tags = exif_tags(exif[4 + int.from_bytes(exif[:4]) :])
    return Picture(as_rgb(pixels), size, orientation, tags, parts.get(b"xml "))


def _header(codestream: bytes) -> tuple[int, int, int]:
    """The stored width and height, and the EXIF orientation code. The decoder tells none of them first."""
    bits = int.from_bytes(codestream[2:], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if in_eighths else take((9, 13, 18, 30)[take(2)]) + 1

    in_eighths = take(1)
    height, ratio = side(), take(3)
    width = height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else side()
    all_default, extra_fields = take(1), take(1)
    return width, height, take(3) + 1 if extra_fields and not all_default else 1
