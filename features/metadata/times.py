"""Reading capture times, and refusing those that a clock nobody set would give."""

import re
from datetime import date, datetime, time, timedelta

from facekin.features.records import CaptureTime, TimeSource

FIRST_YEAR = 1826
"""The year of the oldest surviving photograph."""
LARGEST_OFFSET = 14 * 60
"""Minutes between UTC and the furthest time zone."""
RESET_DAYS = frozenset(
    date.fromisoformat(day)
    for day in (
        "1899-12-30",
        "1904-01-01",
        "1969-12-31",
        "1970-01-01",
        "1979-12-31",
        "1980-01-01",
        "2000-01-01",
    )
)
"""Epochs from which a reset clock counts up, so the whole day is suspect."""
ANDROID_DEFAULT = datetime(2002, 12, 8, 12)
"""Written into every photo by the camera software of some early Android phones."""

_OFFSET = r"(?P<offset>Z|[+-]\d\d(?::?[0-5]\d)?(?![:\d]))"
_TAG = re.compile(
    r"\s*(\d{4})[-:/.]\s?(\d\d?)[-:/.]\s?(\d\d?)"
    rf"(?:[ T:]+(\d\d?)[:.]\s?(\d\d?)(?:[:.]\s?(\d\d?))?(?:[.,]\d+)?\s*(?P<half>[AP]M)?\s*{_OFFSET}?)?",
    re.I | re.A,
)
_NAME = re.compile(
    r"(?<![0-9])(?P<year>(?:19|20)\d\d)(?P<gap>[-_. ]?)(?P<month>\d\d)(?P=gap)(?P<day>\d\d)"
    r"(?:(?:[-_ T]|, | [a-zà]{1,3} |_at_)?"
    r"(?P<clock>\d{6}(?=(?:\d{3})?(?!\d))|(?<!\d)\d\d?(?P<mark>[-_.:h])\d\d(?:(?P=mark)|m)\d\d(?!\d))"
    r"(?:[ \u202f]?(?P<half>[AP]M)(?![a-z]))?|(?!\d))",
    re.I | re.A,
)
_RANDOM_NAME = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{20,}|^\d+_\d{10,}(?:_\d+)?_[no]\b",
    re.I,
)
"""UUIDs, hashes and Facebook's serial numbers, whose digits can pass for a date."""


def is_plausible(moment: datetime) -> bool:
    """False for a time in the future or before photography, and for one that an unset clock gives."""
    at_factory_start = (moment.month, moment.day) == (1, 1) and moment.time() in (time(0), time(12))
    return (
        moment.year >= FIRST_YEAR
        and moment <= datetime.now() + timedelta(days=2)
        and not (at_factory_start or moment.date() in RESET_DAYS or moment == ANDROID_DEFAULT)
    )


def time_from_tag(text: str, source: TimeSource, offset: str = "") -> CaptureTime | None:
    """An EXIF or XMP date, in any spelling that puts the year first."""
    match = _TAG.match(text)
    if not match:
        return None
    numbers = [int(part) for part in match.groups()[:6] if part]
    return _checked(numbers, match["half"], source, offset_minutes(match["offset"] or offset))


def time_from_name(name: str) -> CaptureTime | None:
    """A year-first date in a file's name. Other orders are ambiguous, and are left alone."""
    for match in _NAME.finditer(_RANDOM_NAME.sub("", name)):
        day = [int(match[part]) for part in ("year", "month", "day")]
        clock = [int(part) for part in re.findall(r"\d\d?", match["clock"] or "")]
        offset = 0 if clock and name.startswith("PXL_") else None  # Pixel phones name files in UTC.
        if clock and not (clock[0] < 24 and max(clock) < 60):
            clock, offset = [], None
        if found := _checked(day + clock, match["half"], "name", offset):
            return found
    return None


def _checked(
    numbers: list[int], half: str | None, source: TimeSource, offset: int | None
) -> CaptureTime | None:
    year, month, day, hour, minute, second = [*numbers, 0, 0, 0][:6]
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half.upper() == "PM")
    try:
        local = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
    # Programs pad a bare date with 00:00:00, which would put a whole day's photos in one instant.
    precise = local.time() != time(0)
    # Without a clock reading, New Year's Day is a real date; 00:00:01 gets it past that one check.
    if not is_plausible(local if len(numbers) > 3 else local.replace(second=1)):
        return None
    return CaptureTime(local, source, "second" if precise else "day", offset)


def offset_minutes(offset: str) -> int | None:
    """Minutes east of UTC for an offset such as `+05:45` or `Z`; None for anything else."""
    if not re.fullmatch(_OFFSET, offset, re.I):
        return None
    digits = offset[1:].replace(":", "").ljust(4, "0")
    minutes = (int(digits[:2]) * 60 + int(digits[2:])) * (-1 if offset[0] == "-" else 1)
    return minutes if abs(minutes) <= LARGEST_OFFSET else None
