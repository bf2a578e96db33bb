"""Faces that a single upright look at a reduced photo would lose."""

import pytest
from PIL import Image


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_print_beside_an_upright_one(measurer, encoded, portrait, reference, cosine, angle):
    page = Image.new("RGB", (1200, 700), "white")
    page.paste(portrait, (40, 90))
    page.paste(portrait.rotate(angle), (640, 90))
    faces = measurer.measure(encoded(page, quality=92)).faces
    assert [cosine(face.embedding, reference.embedding) > 0.9 for face in faces] == [True, True]


@pytest.mark.parametrize(("size", "side"), [((4032, 3024), 46), ((8064, 6048), 56)])
def test_the_small_faces_of_a_large_group_photo(measurer, encoded, portrait, reference, cosine, size, side):
    head = portrait.crop((120, 10, 330, 260))
    head = head.resize((head.width * side // 100, head.height * side // 100), Image.Resampling.LANCZOS)
    photo = Image.new("RGB", size, (120, 130, 120))
    for place in range(24):
        photo.paste(head, (900 + place % 12 * 170, 1500 + place // 12 * 150))
    faces = measurer.measure(encoded(photo, quality=90)).faces
    assert len(faces) == 24
    assert min(cosine(face.embedding, reference.embedding) for face in faces) > 0.7


MISREAD = pytest.param(-35, marks=pytest.mark.xfail(reason="still misread, with a high score", strict=True))


@pytest.mark.parametrize("angle", [-60, -52, -45, MISREAD, 35, 45, 52, 60])
def test_a_tilted_face_embeds_as_it_does_upright(measurer, encoded, portrait, reference, cosine, angle):
    tilted = portrait.rotate(angle, Image.Resampling.BICUBIC, expand=True)
    (face,) = measurer.measure(encoded(tilted, quality=92)).faces
    assert cosine(face.embedding, reference.embedding) > 0.9
