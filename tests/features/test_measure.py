"""The real networks, on a real face."""

import gc
import io
import math
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.dng import dng
from facekin.features.errors import UnreadablePhotoError


def pasted(portrait, size, scale, corner):
    image = Image.new("RGB", size, (120, 130, 140))
    image.paste(portrait.resize((round(512 * scale),) * 2), corner)
    return image


def test_a_portrait(measurer, portrait, encoded, reference, is_portrait_face):
    photo = measurer.measure(encoded(portrait, "PNG"))
    (face,) = photo.faces
    assert is_portrait_face(face.box)
    assert face.score > 0.9
    assert face.embedding.shape == (128,)
    assert np.linalg.norm(face.embedding) > 8
    assert np.array_equal(face.embedding, reference.embedding)
    assert (face.clothing.sum(), photo.backdrop.sum()) == pytest.approx((1, 1), abs=1e-4)
    assert np.isfinite(face.attributes).all()
    assert len(measurer.measure(face.thumbnail).faces) == 1


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "TIFF", "HEIF", "AVIF", "DNG"])
def test_every_format_gives_the_same_face(measurer, portrait, encoded, reference, cosine, kind):
    (face,) = measurer.measure(dng(portrait) if kind == "DNG" else encoded(portrait, kind)).faces
    assert cosine(face.embedding, reference.embedding) > 0.85


@pytest.mark.parametrize(
    ("size", "scale", "corner"),
    [
        pytest.param((1600, 1200), 24 / 91, (1300, 900), id="24 px in 1600"),
        pytest.param((4000, 3000), 60 / 91, (100, 2000), id="the same at 12 MP"),
        pytest.param((1200, 1500), 11, (-1850, -550), id="close-up"),
        pytest.param((40_000, 1200), 1.5, (38_000, 300), id="panorama"),
    ],
)
def test_faces_of_every_size(
    measurer, portrait, encoded, reference, cosine, is_portrait_face, size, scale, corner
):
    photo = measurer.measure(encoded(pasted(portrait, size, scale, corner), quality=90))
    (face,) = photo.faces
    assert (photo.width, photo.height) == size
    assert is_portrait_face(face.box, scale, corner)
    assert cosine(face.embedding, reference.embedding) > 0.6


@pytest.mark.parametrize("shift", range(4))
def test_small_faces_in_black_and_white(measurer, portrait, encoded, is_portrait_face, shift):
    corner = 1300 + 3 * shift, 800 + 5 * shift
    (face,) = measurer.measure(encoded(pasted(portrait, (1600, 1200), 26 / 91, corner).convert("L"))).faces
    assert is_portrait_face(face.box, 26 / 91, corner)


def test_200_megapixels(measurer, portrait, encoded, is_portrait_face):
    image = Image.new("L", (16_320, 12_240), 128)
    image.paste(portrait.convert("L").resize((2048, 2048)), (14_000, 9000))
    (face,) = measurer.measure(encoded(image)).faces
    assert is_portrait_face(face.box, 4, (14_000, 9000))


@pytest.mark.parametrize("size", [(1, 1), (10, 13), (3000, 1), (2, 900), (640, 480)])
def test_tiny_thin_and_blank_images_have_no_faces(measurer, encoded, size):
    photo = measurer.measure(encoded(Image.new("RGB", size, "teal"), "PNG"))
    assert ((photo.width, photo.height), photo.faces) == (size, ())
    assert photo.backdrop.sum() == pytest.approx(1)


@pytest.mark.parametrize("angle", [90, 180, 270, 35])
def test_a_scan_lying_sideways_yields_its_face(measurer, portrait, encoded, reference, cosine, angle):
    image = pasted(portrait, (900, 700), 1, (200, 100)).rotate(angle, Image.Resampling.BICUBIC, expand=True)
    (face,) = measurer.measure(encoded(image)).faces
    assert cosine(face.embedding, reference.embedding) > 0.85
    assert np.sqrt(face.clothing * reference.clothing).sum() > 0.95


def test_a_truncated_jpeg_yields_the_faces_that_are_there(measurer, portrait, encoded, is_portrait_face):
    data = encoded(portrait)
    assert is_portrait_face(measurer.measure(data[: len(data) // 2]).faces[0].box)


def test_a_crowd_is_found_whole_from_left_to_right(measurer, portrait, encoded):
    head = np.asarray(portrait.crop((140, 20, 310, 220)).resize((85, 100)))
    faces = measurer.measure(encoded(Image.fromarray(np.tile(head, (5, 8, 1))))).faces
    assert len(faces) == 40
    assert [face.box for face in faces] == sorted(face.box for face in faces)


def test_clothing_follows_the_torso_and_not_the_background(measurer, portrait, encoded, reference):
    def likeness(painted):
        image = portrait.copy()
        ImageDraw.Draw(image).rectangle(painted, "blue")
        return np.sqrt(measurer.measure(encoded(image)).faces[0].clothing * reference.clothing).sum()

    assert likeness((60, 200, 380, 512)) < 0.4
    assert likeness((380, 0, 512, 512)) > 0.98


def test_what_is_out_of_frame_is_unknown(measurer, portrait, encoded):
    (face,) = measurer.measure(encoded(portrait.crop((100, 60, 350, 200)))).faces
    assert (face.clothing, face.attributes) == (None, None)


def test_a_thumbnail_at_the_edge_shows_only_the_photo(measurer, portrait, encoded):
    image = portrait.crop((175, 0, 512, 512))
    ImageDraw.Draw(image).line((0, 0, 0, 512), "lime", 3)
    (face,) = measurer.measure(encoded(image, "PNG")).faces
    red, green, _ = np.asarray(Image.open(io.BytesIO(face.thumbnail)), int).T
    assert 0 < (green - red > 60).mean() < 0.03


def test_a_marked_box_is_kept_and_aligned_on_the_face_in_it(measurer, portrait, encoded, reference, cosine):
    boxes = [(150, 20, 150, 180), (20, 420, 60, 60)]
    face, nothing = measurer.measure_boxes(encoded(portrait), boxes)
    assert [face.box, nothing.box] == boxes
    assert cosine(face.embedding, reference.embedding) > 0.9
    assert nothing.score == 0
    assert Image.open(io.BytesIO(nothing.thumbnail)).size == (128, 128)


@pytest.mark.parametrize("box", [(600, 0, 50, 50), (10, 10, 0, 5), (math.nan, 0, 9, 9)])
def test_a_box_off_the_photo_is_refused(measurer, portrait, encoded, box):
    with pytest.raises(UnreadablePhotoError, match="outside the photo"):
        measurer.measure_boxes(encoded(portrait), [box])


@pytest.mark.parametrize("xmp", [b"", b"<x:xmpmeta><broken"])
@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "HEIF"])
def test_no_pixels_wait_for_the_garbage_collector(measurer, portrait, encoded, kind, xmp):
    data = encoded(portrait, kind, xmp=xmp)
    measurer.measure(data)
    gc.disable()
    tracemalloc.start()
    try:
        measurer.measure(data)
        assert tracemalloc.get_traced_memory()[0] < 100_000
    finally:
        tracemalloc.stop()
        gc.enable()


def test_different_people_embed_apart(measurer, shared_data, cosine):
    folders = [f for f in sorted((shared_data / "lfw1500").iterdir()) if f.is_dir()][:8]

    def central(path):
        faces = measurer.measure(path.read_bytes()).faces
        return min(faces, key=lambda face: abs(face.box[0] + face.box[2] / 2 - 125)).embedding

    pairs = [[central(path) for path in sorted(folder.iterdir())[:2]] for folder in folders]
    similar = np.array([[cosine(a, b) for _, b in pairs] for a, _ in pairs])
    assert similar.argmax(axis=1).tolist() == list(range(8))


def test_the_modules_that_a_parent_process_uses_import_nothing_heavy():
    code = (
        "import sys, facekin.features.models.files, facekin.features.decoding.formats;"
        "import facekin.features.metadata.location, facekin.features.records;"
        "print([name for name in ('numpy', 'PIL', 'onnxruntime', 'torch') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
