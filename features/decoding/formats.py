"""Telling what a file is, by its name for walking folders and by its content for decoding."""

import re
from typing import Literal

Format = Literal["jpeg", "png", "webp", "tiff", "heif", "avif", "jxl", "gif", "bmp", "raw", "video"]
"""Most camera RAW files are `tiff` on the outside; `raw` is the rest."""


def _extensions(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


RAW_EXTENSIONS = _extensions(
    "3fr arw cr2 cr3 crw dcr dng erf iiq kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl sr2 srf srw x3f"
)
PHOTO_EXTENSIONS = RAW_EXTENSIONS | _extensions(
    "jpg jpeg jpe jfif mpo png webp tif tiff heic heif hif avif jxl gif bmp"
)
VIDEO_EXTENSIONS = _extensions(
    """3g2 3gp 3gpp asf avi divx dv flv m2t m2ts m4v mkv mov mp mp4 mpe mpeg mpg mts mxf ogv qt rm rmvb
    tod vob webm wmv"""
)
OTHER_IMAGE_EXTENSIONS = _extensions(
    """afphoto ai bpg cdr dds djvu dpx emf eps exr flif fpx gpr hdp hdr icns ico j2c j2k jp2 jpf jpx jxr kra
    ora pam pbm pcd pct pcx pdf pgm pict pnm ppm psb psd psp pspimage pxd pxm qoi svg tga wdp wmf xcf"""
)
"""Kinds that may hold a picture and that facekin cannot decode."""
ARCHIVE_EXTENSIONS = _extensions("7z bz2 cbr cbz dmg gz iso livp rar tar tbz tbz2 tgz txz xz zip zst")

SNIFF_BYTES = 64
MAX_PIXELS = 500_000_000
"""Well above a 200-megapixel phone. A larger image is refused from its header."""
MAX_SIDE = 250_000
"""Above the longest stitched panoramas. Decoders spend memory on each row, however short it is."""
MAX_FILE_BYTES = 2 << 30
"""Holds an uncompressed 8-bit image of `MAX_PIXELS`."""

_SIGNATURES: tuple[tuple[Format, bytes], ...] = (
    ("jpeg", rb"\xff\xd8\xff"),
    ("png", rb"\x89PNG\r\n"),
    ("webp", rb"RIFF....WEBP"),
    (
        "raw",
        rb"IIR[OS]|MMOR|IIU\x00|FUJIFILMCCD-RAW|\x00MRM|FOVb|II....HEAPCCDR|....ftypcrx |II\*\x00....CR\x02",
    ),
    ("tiff", rb"II[*+]\x00|MM\x00[*+]"),
    ("avif", rb"....ftyp(?:....)*?avi[fs]"),
    ("heif", rb"....ftyp(?:....)*?(?:hei[cxms]|hev[cx]|m[is]f1)"),
    ("jxl", rb"\xff\x0a|\x00\x00\x00\x0cJXL \r\n\x87\n"),
    ("gif", rb"GIF8[79]a"),
    ("bmp", rb"BM....\x00{4}"),
    ("video", rb"....(?:ftyp(?!M4[ABP])|moov|mdat|wide\x00)|RIFF....AVI |\x1aE\xdf\xa3|FLV\x01"),
    ("video", rb"\x00\x00\x01[\xba\xb3]|0&\xb2u\x8ef\xcf\x11|G@[\x00\x11][\x10-\x1f]\x00"),
)


def sniff(start: bytes) -> Format | None:
    """The format that a file's first `SNIFF_BYTES` bytes announce."""
    return next((name for name, pattern in _SIGNATURES if re.match(pattern, start[:SNIFF_BYTES], re.S)), None)


def unsupported(extension: str) -> tuple[Literal["image", "archive"], str] | None:
    """For a lower-case extension such as `.psd` that may hide photos: its kind, and what to do about it."""
    name = extension[1:].upper()
    if extension in OTHER_IMAGE_EXTENSIONS:
        return "image", f"{name} files are not read: save the picture as JPEG, PNG or TIFF"
    if extension in ARCHIVE_EXTENSIONS:
        return "archive", f"a {name} archive: unpack it to scan the photos inside"
    return None
