import io

import numpy as np
import pytest

from facekin.features.detection.detections import overlap


@pytest.fixture(scope="session")
def encoded():
    """An image as the bytes of a file."""
    import pillow_heif

    pillow_heif.register_heif_opener()

    def encode(image, kind="JPEG", **options):
        image.save(file := io.BytesIO(), kind, **options)
        return file.getvalue()

    return encode


@pytest.fixture(scope="session")
def cosine():
    return lambda a, b: float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))


@pytest.fixture(scope="session")
def is_portrait_face():
    """Whether a box is the portrait's face, once the portrait is scaled and pasted at `corner`."""

    def check(box, scale=1, corner=(0, 0)):
        true = np.array([178, 62, 91, 114.0]) * scale + [*corner, 0, 0]
        return overlap(true, box) > 0.6

    return check


@pytest.fixture(scope="session")
def reference(measurer, portrait, encoded):
    """The portrait's face, measured from a lossless file."""
    return measurer.measure(encoded(portrait, "PNG")).faces[0]
