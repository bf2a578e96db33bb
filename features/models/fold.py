"""Rewriting the published YuNet and SFace files so that ONNX Runtime runs them, and runs them fast."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from facekin.features.arrays import Floats

FLOAT_LAYERS = 6
"""SFace's first convolutions stay in floats: in 8 bits they gain little, and lose a dark face's detail."""
RANGES = {"pointwise": (-5, 6), "depthwise": (-5, 9)}
"""What 8 bits span after each kind of SFace's convolutions, whose outputs all have unit variance."""
MICROSOFT = "com.microsoft"


class Graph:
    """A published model, with its block-quantised weights as plain floats."""

    def __init__(self, source: Path) -> None:
        model = onnx.load(source)
        self.opsets = list(model.opset_import)
        self.input = model.graph.input[0].name
        self.outputs = [output.name for output in model.graph.output]
        self.weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
        self.nodes: list[onnx.NodeProto] = []
        for node in model.graph.node:
            if node.op_type == "DequantizeLinear":
                values, scale, zero = (self.weights[name].astype(np.float32) for name in node.input)
                options = {option.name: option.i for option in node.attribute}
                block = np.arange(values.shape[options["axis"]]) // options["block_size"]
                scale, zero = (array.take(block, options["axis"]) for array in (scale, zero))
                self.weights[node.output[0]] = (values - zero) * scale
            elif node.op_type == "Reshape" and node.input[0] in self.weights:
                values, shape = (self.weights[name] for name in node.input)
                self.weights[node.output[0]] = values.reshape(shape.tolist())
            else:
                self.nodes.append(node)

    def add(self, operator: str, *inputs: str | NDArray[Any], output: str = "", **options: Any) -> str:
        """Append a node, whose inputs are names or constants, and return the name of its output."""
        names = []
        for value in inputs:
            names.append(value if isinstance(value, str) else f"constant{len(self.weights)}")
            if not isinstance(value, str):
                self.weights[names[-1]] = value
        output = output or f"{operator}{len(self.nodes)}_{len(self.weights)}"
        self.nodes.append(helper.make_node(operator, names, [output], **options))
        return output

    def to_bytes(self, shape: list[int | str]) -> bytes:
        needed, nodes = set(self.outputs), []
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                needed.update(node.input)
                nodes.append(node)
        graph = helper.make_graph(
            nodes[::-1],
            "folded",
            [helper.make_tensor_value_info(self.input, onnx.TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in self.outputs],
            [numpy_helper.from_array(value, name) for name, value in self.weights.items() if name in needed],
        )
        opsets = [*self.opsets, *(helper.make_opsetid(name, 1) for name in {n.domain for n in nodes} - {""})]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString())


def fold_yunet(source: Path) -> bytes:
    """YuNet for any image size, with the four heads of each stride computed as one.

    It takes interleaved RGB, (1, 1, height, 3 * width), which saves making planes. Its one output is
    (1, 16, cells): two logits, a box and five points for each cell of each stride, row by row.
    """
    graph = Graph(source)
    maker = {node.output[0]: node for node in graph.nodes}

    def convolution_before(name: str) -> onnx.NodeProto:
        return maker[name] if maker[name].op_type == "Conv" else convolution_before(maker[name].input[0])

    def stacked(nodes: list[onnx.NodeProto]) -> list[NDArray[Any]]:
        return [np.concatenate([graph.weights[node.input[part]] for node in nodes]) for part in (1, 2)]

    entry, *rest = graph.nodes
    kernel, bias = (graph.weights[name] for name in entry.input[1:])
    kernel, graph.nodes = kernel[:, ::-1].transpose(0, 2, 3, 1).reshape(-1, 1, 3, 9), []
    graph.add("Conv", graph.input, kernel, bias, output=entry.output[0], strides=[2, 6], pads=[1, 3] * 2)
    graph.nodes += rest
    levels = []
    for stride in (8, 16, 32):
        last = [convolution_before(f"{head}_{stride}") for head in ("cls", "obj", "bbox", "kps")]
        first = [maker[node.input[0]] for node in last]
        mixed = graph.add("Conv", first[0].input[0], *stacked(first))
        heads = graph.add("Conv", mixed, *stacked(last), group=16, pads=[1] * 4)
        levels.append(graph.add("Reshape", heads, np.array([1, 16, -1], np.int64)))
    graph.outputs = [graph.add("Concat", *levels, axis=2)]
    return graph.to_bytes([1, 1, "height", "width"])


def fold_sface(source: Path, *, integer: bool) -> bytes:
    """SFace for one face at a time. With `integer`, most layers work in 8 bits, for CPUs."""
    graph = Graph(source)
    _absorb_batch_norms(graph)
    if integer:
        _compute_in_integers(graph)
    _replace_prelus(graph)
    return graph.to_bytes([1, 3, 112, 112])


def in_bytes(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """A matrix (outputs, inputs) as signed bytes, and the step of each row.

    Without VNNI, x86 adds the products of each two neighbours in 16 bits. So that this cannot saturate,
    their sum must fit in a byte too.
    """
    sums = matrix[:, : matrix.shape[1] // 2 * 2].reshape(len(matrix), -1, 2).sum(axis=2)
    step = np.abs(np.hstack([matrix, sums])).max(axis=1).clip(1e-12).astype(np.float32) / 127
    return np.round(matrix / step[:, None]).astype(np.int8), step


def _options(node: onnx.NodeProto) -> dict[str, Any]:
    return {option.name: helper.get_attribute_value(option) for option in node.attribute}


def _batch_norm(graph: Graph, node: onnx.NodeProto) -> tuple[Floats, Floats]:
    """The factor and the offset of each channel."""
    gain, shift, mean, variance = (graph.weights[name] for name in node.input[1:])
    scale = gain / np.sqrt(variance + np.float32(_options(node)["epsilon"]))
    return scale, shift - mean * scale


def _absorb_batch_norms(graph: Graph) -> None:
    nodes, graph.nodes = graph.nodes, []
    for node in nodes:
        if node.op_type == "BatchNormalization" and graph.nodes[-1].op_type == "Conv":
            conv = graph.nodes.pop()
            scale, shift = _batch_norm(graph, node)
            kernel = graph.weights[conv.input[1]] * scale[:, None, None, None]
            graph.add("Conv", conv.input[0], kernel, shift, output=node.output[0], **_options(conv))
        else:
            graph.nodes.append(node)


def _replace_prelus(graph: Graph) -> None:
    """PReLU(x) = (1 - a) (ReLU(x) + x a / (1 - a)), with the first factor moved into the next kernel.

    The runtime has no PReLU for its blocked memory layout, and leaving that layout doubles the time.
    """
    nodes, graph.nodes = graph.nodes, []
    for node, after in pairwise(nodes):
        if node.op_type == "PRelu" and after.op_type == "Conv":
            slope = graph.weights[node.input[1]].reshape(-1, 1, 1, 1)
            kernel = graph.weights[after.input[1]]
            depthwise = kernel.shape[1] == 1
            graph.weights[after.input[1]] = kernel * (1 - (slope if depthwise else slope.swapaxes(0, 1)))
            positive = graph.add("Relu", node.input[0])
            linear = graph.add("Conv", node.input[0], slope / (1 - slope), group=len(slope))
            graph.add("Add", linear, positive, output=node.output[0])
        else:
            graph.nodes.append(node)
    graph.nodes.append(nodes[-1])


def _compute_in_integers(graph: Graph) -> None:
    """From the PReLU of the last float layer to the output, values are bytes, with the channels last."""
    start = [row for row, node in enumerate(graph.nodes) if node.op_type == "PRelu"][FLOAT_LAYERS - 1]
    *layers, norm, _, _, _, dense, last_norm = graph.nodes[start:]
    del graph.nodes[start:]

    def convolved(source: str, kernel: Floats, bias: Floats, to: str, **options: Any) -> str:
        whole, step = in_bytes(kernel.reshape(len(kernel), -1))
        weights = whole.reshape(kernel.shape), step, np.zeros(len(step), np.int8)
        offset = np.round(bias / step / _scale(kind)[0]).astype(np.int32)
        inputs = source, *_scale(kind), *weights, *_scale(to), offset
        return graph.add("QLinearConv", *inputs, channels_last=1, domain=MICROSOFT, **options)

    kind = "depthwise"
    values = graph.add("Transpose", layers[0].input[0], perm=[0, 2, 3, 1])
    values = graph.add("QuantizeLinear", values, *_scale(kind))
    for node in layers:
        kernel, *bias = (graph.weights[name] for name in node.input[1:])
        if node.op_type == "Conv":
            after = "depthwise" if kernel.shape[1] == 1 else "pointwise"
            values, kind = convolved(values, kernel, bias[0], after, **_options(node)), after
        else:  # PReLU(x) = max(x, a x), as no slope here is above 1. A convolution multiplies fastest.
            slopes = kernel.reshape(-1, 1, 1, 1)
            sloped = convolved(values, slopes, np.zeros(len(slopes), np.float32), kind, group=len(slopes))
            values = graph.add("Max", values, sloped)

    (scale, shift), (last_scale, last_shift) = _batch_norm(graph, norm), _batch_norm(graph, last_norm)
    matrix, offset = (graph.weights[name] for name in dense.input[1:])
    matrix = matrix.reshape(len(matrix), len(scale), -1).swapaxes(1, 2)
    offset = (offset + matrix.sum(axis=1) @ shift) * last_scale + last_shift
    whole, step = in_bytes((matrix * scale).reshape(len(matrix), -1) * last_scale[:, None])
    unit, zero = _scale(kind)
    inputs = graph.add("Flatten", values), whole.T, unit, step, zero, "", offset
    graph.outputs = [graph.add("MatMulIntegerToFloat", *inputs, domain=MICROSOFT)]


def _scale(kind: str) -> tuple[Floats, NDArray[np.uint8]]:
    """The step and the zero of the bytes that span one of the `RANGES`."""
    low, high = RANGES[kind]
    step = (high - low) / 255
    return np.array(step, np.float32), np.array(round(-low / step), np.uint8)
