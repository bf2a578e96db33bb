"""What is measured in one photo."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from facekin.features.arrays import Floats

Box = tuple[float, float, float, float]
"""Left, top, width and height, in upright pixels of the original."""

TimeSource = Literal["exif", "xmp", "takeout", "name", "scanner"]
"""`scanner` is the moment a print or film was digitised, which says nothing about the event."""


@dataclass(frozen=True)
class CaptureTime:
    local: datetime
    source: TimeSource
    precision: Literal["second", "day"] = "second"
    utc_offset: int | None = None
    """Minutes east of UTC."""


@dataclass(frozen=True)
class Metadata:
    time: CaptureTime | None = None
    make: str | None = None
    model: str | None = None
    latitude: float | None = None
    longitude: float | None = None


@dataclass(frozen=True)
class Face:
    box: Box
    score: float
    """The detector's confidence, 0 to 1."""
    embedding: "Floats"
    """As the model gives it: the length is the face's quality."""
    clothing: "Floats | None"
    attributes: "Floats | None"
    """Hair and head region."""
    thumbnail: bytes
    """A small square JPEG."""


@dataclass(frozen=True)
class Photo:
    width: int
    height: int
    orientation: int
    """The EXIF code, 1 to 8, that turns the stored pixels upright."""
    metadata: Metadata
    """From the file's content alone, so it holds wherever the file is moved."""
    scene: "Floats"
    faces: tuple[Face, ...]
    xmp: bytes | None = None
    """The embedded XMP packet."""
