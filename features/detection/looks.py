"""The ways to run a detector on a photo: on all of it, on a part, or close up on one face."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from facekin.features.arrays import Pixels
from facekin.features.decoding.pyramid import Pyramid, frame_around
from facekin.features.detection.detections import Detection, Points

Detector = Callable[[Pixels, float], list[Detection]]

TRACE = 0.2
"""The score of the faintest sign of a face, which a turned or tiny one may give."""
HINT = 0.5
"""The score in a quick look that earns a close look."""
FAIR_HINT, STRONG_HINT = 0.6, 0.7
"""The scores from which a hint earns a second close look, and from which it is kept without one."""
FACE = 0.64
"""The mean of the quick and the close score that makes a face."""
GREY_TINT = (1, 0.85, 0.75)
"""A skin tint for grey photos: YuNet knows small faces largely by their colour."""
CLOSE_LOOK, MIRRORED_LOOK, GLANCE = (96, 60), (128, 72), (64, 38)
"""Sides, in pixels, of a look and of the face in it. The first two are the cheapest that embed well."""
LEAN, LEVEL = math.radians(15), math.radians(5)
"""The roll from which a face leans, and how near to its roll a look at such a face should be."""
TILT_SEEN, LEVELLINGS = 0.5, 2
"""YuNet reports about half of a face's tilt in a look; and the most further looks that make up for it."""
SCORE_NOISE = 0.02
"""How much the score of one face varies between two good looks."""
QUARTER = math.pi / 2


class Looks:
    """Looks at one photo. Every detection is returned in the photo's coordinates."""

    def __init__(self, detector: Detector, photo: Pyramid) -> None:
        self._detect, self.photo = detector, photo

    def quick(self, view: int, turns: int, *, tint: bool = False) -> list[Detection]:
        """Every trace of a face in the whole photo, seen `view` pixels large and turned anticlockwise."""
        pixels, frame = self.photo.turned_view(view, turns)
        if tint:
            pixels = cv2.transform(pixels, np.diag(GREY_TINT))
        return [hint.placed(frame) for hint in self._detect(pixels, TRACE)]

    def part(self, centre: Points, step: float, side: int) -> list[Detection]:
        """The hints in a square of `side` pixels, each of which is `step` pixels of the photo."""
        frame = frame_around(centre, step, 0, (side, side))
        return [hint.placed(frame) for hint in self._detect(self.photo.crop(frame, (side, side)), HINT)]

    def glances(self, places: Sequence[tuple[Detection, float]]) -> list[Detection | None]:
        """The face at each place, seen at that many quarter turns. One run of the detector serves all."""
        if not places:
            return []
        crop, face_in_crop = GLANCE
        frames = [
            frame_around(near.centre, near.side / face_in_crop, turns * QUARTER, (crop, crop))
            for near, turns in places
        ]
        found: list[Detection | None] = [None] * len(places)
        strip = np.hstack([self.photo.crop(frame, (crop, crop)) for frame in frames])
        for face in self._detect(strip, FAIR_HINT):
            cell = min(max(int(face.centre[0] // crop), 0), len(places) - 1)
            if not found[cell] and math.dist(face.centre, ((cell + 0.5) * crop, crop / 2)) < face_in_crop / 2:
                frame = frames[cell].copy()
                frame[:, 2] -= frame[:, 0] * cell * crop
                found[cell] = face.placed(frame)
        return found

    def confirmed(self, hint: Detection) -> Detection | None:
        """The face at `hint`, or None if close looks do not bear it out.

        A blurred or half-hidden face gives a wrong tilt, or shows only from afar, hence the fallbacks.
        """
        for angle in (hint.roll, 0) if hint.score >= FAIR_HINT else (hint.roll,):
            face = self.settled(hint, angle)
            if face and face.score + hint.score >= 2 * FACE:
                return face
        return replace(hint, score=(hint.score + HINT) / 2) if hint.score >= STRONG_HINT else None

    def settled(self, hint: Detection, angle: float) -> Detection | None:
        """The face at `hint`, seen at `angle` and then mirrored. The two looks' errors partly cancel."""
        face = self.levelled(hint, angle)
        if face is None or face.score < FACE:
            return face
        mirrored = self.close(face, face.roll, mirror=True)
        return face.averaged(mirrored) if mirrored else replace(face, score=(face.score + HINT) / 2)

    def levelled(self, hint: Detection, angle: float) -> Detection | None:
        """The face at `hint`, seen at `angle` and, if it leans, again until the look is level with it."""
        face = self.close(hint, angle)
        for _ in range(LEVELLINGS):
            if (
                not face
                or abs(face.roll) < LEAN
                or abs(off := math.remainder(face.roll - angle, math.tau)) < LEVEL
            ):
                break
            better = self.close(face, angle := angle + off / TILT_SEEN)
            if not better or better.score < face.score - SCORE_NOISE:
                break
            face = better
        return face

    def close(
        self, near: Detection, angle: float, *, mirror: bool = False, zoom: float = 1
    ) -> Detection | None:
        """The face in the middle of one crop around `near`, turned by `angle` radians."""
        crop, face_in_crop = MIRRORED_LOOK if mirror else CLOSE_LOOK
        frame = frame_around(near.centre, near.side / face_in_crop / zoom, angle, (crop, crop))
        pixels = self.photo.crop(frame, (crop, crop))
        for face in self._detect(cv2.flip(pixels, 1) if mirror else pixels, HINT):
            if math.dist(face.centre, (crop / 2, crop / 2)) < face_in_crop / 2:
                return (face.mirrored(crop) if mirror else face).placed(frame)
        return None
