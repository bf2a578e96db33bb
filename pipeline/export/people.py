"""Which people an export covers."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from facekin.pipeline.library.queries.exports import ExportedFile


class ExportedPerson(NamedTuple):
    id: int
    name: str | None
    files: list[ExportedFile]

    @property
    def label(self) -> str:
        return self.name or f"Person {self.id}"

    @property
    def photos(self) -> set[bytes]:
        """Copies count once."""
        return {file.digest for file in self.files}


def people_in(files: Iterable[ExportedFile], named_only: bool, min_photos: int) -> list[ExportedPerson]:
    """By id. Someone with a name is always among them."""
    found: defaultdict[tuple[int, str | None], list[ExportedFile]] = defaultdict(list)
    for file in files:
        for key in {(face.person, face.name) for face in file.faces if face.person}:
            found[key].append(file)
    people = sorted(ExportedPerson(*key, theirs) for key, theirs in found.items())
    return [
        person for person in people if person.name or (not named_only and len(person.photos) >= min_photos)
    ]
