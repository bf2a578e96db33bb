"""Where a face is in a photo or video, and which faces of two scans are in the same place."""

import math
from typing import NamedTuple, Protocol

from facekin.features.records import Box
from facekin.pipeline.areas import Area

SAME_SPAN = 0.5
"""The share of their time in view that two scans of one appearance in a video have in common."""
MOMENT = 0.25
"""Seconds added to each end of a span, so that a face seen in one frame has a length."""

Span = tuple[float, float]
"""The seconds at which a face comes into view and leaves."""


class Located(Protocol):
    @property
    def box(self) -> Box: ...

    @property
    def second(self) -> float | None: ...

    @property
    def span(self) -> Span | None: ...


class Place(NamedTuple):
    """An `Area` with, in a video, the time of that frame and the face's time in view."""

    x: float
    y: float
    w: float
    h: float
    second: float | None = None
    span: Span | None = None

    @classmethod
    def of(cls, face: Located, width: int, height: int) -> "Place":
        return cls(*Area.of_box(face.box, width, height), face.second, face.span)

    @property
    def area(self) -> Area:
        return Area(*self[:4])

    def overlap(self, other: "Place") -> float:
        """From 0 to 1: of the areas or, for different frames of a video, of the times in view."""
        if self.second is None or other.second is None or abs(self.second - other.second) <= MOMENT:
            return self.area.overlap(other.area)
        (a, b), (c, d) = self.span or (self.second,) * 2, other.span or (other.second,) * 2
        shared = (min(b, d) - max(a, c) + 2 * MOMENT) / (max(b, d) - min(a, c) + 2 * MOMENT)
        # People who pass together are told apart by where they are.
        return shared * max(1 - math.dist(self[:2], other[:2]), 0) if shared >= SAME_SPAN else 0.0
