"""Reading the day of an event from the names of the folders that hold its photos."""

import re
from dataclasses import replace
from pathlib import Path

from facekin.features.metadata.times import time_from_name
from facekin.features.records import CaptureTime

LEVELS = 2
"""The photo's folder and the one above, as in `2019-07-20 Wedding/Ceremony`."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_SPELLINGS = [
    re.compile(pattern, re.I | re.A)
    for pattern in (
        rf"(?<![\d.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        rf"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|\.)? {_MONTH},? {_YEAR}",
        rf"\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
    )
]
_NESTED = re.compile(
    rf"(?:^|/){_YEAR}/(?P<month>\d\d?)(?:[ -][^\d/]+)?[/-](?P<day>\d\d?)(?:[ _][^\d/][^/]*)?$"
)
_HOUSEKEEPING = re.compile(
    r"back.?up|sicherung|sauvegarde|takeout|snapshot|(?<![a-z])"
    r"(?:(?:export|import|download|upload|scan|dump|sync|restore|recover|transfer)(?:s|e?d|ned|red|y)?|copy|dcim)"
    r"(?![a-z])",
    re.I,
)
"""A folder with such a word is dated by when its files were copied, not by when they were taken."""


def time_from_folder(folder: Path) -> CaptureTime | None:
    """The day that `folder` or its parent is named for, as in `1998-07-21 Lake` or `2011/07/19`."""
    for each in [folder, *folder.parents][:LEVELS]:
        if _HOUSEKEEPING.search(each.name):
            return None
        matches = [_NESTED.search(each.as_posix()), *(pattern.search(each.name) for pattern in _SPELLINGS)]
        names = [each.name, *(_year_first(match) for match in matches if match)]
        if time := next(filter(None, map(time_from_name, names)), None):
            # A time of day in a folder's name is a program's stamp.
            by_program = time.precision == "second" or _HOUSEKEEPING.search(each.parent.name)
            return None if by_program else replace(time, source="folder")
    return None


def _year_first(match: re.Match[str]) -> str:
    month = match["month"].lower()
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    return f"{match['year']}-{number:02}-{int(match['day']):02}"
