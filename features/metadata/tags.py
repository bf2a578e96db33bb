"""Time, camera and position from a photo's EXIF tags and XMP packet."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from facekin.features.metadata.places import Position, position
from facekin.features.metadata.scanners import names_scanner
from facekin.features.metadata.times import time_from_tag
from facekin.features.metadata.xmp import CREATED, TAKEN, xmp_properties
from facekin.features.records import CaptureTime, Metadata

Tags = Mapping[int, Any]
"""The main and the Exif directory together, since programs put tags in either; GPS under `IFD.GPSInfo`."""

SCANNER_FILE_SOURCES = (1, 2, b"\x01", b"\x02")
"""EXIF's codes for a film scanner and a print scanner."""


def exif_tags(source: Image.Image | bytes) -> dict[int, Any]:
    """The tags of an open image or an EXIF block, as far as they can be read."""
    tags: dict[int, Any] = {}
    # Damaged EXIF raises almost anything, and is no reason to lose the photo.
    with suppress(Exception):
        if isinstance(source, Image.Image):
            exif = source.getexif()
        else:
            exif = Image.Exif()
            exif.load(source)
        tags.update(exif)
        with suppress(Exception):
            tags.update(exif.get_ifd(IFD.Exif))
        if IFD.GPSInfo in tags:
            tags[IFD.GPSInfo] = exif.get_ifd(IFD.GPSInfo)
    return tags


def read_metadata(tags: Tags, xmp: bytes | None) -> Metadata:
    """The time, camera and position that a photo states. EXIF goes before XMP."""
    properties = xmp_properties(xmp)
    make = _text(tags.get(Base.Make)) or properties.get("tiff:Make") or None
    model = _text(tags.get(Base.Model)) or properties.get("tiff:Model") or None
    scanned = tags.get(Base.FileSource) in SCANNER_FILE_SOURCES or names_scanner(
        make, model, _text(tags.get(Base.Software)), properties.get("xmp:CreatorTool")
    )
    latitude, longitude = _position(tags.get(IFD.GPSInfo)) or (None, None)
    return Metadata(_time(tags, properties, scanned), make, model, latitude, longitude)


def _time(tags: Tags, properties: dict[str, str], scanned: bool) -> CaptureTime | None:
    """The best of the photo's times. For a scan, a date that someone typed or else the scan's own."""

    def exif(date: int, offset: int) -> CaptureTime | None:
        return time_from_tag(_text(tags.get(date)), "exif", _text(tags.get(offset)))

    def xmp(name: str) -> CaptureTime | None:
        return time_from_tag(properties.get(name, ""), "xmp")

    taken = exif(Base.DateTimeOriginal, Base.OffsetTimeOriginal)
    digitised = exif(Base.DateTimeDigitized, Base.OffsetTimeDigitized)
    others = map(xmp, (*TAKEN, CREATED))
    times = [time for time in (taken, digitised, *others) if time]
    if not times:
        return None
    if not scanned:
        return next((time for time in times if _refines(time, times[0])), times[0])
    earliest = min(times, key=lambda time: time.local)
    if (max(time.local for time in times) - earliest.local).days >= 2:
        # Someone dated the print. The clock part of such a date is left over from the scan, or made up.
        return replace(earliest, precision="day")
    return replace(times[0], source="scanner")


def _refines(time: CaptureTime, first: CaptureTime) -> bool:
    """Whether `time` gives the time of day on the date of `first`."""
    return time.precision == "second" and time.local.date() == first.local.date()


def _position(gps: object) -> Position | None:
    if not isinstance(gps, Mapping) or _text(gps.get(GPS.GPSStatus)) == "V":
        return None
    try:
        return position(
            _degrees(gps[GPS.GPSLatitude], _text(gps[GPS.GPSLatitudeRef]), "NS"),
            _degrees(gps[GPS.GPSLongitude], _text(gps[GPS.GPSLongitudeRef]), "EW"),
        )
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None


def _degrees(parts: Any, hemisphere: str, letters: str) -> float:
    sign = (1, -1)[list(letters).index(hemisphere[:1].upper())]
    parts = parts if isinstance(parts, tuple) else [parts]
    return sign * sum(float(part) / 60.0**place for place, part in enumerate(parts[:3]))


def _text(value: object) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return value.partition("\0")[0].strip() if isinstance(value, str) else ""


def subsecond(tags: Tags) -> str | None:
    """The decimals of the capture time, without trailing zeros; None if the camera wrote none."""
    digits = _text(tags.get(Base.SubsecTimeOriginal))
    return (digits.rstrip("0") or "0") if digits.isdecimal() else None


def live_id(tags: Tags) -> str | None:
    """The content identifier in Apple's maker note, which a Live Photo's clip repeats."""
    note = tags.get(Base.MakerNote)
    if not (isinstance(note, bytes) and note.startswith(b"Apple iOS")):
        return None
    # The note is a big-endian TIFF directory. This is its entry 17: the offset of a text of 37 bytes.
    entry = re.search(rb"\0\x11\0\x02\0\0\0\x25(.{4})", note, re.S)
    return (_text(note[int.from_bytes(entry[1]) :][:37]) or None) if entry else None
