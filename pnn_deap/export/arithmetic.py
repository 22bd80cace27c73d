"""A network's arithmetic, as assignments that read the same in C and in Python.

They read the arrays `x` and `state`, write `y` (values or logits) and `state`, and call the
functions that they name. They hold numbers only, and never a user's text.
"""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pnn_deap.errors import InputError
from pnn_deap.export.interface import Interface
from pnn_deap.losses.links import LARGEST_LOG
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.projection.network import ProjectionNetwork

_TERMS_A_LINE = 3  # also keeps clear of compilers' limits on the depth of an expression

_Term = tuple[float, str]


class Assignment(NamedTuple):
    target: str
    operator: str  # "=" or "+="
    value: str

    def __str__(self) -> str:
        return " ".join(self)

    @property
    def writes_array(self) -> bool:
        """Whether it writes an output or the state, and not a variable of its own."""
        return "[" in self.target

    @property
    def names(self) -> set[str]:
        """The variables, arrays and functions that it reads."""
        return set(re.findall(r"\b[a-z]\w*", self.value))


def assignments(interface: Interface) -> list[Assignment]:
    """Return one step of the network, without anything that no output or state depends on."""
    network = interface.network
    if isinstance(network, ProjectionNetwork):
        body = _projection(network)
    else:
        body = _graph(network, interface.remembered)
    lines = [*_scaled_inputs(interface), *body, *_link(interface), *_limits(interface)]
    kept, needed = [], set()
    for line in reversed(lines):
        if line.target in needed or line.writes_array:
            kept.append(line)
            needed |= line.names
    return kept[::-1]


def _scaled_inputs(interface: Interface) -> Iterator[Assignment]:
    scaling, features = interface.network.scaling, interface.features
    fills, flags = (features.fills, set(features.flags)) if features else ([], set())
    for i, (offset, scale) in enumerate(zip(scaling.input_offset, scaling.input_scale)):
        value = f"fill(x[{i}], {_number(fills[i])})" if fills else f"x[{i}]"
        if i in flags:
            value = f"marked({value}, x[{i - 1}])"
        if scaling.input_limits is not None:
            for function, limit in zip(("at_least", "at_most"), scaling.input_limits[:, i]):
                if math.isfinite(limit):
                    value = f"{function}({value}, {_number(limit)})"
        yield Assignment(f"u{i}", "=", value)
        if (offset, scale) != (0, 1):
            centred = _join([(1, f"u{i}"), (-offset, "")])
            yield Assignment(f"u{i}", "=", f"({centred}) / {_number(scale)}")


def _link(interface: Interface) -> Iterator[Assignment]:
    scaling = interface.network.scaling
    if scaling.link == "log":
        for k in range(scaling.n_outputs):
            yield Assignment(f"y[{k}]", "=", f"exp(at_most(y[{k}], {_number(LARGEST_LOG)}))")


def _limits(interface: Interface) -> Iterator[Assignment]:
    limits = interface.network.scaling.output_limits
    if limits is None:
        return
    for function, row in zip(("at_least", "at_most"), limits):
        for k in np.flatnonzero(np.isfinite(row)):
            yield Assignment(f"y[{k}]", "=", f"{function}(y[{k}], {_number(row[k])})")


def _projection(network: ProjectionNetwork) -> Iterator[Assignment]:
    columns, h, nodes, spheres, readout, bent_linear = network.folded
    bends, inputs = columns[4], [f"u{i}" for i in range(columns.shape[1])]
    seen = [f"b{i}" if bend else u for i, (u, bend) in enumerate(zip(inputs, bends))]
    for name, u, bend in zip(seen, inputs, bends):
        if bend:
            yield Assignment(name, "=", f"tail({_join([(1, ''), (bend, u)])}) / {_number(bend)}")
    for j, node in enumerate(nodes):
        if j < len(spheres):  # else the node shares the sphere of the one before
            r = f"r{j}"
            yield from _sum(r, [(h * h, ""), *zip(spheres[j], (f"{u} * {u}" for u in seen))])
            yield Assignment(r, "=", f"sqrt({r})")
        yield from _sum(f"h{j}", [(node[-2], ""), *zip(node[:-2], seen)])
        yield Assignment(f"h{j}", "=", f"sigmoid({_join([(1, f'h{j} / {r}'), (node[-1], '')])})")
    signals = [*(f"h{j}" for j in range(len(nodes))), *(seen if bent_linear else inputs), ""]
    for k, weights in enumerate(readout):
        yield from _sum(f"y[{k}]", zip(weights, signals))


def _graph(network: GraphNetwork, remembered: list[int]) -> Iterator[Assignment]:
    scaling = network.scaling
    nodes = [f"h{j}" for j in range(len(network.transfers))]
    now = ["", *(f"u{i}" for i in range(scaling.n_inputs)), *nodes]
    before = {signal: f"state[{slot}]" for slot, signal in enumerate(remembered)}
    terms: list[list[_Term]] = [[] for _ in nodes]
    links = network.sources, network.targets, network.delays, network.weights
    for source, target, delay, weight in zip(*links):
        terms[target].append((weight, before[source] if delay else now[source]))
    for node, transfer, incoming in zip(nodes, network.transfers, terms):
        yield from _sum(node, incoming)
        if transfer == "relu":
            yield Assignment(node, "=", f"at_least({node}, 0.0)")
        elif transfer != "linear":
            yield Assignment(node, "=", f"{transfer}({node})")
    for k, node in enumerate(nodes[network.n_hidden :]):
        yield from _sum(
            f"y[{k}]", [(scaling.output_scale[k], node), (scaling.output_offset[k], "")]
        )
    for signal, slot in before.items():
        yield Assignment(slot, "=", now[signal])


def _sum(target: str, terms: Iterable[_Term]) -> Iterator[Assignment]:
    terms = [term for term in terms if term[0]]
    for start in range(0, len(terms) or 1, _TERMS_A_LINE):
        yield Assignment(target, "+=" if start else "=", _join(terms[start:][:_TERMS_A_LINE]))


def _join(terms: Iterable[_Term]) -> str:
    """Spell a sum of weight * name, where the name "" is the constant 1."""
    text = ""
    for weight, name in terms:
        if weight:
            size = _number(abs(weight))
            product = size if not name else name if abs(weight) == 1 else f"{size} * {name}"
            text += f" {'-' if weight < 0 else '+'} {product}"
    if text.startswith(" - "):
        return "-" + text.removeprefix(" - ")
    return text.removeprefix(" + ") or "0.0"


def _number(value: float | np.floating) -> str:
    if not math.isfinite(value):
        raise InputError("the network's weights are too large to be written as numbers")
    return repr(float(value))
