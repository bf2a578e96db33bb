"""Writes a picture as a simulated camera RAW file: a thumbnail first, then a mosaic and perhaps a preview."""

import io
import struct

import numpy as np
from PIL import Image, ImageOps
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import IFDRational, ImageFileDirectory_v2
from PIL.TiffTags import BYTE, LONG, SHORT, SIGNED_RATIONAL

THUMBNAIL = 160
DIRECTORY_BYTES = 1024
CFA_PATTERN = 33422
SENSOR_FROM_XYZ = (3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.2040, 1.0570)
"""The sensor sees linear sRGB."""


def dng(
    image: Image.Image,
    preview: tuple[int, int] | None = None,
    tags: dict | None = None,
    sensor_tags: dict | None = None,
) -> bytes:
    """`preview` is an embedded JPEG's size. `tags` go in the first directory, `sensor_tags` in the next."""
    linear = (np.linspace(0, 1, 256) ** 2.2 * 65535).astype("<u2")[np.asarray(image)]
    mosaic = linear[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = linear[::2, ::2, 0], linear[1::2, 1::2, 2]
    thumbnail = ImageOps.contain(image, (THUMBNAIL, THUMBNAIL))
    first = _layout(thumbnail.size, 1, 2) | {
        Base.DNGVersion: (BYTE, b"\1\4\0\0"),
        Base.ColorMatrix1: (
            SIGNED_RATIONAL,
            tuple(IFDRational(int(v * 1e4), 10**4) for v in SENSOR_FROM_XYZ),
        ),
        Base.AsShotNeutral: (SIGNED_RATIONAL, (IFDRational(1),) * 3),
        Base.SubIFDs: (LONG, (DIRECTORY_BYTES, 2 * DIRECTORY_BYTES)[: 1 + bool(preview)]),
        Base.Make: "Simulated",
        Base.Model: "Sensor",
    }
    sensor = _layout(image.size, 0, 32803) | {
        Base.BitsPerSample: 16,
        Base.SamplesPerPixel: 1,
        Base.CFARepeatPatternDim: (SHORT, (2, 2)),
        CFA_PATTERN: (BYTE, b"\0\1\1\2"),
    }
    parts = [(first | (tags or {}), thumbnail.tobytes()), (sensor | (sensor_tags or {}), mosaic.tobytes())]
    if preview:
        image.resize(preview).save(jpeg := io.BytesIO(), "JPEG", quality=90)
        parts.append((_layout(preview, 1, 6) | {Base.Compression: 7}, jpeg.getvalue()))
    file = bytearray((b"II*\0" + struct.pack("<I", 8)).ljust(len(parts) * DIRECTORY_BYTES, b"\0"))
    for place, (entries, pixels) in enumerate(parts):
        start = place * DIRECTORY_BYTES or 8
        directory = _directory(entries | {Base.StripOffsets: 0, Base.StripByteCounts: len(pixels)}, start)
        # Pillow points the strip just past the directory, wherever it is told that it lies.
        directory = bytearray(directory)
        struct.pack_into("<I", directory, directory.index(b"\x11\x01\4\0\1\0\0\0") + 8, len(file))
        file[start : start + len(directory)] = directory
        file += pixels
    return bytes(file)


def _layout(size: tuple[int, int], reduced: int, photometric: int) -> dict:
    return {
        Base.NewSubfileType: reduced,
        Base.ImageWidth: size[0],
        Base.ImageLength: size[1],
        Base.RowsPerStrip: size[1],
        Base.BitsPerSample: (SHORT, (8, 8, 8)),
        Base.SamplesPerPixel: 3,
        Base.Compression: 1,
        Base.PhotometricInterpretation: photometric,
    }


def _directory(entries: dict, start: int) -> bytes:
    directory = ImageFileDirectory_v2()
    for tag, value in entries.items():
        if isinstance(value, tuple):
            directory.tagtype[tag], value = value
        directory[tag] = value
    return directory.tobytes(start)
