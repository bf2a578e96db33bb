import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facekin.pipeline.evaluation.labels import locate, match, read_labels
from refine.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
        return read_labels(tmp_path / "labels.csv")

    return read


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("photo,x,y,w,h,person\n1.jpg,10,20,30,40.5,Al", [10, 20, 30, 40.5]),
        (
            "Heads\n\nImage;XMin;YMin;Width;Height;Identity ID\n1.jpg;10;20;30;40,5;7\n;;;;;",
            [10, 20, 30, 40.5],
        ),
        ("name,file,x1,y1,x2,y2\nAl,1.jpg,10,20,40,60", [10, 20, 30, 40]),
        ("photo,person,left_eye_x,left_eye_y,right_eye_x,right_eye_y\n1.jpg,Al,10,20,30,22", [20, 21]),
        ("photo\tperson\tx\ty\n1.jpg\tAl\t10\t20", [10, 20]),
    ],
)
def test_each_layout(read, text, place):
    labels = read(text)
    assert (labels.photo, labels.truth.tolist(), labels.place.tolist()) == (["1.jpg"], [0], [place])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("photo,person\n1.jpg,Al", "no columns x, y, w, h"),
        ("photo,person,x,y,w\n1.jpg,Al,5,5,5", "no columns x, y, w, h"),
        ("photo,x,y\n1.jpg,5,5", "no column person"),
        ("photo,person,x,y\n1.jpg,Al,5,", r"row 1 \(line 2\), column y"),
        ("photo,person,x,y\n,Al,5,5", "names no photo"),
        ("photo,person,x,y\n1.jpg,Al,0.5,0.25", "fractions"),
        ("photo,person,x1,y1,x2,y2\n1.jpg,Al,50,50,20,70", "column x2: '20' leaves the box empty"),
        ("photo,person,x,y\n", "no label"),
    ],
)
def test_bad_labels_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_photos_are_found_by_any_unambiguous_part_of_their_path(read):
    paths = ["a/1.jpg", "b/1.jpg", "b/Zoe\u0308.JPG", "c/77.png"]
    names = {"a/1.jpg": 0, "B\\1.JPG": 1, "zoë.jpg": 2, "77": 3, "C:\\all\\a\\1.jpg": 0, "d/1.jpg": -1}
    labels = read("photo,person,x,y\n" + "".join(f"{name},Al,5,5\n" for name in names))
    assert locate(labels, paths).tolist() == list(names.values())
    with pytest.raises(InputError, match=r"could be a/1\.jpg or b/1\.jpg"):
        locate(read("photo,person,x,y\n1.jpg,Al,5,5"), paths)


FACES = np.array([[100.0, 100, 50, 60], [140, 110, 50, 60], [400, 100, 10, 12]])


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ([[142, 112, 50, 60], [98, 100, 50, 60], [0, 0, 50, 60]], [1, 0, -1]),
        ([[70, 50, 100, 120]], [0]),  # a head, of which the face is a quarter
        ([[350, 50, 100, 120]], [-1]),  # a head in front of a far smaller face
        ([[145, 135], [165, 135], [300, 300]], [0, 1, -1]),  # the first point is in both boxes
        ([[110, 120], [124, 128]], [-1, 0]),
    ],
)
def test_matching_worked_by_hand(place, expected):
    assert match(np.array(place, float), FACES).tolist() == expected
    assert match(np.array(place, float), FACES[:0]).tolist() == [-1] * len(place)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(*[st.integers(1, 30)] * 4), min_size=1, max_size=6, unique=True))
def test_boxes_match_themselves_in_any_order(boxes):
    boxes = np.array(boxes, float)
    assert match(boxes[::-1], boxes).tolist() == list(range(len(boxes)))[::-1]
