"""The user's own ONNX embedder."""

import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

from facekin.features.errors import ModelError
from facekin.features.measure import Measurer
from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import YUNET, prepare
from facekin.pipeline.config import load_config

EXAMPLE = Path(__file__).resolve().parents[3] / "configs" / "arcface.toml"
MEANS = "y = ReduceMean <axes = [2, 3], keepdims = 0> (x)"
"""An embedder that can be checked by hand: the mean of each channel that it is given."""


@pytest.fixture
def network(tmp_path):
    def write(body=MEANS, takes="float[n, 3, 112, 112]", gives="float[n, d]"):
        text = f'<ir_version: 8, opset_import: ["": 13]> embedder ({takes} x) => ({gives} y) {{ {body} }}'
        onnx.save(onnx.parser.parse_model(text), tmp_path / "embedder.onnx")
        return tmp_path / "embedder.onnx"

    return write


@pytest.fixture
def embed(models, portrait, encoded):
    def embed(weights, folder=models, **description):
        model = FaceModel(name="onnx", weights=weights, folder=folder, **description)
        return Measurer(model).measure(encoded(portrait, "PNG")).faces[0].embedding

    return embed


def test_sface_described_as_an_own_model_gives_sfaces_embedding(embed, models, reference, cosine):
    plain = prepare(FaceModel(folder=models), floats=True).embedder
    assert cosine(embed(plain, mean=0, std=1), reference.embedding) > 0.99


def test_the_input_is_scaled_and_ordered_as_described(embed, network):
    red, green, blue = raw = embed(network(), mean=0, std=1)
    assert red > green > blue > 50
    assert embed(network()) == pytest.approx((raw - 127.5) / 127.5, abs=1e-3)
    assert embed(network(), channels="bgr", mean=10, std=2) == pytest.approx((raw[::-1] - 10) / 2, abs=0.1)


def test_half_precision_and_a_fixed_batch(embed, network):
    wanted = embed(network())
    found = embed(network(takes="float16[1, 3, 112, 112]", gives="float16[1, 3]"))
    assert found.dtype == np.float32
    assert found == pytest.approx(wanted, abs=0.01)


def test_sface_need_not_be_there(embed, network, models, tmp_path):
    shutil.copy(models / YUNET.name, tmp_path)
    assert embed(network(), tmp_path).shape == (3,)


@pytest.mark.parametrize(
    ("form", "reason"),
    [
        ({"takes": "float[n, 3, 160, 160]"}, r"not one input of shape \[faces, 3, 112, 112\]"),
        ({"takes": "float[n, 112, 112, 3]"}, "not one input of shape"),
        ({"body": "y = Identity(x)", "gives": "float[n, 3, 112, 112]"}, "not one finite, non-zero vector"),
        ({"body": f"{MEANS.replace('y =', 'm =')} y = Sub(m, m)"}, "not one finite, non-zero vector"),
    ],
)
def test_another_kind_of_network_is_refused(embed, network, form, reason):
    with pytest.raises(ModelError, match=reason):
        embed(network(**form))


def test_a_missing_or_damaged_file_is_named(embed, tmp_path):
    with pytest.raises(ModelError, match=r"mine\.onnx does not exist"):
        embed(tmp_path / "mine.onnx")
    (tmp_path / "mine.onnx").write_text("no network")
    with pytest.raises(ModelError, match=r"cannot load the model .*mine\.onnx"):
        embed(tmp_path / "mine.onnx")


@pytest.mark.parametrize(
    ("description", "reason"),
    [
        ({"name": "arc"}, "choose sface, facenet, onnx"),
        ({"name": "onnx"}, "needs its file"),
        ({"weights": Path("a")}, "needs name"),
        ({"name": "onnx", "weights": Path("a"), "std": 0}, "above 0"),
        ({"name": "onnx", "weights": Path("a"), "channels": "grey"}, "rgb"),
        ({"mean": 0}, "apply only"),
    ],
)
def test_a_wrong_description_is_refused(description, reason):
    with pytest.raises(ModelError, match=reason):
        FaceModel(**description)


def test_identity_follows_content_and_description_but_not_the_path(network, tmp_path):
    def identity(weights, **description):
        return FaceModel(name="onnx", weights=weights, **description).identity()

    first = identity(network())
    assert identity(Path(shutil.copy(network(), tmp_path / "moved.onnx"))) == first
    others = (
        identity(network(), std=128),
        identity(network(), channels="bgr"),
        identity(network("y = Flatten(x)")),
    )
    assert len({first, *others, FaceModel().identity()}) == 5


def test_the_example_config_loads():
    model = load_config(str(EXAMPLE)).face_model
    assert model == FaceModel(name="onnx", weights=EXAMPLE.with_name("w600k_r50.onnx"))
