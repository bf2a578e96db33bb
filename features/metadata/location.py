"""What a file's location adds to its own metadata: sidecars beside it, and dates in its path."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from facekin.features.metadata.folders import time_from_folder
from facekin.features.metadata.scanners import names_scanner
from facekin.features.metadata.takeout import Takeout, read_takeout
from facekin.features.metadata.times import LARGEST_OFFSET, time_from_name
from facekin.features.metadata.xmp import read_sidecar_time
from facekin.features.records import CaptureTime, Metadata

END_OF_FILM = 2005
"""From this year on, a day in a scan's name is more likely that of the scanning than of the print."""
ZONE_STEP, CLOCK_SLACK = 15 * 60, 60
"""Seconds. Time zones are whole quarter hours apart, and programs round a time or take it from GPS."""

_SCAN_NAME = re.compile(r"(?<![a-z])(?:photo|cam)?scan(?:ned|ner|s)?(?![a-z])", re.I)


def complete(
    metadata: Metadata, path: Path, takeout: Path | None = None, sidecars: Sequence[Path] = ()
) -> Metadata:
    """`metadata`, corrected by XMP `sidecars` (best first) and a Takeout file, and filled in from `path`."""
    google = read_takeout(takeout) if takeout else Takeout()
    if metadata.latitude is None and google.position:
        metadata = replace(metadata, latitude=google.position[0], longitude=google.position[1])
    own = metadata.time
    sidecar = next(filter(None, (read_sidecar_time(each, undated=not own) for each in sidecars)), None)
    stated = [time for time in (sidecar, google.taken) if time]
    guessed = [time for time in (time_from_name(path.name), google.uploaded) if time]
    if not (guessed or (own and own.source != "scanner")):
        guessed = [time for time in [time_from_folder(path.parent)] if time]
    if own and own.source == "scanner":
        typed = (replace(time, precision="day") for time in stated + guessed if _predates(time, own))
        return replace(metadata, time=next(typed, own))
    if own and (correction := next((time for time in stated if not _same_moment(own, time)), None)):
        return replace(metadata, time=_corrected(own, correction))
    time = own or next(iter(stated + guessed), None)
    if own and own.source == "container":
        # A clock reading in the name, as Android writes, is the local time that the container lacks.
        time = next((each for each in stated + guessed if _gives_zone(own, each)), own)
    named_as_scan = metadata.model is None and bool(_SCAN_NAME.search(path.name))
    scanned = named_as_scan or (own is None and names_scanner(metadata.make, metadata.model))
    # Someone who types a print's date gives a day; only the scanner's software knows a second.
    by_scanner = time and (time.precision == "second" or time.local.year >= END_OF_FILM)
    if time and scanned and by_scanner and (own or time.source != "sidecar"):
        time = replace(time, source="scanner")
    return replace(metadata, time=time)


def _same_moment(own: CaptureTime, other: CaptureTime) -> bool:
    """Whether `other` only repeats the file's own time, perhaps in another zone or without the clock."""
    apart = abs((own.local - other.local).total_seconds())
    if "day" in (own.precision, other.precision):
        in_utc = other.utc_offset == 0 and apart <= 24 * 3600 + 60 * LARGEST_OFFSET
        return in_utc or own.local.date() == other.local.date()
    if apart <= CLOCK_SLACK:
        return True
    if other.utc_offset is None and own.source != "container":
        return False  # Two local clock readings: someone has reset the clock.
    if other.source != "takeout" and own.utc_offset is not None and other.utc_offset is not None:
        shift = timedelta(minutes=other.utc_offset - own.utc_offset)
        return abs((own.local + shift - other.local).total_seconds()) <= CLOCK_SLACK
    return apart <= 60 * LARGEST_OFFSET + CLOCK_SLACK and (apart + CLOCK_SLACK) % ZONE_STEP <= 2 * CLOCK_SLACK


def _corrected(own: CaptureTime, correction: CaptureTime) -> CaptureTime:
    """`correction`, marked as one. Takeout's UTC is put in the file's own zone, if that is known."""
    if correction.source == "takeout" and own.utc_offset:
        local = correction.local + timedelta(minutes=own.utc_offset)
        correction = replace(correction, local=local, utc_offset=own.utc_offset)
    return replace(correction, corrected=True)


def _gives_zone(utc: CaptureTime, other: CaptureTime) -> bool:
    """Whether `other` is a local clock reading of about the moment `utc`."""
    near = abs(other.local - utc.local) <= timedelta(days=1)
    return near and other.precision == "second" and other.utc_offset != 0


def _predates(time: CaptureTime, scan: CaptureTime) -> bool:
    """Whether `time` is too early to be the scan's own time in another zone, so someone typed it."""
    return (scan.local - time.local).days >= 2
