"""Telling what a file is, by its name for walking folders and by its content for decoding."""

import re
from typing import Literal

Format = Literal["jpeg", "png", "webp", "tiff", "heif", "avif", "gif", "bmp", "raw", "video"]
"""Most camera RAW files are `tiff` on the outside; `raw` is the rest."""

PHOTO_EXTENSIONS = frozenset(
    f".{name}"
    for name in re.findall(
        r"\w+",
        """jpg jpeg jpe jfif mpo png webp tif tiff heic heif hif avif gif bmp
        3fr arw cr2 cr3 crw dcr dng erf iiq kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl sr2 srf
        srw x3f""",
    )
)
VIDEO_EXTENSIONS = frozenset(
    f".{name}"
    for name in re.findall(r"\w+", "3g2 3gp asf avi flv m2ts m4v mkv mov mp mp4 mpeg mpg mts vob webm wmv")
)

SNIFF_BYTES = 64
MAX_PIXELS = 500_000_000
"""Well above a 200-megapixel phone. A larger image is refused from its header."""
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
    ("gif", rb"GIF8[79]a"),
    ("bmp", rb"BM....\x00{4}"),
    ("video", rb"....(?:ftyp(?!M4[ABP])|moov|mdat|wide\x00)|RIFF....AVI |\x1aE\xdf\xa3|FLV\x01"),
    ("video", rb"\x00\x00\x01[\xba\xb3]|0&\xb2u\x8ef\xcf\x11"),
)


def sniff(start: bytes) -> Format | None:
    """The format that a file's first `SNIFF_BYTES` bytes announce."""
    return next((name for name, pattern in _SIGNATURES if re.match(pattern, start[:SNIFF_BYTES], re.S)), None)
