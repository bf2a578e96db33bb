"""MTCNN and FaceNet on the CASIA-WebFace weights, in a process of their own as in a scan."""

import importlib.util
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from facekin.features.errors import ModelError
from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import VGGFACE2
from facekin.pipeline.areas import Area
from facekin.pipeline.scan.examine import Examiner

pytestmark = [
    pytest.mark.extras,
    pytest.mark.skipif(not importlib.util.find_spec("facenet_pytorch"), reason="needs the facenet extra"),
]
ROOT = Path(__file__).resolve().parents[3]


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, check=True)


@pytest.fixture(scope="module")
def weights(models):
    path = models / "casia-webface.pt"
    return path if path.is_file() else Path(python("-m", "scripts.fetch_test_facenet").stdout.strip())


@pytest.fixture(scope="module")
def worker():
    """torch must not share a process with Faiss, which other tests import."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield lambda *call: pool.submit(*call).result()


@pytest.fixture(scope="module")
def measure(worker, weights):
    def measure(data, keep=(), **description):
        model = FaceModel(name="facenet", **description or {"weights": weights})
        return worker(Examiner(model).measure, data, b"", keep, frozenset().__contains__)

    return measure


@pytest.fixture(scope="module")
def face(measure, portrait, encoded):
    return max(measure(encoded(portrait)).faces, key=lambda face: face.score)


def vector(face):
    return np.frombuffer(face.embedding, np.float32)


def test_a_portrait(face, is_portrait_face):
    assert is_portrait_face(face.box)
    assert face.score > 0.99
    assert vector(face).shape == (512,)
    assert face.quality > 15


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_scan_lying_sideways_yields_its_face(measure, portrait, encoded, face, cosine, angle):
    found = measure(encoded(portrait.rotate(angle))).faces
    assert max(cosine(vector(each), vector(face)) for each in found) > 0.9


def test_each_face_of_a_crowd_gets_its_own_embedding(measure, portrait, encoded, face, cosine):
    head = np.asarray(portrait.crop((140, 20, 310, 220)))
    found = measure(encoded(Image.fromarray(np.tile(head, (2, 3, 1))))).faces
    assert len(found) == 6
    assert all(cosine(vector(each), vector(face)) > 0.85 for each in found)


@pytest.mark.parametrize("size", [(10, 13), (3000, 1), (25, 25), (300, 200)])
def test_tiny_and_blank_images_have_no_faces(measure, encoded, size):
    assert measure(encoded(Image.new("RGB", size))).faces == []


def test_a_marked_place_with_no_face_is_still_measured(measure, portrait, encoded):
    (marked,) = measure(encoded(portrait), [Area.of_box((20, 420, 60, 60), 512, 512)]).undetected
    assert marked.box == pytest.approx((20, 420, 60, 60))
    assert marked.score == 0


def test_different_people_embed_apart(measure, shared_data, cosine):
    def central(path):
        faces = measure(path.read_bytes()).faces
        return vector(min(faces, key=lambda face: abs(face.box[0] + face.box[2] / 2 - 125)))

    folders = [folder for folder in sorted((shared_data / "lfw1500").iterdir()) if folder.is_dir()][:8]
    pairs = [[central(path) for path in sorted(folder.iterdir())[:2]] for folder in folders]
    similar = np.array([[cosine(a, b) for _, b in pairs] for a, _ in pairs])
    assert similar.argmax(axis=1).tolist() == list(range(8))


def test_the_publishers_file_is_taken_from_a_models_folder(
    measure, weights, portrait, encoded, face, tmp_path
):
    """That file also holds the layer that named the training set's people."""
    code = (
        "import sys, torch; layer = {'logits.weight': torch.ones(9, 512), 'logits.bias': torch.ones(9)};"
        "torch.save(torch.load(sys.argv[1]) | layer, sys.argv[2], _use_new_zipfile_serialization=False)"
    )
    python("-c", code, weights, tmp_path / VGGFACE2.name)
    assert face in measure(encoded(portrait), folder=tmp_path).faces


def test_a_file_of_other_content_is_refused(measure, tmp_path):
    (tmp_path / "wrong.pt").write_text("no weights")
    with pytest.raises(ModelError, match=r"wrong\.pt does not hold weights"):
        measure(b"", weights=tmp_path / "wrong.pt")
