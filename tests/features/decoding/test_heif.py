"""FFmpeg's decode of a HEIC file's tiles must show what libheif shows."""

import io
import os
import re

import cv2
import numpy as np
import pillow_heif
import pytest

from facekin.features.decoding import heif
from facekin.features.decoding.decode import decode
from facekin.features.decoding.picture import as_rgb, turned

WHOLE = 10**9


@pytest.fixture
def by_tiles(monkeypatch):
    """Decodes, and fails if that fell back on libheif."""
    monkeypatch.setattr(heif, "as_rgb", lambda _: pytest.fail("libheif decoded it"))
    return decode


def assert_like_libheif(picture, data, tolerance):
    file = pillow_heif.open_heif(data)
    wanted = as_rgb(np.asarray(file))
    if not any(step[0] in ("irot", "imir") for step in file[file.primary_index]._c_image.transformations):
        wanted = turned(wanted, picture.orientation)
    assert picture.size == wanted.shape[1::-1]
    wanted = cv2.resize(wanted, picture.pixels.shape[1::-1], interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(wanted, picture.pixels).mean() < tolerance


def heic(image, **options):
    pillow_heif.from_pillow(image).save(file := io.BytesIO(), enc_params={"preset": "ultrafast"}, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tile_size": 128},
        {"chroma": 444},
        {"matrix_coefficients": 1, "full_range_flag": 0, "color_primaries": 1, "transfer_characteristics": 1},
    ],
    ids=str,
)
def test_tiles_whole_and_halved(portrait, by_tiles, options):
    data = heic(portrait.crop((0, 0, 300, 200)), quality=80, **options)
    assert_like_libheif(by_tiles(data, WHOLE), data, 1)
    halved = by_tiles(data, 150 * 100)
    assert halved.pixels.shape == (100, 150, 3)
    assert_like_libheif(halved, data, 2)


@pytest.mark.parametrize("code", range(1, 9))
def test_each_turn_and_mirror(portrait, by_tiles, code):
    image = portrait.crop((0, 0, 192, 128))
    image.getexif()[274] = code
    data = heic(image, exif=image.getexif().tobytes())
    assert_like_libheif(by_tiles(data, WHOLE), data, 1)


def test_ten_bits(portrait, by_tiles):
    deep = np.asarray(portrait.crop((0, 0, 128, 128)), np.uint16) * 257
    pillow_heif.from_bytes("RGB;16", (128, 128), deep.tobytes()).save(file := io.BytesIO(), quality=80)
    assert_like_libheif(by_tiles(file.getvalue(), WHOLE), file.getvalue(), 1.5)


def test_a_file_cut_short_is_not_passed_off_as_whole(portrait):
    data = heic(portrait, tile_size=128)
    assert decode(data[: len(data) * 3 // 4], WHOLE).flags == ("truncated",)
    assert decode(data, WHOLE).flags == ()


def test_every_real_sample(shared_data, by_tiles):
    paths = [path for path in shared_data.glob("*/*.[hH][eE][iI]*") if not re.search("grey|200mp", path.name)]
    assert len(paths) >= 4
    for path in paths + [*shared_data.glob("*/*200mp*")] * bool(os.environ.get("CI")):  # libheif needs 1 GB.
        assert_like_libheif(by_tiles(path.read_bytes(), 1_400_000), path.read_bytes(), 1)
