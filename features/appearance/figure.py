"""The small picture of a head and upper body from which a person's appearance is described."""

import math

import numpy as np
import simplejpeg

from facekin.features.decoding.pyramid import Pyramid, frame_around
from facekin.features.detection.detections import Detection
from facekin.features.models.dinov2 import ABOVE, ACROSS, SIZE

FIGURE_VERSION = 1
QUALITY = 85


def figure(photo: Pyramid, face: Detection) -> bytes:
    """A JPEG of `SIZE`, turned by quarter turns only, since a body does not tilt with its head."""
    step = ACROSS * face.side / SIZE[0]
    angle = face.turns * math.pi / 2
    down = np.array([-math.sin(angle), math.cos(angle)])
    centre = face.centre + down * (step * SIZE[1] / 2 - ABOVE * face.side)
    pixels = photo.crop(frame_around(centre, step, angle, SIZE), SIZE)
    return bytes(simplejpeg.encode_jpeg(pixels, QUALITY, colorsubsampling="420"))
