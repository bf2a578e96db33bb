"""Finding faces of every size and tilt: a quick look at the whole photo, then a close look at each hint."""

import math
from collections.abc import Callable

import numpy as np

from features.arrays import Pixels
from features.detections import Detection, Points, assumed_in, overlaps
from features.pyramid import Pyramid, frame_around
from features.records import Box

Detector = Callable[[Pixels, float], list[Detection]]

VIEW = 800
"""The longer side of the quick look. YuNet knows faces of 10 to 300 px; 24 px in 1600 is 12 px here."""
CLOSE_UP_VIEW = 224
"""A second view, in which a face that fills the photo is within that range."""
SIDEWAYS_VIEW = 384
"""The view that is turned when a photo seems to have no faces."""
WIDEST = 1.8
"""Past this aspect ratio a photo is a panorama, whose faces go by its shorter side."""
LARGEST_VIEW = 2_000_000
"""Pixels; bounds the network's memory on a very long panorama."""
SMALLEST_FACE = 20 / 1600
"""The side of the smallest face kept, as a share of the photo's; smaller ones embed to noise."""
HINT = 0.4
"""The score in a quick look that earns a close look."""
FACE = 0.7
"""The score in a close look that makes a face."""
SURE = 0.85
"""Below this score, a face is also tried on its side."""
CROP, FACE_IN_CROP = 96, 52
"""Sides, in pixels, of a close look and of the face in it."""
INSIDE = 0.6
"""Boxes that share this much of the smaller one's area are one face."""


class Finder:
    def __init__(self, detector: Detector) -> None:
        self._detect = detector

    def find(self, photo: Pyramid) -> list[Detection]:
        hints = self._quick_look(photo, VIEW, 0)
        if reach(photo.size) > 1.3 * CLOSE_UP_VIEW:
            hints += self._quick_look(photo, CLOSE_UP_VIEW, 0)
        faces = self._confirmed(photo, hints)
        if not any(face.score >= SURE for face in faces):
            hints = [hint for turns in (1, 2, 3) for hint in self._quick_look(photo, SIDEWAYS_VIEW, turns)]
            faces += [face for face in self._confirmed(photo, hints) if face.score >= SURE]
        return distinct(faces)

    def find_in(self, photo: Pyramid, box: Box) -> Detection:
        """The face that `box` marks, however faint; failing that, the box itself."""
        mark = assumed_in(box)
        # A box drawn by hand is often around the whole head.
        looks = [self._close_look(photo, mark.centre, mark.side * share, 0) for share in (1, 0.6)]
        hint = max(filter(None, looks), key=lambda face: face.score, default=mark)
        face = self._settled(photo, hint) or hint
        return face if overlaps(np.array(box), np.array([face.box]), of_smaller=True)[0] >= INSIDE else mark

    def _quick_look(self, photo: Pyramid, view: int, turns: int) -> list[Detection]:
        scale = view_scale(photo, view)
        pixels = np.ascontiguousarray(np.rot90(photo.view(scale), turns))
        frame = frame_around(np.array(photo.size) / 2, 1 / scale, turns * math.pi / 2, pixels.shape[1::-1])
        return [hint.placed(frame) for hint in self._detect(pixels, HINT)]

    def _confirmed(self, photo: Pyramid, hints: list[Detection]) -> list[Detection]:
        smallest = SMALLEST_FACE * reach(photo.size)
        faces = (self._settled(photo, hint) for hint in distinct(hints) if hint.side >= 0.9 * smallest)
        return [face for face in faces if face and face.score >= FACE and face.side >= smallest]

    def _settled(self, photo: Pyramid, hint: Detection) -> Detection | None:
        face = self._close_look(photo, hint.centre, hint.side, hint.roll)
        return face

    def _close_look(self, photo: Pyramid, centre: Points, side: float, angle: float) -> Detection | None:
        frame = frame_around(centre, side / FACE_IN_CROP, angle, (CROP, CROP))
        for face in self._detect(photo.crop(frame, (CROP, CROP)), HINT):
            if math.dist(face.centre, (CROP / 2, CROP / 2)) < FACE_IN_CROP / 2:
                return face.placed(frame)
        return None


def reach(size: tuple[int, int]) -> float:
    """The length that faces are sized against: the longer side, unless the photo is a panorama."""
    return min(max(size), WIDEST * min(size))


def view_scale(photo: Pyramid, view: int) -> float:
    return min(1, view / reach(photo.size), math.sqrt(LARGEST_VIEW / math.prod(photo.size)))


def distinct(faces: list[Detection]) -> list[Detection]:
    """The best detection of each face."""
    faces = sorted(faces, key=lambda face: -face.score)
    boxes, free = np.array([face.box for face in faces]), np.ones(len(faces), bool)
    for row, box in enumerate(boxes):
        if free[row]:
            free[row + 1 :] &= overlaps(box, boxes[row + 1 :], of_smaller=True) < INSIDE
    return [face for face, keep in zip(faces, free, strict=True) if keep]
