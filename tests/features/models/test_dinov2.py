import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import simplejpeg

from facekin.features.models import dinov2
from facekin.features.models.dinov2_graph import build_graph
from facekin.features.models.files import appearance_weights
from facekin.features.models.runtime import Network

REFERENCE = """
import os, shutil, sys, numpy as np, torch
from transformers import Dinov2Config, Dinov2Model
folder = os.path.dirname(sys.argv[2])
Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518).save_pretrained(folder)
shutil.copy(sys.argv[1], os.path.join(folder, "model.safetensors"))
model = Dinov2Model.from_pretrained(folder).eval()
image = (np.load(sys.argv[2]) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
with torch.no_grad():
    found = model(torch.tensor(image, dtype=torch.float32).permute(2, 0, 1)[None], output_hidden_states=True)
    np.save(sys.argv[3], torch.stack([model.layernorm(found.hidden_states[n]) for n in (3, 6)]).numpy())
"""
"""In a process of its own, since torch must not share one with Faiss."""


def figure(portrait, box):
    return np.array(portrait.crop(box).resize(dinov2.SIZE))


def test_one_person_is_described_alike_and_whatever_else_is_in_the_batch(models, portrait):
    boxes = (100, 25, 345, 392), (108, 30, 345, 385), (300, 100, 500, 400)
    figures = [simplejpeg.encode_jpeg(figure(portrait, box)) for box in boxes]
    describe = dinov2.Describer(appearance_weights(models))
    one, shifted, other = vectors = describe(figures)
    assert vectors.shape == (3, dinov2.APPEARANCE_LENGTH)
    assert np.linalg.norm(one - shifted) < 0.5 * np.linalg.norm(one - other)
    assert describe(figures[:1])[0] == pytest.approx(one, abs=1e-3)


@pytest.mark.extras
@pytest.mark.skipif(not find_spec("transformers"), reason="needs transformers")
def test_the_graph_gives_the_tokens_of_the_published_network(models, portrait, tmp_path):
    image, weights = figure(portrait, (100, 25, 345, 392)), appearance_weights(models)
    np.save(tmp_path / "image.npy", image)
    subprocess.run(
        [sys.executable, "-c", REFERENCE, weights, tmp_path / "image.npy", tmp_path / "out.npy"], check=True
    )
    wanted = np.load(tmp_path / "out.npy")
    for quantised, error in ((False, 0.002), (True, 0.15)):
        (tmp_path / "graph.onnx").write_bytes(build_graph(weights, quantised=quantised))
        found = np.array(
            Network(tmp_path / "graph.onnx", 1)(image.transpose(2, 0, 1)[None].astype(np.float32))
        )
        assert np.linalg.norm(found - wanted) < error * np.linalg.norm(wanted)
