"""Rewriting the published YuNet and SFace files so that ONNX Runtime runs them, and runs them fast."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from features.arrays import Floats

Weights = dict[str, Floats]
Nodes = list[onnx.NodeProto]


def fold(source: Path, *, any_size: bool) -> bytes:
    """The same function as the model in `source`, in plain floats; for any image size, or any batch size."""
    model = onnx.load(source)
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    nodes = _dequantise(list(model.graph.node), weights)
    nodes = _absorb_batch_norms(nodes, weights)
    nodes = _replace_prelus(nodes, weights)
    used = {name for node in nodes for name in node.input}
    shape: list[int | str] = [1, 3, "height", "width"] if any_size else ["faces", 3, 112, 112]
    graph = helper.make_graph(
        nodes,
        source.stem,
        [helper.make_tensor_value_info(model.graph.input[0].name, onnx.TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(out.name, onnx.TensorProto.FLOAT, None) for out in model.graph.output],
        [numpy_helper.from_array(value, name) for name, value in weights.items() if name in used],
    )
    folded = helper.make_model(graph, opset_imports=model.opset_import, ir_version=10)
    return bytes(folded.SerializeToString())


def _dequantise(nodes: Nodes, weights: Weights) -> Nodes:
    kept = []
    for node in nodes:
        if node.op_type == "DequantizeLinear":
            values, scale, zero = (weights[name].astype(np.float32) for name in node.input)
            options = {option.name: option.i for option in node.attribute}
            block = np.arange(values.shape[options["axis"]]) // options["block_size"]
            scale, zero = (array.take(block, options["axis"]) for array in (scale, zero))
            weights[node.output[0]] = (values - zero) * scale
        elif node.op_type == "Reshape" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]].reshape(weights[node.input[1]].tolist())
        else:
            kept.append(node)
    return kept


def _absorb_batch_norms(nodes: Nodes, weights: Weights) -> Nodes:
    """Merge each batch normalisation into the bias-free convolution before it."""
    kept: Nodes = []
    for node in nodes:
        if node.op_type == "BatchNormalization" and kept[-1].op_type == "Conv":
            conv = kept[-1]
            gain, shift, mean, variance = (weights[name] for name in node.input[1:])
            epsilon = next(option.f for option in node.attribute if option.name == "epsilon")
            scale = gain / np.sqrt(variance + np.float32(epsilon))
            weights[conv.input[1]] = weights[conv.input[1]] * scale[:, None, None, None]
            weights[f"{node.name}_bias"] = shift - mean * scale
            conv.input.append(f"{node.name}_bias")
            conv.output[0] = node.output[0]
        else:
            kept.append(node)
    return kept


def _replace_prelus(nodes: Nodes, weights: Weights) -> Nodes:
    """PReLU(x) = (1 - a) ReLU(x) + a x, which keeps the runtime in its fast blocked memory layout."""
    kept = []
    for node in nodes:
        if node.op_type != "PRelu":
            kept.append(node)
            continue
        source, name = node.input[0], node.output[0]
        slope = weights[node.input[1]].reshape(-1, 1, 1, 1)
        weights[f"{name}_a"], weights[f"{name}_b"] = slope, 1 - slope
        kept += [
            helper.make_node("Relu", [source], [f"{name}_relu"]),
            helper.make_node("Conv", [f"{name}_relu", f"{name}_b"], [f"{name}_1"], group=len(slope)),
            helper.make_node("Conv", [source, f"{name}_a"], [f"{name}_2"], group=len(slope)),
            helper.make_node("Add", [f"{name}_1", f"{name}_2"], [name]),
        ]
    return kept
