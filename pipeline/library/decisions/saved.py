"""What a backup holds. A face is known by its photo's content and its place in it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from facekin.pipeline.areas import Area
from facekin.pipeline.library.decisions.log import Verdict


class SavedPerson(NamedTuple):
    name: str | None
    ignored: bool


class SavedFace(NamedTuple):
    id: int
    area: Area
    verdict: Verdict | None
    person: int | None
    marked: bool
    tags: dict[str, str]
    """The names that have travelled in XMP, each `read` or `written`."""


class SavedPhoto(NamedTuple):
    digest: bytes
    path: str
    size: tuple[int, int]
    faces: list[SavedFace]


@dataclass
class Backup:
    people: dict[int, SavedPerson] = field(default_factory=dict)
    photos: list[SavedPhoto] = field(default_factory=list)
    apart: list[tuple[int, int]] = field(default_factory=list)
    forgotten_faces: list[tuple[bytes, Area]] = field(default_factory=list)
    forgotten_folders: dict[str, list[bytes]] = field(default_factory=dict)
    """With the digests of the photos that each held."""

    @property
    def decided_faces(self) -> int:
        return sum(face.verdict is not None for photo in self.photos for face in photo.faces)
