"""Why two people or faces of the library were, or were not, put together."""

from typing import TYPE_CHECKING, NamedTuple

from facekin.pipeline.errors import UserError
from facekin.pipeline.grouping.regroup import last_settings
from facekin.pipeline.library import Library
from facekin.pipeline.library.face_lookup import Face, find_person_or_face
from facekin.pipeline.library.people import faces_of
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
    """The person or the single face that `text` names."""
    found = find_person_or_face(library, text)
    if isinstance(found, Face):
        return Side(found.label, [found.id])
    return Side(f"{found.label} ({counted(found.faces, 'face')})", faces_of(library, found.id))


def compare(library: Library, a: Side, b: Side) -> Comparison:
    """Weighs the two sides as the last grouping would. A face is compared with the rest of its own person."""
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
        raise UserError("there are too few faces to weigh the evidence, or the library has just changed")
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
