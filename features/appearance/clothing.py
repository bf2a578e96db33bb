"""The colours of the torso below a face."""

import math
from collections.abc import Sequence

import numpy as np

from facekin.features.appearance.colours import histogram
from facekin.features.arrays import Floats
from facekin.features.decoding.pyramid import Pyramid, frame_around, to_photo
from facekin.features.detection.detections import Detection, Points

# Lengths are in sides of the face, from its centre, along its own tilt.
WIDTH, TOP, BOTTOM = 2.5, 0.75, 3.25
CHEST, SPREAD = 1.7, (0.6, 0.8)
"""The centre and deviations of the bell that says how likely a point is to be on the torso."""
HEAD_REACH = 0.7
"""How far from its centre another face hides the torso, with its hair."""
IN_FRONT = 0.6
"""A person whose face is at least this share as large may stand in front; a smaller one is behind."""
VISIBLE = 0.15
"""With less of the torso in sight than this, the clothing is unknown."""
SAMPLES = 24
"""Points along each side."""
SHADES = 3
"""Few, since shadows and folds change the lightness of one garment a great deal."""

_GRID = np.dstack(np.meshgrid(*[np.arange(SAMPLES) + 0.5] * 2)).reshape(-1, 2)


def clothing(photo: Pyramid, face: Detection, faces: Sequence[Detection]) -> Floats | None:
    """A histogram of the torso, less the other `faces`' people and what is out of frame. None if hidden."""
    others = [
        other
        for other in faces
        if 0 < math.dist(other.centre, face.centre) < BOTTOM * (other.side + face.side)
    ]
    size = SAMPLES, SAMPLES
    centre = face.centre + face.axes[1] * face.side * (TOP + BOTTOM) / 2
    frame = frame_around(centre, face.side * WIDTH / SAMPLES, face.roll, size)
    points = to_photo(frame, _GRID).T.copy()
    (x, y), (width, height) = points, photo.size
    own = _on_torso(*_relative(points, face))
    seen, claims = (x >= 0) & (y >= 0) & (x < width) & (y < height), own
    for other in others:
        across, down = _relative(points, other)
        seen &= np.maximum(abs(across), abs(down)) > HEAD_REACH
        if other.side >= IN_FRONT * face.side:
            claims = claims + _on_torso(across, down)
    weights = own * seen * own / claims
    if weights.sum() < VISIBLE * own.sum():
        return None
    return histogram(photo.crop(frame, size, extend=True), weights.astype(np.float32), SHADES)


def _relative(points: Points, face: Detection) -> Points:
    """Points (2, n) from the face's centre, along its axes, in its sides."""
    return face.axes / face.side @ (points - face.centre[:, None])


def _on_torso(across: Points, down: Points) -> Points:
    """How likely each of those points is to be on the torso, from 0 to 1."""
    likelihood: Points = np.exp(-0.5 * ((across / SPREAD[0]) ** 2 + ((down - CHEST) / SPREAD[1]) ** 2))
    return likelihood
