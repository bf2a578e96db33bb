"""Time, camera and position from the tags of a video's container, as FFmpeg names them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from facekin.features.metadata.places import position
from facekin.features.metadata.times import offset_minutes, time_from_tag
from facekin.features.records import CaptureTime, Metadata

APPLE = "com.apple.quicktime."
LIVE_ID = APPLE + "content.identifier"

_ISO_6709 = re.compile(r"([+-]\d{1,2}(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)(?!\d)", re.A)


def container_metadata(tags: Mapping[str, str]) -> Metadata:
    """What the tags state. Keys are in lower case."""

    def first(*keys: str) -> str | None:
        return next(filter(None, (tags.get(key, "").strip("\0 ") for key in keys)), None)

    degrees = _ISO_6709.match(first(APPLE + "location.iso6709", "location") or "")
    latitude, longitude = (degrees and position(float(degrees[1]), float(degrees[2]))) or (None, None)
    make = first(APPLE + "make", "com.android.manufacturer", "make")
    model = first(APPLE + "model", "com.android.model", "model")
    return Metadata(_time(tags), make, model, latitude, longitude)


def _time(tags: Mapping[str, str]) -> CaptureTime | None:
    """The recording's local time if there is one, since copying or trimming renews `creation_time`."""
    for key in (APPLE + "creationdate", "date", "creation_time"):
        if time := time_from_tag(tags.get(key, ""), "video"):
            if not tags[key].upper().endswith("Z"):
                return time
            if zone := offset_minutes(tags.get("com.samsung.android.utc_offset", "")):
                return replace(time, local=time.local + timedelta(minutes=zone), utc_offset=zone)
            return replace(time, source="container")
    return None
