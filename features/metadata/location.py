"""What a photo's location adds to its content: a Takeout file beside it, a date in its name."""

import re
from dataclasses import replace
from pathlib import Path

from facekin.features.metadata.scanners import names_scanner
from facekin.features.metadata.takeout import read_takeout
from facekin.features.metadata.times import time_from_name
from facekin.features.records import CaptureTime, Metadata

END_OF_FILM = 2005
"""From this year on, a day in a scan's name is more likely that of the scanning than of the print."""

_SCAN_NAME = re.compile(r"(?<![a-z])(?:photo|cam)?scan(?:ned|ner|s)?(?![a-z])", re.I)


def complete(metadata: Metadata, photo_name: str, takeout: Path | None = None) -> Metadata:
    """`metadata` with its gaps filled from the Takeout file, then from the name."""
    beside = read_takeout(takeout) if takeout else Metadata()
    if metadata.latitude is None:
        metadata = replace(metadata, latitude=beside.latitude, longitude=beside.longitude)
    own = metadata.time
    others = [time for time in (beside.time, time_from_name(photo_name)) if time]
    if own and own.source == "scanner":
        given = (replace(time, precision="day") for time in others if _predates(time, own))
        return replace(metadata, time=next(given, own))
    time = own or next(iter(others), None)
    named_as_scan = metadata.model is None and bool(_SCAN_NAME.search(photo_name))
    scanned = named_as_scan or (own is None and names_scanner(metadata.make, metadata.model))
    # Someone who types a print's date gives a day; only the scanner's software knows a second.
    if time and scanned and (time.precision == "second" or time.local.year >= END_OF_FILM):
        time = replace(time, source="scanner")
    return replace(metadata, time=time)


def _predates(time: CaptureTime, scan: CaptureTime) -> bool:
    """Whether `time` is too early to be the scan's own time in another zone, so someone gave it."""
    return (scan.local - time.local).days >= 2
