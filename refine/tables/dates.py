"""Dates as people type them and programs write them. Dots put the day first; no other order is guessed."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Literal

DateOrder = Literal["dmy", "mdy"]
Precision = Literal["year", "month", "day", "second"]

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAY = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|\b(?:of|at)\b|(?<=\d)(?:st|nd|rd|th)\b")
CLOCK = re.compile(
    r"(?:(?<=\d)t|[\s_]+)(?P<hour>\d{1,2})[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<utc>z|utc|gmt)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?P<year>\s\d{4})?$"
)
COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)(?:[t_ -]?(\d\d)(\d\d)(\d\d))?(?=$|[\sz+-])")


class DateError(ValueError):
    """The text is not a date; the message quotes it and says what would do."""


class AmbiguousDateError(DateError):
    """The text is two different dates, depending on whether the day or the month comes first."""


@dataclass(frozen=True, slots=True)
class When:
    local: datetime
    precision: Precision
    utc_offset: int | None = None
    """Minutes east of UTC."""
    order: DateOrder | None = None
    """The order of day and month that the text proves, as 25/12/2020 does."""


def read_period(text: str) -> tuple[datetime, datetime]:
    """The first moment of a year, month, day or second, and the first moment after it."""
    when = read_date(text)
    start = when.local
    if start.year == date.max.year:
        return start, datetime.max
    if when.precision == "year":
        return start, start.replace(year=start.year + 1)
    if when.precision == "month":
        return start, (start + timedelta(days=31)).replace(day=1)
    return start, start + (timedelta(days=1) if when.precision == "day" else timedelta(seconds=1))


def read_date(text: str, order: DateOrder | None = None) -> When:
    """Read `2020`, `2020-12`, `2020:12:25 18:30:00`, `25 Dec 2020`, `12/25/20 6:30 PM` and the like."""
    plain = COMPACT.sub(_spell_out, text.strip().lower())
    clock = CLOCK.search(plain)
    # In "25 dec 20.12" or "on 25.12.20" the would-be clock leaves no whole date before it, and is refused.
    day_text = plain if clock is None else plain[: clock.start()] + (clock["year"] or "")
    try:
        day = _read_day(day_text, order)
        if clock is None:
            return day
        if day.precision != "day":
            raise ValueError(day_text)
        return When(_at(day.local, clock), "second", _offset(clock), day.order)
    except AmbiguousDateError as error:
        raise AmbiguousDateError(f"{text!r} could be {error}; write it year first") from None
    except (ValueError, OverflowError):
        hint = {None: "", "dmy": " with the day first", "mdy": " with the month first"}[order]
        raise DateError(f"{text!r} is not a date{hint}; write it like 2020-12-25 18:30:00") from None


def is_dotted(text: str) -> bool:
    """Whether the date is written like 07.04.2026, which countries that put the month first do not use."""
    return bool(re.search(r"(?<![\d:.])\d\d?\. ?\d\d?\. ?\d\d", text))


def _spell_out(compact: re.Match[str]) -> str:
    parts = compact.groups()
    return "-".join(parts[:3]) + (" " + ":".join(parts[3:]) if parts[3] else "")


def _at(day: datetime, clock: re.Match[str]) -> datetime:
    hour = int(clock["hour"])
    if clock["half"]:
        if hour > 12:
            raise ValueError(hour)
        hour = hour % 12 + 12 * (clock["half"] == "p")
    second, microsecond = divmod(round(float((clock["second"] or "0").replace(",", ".")) * 1e6), 10**6)
    return day.replace(hour=hour, minute=int(clock["minute"]), second=second, microsecond=microsecond)


def _offset(clock: re.Match[str]) -> int | None:
    if not clock["sign"]:
        return 0 if clock["utc"] else None
    minutes = 60 * int(clock["hours"]) + int(clock["minutes"] or 0)
    if minutes > 14 * 60:
        raise ValueError(minutes)
    return minutes if clock["sign"] == "+" else -minutes


@lru_cache(maxsize=65_536)
def _read_day(text: str, order: DateOrder | None) -> When:
    parts = re.findall(r"\d+|[^\W\d_]+", WEEKDAY.sub(" ", text))
    numbers = [part for part in parts if part.isdecimal()]
    named = [_month(part) for part in parts if not part.isdecimal()]
    match [len(number) for number in numbers], named:
        case [4], []:
            return When(datetime(int(numbers[0]), 1, 1), "year")
        case [4], [month]:
            return When(datetime(int(numbers[0]), month, 1), "month")
        case [4, 1 | 2] | [1 | 2, 4], []:
            month, year = (int(number) for number in sorted(numbers, key=len))
            return When(datetime(year, month, 1), "month")
        case [4, 1 | 2, 1 | 2], []:
            return When(datetime(int(numbers[0]), int(numbers[1]), int(numbers[2])), "day")
        case [4, 1 | 2], [month]:
            return When(datetime(int(numbers[0]), month, int(numbers[1])), "day")
        case [1 | 2, 2 | 4], [month]:
            return When(datetime(_year(numbers[1]), month, int(numbers[0])), "day")
        # 19-04-15 is as often year first as year last, so it is read only on the user's word.
        case [1 | 2, 1 | 2, 2 | 4 as digits], [] if digits == 4 or order or "-" not in text:
            return _day_and_month(int(numbers[0]), int(numbers[1]), _year(numbers[2]), order, is_dotted(text))
    raise ValueError(text)


def _day_and_month(first: int, second: int, year: int, order: DateOrder | None, dotted: bool) -> When:
    proven: DateOrder | None = "dmy" if first > 12 else "mdy" if second > 12 else None
    if not (order or proven or dotted or first == second):
        one, other = date(year, second, first), date(year, first, second)
        raise AmbiguousDateError(f"{one} or {other}")
    day, month = (second, first) if (order or proven) == "mdy" else (first, second)
    return When(datetime(year, month, day), "day", order=proven)


def _month(word: str) -> int:
    for number, name in enumerate(MONTHS, 1):
        if len(word) >= 3 and name.startswith(word):
            return number
    raise ValueError(word)


def _year(digits: str) -> int:
    """A two-digit year is the latest such year that is not in the future, since photos are of the past."""
    this_year = date.today().year
    return int(digits) if len(digits) == 4 else this_year - (this_year - int(digits)) % 100
