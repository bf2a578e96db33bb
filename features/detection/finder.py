"""Finding faces of every size and tilt: a quick look at the whole photo, then a close look at each hint."""

import math
from collections.abc import Sequence

import cv2

from facekin.features.decoding.pyramid import Pyramid
from facekin.features.detection.crowds import crowd_faces
from facekin.features.detection.detections import Detection, apart_from, assumed_in, distinct, same_face
from facekin.features.detection.looks import FAIR_HINT, HINT, QUARTER, Detector, Looks
from facekin.features.detection.turned import SURE, turned_faces
from facekin.features.records import Box

VIEW = 800
"""The longer side of the quick look. YuNet knows faces of 10 to 300 px; 24 px in 1600 is 12 px here."""
HASTY_VIEW = 576
"""For the frames of a video between those that get a thorough search."""
GREY_VIEW = 1280
"""A grey photo is searched larger: YuNet knows small faces largely by their colour."""
GREY_SPREAD = 10
"""In a grey photo no pixel's red and blue differ by more than this, but for noise and specks."""
CLOSE_UP_VIEW = 160
"""A second view, in which a face that fills the photo is within that range."""
CLOSE_UP = 0.15
"""The share of the photo's side from which that view may overrule the first, which places faces better."""
SMALLEST_FACE, SMALLEST_SHARE = 40, 20 / 1600
"""The side of the smallest face kept: in pixels of the original or, if less, as a share of its side."""
TRACE_SIDE, HINT_SIDE = 5, 12
"""Pixels in a view from which a face leaves a trace, and from which it reliably gives a hint."""
MARK_LOOKS = ((1, 0), (1.7, 0), (1, 1), (1, 2), (1, 3))
"""Zoom and quarter turns to try in a marked box, which is often drawn around the whole head."""
MARK_TURN_PENALTY = 0.06
"""How much better a marked face must score on its side than upright, and twice that upside down."""


class Finder:
    def __init__(self, detector: Detector) -> None:
        self._detect = detector

    def find(self, photo: Pyramid, *, thorough: bool = True) -> list[Detection]:
        """Every face in the photo, best first. Unless `thorough`, tiny and turned ones may be missed."""
        looks = Looks(self._detect, photo)
        faces, traces = _search(looks, 0, VIEW if thorough else HASTY_VIEW)
        turned = turned_faces(looks, faces, traces if thorough else None)
        # One turned face suggests a print on its side, whose fainter faces need a search of their own.
        for turns in sorted({face.turns for face in turned} - {0}):
            turned += [face for face in _search(looks, turns, VIEW)[0] if face.turns == turns]
        return distinct(faces + [face for face in turned if face.side >= _smallest(photo)])

    def find_in(self, photo: Pyramid, box: Box) -> Detection:
        """The face that `box` marks, even a faint one; failing that, the box itself."""
        looks, mark = Looks(self._detect, photo), assumed_in(box)
        seen = (looks.close(mark, turns * QUARTER, zoom=zoom) for zoom, turns in MARK_LOOKS)
        hint = max(
            (face for face in seen if face and face.score >= FAIR_HINT and same_face(mark, face)),
            key=lambda face: face.score + MARK_TURN_PENALTY * math.cos(face.roll),
            default=None,
        )
        return (looks.settled(hint, hint.roll) or hint) if hint else mark


def _search(looks: Looks, turns: int, view: int) -> tuple[list[Detection], list[Detection]]:
    """The faces that are upright after so many quarter turns, and the traces of any others."""
    reach, smallest, grey = looks.photo.reach, _smallest(looks.photo), _is_grey(looks.photo)
    view = max(view * GREY_VIEW // VIEW if grey else view, round(reach * TRACE_SIDE / SMALLEST_FACE))
    traces = looks.quick(view, turns, tint=grey)
    hints = _hints(traces)
    small_and_clear = reach <= 2 * CLOSE_UP_VIEW and any(hint.score >= SURE for hint in hints)
    if reach > CLOSE_UP_VIEW and not small_and_clear:
        coarse = looks.quick(CLOSE_UP_VIEW, turns)
        unseen = [
            hint for hint in _hints(coarse) if hint.side >= CLOSE_UP * reach or apart_from([hint], hints)
        ]
        hints, traces = hints + unseen, traces + coarse
    if smallest < SMALLEST_SHARE * reach and not turns:
        crowd = crowd_faces(looks, traces, smallest, HINT_SIDE * reach / VIEW)
        hints = crowd + apart_from(hints, crowd)
    faces = (looks.confirmed(hint) for hint in distinct(hints) if hint.side >= 0.9 * smallest)
    return [face for face in faces if face and face.side >= smallest], [
        t for t in traces if t.side >= smallest
    ]


def _hints(traces: Sequence[Detection]) -> list[Detection]:
    return [trace for trace in traces if trace.score >= HINT]


def _smallest(photo: Pyramid) -> float:
    """The side of the smallest face to keep, in the photo's pixels."""
    return min(SMALLEST_FACE, SMALLEST_SHARE * photo.reach)


def _is_grey(photo: Pyramid) -> bool:
    """Whether the photo is black and white."""
    pixels = photo.view(min(1, CLOSE_UP_VIEW / photo.reach))
    return bool((cv2.absdiff(pixels[..., 0], pixels[..., 2]) > GREY_SPREAD).mean() < 0.002)
