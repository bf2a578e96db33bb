"""Fixtures for the whole suite: the real networks, and photos made from a real face."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
# Child processes import the tests' own faulty workers, which no install holds.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """The folder with YuNet, SFace and DINOv2. The user's own model cache is left alone."""
    from scripts.fetch_test_models import fetch

    with pytest.MonkeyPatch.context() as patch:
        if not os.environ.get("FACEKIN_CACHE"):
            patch.setenv("FACEKIN_CACHE", str(tmp_path_factory.mktemp("model-cache")))
        yield fetch().resolve()


@pytest.fixture(scope="session")
def measurer(models):
    from facekin.features.measure import Measurer
    from facekin.features.models.face_model import FaceModel

    return Measurer(FaceModel(folder=models))


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs ../shared/data")
    return folder


@pytest.fixture(scope="session")
def portrait():
    """A public-domain NASA portrait, 512 px square; the face is at about (178, 62, 91, 114)."""
    import skimage.data
    from PIL import Image

    return Image.fromarray(skimage.data.astronaut())


@pytest.fixture(scope="session")
def make_photo(portrait):
    """Writes the portrait, `faces` times in a row, in the format that the path's suffix names."""
    import numpy as np
    import pillow_heif
    from PIL import ExifTags, Image

    pillow_heif.register_heif_opener()
    # Each undoes the turn that its EXIF code asks for, so the photo is upright once that is applied.
    turn = Image.Transpose
    stored = {
        2: turn.FLIP_LEFT_RIGHT,
        3: turn.ROTATE_180,
        4: turn.FLIP_TOP_BOTTOM,
        5: turn.TRANSPOSE,
        6: turn.ROTATE_90,
        7: turn.TRANSVERSE,
        8: turn.ROTATE_270,
    }

    def make(path, faces=1, taken_at=None, camera=None, orientation=1, seed=0, size=(640, 480)):
        colours = np.random.default_rng(seed).integers(60, 200, (3, 4, 3), np.uint8)
        image = Image.fromarray(colours).resize(size, Image.Resampling.BILINEAR)
        for place in range(faces):
            width = min(size[0] // faces, size[1] * 3 // 5)
            figure = portrait.crop((96, 0, 352, 400)).resize((width, width * 400 // 256))
            image.paste(figure, (place * (size[0] // faces), size[1] - figure.height))
        exif = Image.Exif()
        if taken_at:
            text = taken_at if isinstance(taken_at, str) else f"{taken_at:%Y:%m:%d %H:%M:%S}"
            exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = text
        if camera:
            exif[ExifTags.Base.Model] = camera
        if orientation != 1:
            exif[ExifTags.Base.Orientation] = orientation
            image = image.transpose(stored[orientation])
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        image.save(path, exif=exif.tobytes())
        return path

    return make


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, with the shared data at hand, a test that is skipped for lack of it fails."""
    report = yield
    lacking = report.skipped and "shared/data" in str(report.longrepr)
    if lacking and os.environ.get("CI") and (ROOT.parent / "shared" / "data").is_dir():
        report.outcome = "failed"
    return report
