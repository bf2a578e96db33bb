"""The small picture of a face that the review page shows."""

import math

import simplejpeg

from features.detections import Detection
from features.pyramid import Pyramid, frame_around

SIDE = 128
QUALITY = 80
MARGIN = 1.7
"""The thumbnail's side in sides of the face: the whole head."""


def thumbnail(photo: Pyramid, face: Detection) -> bytes:
    """A square JPEG, turned upright if the face lies on its side."""
    frame = frame_around(face.centre, MARGIN * face.side / SIDE, face.turns * math.pi / 2, (SIDE, SIDE))
    pixels = photo.crop(frame, (SIDE, SIDE), extend=True)
    return bytes(simplejpeg.encode_jpeg(pixels, QUALITY, colorsubsampling="420"))
