"""A photo's own rating, keywords, captions and credits, as an XMP packet.

For digiKam a sidecar replaces all of these, whether the photo has them in XMP, in IPTC or in EXIF. So a new
sidecar has to start from them.
"""

import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any

from facekin.features.decoding.formats import SNIFF_BYTES, sniff
from facekin.pipeline.interchange import rdf as xml
from facekin.pipeline.interchange.rdf import XmpError, tag
from facekin.pipeline.interchange.xmp import Packet

HEADER_BYTES = 4 << 20
"""How much of a RAW file is searched. Cameras put the metadata before the image."""
XMP_TAG, USER_COMMENT, WINDOWS_TEXT = 700, 0x9286, range(0x9C9B, 0x9CA0)
FIELDS = {
    # An XMP property: its kind of list, its dataset in IPTC's record 2, and its EXIF tags.
    "dc:description": ("Alt", 120, (0x010E,)),
    "dc:title": ("Alt", 5, (0x9C9B,)),
    "dc:rights": ("Alt", 116, (0x8298,)),
    "dc:creator": ("Seq", 80, (0x013B,)),
    "dc:subject": ("Bag", 25, (0x9C9E,)),
    "exif:UserComment": ("Alt", 0, (USER_COMMENT, 0x9C9C)),
    "xmp:Rating": ("", 0, (0x4746,)),
    "photoshop:Urgency": ("", 10, ()),
    "photoshop:Category": ("", 15, ()),
    "photoshop:SupplementalCategories": ("Bag", 20, ()),
    "photoshop:Instructions": ("", 40, ()),
    "photoshop:AuthorsPosition": ("", 85, ()),
    "photoshop:City": ("", 90, ()),
    "Iptc4xmpCore:Location": ("", 92, ()),
    "photoshop:State": ("", 95, ()),
    "Iptc4xmpCore:CountryCode": ("", 100, ()),
    "photoshop:Country": ("", 101, ()),
    "photoshop:TransmissionReference": ("", 103, ()),
    "photoshop:Headline": ("", 105, ()),
    "photoshop:Credit": ("", 110, ()),
    "photoshop:Source": ("", 115, ()),
    "photoshop:CaptionWriter": ("", 122, ()),
}
_PACKET = re.compile(rb"<x:xmpmeta[ >].*?</x:xmpmeta>", re.S)

Blocks = tuple[object, Mapping[int, Any], Mapping[tuple[int, int], Any]]
"""A file's XMP packet, EXIF tags and IPTC datasets."""


def packet_of_photo(path: str) -> Packet:
    """A new packet that says what the photo itself does. Raises `OSError` if the file cannot be read."""
    with open(path, "rb") as file:  # noqa: PTH123 (making a Path takes longer than opening it)
        xmp, exif, iptc = _read_blocks(file)
    packet = Packet()
    if isinstance(xmp, bytes):
        with suppress(XmpError):
            packet.rdf.extend(xml.parse(xmp.strip(b"\0\t\n\r ")))
            # It points to a further block inside the JPEG file, such as a depth map.
            xml.remove_property(packet.rdf, tag("xmpNote:HasExtendedXMP"))
    if exif or iptc:
        present, added = xml.properties(packet.rdf), ""
        for name, (kind, dataset, codes) in FIELDS.items():
            texts = _iptc_texts(iptc.get((2, dataset))) if dataset else []
            texts = texts or [
                text for code in codes if code in exif for text in _exif_texts(code, exif[code])
            ]
            if texts and tag(name) not in present:
                simple = f"<{name}>{xml.escaped(texts[0])}</{name}>"
                added += xml.list_text(name, kind, texts[: 1 if kind == "Alt" else None]) if kind else simple
        if added:
            xml.add_properties(packet.rdf, added)
    return packet


def _read_blocks(file: IO[bytes]) -> Blocks:
    kind = sniff(file.read(SNIFF_BYTES))
    if kind in (None, "gif", "bmp", "video"):
        return None, {}, {}
    from PIL import Image, IptcImagePlugin

    from facekin.features.metadata.tags import exif_tags

    # Readers raise almost anything on a kind of file that they half know, such as RAW that looks like TIFF.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        file.seek(0)
        if kind == "heif":
            from pillow_heif import open_heif

            info = open_heif(file).info
            return info.get("xmp"), exif_tags(info["exif"] or b""), {}
        with Image.open(file, formats=[str(kind).upper()]) as image:
            exif, iptc = exif_tags(image), None
            with suppress(Exception):
                iptc = IptcImagePlugin.getiptcinfo(image)
            return image.info.get("xmp"), exif, iptc or {}
    file.seek(0)
    header = file.read(HEADER_BYTES)
    # Other containers, such as CR3 and RAF, hold their EXIF as a TIFF file inside.
    tiff = re.search(rb"II\*\0|MM\0\*", header)
    exif, found = exif_tags(header[tiff.start() :]) if tiff else {}, _PACKET.search(header)
    return exif.get(XMP_TAG) or (found and found[0]), exif, {}


def _iptc_texts(value: bytes | list[bytes] | None) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [text for each in values if each and (text := _decoded(each))]


def _exif_texts(code: int, value: object) -> list[str]:
    """The text of one EXIF tag, as a list since Windows puts all its keywords in one."""
    if isinstance(value, bytes) and code in WINDOWS_TEXT:
        text = value.decode("utf-16-le", "ignore").strip("\0 ")
        return [part.strip() for part in (text.split(";") if code == 0x9C9E else [text]) if part.strip()]
    if isinstance(value, bytes) and code == USER_COMMENT:
        # Eight bytes name the encoding, but not the byte order of Unicode.
        body, order = value[8:], "be" if value[8::2].count(0) > value[9::2].count(0) else "le"
        is_wide = value.startswith(b"UNICODE")
        text = body.decode(f"utf-16-{order}", "ignore").strip("\0 \ufeff") if is_wide else _decoded(body)
    else:
        # Pillow reads EXIF text as Latin-1, though programs write UTF-8.
        text = _decoded(value if isinstance(value, bytes) else str(value).encode("latin-1", "replace"))
    return [text] if text else []


def _decoded(data: bytes) -> str:
    data = data.partition(b"\0")[0].strip()
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
