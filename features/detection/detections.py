"""A face that a detector found, and its geometry."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from facekin.features.decoding.pyramid import Frame, to_photo
from facekin.features.records import Box

Points = NDArray[np.float64]

TEMPLATE = np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]]
)
"""ArcFace's eyes, nose and mouth corners in a 112 px crop, from the viewer's left."""
TEMPLATE_BOX = np.array([[16.0, 8.0], [96.0, 114.0]])
"""The corners of a typical detector box in that crop."""
INSIDE = 0.6
"""Boxes that share this much of the smaller one's area are one face."""


@dataclass(frozen=True)
class Detection:
    box: Box
    landmarks: Points
    """(5, 2), in the order of `TEMPLATE`."""
    score: float

    @cached_property
    def centre(self) -> Points:
        x, y, w, h = self.box
        return np.array([x + w / 2, y + h / 2])

    @property
    def side(self) -> float:
        """The side of a square as large as the box."""
        return math.sqrt(self.box[2] * self.box[3])

    @cached_property
    def roll(self) -> float:
        """Radians clockwise from upright. By the line from eyes to mouth, which holds in profile too."""
        across, down = (a + b - eye - other_eye for eye, other_eye, _, a, b in self.landmarks.T.tolist())
        return math.atan2(-across, down)

    @cached_property
    def axes(self) -> Points:
        """Unit vectors across the face and down it."""
        cos, sin = math.cos(self.roll), math.sin(self.roll)
        return np.array([[cos, sin], [-sin, cos]])

    @property
    def turns(self) -> int:
        """`roll` in whole quarter turns, from 0 to 3."""
        return round(self.roll / (math.pi / 2)) % 4

    def aligned(self) -> Frame:
        """The 112 px crop that puts the landmarks closest to `TEMPLATE`, by least squares."""
        found, wanted = ([complex(*point) for point in each.tolist()] for each in (self.landmarks, TEMPLATE))
        middle = sum(found) / 5
        fit = sum((point - middle).conjugate() * target for point, target in zip(found, wanted, strict=True))
        spread = sum(abs(point - middle) ** 2 for point in found)
        turn = spread / fit if abs(fit) > 1e-6 else complex(self.side / 112)
        shift = middle - turn * sum(wanted) / 5
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])

    def mirrored(self, width: float) -> "Detection":
        """This detection in the mirror image of a crop that is `width` wide."""
        x, y, w, h = self.box
        landmarks = self.landmarks[[1, 0, 2, 4, 3]] * [-1, 1] + [width, 0]
        return Detection((width - x - w, y, w, h), landmarks, self.score)

    def averaged(self, other: "Detection") -> "Detection":
        """The mean of two detections of one face."""
        x, y, w, h = ((a + b) / 2 for a, b in zip(self.box, other.box, strict=True))
        return Detection((x, y, w, h), (self.landmarks + other.landmarks) / 2, (self.score + other.score) / 2)

    def placed(self, frame: Frame) -> "Detection":
        """This detection, made in a crop, in the coordinates of the photo."""
        (cos, _, left), (sin, _, top) = frame.tolist()
        x, y, w, h = self.box
        x, y, step = x + w / 2, y + h / 2, math.hypot(cos, sin)
        x, y = left + cos * x - sin * y, top + sin * x + cos * y
        w, h = (step * h, step * w) if abs(sin) > abs(cos) else (step * w, step * h)
        return Detection((x - w / 2, y - h / 2, w, h), to_photo(frame, self.landmarks), self.score)


def assumed_in(box: Box) -> Detection:
    """An upright face that fills `box`, for where no detector sees one."""
    share = (TEMPLATE - TEMPLATE_BOX[0]) / (TEMPLATE_BOX[1] - TEMPLATE_BOX[0])
    return Detection(box, share * box[2:] + box[:2], 0.0)


def apart_from(faces: Sequence[Detection], others: Sequence[Detection]) -> list[Detection]:
    """Those of `faces` that are none of `others`."""
    return [face for face in faces if not any(same_face(face, other) for other in others)]


def same_face(a: Detection, b: Detection) -> bool:
    """Whether the smaller box lies mostly inside the other."""
    return _shared(a.box, b.box) >= INSIDE * min(a.box[2] * a.box[3], b.box[2] * b.box[3])


def distinct(faces: list[Detection]) -> list[Detection]:
    """The best detection of each face, best first."""
    kept: list[Detection] = []
    for face in sorted(faces, key=lambda face: -face.score):
        kept += apart_from([face], kept)
    return kept


def overlap(a: Box, b: Box) -> float:
    """The area that two boxes share, over their union."""
    shared = _shared(a, b)
    return shared and shared / (a[2] * a[3] + b[2] * b[3] - shared)


def _shared(a: Box, b: Box) -> float:
    (x, y, w, h), (other_x, other_y, other_w, other_h) = a, b
    if x >= other_x + other_w or other_x >= x + w or y >= other_y + other_h or other_y >= y + h:
        return 0.0
    return (min(x + w, other_x + other_w) - max(x, other_x)) * (
        min(y + h, other_y + other_h) - max(y, other_y)
    )
