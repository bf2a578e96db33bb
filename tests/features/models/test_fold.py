"""The folded networks against the published files, each in the runtime that can load it."""

import cv2
import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from facekin.features.decoding.pyramid import Pyramid
from facekin.features.models import runtime
from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import SFACE, YUNET, prepare
from facekin.features.models.fold import in_bytes
from facekin.features.models.runtime import Network
from facekin.features.models.yunet import STRIDES, YuNet


def test_yunet_gives_the_published_outputs(models, portrait):
    pixels = np.asarray(portrait.resize((640, 640)), np.float32)
    published = cv2.dnn.readNet(str(models / YUNET.name))
    published.setInput(pixels.transpose(2, 0, 1)[None, ::-1].copy())
    outputs = published.forward([f"{head}_{n}" for n in STRIDES for head in ("cls", "obj", "bbox", "kps")])
    theirs = np.block([[output[0] for output in outputs[start : start + 4]] for start in (0, 4, 8)])
    ours = Network(prepare(FaceModel(folder=models)).detector, 1)(pixels.reshape(1, 1, 640, -1))
    ours = ours[0][0].T.astype(float)
    ours[:, :2] = 1 / (1 + np.exp(-ours[:, :2]))
    assert np.abs(ours - theirs).max() < 1e-3


def test_yunets_outputs_are_read_as_opencv_reads_them(models, portrait):
    pixels = np.asarray(portrait)
    (theirs,) = cv2.FaceDetectorYN.create(str(models / YUNET.name), "", portrait.size).detect(
        pixels[..., ::-1]
    )[1]
    (ours,) = YuNet(Network(prepare(FaceModel(folder=models)).detector, 1))(pixels, 0.9)
    assert ours.score == pytest.approx(theirs[14], abs=1e-3)
    # OpenCV keeps the best guess, and facekin averages those that agree with it.
    assert np.abs([*ours.box, *ours.landmarks.ravel()] - theirs[:14]).max() < 4


@pytest.mark.parametrize(("floats", "error"), [(True, 1e-3), (False, 0.12)])
def test_sface_gives_the_published_embedding(models, measurer, portrait, tmp_path, floats, error):
    """For CPUs most layers are rounded to 8 bits; an error of 0.12 is a cosine of 0.993."""
    if runtime.needs_floats() and not floats:
        pytest.skip("this runtime has no 8-bit SFace")
    photo = Pyramid(np.asarray(portrait), portrait.size)
    crop = photo.crop(measurer._finder.find(photo)[0].aligned(), (112, 112))
    batch = crop.transpose(2, 0, 1)[None].astype(np.float32)
    published = onnx.load(models / SFACE.name)
    del published.graph.input[1:]  # The file also lists its own weights as inputs.
    onnx.save(published, tmp_path / "sface.onnx")
    theirs = Network(tmp_path / "sface.onnx", 1)(batch)[0]
    ours = Network(prepare(FaceModel(folder=models), floats=floats).embedder, 1)(batch)[0]
    assert np.linalg.norm(ours - theirs) < error * np.linalg.norm(theirs)


@settings(derandomize=True, deadline=None)
@given(
    arrays(np.float32, array_shapes(min_dims=2, max_dims=2, min_side=2), elements=st.floats(-9, 9, width=32))
)
def test_weights_in_bytes_are_close_and_cannot_saturate_a_16_bit_sum(matrix):
    whole, step = in_bytes(matrix)
    assert (np.abs(whole * step[:, None] - matrix) <= 0.501 * step[:, None]).all()
    pairs = np.add.reduceat(whole.astype(int), range(0, whole.shape[1], 2), axis=1)
    assert 255 * np.abs(pairs).max() < 2**15


@pytest.mark.parametrize(("version", "floats"), [("1.23.2", True), ("1.24.0", False), ("2.0.0", False)])
def test_a_runtime_that_cannot_compare_bytes_gets_floats(monkeypatch, version, floats):
    monkeypatch.setattr(runtime.onnxruntime, "__version__", version)
    monkeypatch.setattr(runtime, "gpu_providers", list)
    assert runtime.needs_floats() is floats


def test_a_gpu_is_asked_for_where_the_runtime_has_one_and_a_cloud_provider_never(models, monkeypatch):
    asked, session = [], runtime.onnxruntime.InferenceSession
    offered = ["AzureExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider"]
    detector = prepare(FaceModel(folder=models)).detector

    def on_cpu(path, options, providers):
        asked.extend(providers)
        return session(path, options, providers[-1:])

    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: offered)
    monkeypatch.setattr(runtime.onnxruntime, "InferenceSession", on_cpu)
    Network(detector, 1)
    assert asked == offered[1:]
