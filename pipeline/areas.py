"""Rectangles as fractions of a photo, and the turn between its stored and its upright pixels."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

SAME_FACE_OVERLAP = 0.25
"""Intersection over union. Low, since some programs frame the whole head and others brow to chin."""


class Area(NamedTuple):
    """Centre and size, from 0 to 1."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def of_box(cls, box: Sequence[float], width: int, height: int) -> "Area":
        """The part of a box (left, top, width, height in pixels) that lies inside the photo."""
        left, right = (min(max(x / width, 0.0), 1.0) for x in (box[0], box[0] + box[2]))
        top, bottom = (min(max(y / height, 0.0), 1.0) for y in (box[1], box[1] + box[3]))
        return cls((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)

    def box(self, width: int, height: int) -> tuple[float, float, float, float]:
        return (self.x - self.w / 2) * width, (self.y - self.h / 2) * height, self.w * width, self.h * height

    def upright(self, orientation: int) -> "Area":
        x, y, w, h = self
        if orientation >= 5:
            x, y, w, h = y, x, h, w
        return Area(
            1 - x if orientation in (2, 3, 6, 7) else x, 1 - y if orientation in (3, 4, 7, 8) else y, w, h
        )

    def stored(self, orientation: int) -> "Area":
        # Each orientation undoes itself, except the two quarter turns, which undo each other.
        return self.upright({6: 8, 8: 6}.get(orientation, orientation))

    def holds_centre_of(self, other: "Area") -> bool:
        return abs(self.x - other.x) < self.w / 2 and abs(self.y - other.y) < self.h / 2

    def overlap(self, other: "Area") -> float:
        across = min(self.w, other.w, (self.w + other.w) / 2 - abs(self.x - other.x))
        down = min(self.h, other.h, (self.h + other.h) / 2 - abs(self.y - other.y))
        if across <= 0 or down <= 0:
            return 0.0
        return across * down / (self.w * self.h + other.w * other.h - across * down)


class Region(NamedTuple):
    name: str
    """Empty for a face that the other program found and nobody named."""
    area: Area
    """In the stored pixels, before EXIF orientation."""
    microsoft: bool = False


def pair_best(candidates: Iterable[tuple[float, int, int]]) -> dict[int, int]:
    """One-to-one pairs from (score, left, right), best first."""
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for _, left, right in sorted(candidates, key=lambda candidate: -candidate[0]):
        if left not in pairs and right not in taken:
            pairs[left] = right
            taken.add(right)
    return pairs


def match_areas(left: Sequence[Area], right: Sequence[Area]) -> dict[int, int]:
    """For each position in `left`, the position in `right` of the area around the same face."""
    return pair_best(
        (overlap, i, j)
        for i, a in enumerate(left)
        for j, b in enumerate(right)
        if (overlap := a.overlap(b)) >= SAME_FACE_OVERLAP
    )


def upright_areas(regions: Sequence[Region], faces: Sequence[Area], orientation: int) -> list[Area]:
    turned = [region.area.upright(orientation) for region in regions]
    if regions and regions[0].microsoft and orientation != 1:
        # Programs disagree on the frame of Microsoft's regions, so the upright `faces` decide.
        as_given = [region.area for region in regions]
        return max(turned, as_given, key=lambda areas: len(match_areas(areas, faces)))
    return turned


def match_regions(regions: Sequence[Region], faces: Sequence[Area], orientation: int) -> dict[int, int]:
    """For each position in `regions`, the position of its face among the upright `faces`."""
    return match_areas(upright_areas(regions, faces, orientation), faces)
