"""Which people an export covers."""

from typing import NamedTuple

from facekin.pipeline.library import Library
from facekin.pipeline.library.queries.exports import pictures_by_person
from facekin.pipeline.library.queries.photo_filter import PhotoFilter


class ExportedPerson(NamedTuple):
    id: int
    name: str | None
    photos: list[int]
    """The best version of each of their pictures."""

    @property
    def label(self) -> str:
        return self.name or f"Person {self.id}"


def chosen_people(
    library: Library, named_only: bool, min_photos: int, wanted: PhotoFilter | None = None
) -> list[ExportedPerson]:
    """By id, with their photos that pass the filter. `min_photos` applies only to people without a name."""
    found = pictures_by_person(library, wanted or PhotoFilter())
    people = sorted(ExportedPerson(*person, photos) for person, photos in found.items())
    return [who for who in people if who.name or (not named_only and len(who.photos) >= min_photos)]
