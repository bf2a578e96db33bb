"""Rectangles as fractions of a photo, and the turn between its stored and its upright pixels."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, Self, TypeVar

SAME_FACE_OVERLAP = 0.25
"""Intersection over union. Low, since some programs frame the whole head and others brow to chin."""
CENTRED_OVERLAP = 0.1
"""Enough for a named region that is centred on the face, and only drawn too loosely or too tightly."""
CORNER_OVERLAP = 0.5
"""Needed to believe that a region gives its corner where the standard has its centre."""
AS_GOOD, CLEARLY_BETTER = 0.95, 1.3
"""How well another reading of some regions must fit, against the standard one, to rival it or to win."""


class Area(NamedTuple):
    """Centre and size, from 0 to 1."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def of_box(cls, box: Sequence[float], width: int, height: int) -> "Area":
        """The part of a box (left, top, width, height in pixels) that lies inside the photo."""
        left, right = _share(box[0], width), _share(box[0] + box[2], width)
        top, bottom = _share(box[1], height), _share(box[1] + box[3], height)
        return cls((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)

    def box(self, width: int, height: int) -> tuple[float, float, float, float]:
        """Left, top, width and height in pixels."""
        return (self.x - self.w / 2) * width, (self.y - self.h / 2) * height, self.w * width, self.h * height

    def upright(self, orientation: int) -> "Area":
        """This area of the stored pixels, in the photo as turned by its EXIF orientation."""
        x, y, w, h = self
        if orientation >= 5:
            x, y, w, h = y, x, h, w
        return Area(
            1 - x if orientation in (2, 3, 6, 7) else x, 1 - y if orientation in (3, 4, 7, 8) else y, w, h
        )

    def stored(self, orientation: int) -> "Area":
        """The inverse of `upright`."""
        # Each orientation undoes itself, except the two quarter turns, which undo each other.
        return self.upright({6: 8, 8: 6}.get(orientation, orientation))

    def from_corner(self) -> "Area":
        """The area meant if `x` and `y` are its top-left corner."""
        return Area(self.x + self.w / 2, self.y + self.h / 2, self.w, self.h)

    def holds_centre_of(self, other: "Area") -> bool:
        return abs(self.x - other.x) < self.w / 2 and abs(self.y - other.y) < self.h / 2

    def overlap(self, other: "Area") -> float:
        """Intersection over union."""
        across = min(self.w, other.w, (self.w + other.w) / 2 - abs(self.x - other.x))
        down = min(self.h, other.h, (self.h + other.h) / 2 - abs(self.y - other.y))
        if across <= 0 or down <= 0:
            return 0.0
        return across * down / (self.w * self.h + other.w * other.h - across * down)


def _share(position: float, length: int) -> float:
    return 0.0 if position < 0 else 1.0 if position > length else position / length


class Region(NamedTuple):
    """A face as another program marked it."""

    name: str
    """Empty for a face that the other program found and nobody named."""
    area: Area
    """As the file gives it: by the standard, in the stored pixels, before EXIF orientation."""


def pair_best(candidates: Iterable[tuple[float, int, int]]) -> dict[int, int]:
    """One-to-one pairs from (score, left, right), best first."""
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for _, left, right in sorted(candidates, key=lambda candidate: -candidate[0]):
        if left not in pairs and right not in taken:
            pairs[left] = right
            taken.add(right)
    return pairs


class _Overlapping(Protocol):
    def overlap(self, other: Self) -> float: ...


_AreaLike = TypeVar("_AreaLike", bound=_Overlapping)


def match_areas(left: Sequence[_AreaLike], right: Sequence[_AreaLike]) -> dict[int, int]:
    """For each position in `left`, that in `right` of the same face. It takes areas or `Place`s."""
    return pair_best(
        (overlap, i, j)
        for i, a in enumerate(left)
        for j, b in enumerate(right)
        if (overlap := a.overlap(b)) >= SAME_FACE_OVERLAP
    )


class Fit(NamedTuple):
    """One reading of a file's regions."""

    areas: list[Area]
    """Each region, upright."""
    faces: dict[int, int]
    """For the position of each region that fits a face, the position of that face."""
    score: float
    """The sum of those overlaps."""
    is_certain: bool = True
    """False if another reading fits about as well and gives the names to other faces."""


def fit_regions(regions: Sequence[Region], faces: Sequence[Area], orientation: int) -> Fit:
    """The reading of one file's regions that best fits the photo's upright `faces`.

    The standard gives centres in the stored pixels, but some programs give corners, or upright pixels, and
    no file says which. Another reading is taken only if it fits most regions, and clearly better.
    """
    areas = [region.area for region in regions]
    standard = _fit([area.upright(orientation) for area in areas], faces)
    # What fits exactly was written by facekin, beside regions that may be in another frame.
    exact = {i: j for i, j in standard.faces.items() if standard.areas[i].overlap(faces[j]) > 0.99}
    if len(exact) == len(areas):
        return standard
    readings = [([area.from_corner().upright(orientation) for area in areas], CORNER_OVERLAP)]
    if orientation != 1:
        readings += [(areas, CENTRED_OVERLAP), ([area.from_corner() for area in areas], CORNER_OVERLAP)]
    best = standard
    for read, least in readings:
        other = _fit([standard.areas[i] if i in exact else area for i, area in enumerate(read)], faces, least)
        if 2 * len(other.faces) <= len(areas) + len(exact):
            continue
        theirs, ours = other.score - len(exact), best.score - len(exact)
        if theirs > CLEARLY_BETTER * ours:
            best = other
        elif theirs >= AS_GOOD * ours and any(other.faces.get(i, j) != j for i, j in best.faces.items()):
            best = best._replace(is_certain=False)
    return best


def _fit(areas: list[Area], faces: Sequence[Area], least: float = CENTRED_OVERLAP) -> Fit:
    pairs = pair_best(
        (overlap, i, j)
        for i, area in enumerate(areas)
        for j, face in enumerate(faces)
        if (overlap := area.overlap(face)) >= least and (overlap >= SAME_FACE_OVERLAP or _nested(area, face))
    )
    return Fit(areas, pairs, sum(areas[i].overlap(faces[j]) for i, j in pairs.items()))


def _nested(a: Area, b: Area) -> bool:
    """Whether the smaller area's centre lies in the middle half of the larger."""
    small, large = sorted((a, b), key=lambda area: area.w * area.h)
    return large._replace(w=large.w / 2, h=large.h / 2).holds_centre_of(small)
