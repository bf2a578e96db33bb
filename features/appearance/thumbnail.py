"""The small picture of a face that the review page shows."""

import math

import numpy as np
import simplejpeg

from facekin.features.decoding.pyramid import Pyramid, frame_around
from facekin.features.detection.detections import Detection

SIDE = 128
QUALITY = 80
MARGIN = 1.7
"""The thumbnail's side in sides of the face: the whole head."""


def thumbnail(photo: Pyramid, face: Detection) -> bytes:
    """A square JPEG from inside the photo, turned upright if the face lies on its side."""
    side = min(MARGIN * face.side, *photo.size)
    centre = face.centre.clip(side / 2, np.array(photo.size) - side / 2)
    frame = frame_around(centre, side / SIDE, face.turns * math.pi / 2, (SIDE, SIDE))
    pixels = photo.crop(frame, (SIDE, SIDE), extend=True)
    return bytes(simplejpeg.encode_jpeg(pixels, QUALITY, colorsubsampling="420"))
