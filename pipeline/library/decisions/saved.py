"""What a backup holds. A face is known by its photo's content and its place in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from facekin.pipeline.library.decisions.log import Verdict
from facekin.pipeline.library.scanned.places import Place


def place_of(numbers: Sequence[Any]) -> Place:
    """From an area's four numbers, followed for a video by the best, first and last second."""
    if len(numbers) == 4 or numbers[4] is None:
        return Place(*numbers[:4])
    x, y, w, h, second, first, last = numbers
    return Place(x, y, w, h, second, (first, last))


class SavedPerson(NamedTuple):
    name: str | None
    ignored: bool
    born: str | None = None
    cover: int | None = None
    """The id of a saved face."""


class SavedFace(NamedTuple):
    id: int
    """The same face has the same id in every version of its picture."""
    place: Place
    verdict: Verdict | None
    person: int | None
    marked: bool
    tags: dict[str, str]
    """The names that have travelled in XMP, each `read` or `written`."""
    declined: Sequence[str] = ()
    """The names for which the user answered "none of these" when shown this face."""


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
    forgotten_faces: list[tuple[bytes, Place]] = field(default_factory=list)
    forgotten_folders: dict[str, list[bytes]] = field(default_factory=dict)
    """With the digests of the photos that each held."""
    forgotten_mosaics: list[tuple[bytes, bytes]] = field(default_factory=list)
    """Each with the digest of its photo."""
    forgotten_names: list[bytes] = field(default_factory=list)
    """Their digests."""
    exclude: list[str] = field(default_factory=list)
    videos: bool = True
    portraits: dict[str, str] = field(default_factory=dict)
    """The name of each portrait that still waits for its person, by path."""
    exported: dict[str, int] = field(default_factory=dict)
    """The person of each exported folder or archive, by path, so that `forget` still finds it."""

    @property
    def decided_faces(self) -> int:
        return len({face.id for photo in self.photos for face in photo.faces if face.verdict})
