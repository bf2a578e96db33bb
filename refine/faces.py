"""The input: faces with their context, and what the user already knows about them."""

from dataclasses import dataclass, field, fields
from typing import Self

import numpy as np

from refine.arrays import Floats, Ints, Mask
from refine.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Faces:
    """One row per face. Only `embedding` is required.

    An unknown value is -1 in a column of codes and NaN elsewhere (a whole row of NaN for a vector).
    """

    embedding: Floats
    """(n, d), from any face model, normalised or not."""
    photo: Ints | None = None
    folder: Ints | None = None
    camera: Ints | None = None
    taken_at: Floats | None = None
    """Seconds since 1970 on the camera's own clock."""
    day_only: Mask | None = None
    """Where `taken_at` gives the day but not the time."""
    utc_offset: Floats | None = None
    """Minutes east of UTC."""
    in_utc: Mask | None = None
    """Where `taken_at` is in UTC and the local zone is unknown, so its offset is lent to no other photo."""
    latitude: Floats | None = None
    longitude: Floats | None = None
    box: Floats | None = None
    """(n, 4): left, top, width and height in pixels."""
    score: Floats | None = None
    """The detector's confidence, 0 to 1."""
    clothing: Floats | None = None
    appearance: Floats | None = None
    """A learnt descriptor: its first half describes the head, and its second half the upper body."""
    attributes: Floats | None = None
    scene: Floats | None = None
    """The look of the face's photo."""

    def __len__(self) -> int:
        return len(self.embedding)

    def take(self, rows: Ints | Mask) -> Self:
        columns = {f.name: getattr(self, f.name) for f in fields(self)}
        return type(self)(**{name: value[rows] for name, value in columns.items() if value is not None})


@dataclass(frozen=True, kw_only=True)
class Known:
    """The user's decisions, which bind the result. Codes are per face, and -1 says nothing."""

    name: Ints | None = None
    """Faces with one code are one person; faces with two codes are two people."""
    same: Ints | None = None
    """Faces with one code are one person; two codes may still turn out to be one."""
    different: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    """(m, 2) rows of faces that are two people."""
    excluded: Mask | None = None
    """Faces to leave ungrouped, such as false detections."""
    born: Floats | None = None
    """Seconds since 1970 at which each face's person was born, NaN if unknown. No earlier photo is theirs."""

    def check(self, count: int) -> None:
        for name in ("name", "same", "excluded", "born"):
            if (column := getattr(self, name)) is not None and len(column) != count:
                raise InputError(f"known {name} has {len(column)} rows, but there are {count} faces")
        if ((self.different < 0) | (self.different >= count)).any():
            raise InputError(f"known-different pairs must be rows from 0 to {count - 1}")

    def take(self, rows: Ints, place: Ints) -> Self:
        """For `rows` alone, which include every `different` face; `place` is each old row's new one."""
        columns = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "different"}
        taken = {name: value[rows] for name, value in columns.items() if value is not None}
        return type(self)(different=place[self.different], **taken)

    def left_out(self, count: int) -> Mask:
        return np.zeros(count, bool) if self.excluded is None else self.excluded

    def bound(self, count: int) -> Mask:
        """The faces whose person the user has given."""
        return np.asarray(
            np.any([np.zeros(count), *(c >= 0 for c in (self.name, self.same) if c is not None)], axis=0)
        )
