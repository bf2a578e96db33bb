"""Finds the face that a command's argument means."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from facekin.features.decoding.formats import PHOTO_EXTENSIONS, VIDEO_EXTENSIONS
from facekin.pipeline.errors import UserError
from facekin.pipeline.files import lying_within, real_path
from facekin.pipeline.library.database import Library
from facekin.pipeline.library.people import Person, find_person
from facekin.pipeline.wording import counted


class Face(NamedTuple):
    id: int
    label: str
    person: int | None


def find_person_or_face(library: Library, text: str) -> Person | Face:
    """A person by id or name, or a face as `face:ID`, `PHOTO` or `PHOTO:N`.

    N counts from the left, and in a video in order of appearance.
    """
    if by_id := re.fullmatch(r"face:([0-9]{1,18})", text):
        return _face(library, int(by_id[1]), f"face {by_id[1]}")
    place = re.fullmatch(r"(.+?)(?::([0-9]{1,6}))?", text, re.S)
    faces = _faces_in(library, real_path(place[1])) if place else None
    if place is None or faces is None:
        try:
            return find_person(library, text)
        except UserError:
            suffix = Path(place[1]).suffix.lower() if place else ""
            if place and (os.sep in text or suffix in PHOTO_EXTENSIONS or suffix in VIDEO_EXTENSIONS):
                raise UserError(f"the library has no photo {place[1]}; scan it first") from None
            raise
    number = int(place[2] or (len(faces) == 1))
    if not 1 <= number <= len(faces):
        hint = f"; choose one from the left, as {place[1]}:1" if faces else ""
        raise UserError(f"{place[1]} has {counted(len(faces), 'face')}{hint}")
    return _face(library, faces[number - 1], f"face {number} of {place[1]}")


def _face(library: Library, face: int, label: str) -> Face:
    """A face in a lesser version of a picture stands for the same face in the best one."""
    query = "SELECT face, person FROM faces JOIN members ON face = coalesce(same_as, id) WHERE id = ?"
    for best, person in library.db.execute(query, (face,)).fetchall():
        return Face(best, label, person)
    raise UserError(f"there is no {label}")


def _faces_in(library: Library, file: Path) -> list[int] | None:
    """None if the library has no such file. The scan may have reached it through a link."""
    query = "SELECT photo FROM locations WHERE path = ?"
    photo = library.value(query, os.fsencode(file))
    if photo is None and os.path.isfile(file):  # noqa: PTH113 (never raises)
        for spelling in lying_within(library.column("SELECT path FROM locations"), [file])[:1]:
            photo = library.value(query, spelling)
    if photo is None:
        return None
    return library.column("SELECT id FROM faces WHERE photo = ? ORDER BY first_second, x + w / 2, y", photo)
