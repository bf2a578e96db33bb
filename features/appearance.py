"""What is around a face: clothing, hair and head, and a thumbnail."""

import math
from collections.abc import Sequence

import numpy as np
import simplejpeg

from features.arrays import Floats
from features.colours import histogram
from features.detections import Detection
from features.pyramid import Pyramid, frame_around

THUMBNAIL = 128


def clothing(photo: Pyramid, face: Detection, faces: Sequence[Detection]) -> Floats | None:
    frame = frame_around(face.centre + np.array([0, 1.6 * face.side]), face.side / 12, 0, (20, 20))
    return histogram(photo.crop(frame, (20, 20)), np.ones(400, np.float32), 3, 5)


def head(photo: Pyramid, face: Detection, faces: Sequence[Detection]) -> Floats | None:
    frame = frame_around(face.centre - [0, 0.5 * face.side], face.side / 12, 0, (12, 6))
    return histogram(photo.crop(frame, (12, 6)), np.ones(72, np.float32), 4, 3)


def thumbnail(photo: Pyramid, face: Detection) -> bytes:
    size = THUMBNAIL, THUMBNAIL
    upright = round(face.roll / (math.pi / 2)) * math.pi / 2
    frame = frame_around(face.centre, 1.7 * face.side / THUMBNAIL, upright, size)
    return bytes(simplejpeg.encode_jpeg(photo.crop(frame, size, extend=True), 80, colorsubsampling="420"))
