"""Rewriting the published YuNet and SFace files so that ONNX Runtime runs them, and runs them fast."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

WIDE_LAYER = 128
"""From this many input channels, an integer product saves more than the change of layout costs."""
WEIGHT_STEPS = 63
"""Seven bits, since the 8-bit multiply of AVX2 overflows on larger weights."""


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

    It takes RGB, and has one output, (1, 16, cells): two logits, a box and five points for each cell of
    each stride, row by row.
    """
    graph = Graph(source)
    maker = {node.output[0]: node for node in graph.nodes}

    def convolution_before(name: str) -> onnx.NodeProto:
        return maker[name] if maker[name].op_type == "Conv" else convolution_before(maker[name].input[0])

    def stacked(nodes: list[onnx.NodeProto]) -> list[NDArray[Any]]:
        return [np.concatenate([graph.weights[node.input[part]] for node in nodes]) for part in (1, 2)]

    kernel = graph.nodes[0].input[1]
    graph.weights[kernel] = graph.weights[kernel][:, ::-1]
    levels = []
    for stride in (8, 16, 32):
        last = [convolution_before(f"{head}_{stride}") for head in ("cls", "obj", "bbox", "kps")]
        first = [maker[node.input[0]] for node in last]
        mixed = graph.add("Conv", first[0].input[0], *stacked(first))
        heads = graph.add("Conv", mixed, *stacked(last), group=16, pads=[1] * 4)
        levels.append(graph.add("Reshape", heads, np.array([1, 16, -1], np.int64)))
    graph.outputs = [graph.add("Concat", *levels, axis=2)]
    return graph.to_bytes([1, 3, "height", "width"])


def fold_sface(source: Path, *, integer: bool) -> bytes:
    """SFace for one face at a time. With `integer`, its wide layers multiply in 8 bits, for CPUs."""
    graph = Graph(source)
    _absorb_batch_norms(graph)
    _replace_prelus(graph)
    if integer:
        _multiply_in_integers(graph)
    return graph.to_bytes([1, 3, 112, 112])


def _absorb_batch_norms(graph: Graph) -> None:
    nodes, graph.nodes = graph.nodes, []
    for node in nodes:
        if node.op_type == "BatchNormalization" and graph.nodes[-1].op_type == "Conv":
            conv = graph.nodes.pop()
            gain, shift, mean, variance = (graph.weights[name] for name in node.input[1:])
            options = {option.name: helper.get_attribute_value(option) for option in conv.attribute}
            epsilon = next(option.f for option in node.attribute if option.name == "epsilon")
            scale = gain / np.sqrt(variance + np.float32(epsilon))
            kernel = graph.weights[conv.input[1]] * scale[:, None, None, None]
            graph.add("Conv", conv.input[0], kernel, shift - mean * scale, output=node.output[0], **options)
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


def _multiply_in_integers(graph: Graph) -> None:
    """Only the 1 x 1 convolutions and the last layer: quantising the whole network is slower than floats."""
    nodes, graph.nodes = graph.nodes, []
    for node in nodes:
        if node.op_type not in ("Conv", "Gemm") or graph.weights[node.input[1]].shape[1] < WIDE_LAYER:
            graph.nodes.append(node)
            continue
        source, kernel, bias = node.input
        matrix = graph.weights[kernel].squeeze().T
        step = np.abs(matrix).max(axis=0) / np.float32(WEIGHT_STEPS)
        if node.op_type == "Conv":
            source = graph.add("Transpose", source, perm=[0, 2, 3, 1])
        whole = np.round(matrix / step).astype(np.int8)
        product = graph.add("DynamicQuantizeMatMul", source, whole, step, domain="com.microsoft")
        if node.op_type == "Conv":
            # Adding the bias by a convolution takes the runtime straight back to its blocked layout.
            planes = graph.add("Transpose", product, perm=[0, 3, 1, 2])
            ones = np.ones((len(step), 1, 1, 1), np.float32)
            graph.add("Conv", planes, ones, bias, group=len(step), output=node.output[0])
        else:
            graph.add("Add", product, bias, output=node.output[0])
