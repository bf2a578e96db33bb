"""The JSON files that Google Takeout puts beside each photo."""

import json
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from facekin.features.metadata.places import Position, position
from facekin.features.metadata.times import is_plausible
from facekin.features.records import CaptureTime, Metadata

NAME_LIMIT = 46
"""Takeout cuts the part of the name before `.json` to this many characters."""
MAX_BYTES = 1 << 20
"""Real ones are about a kilobyte."""

_NAME = re.compile(r"(?P<stem>.*?)(?P<copy>\(\d+\))?(?P<extension>\.[^.]*)?", re.S)
# The word for "edited" is in the account's language. Digits, as in IMG-2, mean another photo.
_EDITED = re.compile(r"-(?:[^\W\d_]|[\u0300-\u036f\u3099\u309a ]){2,}$")
_MALFORMED = (KeyError, TypeError, ValueError, OverflowError)


def takeout_name(photo_name: str, names_in_folder: Container[str]) -> str | None:
    """The name of the photo's Takeout file, if the folder has one."""
    return next((name for name in _candidates(photo_name) if name in names_in_folder), None)


def _candidates(photo_name: str) -> Iterator[str]:
    parts = _NAME.fullmatch(photo_name)
    assert parts is not None
    stem, copy, extension = parts.groups("")
    spellings = [(stem + copy, ""), (stem, copy), (_EDITED.sub("", stem), copy)]
    for base, number in dict.fromkeys(spellings):
        for ending in (f"{extension}.supplemental-metadata", extension):
            yield f"{(base + ending)[:NAME_LIMIT]}{number}.json"
            yield f"{base}{ending}{number}.json"


def read_takeout(path: Path) -> Metadata:
    """The time and position in a Takeout file; whatever is missing or malformed is unknown."""
    try:
        record = json.loads(path.read_bytes()) if path.is_file() and path.stat().st_size <= MAX_BYTES else {}
    except (OSError, ValueError, RecursionError):
        return Metadata()
    time: CaptureTime | None = None
    place: Position | None = None
    with suppress(*_MALFORMED):
        moment = datetime(1970, 1, 1) + timedelta(seconds=int(record["photoTakenTime"]["timestamp"]))
        # Takeout keeps the instant but not the local clock, so UTC is the true offset of this reading.
        time = CaptureTime(moment, "takeout", utc_offset=0) if is_plausible(moment) else None
    for key in ("geoData", "geoDataExif"):
        with suppress(*_MALFORMED):
            place = place or position(float(record[key]["latitude"]), float(record[key]["longitude"]))
    latitude, longitude = place or (None, None)
    return Metadata(time=time, latitude=latitude, longitude=longitude)
