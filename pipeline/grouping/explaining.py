"""Why two people or faces of the library were, or were not, put together."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from facekin.features.decoding.formats import PHOTO_EXTENSIONS
from facekin.pipeline.errors import UserError
from facekin.pipeline.files import real_path
from facekin.pipeline.grouping.lightgbm_import import load_lightgbm_alone
from facekin.pipeline.grouping.regroup import last_settings
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.erasing import paths_under
from facekin.pipeline.library.people import faces_at, faces_of, find_person
from facekin.pipeline.wording import counted

if TYPE_CHECKING:
    from refine.results import Explanation


class Side(NamedTuple):
    label: str
    faces: list[int]


class Comparison(NamedTuple):
    explanation: "Explanation"
    together: bool
    """The two sides are one person now."""
    decided: bool
    """And it was the user who said so."""


def find_side(library: Library, text: str) -> Side:
    """A person by id or name; a face as `face:ID`; or a photo's face as `PATH` or `PATH:N`, from the left."""
    if face := re.fullmatch(r"face:([0-9]{1,18})", text):
        return Side(f"face {face[1]}", [int(face[1])])
    place = re.fullmatch(r"(.+?)(?::([0-9]{1,6}))?", text, re.S)
    faces = _faces_in(library, real_path(place[1])) if place else None
    if place is None or faces is None:
        try:
            who = find_person(library, text)
        except UserError:
            if place and (os.sep in text or real_path(place[1]).suffix.lower() in PHOTO_EXTENSIONS):
                raise UserError(f"the library has no photo {place[1]}; scan it first") from None
            raise
        return Side(f"{who.label} ({counted(who.faces, 'face')})", faces_of(library, who.id))
    number = int(place[2] or (len(faces) == 1))
    if not 1 <= number <= len(faces):
        hint = f"; choose one from the left, as {place[1]}:1" if faces else ""
        raise UserError(f"{place[1]} has {counted(len(faces), 'face')}{hint}")
    return Side(f"face {number} of {place[1]}", [faces[number - 1]])


def _faces_in(library: Library, photo: Path) -> list[int] | None:
    """The scan may have reached the file through a link."""
    faces = faces_at(library, photo)
    if faces is None and os.path.isfile(photo) and (spellings := paths_under(library, photo)):  # noqa: PTH113
        return faces_at(library, Path(os.fsdecode(spellings[0])))
    return faces


def compare(library: Library, a: Side, b: Side) -> Comparison:
    """Weighs the two sides as the last grouping would. A face is compared with the rest of its own person."""
    load_lightgbm_alone()
    import numpy as np

    from facekin.pipeline.library.grouping.snapshot import take_snapshot
    from refine.arrays import by_size
    from refine.explain import explain

    if a.faces == b.faces:
        raise UserError(f"both sides are {a.label}")
    with library.reading():
        now, calibration, settings = (
            take_snapshot(library),
            library.get("calibration"),
            last_settings(library),
        )
    if not calibration:
        raise UserError("the library has to be grouped first: run `facekin group`")
    left, right = (rows[rows >= 0] for rows in (now.rows_of(a.faces), now.rows_of(b.faces)))
    if len(left) > len(right):
        left = np.setdiff1d(left, right)
    else:
        right = np.setdiff1d(right, left)
    for side, rows in ((a, left), (b, right)):
        if not len(rows):
            raise UserError(f"{side.label} is not in the grouping, or is all there is of the other side")
    both = np.concatenate([left, right])
    together = bool(now.person[both[0]] >= 0 and (now.person[both] == now.person[both[0]]).all())
    decided = together and bool(np.intersect1d(now.tied[left], now.tied[right]).max(initial=-1) >= 0)
    explanation = explain(now.faces, by_size(now.person), left, right, calibration, settings, now.known)
    return Comparison(explanation, together, decided)
