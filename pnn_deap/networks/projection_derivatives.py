"""A projection network's loss and derivatives, in parameters that suit training.

A node's argument is  a·u + q·t + c,  where  u = h·p[:-1]  and  t = h²·(p[-1] - 1)  for the
projected point p. Near the middle of the data u is s∘x and t is -‖s∘x‖²/2 whatever h is, so a
node keeps its slope a, its curvature q and its offset c when h changes.
"""

import math
from typing import NamedTuple

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.networks.compiled import helper, kernel
from pnn_deap.networks.losses import Samples
from pnn_deap.networks.projection_kernels import BLOCK, node_output, project, weighted_sum
from pnn_deap.networks.threads import spread

_CHUNK = 4 * BLOCK  # rows of the Jacobian that are held at once
_GROUPS = 4  # partial sums; fixed, so that the number of threads changes nothing
_LOG_H_LIMIT = 6.0


class Weights(NamedTuple):
    nodes: Floats  # (nodes, sources + 2): a, q, c
    relevance: Floats  # (sources,)
    log_h: Floats  # (1,)
    readout: Floats  # (outputs, nodes + inputs + 1): on the nodes, on the inputs, on 1
    sources: Integers  # which rows of the samples' inputs the nodes see; not a parameter

    @property
    def h(self) -> float:
        return math.exp(min(max(self.log_h[0], -_LOG_H_LIMIT), _LOG_H_LIMIT))

    def flat(self) -> Floats:
        return np.concatenate([part.ravel() for part in self[:4]])

    def like(self, flat: Floats) -> "Weights":
        """Return `flat` cut into these shapes."""
        a = self.nodes.size
        b = a + self.relevance.size
        nodes, readout = flat[:a].reshape(self.nodes.shape), flat[b + 1 :]
        return Weights(nodes, flat[a:b], flat[b : b + 1], readout.reshape(self.readout.shape), self.sources)


def features(weights: Weights, inputs: Floats) -> Floats:
    """Return what the readout sees, as (nodes + inputs + 1, rows)."""
    linear = inputs[: weights.readout.shape[1] - len(weights.nodes) - 1]
    return np.vstack([node_outputs(weights, inputs), linear, np.ones(inputs.shape[1])])


def node_outputs(weights: Weights, inputs: Floats) -> Floats:
    result = np.empty((len(weights.nodes), inputs.shape[1]))
    no_readout = np.empty((0, len(result) + 1))
    blocks = -(-inputs.shape[1] // BLOCK)
    _forward(0, blocks, inputs, weights.sources, weights.nodes, weights.relevance, weights.h, no_readout, result)
    return result


class ProjectionFit:
    """A `Trainable` over `Weights.flat()`.

    The curvature is estimated from the first `curvature_rows` rows; the loss and the gradient
    always use every row.
    """

    def __init__(self, shape: Weights, samples: Samples, curvature_rows: int | None = None) -> None:
        self._shape, self._samples = shape, samples
        self._curvature_chunks = -(-min(curvature_rows or len(samples), len(samples)) // _CHUNK)
        self._shared = shape.nodes.size + shape.relevance.size + 1  # that act on every output
        # Trainers ask for the loss, then the derivatives, at one point; and again after a pause.
        self._outputs_at: tuple[Floats, Floats] | None = None
        self._equations_at: tuple[Floats, tuple[Floats, Floats]] | None = None

    def outputs(self, parameters: Floats) -> Floats:
        if self._outputs_at is None or self._outputs_at[0] is not parameters:
            w, inputs = self._shape.like(parameters), self._samples.inputs
            outputs = np.empty(self._samples.targets.shape)
            arguments = inputs, w.sources, w.nodes, w.relevance, w.h, w.readout, outputs
            rows = inputs.shape[1]
            spread(_forward, -(-rows // BLOCK), rows * (w.nodes.size + 20 * len(w.nodes)), *arguments)
            self._outputs_at = parameters, outputs
        return self._outputs_at[1]

    def loss(self, parameters: Floats) -> float:
        return self._samples.loss(self.outputs(parameters))

    def gradient(self, parameters: Floats) -> Floats:
        return self._derivatives(parameters, 0)[0]

    def normal_equations(self, parameters: Floats) -> tuple[Floats, Floats]:
        if self._equations_at is None or self._equations_at[0] is not parameters:
            self._equations_at = parameters, self._derivatives(parameters, self._curvature_chunks)
        return self._equations_at[1]

    def _derivatives(self, parameters: Floats, curved_chunks: int) -> tuple[Floats, Floats]:
        samples, w = self._samples, self._shape.like(parameters)
        expected = samples.expected(self.outputs(parameters))
        slopes = samples.weights * (expected - samples.targets)
        softmax = samples.classify and len(expected) > 1
        bends = samples.weights
        if samples.classify:
            bends = bends * (expected if softmax else expected * (1 - expected))
        roots = np.sqrt(bends).reshape(-1, len(samples))
        chunks, size, shared = -(-len(samples) // _CHUNK), len(parameters), self._shared
        own = w.readout.shape[1]
        groups = min(_GROUPS, chunks)
        gradients = np.zeros((groups, size))
        curvatures = np.zeros((groups, size, size) if curved_chunks else (groups, 0, 0))
        fixed = samples.inputs, w.sources, w.nodes, w.relevance, w.h, w.readout

        def add_chunk(chunk: int, gradient: Floats, curvature: Floats) -> None:
            start = chunk * _CHUNK
            count = min(_CHUNK, len(samples) - start)
            jacobian = np.empty((shared + own, count), np.float32)
            curved = chunk < curved_chunks
            mean = np.zeros((size, count), np.float32) if softmax and curved else None
            for k in range(len(slopes)):
                _differentiate(start, k, *fixed, slopes[k], roots[k % len(roots)], jacobian, gradient)
                if not curved:
                    continue
                product = jacobian @ jacobian.T
                if len(slopes) == 1:
                    curvature += product
                    continue
                mine = slice(shared + k * own, shared + (k + 1) * own)
                curvature[:shared, :shared] += product[:shared, :shared]
                curvature[:shared, mine] += product[:shared, shared:]
                curvature[mine, :shared] += product[shared:, :shared]
                curvature[mine, mine] += product[shared:, shared:]
                if mean is not None:
                    jacobian *= np.sqrt(expected[k, start : start + count], dtype=np.float32)
                    mean[:shared] += jacobian[:shared]
                    mean[mine] = jacobian[shared:]
            if mean is not None:  # the softmax's curvature is diag(p) - p pᵀ
                curvature -= mean @ mean.T

        def add_groups(first: int, last: int) -> None:
            for group in range(first, last):
                for chunk in range(group, chunks, groups):
                    add_chunk(chunk, gradients[group], curvatures[group])

        spread(add_groups, groups, len(samples) * size * (4 + size / 16))
        if groups == 1:
            return gradients[0], curvatures[0]
        curvature = curvatures.sum(axis=0)
        if 0 < curved_chunks < chunks:
            curvature *= samples.weights.sum() / samples.weights[: curved_chunks * _CHUNK].sum()
        return gradients.sum(axis=0), curvature


@helper
def _on_sphere(nodes: Floats, h: float) -> Floats:
    """Return the nodes' weights on the projected point, and then on 1."""
    result = np.empty(nodes.shape)
    last = nodes.shape[1] - 1
    for j in range(len(nodes)):
        for i in range(last - 1):
            result[j, i] = h * nodes[j, i]
        result[j, last - 1] = h * h * nodes[j, last - 1]
        result[j, last] = nodes[j, last] - result[j, last - 1]
    return result


def on_sphere(weights: Weights) -> Floats:
    return _on_sphere.py_func(weights.nodes, weights.h)


@kernel
def _forward(
    first: int,
    last: int,
    inputs: Floats,
    sources: Integers,
    nodes: Floats,
    relevance: Floats,
    h: float,
    readout: Floats,
    outputs: Floats,
) -> None:
    """Write the network's outputs; or, given an empty readout, its nodes' outputs."""
    size, hidden, folded = len(sources), len(nodes), _on_sphere(nodes, h)
    linear = readout.shape[1] - hidden - 1
    points, seen = np.empty((size + 1, BLOCK)), np.empty((hidden + linear, BLOCK))
    for block in range(first, last):
        start = block * BLOCK
        count = min(BLOCK, inputs.shape[1] - start)
        project(inputs, sources, start, count, relevance, h, points)
        for j in range(hidden):
            node_output(folded[j], points, 0, count, seen[j] if len(readout) else outputs[j, start:])
        for i in range(linear):
            x, copy = inputs[i, start:], seen[hidden + i]
            for n in range(count):
                copy[n] = x[n]
        for k in range(len(readout)):
            weighted_sum(readout[k], seen, 0, count, outputs[k, start:])


@helper
def _emit(a: Floats, b: Floats, slope: Floats, root: Floats, count: int, row: np.ndarray) -> float:
    """Store one row a∘b of the weighted Jacobian, and return its part of the gradient."""
    total = 0.0
    for n in range(count):
        value = a[n] * b[n]
        weighted = value * root[n]
        # Products of tinier values would be subnormal, and a hundred times slower.
        row[n] = weighted if abs(weighted) > 1e-15 else 0.0
        total += value * slope[n]
    return total


@kernel
def _differentiate(
    first_row: int,
    output: int,
    inputs: Floats,
    sources: Integers,
    nodes: Floats,
    relevance: Floats,
    h: float,
    readout: Floats,
    slopes: Floats,
    roots: Floats,
    jacobian: np.ndarray,
    gradient: Floats,
) -> None:
    """Fill the Jacobian of one output on a chunk of rows, and add its part to the gradient."""
    size, hidden, folded = len(sources), len(nodes), _on_sphere(nodes, h)
    linear = readout.shape[1] - hidden - 1
    points, lifted = np.empty((size + 1, BLOCK)), np.empty((size + 2, BLOCK))  # p; u, t and 1
    sensitivity = np.empty((hidden, BLOCK))  # of the output to each node's argument
    back = np.empty((size + 1, BLOCK))  # of the output to u and t
    value, radial, ones = np.empty(BLOCK), np.empty(BLOCK), lifted[size + 1]
    column = np.zeros(hidden + 1)
    shared = nodes.size + size + 1
    skip = output * readout.shape[1]
    for n in range(BLOCK):
        ones[n] = 1.0
    for at in range(0, jacobian.shape[1], BLOCK):
        start, count = first_row + at, min(BLOCK, jacobian.shape[1] - at)
        slope, root, g, t = slopes[start:], roots[start:], points[size], lifted[size]
        project(inputs, sources, start, count, relevance, h, points)
        for i in range(size + 1):
            p, u = points[i], lifted[i]
            factor, shift = (h, 0.0) if i < size else (h * h, -h * h)
            for n in range(count):
                u[n] = factor * p[n] + shift
        for j in range(hidden):
            node_output(folded[j], points, 0, count, value)
            v, delta = readout[output, j], sensitivity[j]
            for n in range(count):
                delta[n] = v * value[n] * (1.0 - value[n])
            for i in range(size + 2):
                row = j * (size + 2) + i
                gradient[row] += _emit(delta, lifted[i], slope, root, count, jacobian[row, at:])
            row = shared + j
            gradient[row + skip] += _emit(value, ones, slope, root, count, jacobian[row, at:])
        for i in range(linear + 1):
            row, x = shared + hidden + i, inputs[i, start:] if i < linear else ones
            gradient[row + skip] += _emit(x, ones, slope, root, count, jacobian[row, at:])
        for i in range(size + 1):
            for j in range(hidden):
                column[j] = nodes[j, i]
            weighted_sum(column, sensitivity, 0, count, back[i])
        # s and h also move the point along its ray; `radial` is the output's response to that.
        for n in range(count):
            radial[n] = h * h * g[n] * back[size, n]
        for i in range(size):
            u, b = lifted[i], back[i]
            for n in range(count):
                radial[n] += u[n] * b[n]
        for i in range(size + 1):
            row, b = nodes.size + i, back[i]
            if i < size:
                x, u, curve = inputs[sources[i], start:], lifted[i], 1.0 / (h * h)
                for n in range(count):
                    value[n] = g[n] * x[n] * (b[n] - curve * radial[n] * u[n])
            else:
                for n in range(count):
                    value[n] = radial[n] * (1.0 - g[n] * g[n]) + 2.0 * t[n] * b[n]
            gradient[row] += _emit(value, ones, slope, root, count, jacobian[row, at:])
