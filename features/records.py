"""What is measured in one photo or video. Imports no numerical library."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from facekin.features.arrays import Floats

VERSIONS = {
    "detection": 2,
    "embedding": 1,
    "clothing": 1,
    "attributes": 1,
    "backdrop": 1,
    "thumbnail": 1,
    "figure": 1,
    "fingerprint": 1,
    "metadata": 2,
    "video": 1,
}
"""The version of each kind of measurement. Raise one when its values change, and a scan measures again.

Release 0.1.0 made version 1 of each kind but `figure`, `fingerprint` and `video`, which it lacked.
"""
APPEARANCE_VERSION = 1
"""That of the appearance vectors. They are made from the stored figures, so raising it needs no scan."""

Box = tuple[float, float, float, float]
"""Left, top, width and height, in upright pixels of the original."""

TimeSource = Literal["exif", "xmp", "video", "sidecar", "takeout", "container", "name", "folder", "scanner"]
"""Where a time was read, most trusted first; a `corrected` time goes before all.

`sidecar` is an XMP file, `xmp` the packet in the photo, `video` a clip's local
time, and `container` its creation time in UTC. `scanner` is the moment a print or film was digitised, which
says nothing about the event."""

UTC_SOURCES = ("takeout", "container", "name")
"""A time from one of these with an offset of 0 is a reading in UTC: the local zone is unknown."""

Flag = Literal["truncated", "preview_only", "thinned"]
FLAGS: dict[Flag, str] = {
    "truncated": "the file is cut short or damaged, so only part of it was scanned",
    "preview_only": "its sensor data cannot be decoded, so its largest preview was scanned",
    "thinned": "the video is long, so fewer frames a second were scanned",
}
"""Why a file was scanned less fully than usual, in words for the user."""


@dataclass(frozen=True)
class CaptureTime:
    local: datetime
    source: TimeSource
    precision: Literal["second", "day"] = "second"
    utc_offset: int | None = None
    """Minutes east of UTC."""
    corrected: bool = False
    """Whether someone set this time in another program, overruling the file's own."""


@dataclass(frozen=True)
class Metadata:
    time: CaptureTime | None = None
    make: str | None = None
    model: str | None = None
    latitude: float | None = None
    longitude: float | None = None


@dataclass(frozen=True)
class Face:
    """A face in a photo or, in a video, one appearance: a face followed through a shot."""

    box: Box
    score: float
    """The detector's confidence, 0 to 1."""
    embedding: "Floats"
    """As the model gives it: the length is the face's quality. In a video, pooled over good frames."""
    clothing: "Floats | None"
    attributes: "Floats | None"
    """Hair and head region."""
    thumbnail: bytes
    """A small square JPEG."""
    figure: bytes
    """A small JPEG of the head and upper body."""
    second: float | None = None
    """In a video, the time of the best frame, from which all but the embedding are taken."""
    span: tuple[float, float] | None = None
    """In a video, the seconds of the first and last sighting. Spans that overlap are two people."""


@dataclass(frozen=True)
class Photo:
    """A photo or a video."""

    width: int
    height: int
    orientation: int
    """The EXIF code, 1 to 8, that turns the stored pixels upright."""
    metadata: Metadata
    """From the file's content alone, so it holds wherever the file is moved."""
    backdrop: "Floats"
    faces: tuple[Face, ...]
    xmp: bytes | None = None
    """The embedded XMP packet."""
    flags: tuple[Flag, ...] = ()
    pixel_digest: bytes | None = None
    """A SHA-256 of the upright pixels, which a change of metadata leaves alone."""
    fingerprint: bytes | None = None
    """Survives recompressing, resizing and turning: see `appearance.fingerprint`. None for a video."""
    subsecond: str | None = None
    """The decimals of the capture time, such as "432", which tell the frames of a burst apart."""
    live_id: str | None = None
    """Apple's content identifier, which a Live Photo's still and clip share."""
    duration: float | None = None
    """A video's length in seconds; None for a photo."""
