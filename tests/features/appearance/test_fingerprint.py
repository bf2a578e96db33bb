"""Knowing one picture in several files."""

import numpy as np
import pytest
from PIL import Image, ImageEnhance

from facekin.features.appearance.fingerprint import candidate_pairs, match
from facekin.features.decoding.picture import turned


@pytest.fixture(scope="module")
def described(measurer, encoded):
    return lambda image, *kind, **options: measurer.measure(encoded(image, *kind, **options), lambda _: True)


@pytest.fixture(scope="module")
def picture(portrait):
    return portrait.crop((0, 0, 512, 384)).resize((1203, 902), Image.Resampling.BICUBIC)


def test_the_pixel_digest_survives_new_tags_but_not_a_turn_or_a_retouch(described, picture):
    tags, retouched = Image.Exif(), picture.copy()
    tags[272] = "Camera"
    digest = described(picture).pixel_digest
    assert described(picture, exif=tags).pixel_digest == digest
    tags[274] = 3
    retouched.paste("white", (600, 800, 604, 804))
    assert digest not in (described(picture, exif=tags).pixel_digest, described(retouched).pixel_digest)


def test_known_pixels_are_not_searched_for_faces(measurer, encoded, picture):
    data, asked = encoded(picture), []
    whole, spared = measurer.measure(data), measurer.measure(data, lambda digest: not asked.append(digest))
    assert (len(whole.faces), spared.faces, asked) == (1, (), [whole.pixel_digest])
    assert spared.fingerprint == whole.fingerprint


@pytest.mark.parametrize("code", range(1, 9))
def test_a_smaller_recompressed_turned_copy_is_found_among_others(described, picture, code):
    copy = Image.fromarray(turned(np.asarray(picture.resize((701, 526))), code))
    noise = np.random.default_rng(code).integers(0, 256, (5, 9, 12, 3), np.uint8)
    images = [picture, *(Image.fromarray(each).resize((400, 300)) for each in noise), copy]
    prints = [described(image, quality=55).fingerprint for image in images]
    assert list(candidate_pairs(prints, [6])) == [(6, 0)]
    found = match(prints[0], prints[6])
    assert (found.orientation, found.is_copy) == (code, True)


def test_an_edit_matches_loosely_and_the_next_frame_of_a_burst_is_no_copy(described, picture):
    original = described(picture).fingerprint
    assert match(original, described(ImageEnhance.Brightness(picture).enhance(1.15)).fingerprint)
    shaken, nodding = (
        picture.transform(picture.size, Image.Transform.AFFINE, (1, 0, 12, 0, 1, 0)),
        picture.copy(),
    )
    nodding.paste(picture.crop((420, 150, 630, 410)), (420, 160))
    for frame in (shaken, nodding):
        found = match(original, described(frame).fingerprint)
        assert not (found and found.is_copy)


def test_blank_pictures_match_nothing(described):
    blank = described(Image.new("RGB", (64, 48), "grey")).fingerprint
    assert match(blank, blank) is None
