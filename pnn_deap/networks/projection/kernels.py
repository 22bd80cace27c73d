"""The compiled forward pass of projection networks.

Every loop runs along a block of rows, so that it vectorises and stays in the first-level cache.
"""

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.kernels.compiled import helper, kernel
from pnn_deap.kernels.exponential import logistic
from pnn_deap.networks.projection.tails import BEND_FLOOR

BLOCK = 256


@helper
def weighted_sum(
    weights: np.ndarray, columns: np.ndarray, start: int, count: int, out: np.ndarray
) -> None:
    """out = weights[:-1]·columns[:, start : start + count] + weights[-1]."""
    terms = len(weights) - 1
    constant = weights[terms]
    for n in range(count):
        out[n] = constant
    i = 0
    while i + 3 <= terms:  # three at a time: fewer loads and stores of `out`
        a, b, c = weights[i], weights[i + 1], weights[i + 2]
        x, y, z = columns[i, start:], columns[i + 1, start:], columns[i + 2, start:]
        for n in range(count):
            out[n] += a * x[n] + b * y[n] + c * z[n]
        i += 3
    while i < terms:
        a, x = weights[i], columns[i, start:]
        for n in range(count):
            out[n] += a * x[n]
        i += 1


def projected(inputs: Floats, h: float) -> Floats:
    """Eq. 1 with R = 1: return (inputs + 1, rows) points on the unit sphere for (inputs, rows)."""
    points = np.vstack([inputs, np.full(inputs.shape[1], h)])
    points /= np.sqrt(np.einsum("in,in->n", points, points))
    return points


@helper
def _sparse_sum(
    weights: Floats, constant: float, columns: Floats, count: int, squared: bool, out: Floats
) -> None:
    """out = constant + weights·columns, or the columns' squares, skipping weights of 0."""
    for n in range(count):
        out[n] = constant
    for i in range(len(weights)):
        weight, x = weights[i], columns[i]
        if weight != 0 and squared:
            for n in range(count):
                out[n] += weight * x[n] * x[n]
        elif weight != 0:
            for n in range(count):
                out[n] += weight * x[n]


@kernel
def forward_rows(
    first: int,
    last: int,
    rows: Floats,
    columns: Floats,
    h: float,
    nodes: Floats,
    spheres: Floats,
    readout: Floats,
    bent_linear: bool,
    outputs: Floats,
) -> None:
    """Run blocks `first` to `last` of `rows` through a `ProjectionNetwork.folded`."""
    size, hidden = rows.shape[1], len(nodes)
    width = min(BLOCK, len(rows))
    work = np.empty((hidden + 2 * size + 2, width))
    features, seen = work[: hidden + size], work[hidden + size : hidden + 2 * size]
    shrink, total = work[-2], work[-1]
    for block in range(first, last):
        start = block * BLOCK
        count = min(BLOCK, len(rows) - start)
        for i in range(size):
            low, high, offset = columns[0, i], columns[1, i], columns[2, i]
            x, source, factor = features[hidden + i], rows[start:, i], 1.0 / columns[3, i]
            bend, curved = columns[4, i], seen[i]
            for n in range(count):
                x[n] = curved[n] = (min(max(source[n], low), high) - offset) * factor
            if bend != 0:
                for n in range(count):
                    curved[n] = np.log(max(1 + bend * x[n], BEND_FLOOR)) / bend
                    x[n] = curved[n] if bent_linear else x[n]
        for j in range(hidden):
            if j < len(spheres):  # else the node shares the sphere of the one before
                _sparse_sum(spheres[j], h * h, seen, count, True, shrink)
                for n in range(count):
                    shrink[n] = 1.0 / np.sqrt(shrink[n])
            out, offset = features[j], nodes[j, size + 1]
            _sparse_sum(nodes[j, :size], nodes[j, size], seen, count, False, out)
            for n in range(count):
                out[n] = logistic(out[n] * shrink[n] + offset)
        for k in range(len(readout)):
            weighted_sum(readout[k], features, 0, count, total)
            for n in range(count):
                outputs[start + n, k] = total[n]
