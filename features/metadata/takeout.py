"""The JSON files that Google Takeout puts beside each photo."""

import json
import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from facekin.features.metadata.places import Position, position
from facekin.features.metadata.times import is_plausible
from facekin.features.records import CaptureTime

NAME_LIMIT = 46
"""Takeout cuts the part of the name before `.json` to this many UTF-16 units."""
UPLOAD_SLACK = timedelta(seconds=2)
"""A capture time this near the upload is the upload's: Google knew no other."""
PART_DEPTH = 4
"""An album lies at most this far below its part: `takeout-001/Takeout/Google Photos/Album`."""
MAX_BYTES = 1 << 20
"""Real ones are about a kilobyte."""

_COPY = re.compile(r"\(\d+\)$")
_LIVE_STILLS = (".HEIC", ".heic", ".JPG", ".jpg", ".JPEG", ".jpeg")
"""A Live Photo's clip has no file of its own, and shares its still's."""
# The word for "edited" is in the account's language. Digits, as in IMG-2, mean another photo.
_EDITED = re.compile(r"-(?:[^\W\d_]|[\u0300-\u036f\u3099\u309a ]){2,}$")
_MALFORMED = (KeyError, TypeError, ValueError, OverflowError)


class Takeout(NamedTuple):
    """What a Takeout file says. Its times are readings in UTC: it keeps no local clock."""

    taken: CaptureTime | None = None
    uploaded: CaptureTime | None = None
    """Set instead of `taken` where Google had only the time of the upload."""
    position: Position | None = None


def takeout_name(photo_name: str, names_in_folder: Container[str]) -> str | None:
    """The name of the photo's Takeout file, if the folder has one."""
    return next((name for name in _candidates(photo_name) if name in names_in_folder), None)


def other_parts(folder: Path) -> list[Path]:
    """The same album in the export's other parts, where a photo's Takeout file may have been put.

    Parts are unpacked side by side, as `Takeout`, `Takeout 2` or `takeout-20240101T120000Z-002`.
    """
    return [
        album
        for part in folder.parents[:PART_DEPTH]
        if part.name.lower().startswith("takeout")
        for other in _parts_in(part.parent)
        if other != part and os.path.isdir(album := other / folder.relative_to(part))  # noqa: PTH112
    ]


def read_takeout(path: Path) -> Takeout:
    """The time and position in a Takeout file; whatever is missing or malformed is unknown."""
    try:
        record = json.loads(path.read_bytes()) if path.is_file() and path.stat().st_size <= MAX_BYTES else {}
    except (OSError, ValueError, RecursionError):
        return Takeout()
    place: Position | None = None
    for key in ("geoData", "geoDataExif"):
        with suppress(*_MALFORMED):
            place = place or position(float(record[key]["latitude"]), float(record[key]["longitude"]))
    taken, uploaded = _time(record, "photoTakenTime"), _time(record, "creationTime")
    if taken and uploaded and abs(taken.local - uploaded.local) <= UPLOAD_SLACK:
        return Takeout(None, taken, place)
    return Takeout(taken, None, place)


def _parts_in(folder: Path) -> list[Path]:
    try:
        return sorted(each for each in folder.iterdir() if each.name.lower().startswith("takeout"))
    except OSError:
        return []


def _time(record: Any, key: str) -> CaptureTime | None:
    try:
        moment = datetime(1970, 1, 1) + timedelta(seconds=int(record[key]["timestamp"]))
    except _MALFORMED:
        return None
    return CaptureTime(moment, "takeout", utc_offset=0) if is_plausible(moment) else None


def _candidates(photo_name: str) -> Iterator[str]:
    """Each name that Takeout may have given the photo's JSON file, likeliest first."""
    stem, dot, extension = photo_name.rpartition(".")
    stem, extension = (stem, dot + extension) if dot else (photo_name, "")
    base, copy = _without_copy(stem)
    unedited = _EDITED.sub("", base)
    titles = [(base, copy), (stem, ""), (unedited, copy)]
    if not copy:
        titles.append(_without_copy(unedited))
    # A full stop that ends a title becomes `_` in the photo's name only.
    titles += [(title[:-1] + ".", number) for title, number in titles if title.endswith("_")]
    stills = _LIVE_STILLS if extension.lower() in (".mp4", ".mov") else ()
    for suffix in (extension, "", *stills):
        for title, number in dict.fromkeys(titles):
            for whole in (f"{title}{suffix}.supplemental-metadata", title + suffix):
                in_utf16 = whole.encode("utf-16-le", "replace")[: 2 * NAME_LIMIT].decode(
                    "utf-16-le", "ignore"
                )
                for name in dict.fromkeys((in_utf16, whole[:NAME_LIMIT], whole)):
                    yield f"{name}{number}.json"


def _without_copy(stem: str) -> tuple[str, str]:
    """`IMG(1)` as `IMG` and `(1)`."""
    match = _COPY.search(stem)
    return (stem[: match.start()], match[0]) if match else (stem, "")
