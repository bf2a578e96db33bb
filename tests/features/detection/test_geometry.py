import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facekin.features.decoding.pyramid import Pyramid, frame_around, to_photo
from facekin.features.detection.detections import TEMPLATE, Detection, assumed_in, distinct

ANGLES, STEPS = st.floats(-3.1, 3.1), st.floats(0.5, 6)


@settings(derandomize=True)
@given(ANGLES, STEPS)
def test_alignment_recovers_any_turn_and_scale(angle, step):
    frame = frame_around(np.array([300.0, 200]), step, angle, (112, 112))
    face = Detection((0, 0, 1, 1), to_photo(frame, TEMPLATE), 1)
    assert face.aligned() == pytest.approx(frame, abs=1e-6)
    assert abs(math.remainder(face.roll - angle, math.tau)) < 0.01


@settings(derandomize=True, deadline=None, max_examples=40)
@given(ANGLES, STEPS, st.sampled_from([1, 2, 4]))
def test_a_crop_shows_a_spot_where_its_frame_says(angle, step, reduction):
    pixels = np.zeros((401, 603, 3), np.uint8)
    pixels[192:208, 304:320] = 255
    spot = np.array([312, 200]) * reduction
    frame = frame_around(spot + 5, step * reduction, angle, (96, 96))
    crop = Pyramid(pixels, (603 * reduction, 401 * reduction)).crop(frame, (96, 96))[..., 0]
    centre = (np.indices(crop.shape)[::-1] * crop).sum(axis=(1, 2)) / crop.sum() + 0.5
    assert to_photo(frame, centre) == pytest.approx(spot, abs=0.2 * reduction * max(1, step))


def test_of_two_boxes_on_one_face_the_better_stays():
    marks = assumed_in((0, 0, 10, 10)).landmarks
    boxes = [(0, 0, 100, 100), (20, 20, 60, 60), (90, 0, 100, 100)]
    faces = [Detection(box, marks, score) for box, score in zip(boxes, (0.7, 0.9, 0.8), strict=True)]
    assert [face.score for face in distinct(faces)] == [0.9, 0.8]
