"""Simple properties from XMP, whether it is embedded in a photo or lies beside it."""

import re
from pathlib import Path
from traceback import clear_frames

from defusedxml import ElementTree

from facekin.features.metadata.times import time_from_tag
from facekin.features.records import CaptureTime

TAKEN = ("exif:DateTimeOriginal", "photoshop:DateCreated")
"""The properties in which programs store a capture time that the user has set."""
CREATED = "xmp:CreateDate"
"""When the digital file was made: the capture time only if nothing else gives one."""
MAX_BYTES = 16 << 20
"""Sidecars with a long history of edits reach a few megabytes."""

_PREFIXES = {
    "http://ns.adobe.com/exif/1.0/": "exif",
    "http://ns.adobe.com/photoshop/1.0/": "photoshop",
    "http://ns.adobe.com/tiff/1.0/": "tiff",
    "http://ns.adobe.com/xap/1.0/": "xmp",
}
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"


def read_sidecar_time(path: Path, *, undated: bool) -> CaptureTime | None:
    """The capture time in an XMP file, if it can be read. `CREATED` counts only for an `undated` photo."""
    try:
        packet = path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_BYTES else None
    except OSError:
        return None
    properties = xmp_properties(packet)
    times = (time_from_tag(properties.get(name, ""), "sidecar") for name in TAKEN + (CREATED,) * undated)
    return next(filter(None, times), None)


def xmp_properties(packet: bytes | None) -> dict[str, str]:
    """The photo's own simple properties, such as `xmp:CreateDate`; not those of images pasted into it."""
    if not packet:
        return {}
    try:
        root = ElementTree.fromstring(packet.strip(b"\0 \t\r\n"))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        # The parser's error refers to itself, and would keep every caller's pixels until a full collection.
        clear_frames(error.__traceback__)
        return {}
    found = {}
    for rdf in root.iter(f"{_RDF}RDF"):
        for description in rdf:
            for name, value in [*description.items(), *((child.tag, child.text) for child in description)]:
                match = re.fullmatch(r"\{(.*)\}(.*)", name)
                if match and value and match[1] in _PREFIXES:
                    found[f"{_PREFIXES[match[1]]}:{match[2]}"] = value.strip()
    return found
