"""Finding faces of every size and tilt: a quick look at the whole photo, then a close look at each hint."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import cv2
import numpy as np

from facekin.features.arrays import Pixels
from facekin.features.decoding.pyramid import Pyramid, frame_around
from facekin.features.detection.detections import Detection, assumed_in, distinct, same_face
from facekin.features.records import Box

Detector = Callable[[Pixels, float], list[Detection]]

VIEW = 800
"""The longer side of the quick look. YuNet knows faces of 10 to 300 px; 24 px in 1600 is 12 px here."""
GREY_VIEW, GREY_TINT = 1280, (1, 0.85, 0.75)
"""YuNet knows small faces largely by their colour, so a grey photo is searched larger, in a skin tint."""
GREY_SPREAD = 10
"""In a grey photo no pixel's red and blue differ by more than this, but for noise and specks."""
CLOSE_UP_VIEW = 160
"""A second view, in which a face that fills the photo is within that range."""
CLOSE_UP = 0.15
"""The share of the photo's side from which that view may overrule the first, which places faces better."""
SIDEWAYS_VIEW = 384
"""The view that is turned when a photo has no sure face."""
SMALLEST_FACE = 20 / 1600
"""The side of the smallest face kept, as a share of the photo's; smaller ones embed to noise."""
HINT = 0.5
"""The score in a quick look that earns a close look."""
FAIR_HINT, STRONG_HINT = 0.6, 0.7
"""The scores from which a hint earns a second close look, and from which it is kept without one."""
FACE = 0.64
"""The mean of the quick and the close score that makes a face."""
SURE = 0.88
"""The close score from which a face may say which way is up."""
CERTAIN = 0.91
"""A turned face that is mistaken for upright scores less than this, so above it no turn is tried."""
CLOSE_LOOK, MIRRORED_LOOK = (96, 60), (128, 72)
"""Sides, in pixels, of a look and of the face in it: the cheapest pair that embeds as well as any."""
MARK_LOOKS = ((1, 0), (1.7, 0), (1, 1), (1, 2), (1, 3))
"""Zoom and quarter turns to try in a given box, which is often drawn around the whole head."""
MARK_TURN_PENALTY = 0.06
"""How much better a marked face must score on its side than upright, and twice that upside down."""
QUARTER = math.pi / 2


class Finder:
    def __init__(self, detector: Detector) -> None:
        self._detect = detector

    def find(self, photo: Pyramid) -> list[Detection]:
        faces = self._search(photo, 0)
        if turns := self._turns_to_upright(photo, faces):
            faces += self._search(photo, turns)
        return distinct(faces)

    def find_in(self, photo: Pyramid, box: Box) -> Detection:
        """The face that `box` marks, even a faint one; failing that, the box itself."""
        mark = assumed_in(box)
        looks = (self._close_look(photo, mark, turns * QUARTER, zoom=zoom) for zoom, turns in MARK_LOOKS)
        hint = max(
            (face for face in looks if face and face.score >= FAIR_HINT and same_face(mark, face)),
            key=lambda face: face.score + MARK_TURN_PENALTY * math.cos(face.roll),
            default=None,
        )
        return (self._settled(photo, hint, hint.roll) or hint) if hint else mark

    def _search(self, photo: Pyramid, turns: int) -> list[Detection]:
        grey = _is_grey(photo)
        hints = self._quick_look(photo, GREY_VIEW if grey else VIEW, turns, tint=grey)
        if photo.reach > CLOSE_UP_VIEW:
            hints += [
                coarse
                for coarse in self._quick_look(photo, CLOSE_UP_VIEW, turns)
                if coarse.side >= CLOSE_UP * photo.reach or not any(same_face(coarse, hint) for hint in hints)
            ]
        smallest = SMALLEST_FACE * photo.reach
        faces = []
        for hint in distinct(hints):
            face = self._confirmed(photo, hint) if hint.side >= 0.9 * smallest else None
            if face and face.side >= smallest:
                faces.append(face)
        return faces

    def _confirmed(self, photo: Pyramid, hint: Detection) -> Detection | None:
        """A blurred or half-hidden face gives a wrong tilt, or shows only from afar."""
        for angle in (hint.roll, 0) if hint.score >= FAIR_HINT else (hint.roll,):
            face = self._settled(photo, hint, angle)
            if face and face.score + hint.score >= 2 * FACE:
                return face
        return replace(hint, score=(hint.score + HINT) / 2) if hint.score >= STRONG_HINT else None

    def _turns_to_upright(self, photo: Pyramid, faces: list[Detection]) -> int:
        """Quarter turns by which the surest face lies clockwise, as in a print scanned on its side."""
        faces = sorted(faces, key=lambda face: -face.score)
        score = faces[0].score if faces else 0
        tries = [(face, turns) for face in faces[:1] if score < CERTAIN for turns in (1, 2, 3)]
        if score < SURE:
            for turns in (1, 3):  # An upside-down face is nearly always among `faces` already.
                tries += [(hint, turns) for hint in self._quick_look(photo, SIDEWAYS_VIEW, turns)[:2]]
        surest = _best(
            [*faces[:1], *(self._close_look(photo, face, turns * QUARTER) for face, turns in tries)]
        )
        return surest.turns if surest and surest.score >= SURE else 0

    def _quick_look(self, photo: Pyramid, view: int, turns: int, *, tint: bool = False) -> list[Detection]:
        pixels, frame = photo.turned_view(view, turns)
        if tint:
            pixels = cv2.transform(pixels, np.diag(GREY_TINT))
        return [hint.placed(frame) for hint in self._detect(pixels, HINT)]

    def _settled(self, photo: Pyramid, hint: Detection, angle: float) -> Detection | None:
        """The face at `hint`, seen at `angle` and then mirrored. The two looks' errors partly cancel."""
        face = self._close_look(photo, hint, angle)
        if face is None or face.score < FACE:
            return face
        mirrored = self._close_look(photo, face, face.roll, mirror=True)
        return face.averaged(mirrored) if mirrored else replace(face, score=(face.score + HINT) / 2)

    def _close_look(
        self, photo: Pyramid, near: Detection, angle: float, *, mirror: bool = False, zoom: float = 1
    ) -> Detection | None:
        crop, face_in_crop = MIRRORED_LOOK if mirror else CLOSE_LOOK
        frame = frame_around(near.centre, near.side / face_in_crop / zoom, angle, (crop, crop))
        pixels = photo.crop(frame, (crop, crop))
        for face in self._detect(cv2.flip(pixels, 1) if mirror else pixels, HINT):
            if math.dist(face.centre, (crop / 2, crop / 2)) < face_in_crop / 2:
                return (face.mirrored(crop) if mirror else face).placed(frame)
        return None


def _is_grey(photo: Pyramid) -> bool:
    pixels = photo.view(min(1, CLOSE_UP_VIEW / photo.reach))
    return bool((cv2.absdiff(pixels[..., 0], pixels[..., 2]) > GREY_SPREAD).mean() < 0.002)


def _best(faces: Iterable[Detection | None]) -> Detection | None:
    return max(filter(None, faces), key=lambda face: face.score, default=None)
