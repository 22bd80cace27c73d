"""A model as an ONNX graph of standard operators."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from pnn_deap.export.interface import Interface
from pnn_deap.losses.links import LARGEST_LOG
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.projection.network import ProjectionNetwork
from pnn_deap.networks.projection.tails import BEND_FLOOR

_OPSET = helper.make_opsetid("", 17)


class _Builder:
    """Collects a graph's nodes. An operand is a tensor's name, or else a constant."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self.numbers = numbers  # shared with subgraphs, whose names must differ
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def __call__(self, operator: str, *operands: Any, out: str = "", **attributes: Any) -> str:
        out = out or self.fresh()
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        self.nodes.append(helper.make_node(operator, inputs, [out], **attributes))
        return out

    def fresh(self) -> str:
        return f"t{next(self.numbers)}"

    def affine(self, x: str, weights: np.ndarray, constants: np.ndarray) -> str:
        return self("Add", self("MatMul", x, weights), constants)

    def columns(self, x: str, places: Any) -> str:
        return self("Gather", x, np.array(places, np.int64), axis=1)

    def graph(self, name: str, inputs: list[Any], outputs: list[Any]) -> onnx.GraphProto:
        return helper.make_graph(self.nodes, name, inputs, outputs, self.constants)

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype({"i": np.int64, "U": object}.get(array.dtype.kind, array.dtype))
        self.constants.append(numpy_helper.from_array(array, self.fresh()))
        return self.constants[-1].name


def onnx_model(interface: Interface) -> onnx.ModelProto:
    """Map `inputs` (rows, inputs) to `prediction` and, for classes, `probabilities`."""
    network, scaling, add = interface.network, interface.network.scaling, _Builder(count())
    x = _scaled_inputs(add, interface)
    if isinstance(network, ProjectionNetwork):
        y = _projection(add, network, x)
    else:
        remembered = interface.remembered
        y = _scan(add, network, x, remembered) if remembered else _step(add, network, x)[0]
        y = add("Add", add("Mul", y, scaling.output_scale), scaling.output_offset)
    if scaling.link == "log":
        y = add("Exp", add("Min", y, LARGEST_LOG))
    if scaling.output_limits is not None:
        y = add("Min", add("Max", y, scaling.output_limits[0]), scaling.output_limits[1])
    if interface.classes:
        if scaling.n_outputs == 1:  # a lone logit is the second class's, against 0 for the first
            y = add("Mul", y, [0.0, 1.0])
        add("Gather", interface.classes, add("ArgMax", y, axis=1, keepdims=0), out="prediction")
        labels = add.constants[-1]  # the line above has just added them
        outputs = [_tensor("prediction", "rows", kind=labels.data_type)]
        probabilities = add("Softmax", y, axis=1, out="probabilities")
        outputs.append(_tensor(probabilities, "rows", len(interface.classes)))
    elif scaling.n_outputs == 1 and scaling.flat_output:
        outputs = [_tensor(add("Squeeze", y, [1], out="prediction"), "rows")]
    else:
        outputs = [_tensor(add("Identity", y, out="prediction"), "rows", scaling.n_outputs)]
    graph = add.graph("network", [_tensor("inputs", "rows", scaling.n_inputs)], outputs)
    model = helper.make_model_gen_version(graph, opset_imports=[_OPSET], producer_name="pnn-deap")
    about: dict[str, Any] = {"inputs": interface.inputs}
    about["classes" if interface.classes else "outputs"] = interface.classes or interface.outputs
    if interface.levels:
        about["levels"] = interface.levels
    helper.set_model_props(model, {key: json.dumps(value) for key, value in about.items()})
    return model


def to_float32(graph: onnx.GraphProto) -> None:
    """Turn every float64 of a graph, and of the graphs inside it, into float32."""
    for constant in graph.initializer:
        if constant.data_type == TensorProto.DOUBLE:
            with np.errstate(over="ignore"):
                narrow = numpy_helper.to_array(constant).astype(np.float32)
            constant.CopyFrom(numpy_helper.from_array(narrow, constant.name))
    for tensor in (*graph.input, *graph.output):
        if tensor.type.tensor_type.elem_type == TensorProto.DOUBLE:
            tensor.type.tensor_type.elem_type = TensorProto.FLOAT
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                to_float32(attribute.g)


def _tensor(name: str, *shape: int | str, kind: int = TensorProto.DOUBLE) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, kind, shape)


def _scaled_inputs(add: _Builder, interface: Interface) -> str:
    x, scaling, features = "inputs", interface.network.scaling, interface.features
    if features:
        missing = add("Not", add("Equal", x, x))  # not every runtime has IsNaN for float64
        x = add("Where", missing, features.fills, x)
        if features.flags:
            places = np.arange(scaling.n_inputs)
            raised = add("And", add.columns(missing, places - 1), np.isin(places, features.flags))
            x = add("Where", raised, 1.0, x)
    if scaling.input_limits is not None:
        x = add("Min", add("Max", x, scaling.input_limits[0]), scaling.input_limits[1])
    return add("Div", add("Sub", x, scaling.input_offset), scaling.input_scale)


def _transfer(add: _Builder, kind: str, z: str) -> str:
    if kind == "gaussian":
        return add("Exp", add("Neg", add("Mul", z, z)))
    return add(
        {"linear": "Identity", "sigmoid": "Sigmoid", "tanh": "Tanh", "relu": "Relu"}[kind], z
    )


def _projection(add: _Builder, network: ProjectionNetwork, x: str) -> str:
    columns, h, nodes, spheres, readout, bent_linear = network.folded
    seen, bend = x, columns[4]
    if bend.any():
        tail = add("Log", add("Max", add("Add", add("Mul", x, bend), 1.0), BEND_FLOOR))
        seen = add("Where", bend != 0, add("Div", tail, np.where(bend, bend, 1.0)), x)
    features = seen if bent_linear else x
    if len(nodes):
        squares = add.affine(add("Mul", seen, seen), spheres.T, np.full(len(spheres), h * h))
        along = add("Div", add.affine(seen, nodes[:, :-2].T, nodes[:, -2]), add("Sqrt", squares))
        hidden = _transfer(add, "sigmoid", add("Add", along, nodes[:, -1]))
        features = add("Concat", hidden, features, axis=1)
    return add.affine(features, readout[:, :-1].T, readout[:, -1])


def _scan(add: _Builder, network: GraphNetwork, x: str, remembered: list[int]) -> str:
    """Run the rows as time steps from a zero state."""
    inner, size, scaling = _Builder(add.numbers), len(remembered), network.scaling
    y, after = _step(inner, network, inner("Concat", "row", "state", axis=1), remembered)
    body = inner.graph(
        "step",
        [_tensor("state", 1, size), _tensor("row", 1, scaling.n_inputs)],
        [_tensor(after, 1, size), _tensor(y, 1, scaling.n_outputs)],
    )
    rows = add("Unsqueeze", x, [1])
    steps = add("Scan", np.zeros((1, size)), rows, body=body, num_scan_inputs=1)
    add.nodes[-1].output.insert(0, add.fresh())  # the last state comes first
    return add("Squeeze", steps, [1])


def _step(
    add: _Builder, network: GraphNetwork, signals: str, remembered: Any = ()
) -> tuple[str, str]:
    """Return the output nodes and the next state, given the inputs and then the state."""
    base = 1 + network.scaling.n_inputs
    # A link is (signal, delay), so (0, 0) is the bias. `place` gives its column in `signals`.
    known = [(signal, 0) for signal in range(1, base)] + [(signal, 1) for signal in remembered]
    place = {link: column for column, link in enumerate(known)}
    incoming: list[dict[tuple[int, int], float]] = [{} for _ in network.transfers]
    links = zip(network.sources.tolist(), network.delays.tolist())
    for link, target, weight in zip(links, network.targets, network.weights):
        incoming[target][link] = weight

    # Nodes of one depth and one transfer function share a matrix product.
    depths: list[int] = []
    layers = defaultdict(list)
    for node, transfer in enumerate(network.transfers):
        earlier = (depths[s - base] for s, delay in incoming[node] if s >= base and not delay)
        depths.append(1 + max(earlier, default=0))
        layers[depths[-1], transfer].append(node)
    for (_, transfer), nodes in sorted(layers.items()):
        # Nodes without inputs read the first with a weight of 0, to get a value for every row.
        read = sorted({link for node in nodes for link in incoming[node]} - {(0, 0)}) or known[:1]
        weights = np.array(
            [[incoming[n].get(link, 0.0) for n in nodes] for link in [*read, (0, 0)]]
        )
        z = add.affine(
            add.columns(signals, [place[link] for link in read]), weights[:-1], weights[-1]
        )
        signals = add("Concat", signals, _transfer(add, transfer, z), axis=1)
        for node in nodes:
            place[base + node, 0] = len(place)

    outputs = range(base + network.n_hidden, base + len(network.transfers))
    y = add.columns(signals, [place[signal, 0] for signal in outputs])
    return y, add.columns(signals, [place[s, 0] for s in remembered]) if remembered else ""
