"""The compiled arithmetic of graph networks. Nothing here checks an index: GraphNetwork has.

`nodes` has a row (first link, first link from a node, end of its links, transfer) for each node,
and `links` a row (source signal, delay) for each connection. A transfer is a place in `TRANSFERS`,
or the address of a plugin's compiled function. In training, `values` is
(signals, rows), and `slopes` and `deltas` are (nodes, rows).
"""

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from pnn_deap.kernels.compiled import helper, kernel
from pnn_deap.kernels.exponential import exp

TRANSFERS = ("linear", "sigmoid", "tanh", "gaussian", "relu")
_LINEAR, _SIGMOID, _TANH, _GAUSSIAN, _RELU = range(5)
BLOCK = 256
_NEGLIGIBLE = 1e-12  # products of tinier derivatives would be subnormal, and far slower
_index = np.uint64  # a signed index is tested for being negative, which stops vectorisation


@intrinsic
def _call_plugin(typing_context, address, z, part):  # type: ignore[no-untyped-def]
    """Call the C function at `address`: part 0 is the value and part 1 the slope.

    With an address in place of a numba function, one cached kernel serves every plugin.
    """

    def generate(context, builder, signature, arguments):  # type: ignore[no-untyped-def]
        function = ir.FunctionType(ir.DoubleType(), [ir.DoubleType(), ir.IntType(64)])
        return builder.call(builder.inttoptr(arguments[0], function.as_pointer()), arguments[1:])

    return types.float64(types.int64, types.float64, types.int64), generate


@helper
def _transfer(kind, z):  # type: ignore[no-untyped-def]
    """Return a node's value and its slope."""
    if kind == _LINEAR:
        return z, 1.0
    if kind == _RELU:
        return (0.0, 0.0) if z <= 0 else (z, 1.0)
    if kind > _RELU:
        return _call_plugin(kind, z, 0), _call_plugin(kind, z, 1)
    return _smooth_transfer(kind, z)


@helper
def _smooth_transfer(kind, z):  # type: ignore[no-untyped-def]
    """With one exp and no branch, this vectorises."""
    power = exp(-z * (z if kind == _GAUSSIAN else 2.0 if kind == _TANH else 1.0))
    s = 1.0 / (1.0 + power)
    value, slope = (2 * s - 1, 4 * s * s * power) if kind == _TANH else (s, s * s * power)
    return (power, -2 * z * power) if kind == _GAUSSIAN else (value, slope)


@kernel
def run_rows(rows, columns, units, nodes, links, weights, state, outputs):  # type: ignore[no-untyped-def]
    """Run the rows in turn from `state`, (2, signals): now and a step ago. False on NaN or inf.

    The rows of `columns` are the inputs' lower limits, upper limits, offsets and scales. Those of
    `units` are the outputs' offsets and scales.
    """
    inputs, hidden = rows.shape[1], len(nodes) - outputs.shape[1]
    for t in range(len(rows)):
        for i in range(inputs):
            if not np.isfinite(rows[t, i]):
                return False
            x = min(max(rows[t, i], columns[0, i]), columns[1, i])
            state[0, 1 + i] = (x - columns[2, i]) / columns[3, i]
        state[0, 0] = 1.0
        for j in range(len(nodes)):
            z = 0.0
            for e in range(nodes[j, 0], nodes[j, 2]):
                z += weights[e] * state[links[e, 1], links[e, 0]]
            z = _transfer(nodes[j, 3], z)[0]
            state[0, 1 + inputs + j] = z
            if j >= hidden:
                outputs[t, j - hidden] = z * units[1, j - hidden] + units[0, j - hidden]
        for signal in range(1 + inputs, state.shape[1]):
            state[1, signal] = state[0, signal]
    return True


@kernel
def propagate(nodes, links, weights, fresh, values, slopes):  # type: ignore[no-untyped-def]
    """Fill in values and slopes. `fresh` marks where sequences start, and is empty if none do."""
    base, rows = len(values) - len(nodes), values.shape[1]
    for start in range(0, rows, BLOCK):
        a, b = _index(start), _index(min(start + BLOCK, rows))
        for j in range(len(nodes)):
            own = _index(base + j)
            for t in range(a, b):
                values[own, t], slopes[j, t] = 0.0, 1.0
            for e in range(nodes[j, 0], nodes[j, 1] if len(fresh) else nodes[j, 2]):
                source, weight = links[e, 0], weights[e]
                for t in range(a, b):
                    values[own, t] += weight * values[source, t]
            kind = nodes[j, 3]
            if kind == _LINEAR or len(fresh):
                continue
            if kind < _RELU:
                for t in range(a, b):
                    values[own, t], slopes[j, t] = _smooth_transfer(kind, values[own, t])
            else:
                for t in range(a, b):
                    values[own, t], slopes[j, t] = _transfer(kind, values[own, t])
    # With feedback, only what comes from the inputs could be summed along the rows.
    for step in range(len(fresh)):
        for j in range(len(nodes)):
            z = values[base + j, step]
            for e in range(nodes[j, 1], nodes[j, 2]):
                if not (links[e, 1] and fresh[step]):
                    z += weights[e] * values[links[e, 0], step - links[e, 1]]
            values[base + j, step], slopes[j, step] = _transfer(nodes[j, 3], z)


@kernel
def run_blocks(first, last, rows, columns, units, nodes, links, weights, outputs, finite):  # type: ignore[no-untyped-def]
    """Like `run_rows` for blocks of rows, without feedback. NaN or inf clears `finite[0]`."""
    inputs, no_sequences = rows.shape[1], np.empty(0, np.bool_)
    values, slopes = np.ones((1 + inputs + len(nodes), BLOCK)), np.empty((len(nodes), BLOCK))
    for start in range(first * BLOCK, min(last * BLOCK, len(rows)), BLOCK):
        count, faults = min(BLOCK, len(rows) - start), 0
        for i in range(inputs):
            low, high, offset, scale = columns[0, i], columns[1, i], columns[2, i], columns[3, i]
            given, scaled = rows[start:, i], values[1 + i]
            for t in range(count):
                faults += not np.isfinite(given[t])
                scaled[t] = (min(max(given[t], low), high) - offset) / scale
        if faults:
            finite[0] = False
        propagate(nodes, links, weights, no_sequences, values, slopes)
        for k in range(outputs.shape[1]):
            value = values[len(values) - outputs.shape[1] + k]
            for t in range(count):
                outputs[start + t, k] = value[t] * units[1, k] + units[0, k]


@kernel
def backpropagate(nodes, links, weights, fresh, values, slopes, deltas, gradient):  # type: ignore[no-untyped-def]
    """Add to `gradient`, given the loss's direct derivative by each node's value in `deltas`."""
    base, rows = len(values) - len(nodes), values.shape[1]
    for step in range(len(fresh) - 1, -1, -1):
        for j in range(len(nodes) - 1, -1, -1):
            delta = deltas[j, step] * slopes[j, step]
            for e in range(nodes[j, 1], nodes[j, 2]):
                if not (links[e, 1] and fresh[step]):
                    then = step - links[e, 1]
                    gradient[e] += delta * values[links[e, 0], then]
                    deltas[links[e, 0] - base, then] += delta * weights[e]
    for start in range(0, rows, BLOCK):
        a, b = _index(start), _index(min(start + BLOCK, rows))
        for j in range(len(nodes) - 1, -1, -1):
            for t in range(a, b):
                deltas[j, t] *= slopes[j, t]
            for e in range(nodes[j, 0], nodes[j, 1] if len(fresh) else nodes[j, 2]):
                source, weight, total = links[e, 0], weights[e], 0.0
                for t in range(a, b):
                    total += deltas[j, t] * values[source, t]
                gradient[e] += total
                if source >= base:
                    for t in range(a, b):
                        deltas[_index(source - base), t] += weight * deltas[j, t]


@kernel
def differentiate(first, nodes, links, weights, values, slopes, roots, deltas, jacobian):  # type: ignore[no-untyped-def]
    """Fill `jacobian`, (links, outputs, rows from `first`), for a network without feedback.

    Each output's derivatives are multiplied by its `roots`, (outputs, rows).
    """
    base, outputs = len(values) - len(nodes), jacobian.shape[1]
    a, count = _index(first), _index(jacobian.shape[2])
    for k in range(outputs):
        for j in range(len(nodes)):
            seed = 1.0 if j == len(nodes) - outputs + k else 0.0
            for t in range(count):
                deltas[j, t] = seed * roots[k, a + t]
        for j in range(len(nodes) - 1, -1, -1):
            for t in range(count):
                delta = deltas[j, t] * slopes[j, a + t]
                deltas[j, t] = delta if abs(delta) > _NEGLIGIBLE else 0.0
            for e in range(nodes[j, 0], nodes[j, 2]):
                source, weight = links[e, 0], weights[e]
                own, read, row = deltas[j], values[source, first:], jacobian[e, k]
                for t in range(count):
                    row[t] = own[t] * read[t]
                if source >= base:
                    earlier = deltas[source - base]
                    for t in range(count):
                        earlier[t] += weight * own[t]


@kernel
def differentiate_in_time(  # type: ignore[no-untyped-def]
    first, nodes, links, weights, fresh, values, slopes, roots, traces, jacobian
):
    """Like `differentiate`, by real-time recurrent learning (Williams and Zipser, 1989).

    `traces`, (2, nodes, links), carries each node's derivatives from even steps to odd and back.
    """
    base, hidden = len(values) - len(nodes), len(nodes) - jacobian.shape[1]
    for step in range(first, first + jacobian.shape[2]):
        now = step & 1
        for j in range(len(nodes)):
            slope = slopes[j, step]
            for p in range(len(links)):
                traces[now, j, p] = 0.0
            for e in range(nodes[j, 0], nodes[j, 2]):
                source, delay = links[e, 0], links[e, 1]
                if delay and fresh[step]:
                    continue
                if source >= base:
                    factor, then, other = slope * weights[e], now ^ delay, source - base
                    for p in range(len(links)):
                        traces[now, j, p] += factor * traces[then, other, p]
            for e in range(nodes[j, 0], nodes[j, 2]):
                if not (links[e, 1] and fresh[step]):
                    traces[now, j, e] += slope * values[links[e, 0], step - links[e, 1]]
            if j >= hidden:
                root = roots[j - hidden, step]
                for p in range(len(links)):
                    jacobian[p, j - hidden, step - first] = traces[now, j, p] * root
