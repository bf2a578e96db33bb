"""The small picture of a head and upper body from which a person's appearance is described."""

import math

import numpy as np
import simplejpeg

from facekin.features.decoding.pyramid import Pyramid, frame_around
from facekin.features.detection.detections import Detection

FIGURE_VERSION = 1
SIZE = 84, 126
"""Width and height in pixels: 6 by 9 of the network's patches. Three times the area gains next to nothing."""
ACROSS, ABOVE = 2.4, 0.9
"""The figure's width, and its reach above the face's centre, in sides of the face."""
QUALITY = 85


def figure(photo: Pyramid, face: Detection) -> bytes:
    """A JPEG of `SIZE`, turned by quarter turns only, since a body does not tilt with its head."""
    step = ACROSS * face.side / SIZE[0]
    angle = face.turns * math.pi / 2
    down = np.array([-math.sin(angle), math.cos(angle)])
    centre = face.centre + down * (step * SIZE[1] / 2 - ABOVE * face.side)
    pixels = photo.crop(frame_around(centre, step, angle, SIZE), SIZE)
    return bytes(simplejpeg.encode_jpeg(pixels, QUALITY, colorsubsampling="420"))
