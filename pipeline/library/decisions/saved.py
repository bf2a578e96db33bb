"""What a backup holds. A face is known by its photo's content and its place in it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from facekin.pipeline.areas import Area
from facekin.pipeline.library.decisions.log import Verdict


class Seconds(NamedTuple):
    """When a face is seen in a video."""

    best: float
    first: float
    last: float


class SavedPerson(NamedTuple):
    name: str | None
    ignored: bool
    born: str | None = None
    cover: int | None = None
    """The id of a saved face."""


class SavedFace(NamedTuple):
    id: int
    """The same face has the same id in every version of its picture."""
    area: Area
    verdict: Verdict | None
    person: int | None
    marked: bool
    tags: dict[str, str]
    """The names that have travelled in XMP, each `read` or `written`."""
    seconds: Seconds | None = None


class SavedPhoto(NamedTuple):
    digest: bytes
    path: str | None
    """None if it was replaced and its path is not known."""
    size: tuple[int, int]
    faces: list[SavedFace]
    pixels: bytes | None = None
    """The digest of the picture alone."""
    replaced: bool = False
    """Its file now holds something else."""


@dataclass
class Backup:
    people: dict[int, SavedPerson] = field(default_factory=dict)
    photos: list[SavedPhoto] = field(default_factory=list)
    apart: list[tuple[int, int]] = field(default_factory=list)
    forgotten_faces: list[tuple[bytes, Area, Seconds | None]] = field(default_factory=list)
    forgotten_folders: dict[str, list[bytes]] = field(default_factory=dict)
    """With the digests of the photos that each held."""
    forgotten_mosaics: list[tuple[bytes, bytes]] = field(default_factory=list)
    """Each with the digest of its photo."""
    forgotten_names: list[bytes] = field(default_factory=list)
    """Their digests."""

    @property
    def decided_faces(self) -> int:
        return len({face.id for photo in self.photos for face in photo.faces if face.verdict})
