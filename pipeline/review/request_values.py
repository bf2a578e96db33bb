"""Reads a request's values, and refuses those of the wrong kind."""

import re
from collections.abc import Mapping
from typing import Any

from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.library.queries.browse import Window

LARGEST_ID = 2**63 - 1
PAGE = 48


class NotFoundError(UserError):
    """The person, photo or face is not, or no longer, in the library."""


class RequestValues:
    """The values in a request's path, query and JSON body."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values

    def raw(self, name: str) -> Any:
        return self._values.get(name)

    def number(self, name: str) -> int:
        return _whole(name, self.raw(name))

    def optional_number(self, name: str) -> int | None:
        return None if self.raw(name) is None else self.number(name)

    def numbers(self, name: str) -> list[int]:
        """A list, or in a query the numbers between commas."""
        value = self.raw(name) or []
        value = value.split(",") if isinstance(value, str) else value
        if not isinstance(value, list):
            raise UsageError(f"{name} must be a list of numbers")
        return [_whole(name, each) for each in value]

    def text(self, name: str) -> str:
        value = self.raw(name)
        if not isinstance(value, str | None):
            raise UsageError(f"{name} must be text")
        return value or ""

    def flag(self, name: str) -> bool:
        """False if it is left out."""
        if not isinstance(value := self.raw(name), bool | None):
            raise UsageError(f"{name} must be true or false")
        return bool(value)

    def records(self, name: str) -> list["RequestValues"]:
        """A list of JSON objects."""
        value = self.raw(name) or []
        if not (isinstance(value, list) and all(isinstance(each, dict) for each in value)):
            raise UsageError(f"{name} must be a list of objects")
        return list(map(RequestValues, value))

    def scores(self, name: str) -> list[tuple[int, float]]:
        """A list of [id, number] pairs."""
        try:
            return [(_whole(name, id_), float(score)) for id_, score in self.raw(name)]
        except (TypeError, ValueError, OverflowError):
            raise UsageError(f"{name} must be a list of ids with numbers") from None

    def seconds(self, name: str) -> float:
        """A time in a video, by default its start."""
        if not re.fullmatch(r"([0-9]{1,7}(\.[0-9]+)?)?", text := self.text(name)):
            raise UsageError(f"{name} must be a number of seconds")
        return float(text or 0)

    def choice(self, name: str, choices: tuple[Any, ...]) -> Any:
        """One of `choices`, by default the first."""
        if (value := self.text(name) or choices[0]) not in choices:
            raise UsageError(f"{name} must be one of {', '.join(choices)}")
        return value

    def box(self, name: str) -> list[float]:
        """Left, top, width and height, as shares of a photo."""
        match self.raw(name):
            case [*box] if len(box) == 4 and all(type(n) in (int, float) and 0 <= n <= 1 for n in box):
                left, top, width, height = box
                return [left, top, min(width, 1 - left), min(height, 1 - top)]
        raise UsageError(f"{name} must be four numbers from 0 to 1")

    def window(self) -> Window:
        return Window(self.optional_number("limit") or PAGE, self.optional_number("offset") or 0)


def _whole(name: str, value: object) -> int:
    if isinstance(value, str) and value.isdecimal() and len(value) < 20:
        value = int(value)
    if type(value) is not int or not 0 <= value <= LARGEST_ID:
        raise UsageError(f"{name} must be a whole number")
    return value
