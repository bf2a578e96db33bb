"""DINOv2-small as an ONNX graph, built from its published weights so that it runs without torch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors import safe_open

from facekin.features.arrays import Floats
from facekin.features.models.dinov2 import LAYERS, PATCH, SIZE
from facekin.features.models.fold import MICROSOFT, in_bytes

WIDTH, HEADS = 384, 6
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
"""Of red, green and blue in the images that the network was trained on."""


def build_graph(weights: Path, *, quantised: bool = True) -> bytes:
    """A model from one RGB image, (1, 3, height, width) in 0 to 255, to the tokens after each of `LAYERS`.

    Each output is (1, 1 + patches, `WIDTH`), normalised, with the class token first. `quantised` multiplies
    in 8 bits, which takes little more than half the time.
    """
    graph = _Graph(safe_open(weights, "numpy").get_tensor, quantised)
    tokens, outputs = graph.embed("image"), []
    for number in range(max(LAYERS)):
        tokens = graph.block(tokens, f"encoder.layer.{number}")
        if number + 1 in LAYERS:
            outputs.append(graph.normalised(tokens, "layernorm"))
    body = helper.make_graph(
        graph.nodes,
        "dinov2",
        [helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 3, *SIZE[::-1]])],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        graph.constants,
    )
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
    return bytes(helper.make_model(body, opset_imports=versions, ir_version=8).SerializeToString())


class _Graph:
    def __init__(self, weight: Callable[[str], Floats], quantised: bool) -> None:
        self.weight, self.quantised = weight, quantised
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node and returns its output's name. An input is a name, or an array to store."""
        names = [each if isinstance(each, str) else self._constant(np.asarray(each)) for each in inputs]
        name = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def embed(self, image: str) -> str:
        kernel, bias = self._layer("embeddings.patch_embeddings.projection")
        kernel = kernel / DEVIATION[:, None, None]
        bias = bias - np.einsum("ocij,c->o", kernel, MEAN)
        patches = self.add("Conv", image, kernel / 255, bias, strides=[PATCH, PATCH])
        patches = self.add("Transpose", self.add("Reshape", patches, [1, WIDTH, -1]), perm=[0, 2, 1])
        places = self.weight("embeddings.position_embeddings")[0]
        side, grid = round((len(places) - 1) ** 0.5), (SIZE[0] // PATCH, SIZE[1] // PATCH)
        planes = places[1:].T.reshape(WIDTH, side, side)
        resized = np.array([cv2.resize(plane, grid, interpolation=cv2.INTER_CUBIC) for plane in planes])
        tokens = self.add("Concat", self.weight("embeddings.cls_token"), patches, axis=1)
        return self.add("Add", tokens, np.vstack([places[:1], resized.reshape(WIDTH, -1).T]))

    def block(self, tokens: str, name: str) -> str:
        parts = [self._layer(f"{name}.attention.attention.{part}") for part in ("query", "key", "value")]
        mixed = self._linear(
            self.normalised(tokens, f"{name}.norm1"), *map(np.concatenate, zip(*parts, strict=True))
        )
        query, key, value = (self.add("Slice", mixed, [n * WIDTH], [(n + 1) * WIDTH], [2]) for n in range(3))
        attended = self.add("MultiHeadAttention", query, key, value, num_heads=HEADS, domain=MICROSOFT)
        tokens = self._residual(tokens, attended, f"{name}.attention.output.dense", f"{name}.layer_scale1")
        hidden = self._linear(self.normalised(tokens, f"{name}.norm2"), *self._layer(f"{name}.mlp.fc1"))
        hidden = self.add("FastGelu", hidden, domain=MICROSOFT)
        return self._residual(tokens, hidden, f"{name}.mlp.fc2", f"{name}.layer_scale2")

    def normalised(self, tokens: str, name: str) -> str:
        return self.add("LayerNormalization", tokens, *self._layer(name), epsilon=1e-6)

    def _residual(self, tokens: str, values: str, layer: str, scale: str) -> str:
        (matrix, bias), factor = self._layer(layer), self.weight(f"{scale}.lambda1")
        return self.add("Add", tokens, self._linear(values, matrix * factor[:, None], bias * factor))

    def _linear(self, values: str, matrix: Floats, bias: Floats) -> str:
        if not self.quantised:
            return self.add("Add", self.add("MatMul", values, matrix.T), bias)
        whole, step = in_bytes(matrix)
        return self.add("DynamicQuantizeMatMul", values, whole.T, step, "", bias, domain=MICROSOFT)

    def _layer(self, name: str) -> tuple[Floats, Floats]:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")

    def _constant(self, values: Any) -> str:
        values = values.astype(np.float32) if values.dtype.kind == "f" else values
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)
