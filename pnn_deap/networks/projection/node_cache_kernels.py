"""The compiled half of `NodeCache`.

`nodes` has a row of (w, μ, β, v) for each node, network after network; `sizes` counts each
network's rows. The `products` of a call come in one order: for each node, its mean product with
each target, and then with each node of its network up to itself.

The cache is two arrays, `keys` and `cached`. A product's key is a 64-bit hash of its two factors,
and also says where it is kept. A newer product takes the place of an older one.
"""

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.kernels.compiled import aligned, helper, kernel
from pnn_deap.kernels.exponential import logistic
from pnn_deap.networks.projection.kernels import weighted_sum

CHUNK = 4096  # products are summed chunk by chunk, in order, whatever the number of threads
_BLOCK = 1024  # rows at a time, so that they stay in the processor's cache
RMSE, WITHOUT_NODE, NODE_ALONE = range(3)  # what `quadratic_forms` is asked for
# The columns of `missing`. A factor is a row of `nodes`; the second may be -1 - k for target k.
_PLACE, _KEY, _FIRST, _SECOND = range(4)


@helper
def _scrambled(bits: np.uint64) -> np.uint64:
    """The output function of SplitMix64: each bit of the result depends on every given bit."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def _shape_hash(node: Floats, beta: int) -> np.uint64:
    """Hash what decides a node's output, which leaves out v. `beta` is β's place in the row."""
    bits = _scrambled(np.uint64(1 + (node[beta] >= 0.5)))  # or a last bit of w could offset β
    for i in range(beta):
        bits = _scrambled(bits + np.float64(node[i]).view(np.uint64))
    return bits


@kernel
def look_up(
    nodes: Floats, sizes: Integers, outputs: int, keys: Integers, cached: Floats
) -> tuple[Floats, Integers]:
    """Return the products that these networks need, and a row for each that is still missing."""
    total = 0
    for size in sizes:
        total += _row(size, outputs)
    products, missing = np.empty(total), np.empty((total, 4), np.int64)
    hashes, originals = np.empty(len(nodes), np.uint64), np.empty(len(nodes), np.int64)
    place = count = start = 0
    for size in sizes:
        for i in range(start, start + size):
            hashes[i], originals[i] = _shape_hash(nodes[i], nodes.shape[1] - outputs - 1), 0
            while hashes[originals[i]] != hashes[i]:  # like nodes are computed once
                originals[i] += 1
            for j in range(outputs + i + 1 - start):
                if j < outputs:
                    other, mark = -1 - j, np.uint64(j)
                else:
                    other, mark = originals[start + j - outputs], hashes[start + j - outputs]
                key = np.int64(_scrambled(hashes[i] + mark))
                slot = key & (len(keys) - 1)
                products[place] = cached[slot]
                if keys[slot] != key:
                    missing[count, _PLACE], missing[count, _KEY] = place, key
                    missing[count, _FIRST], missing[count, _SECOND] = originals[i], other
                    count += 1
                place += 1
        start += size
    return products, missing[:count]


@helper
def _plane(node: Floats, radius: float, plane: np.ndarray) -> None:
    """Write the weights and the constant of the node's argument on the unit sphere."""
    size, length = len(plane) - 1, 0.0
    for i in range(size):
        length += node[i] * node[i]
    for i in range(size):  # as in `unit_rows`, a w of zeros points at the middle
        unit = node[i] / np.sqrt(length) if length > 0 else 1.0 * (i == size - 1)
        plane[i] = node[size] * radius * unit
    plane[size] = -node[size] * (node[size + 1] >= 0.5)


@helper
def _copy(source: np.ndarray, count: int, out: np.ndarray) -> None:
    for n in range(count):  # numba's own slice assignment is several times slower
        out[n] = source[n]


@kernel
def pass_rows(
    first: int,
    last: int,
    points: np.ndarray,
    roots: np.ndarray,
    targets: np.ndarray,
    radius: float,
    nodes: Floats,
    missing: Integers,
    sums: Floats,
) -> None:
    """Write each chunk's part of each missing product. `roots` are those of the rows' weights."""
    outputs, rows = targets.shape
    # Each factor gets a row of `block`: the targets first, and then the nodes that are needed.
    homes, planes = np.zeros(len(nodes), np.int64), np.empty((len(nodes), len(points) + 1), "f4")
    pairs, needed = np.empty((len(missing), 2), np.int64), 0
    for p in range(len(missing)):
        for side in range(2):
            factor = missing[p, _FIRST + side]
            if factor >= 0 and homes[factor] == 0:
                _plane(nodes[factor], radius, planes[needed])
                homes[factor] = outputs + needed
                needed += 1
            pairs[p, side] = homes[factor] if factor >= 0 else -1 - factor
    block = aligned(outputs + needed, _BLOCK, np.float64)
    near, single = aligned(len(points), _BLOCK, np.float32), aligned(1, _BLOCK, np.float32)[0]
    for start in range(first * CHUNK, min(last * CHUNK, rows), _BLOCK):
        count = min(_BLOCK, rows - start)
        for k in range(outputs):
            _copy(targets[k, start:], count, block[k])
        for i in range(len(points)):
            _copy(points[i, start:], count, near[i])
        for j in range(needed):
            weighted_sum(planes[j], near, 0, count, single)
            for n in range(count):
                single[n] = logistic(single[n])
            if len(roots):
                root = roots[start:]
                for n in range(count):
                    single[n] *= root[n]
            _copy(single, count, block[outputs + j])
        parts = sums[start // CHUNK]
        for p in range(len(pairs)):
            a, b, total = block[pairs[p, 0]], block[pairs[p, 1]], 0.0
            for n in range(count):
                total += a[n] * b[n]
            parts[p] = total / rows + (parts[p] if start % CHUNK else 0.0)


@kernel
def quadratic_forms(
    nodes: Floats,
    sizes: Integers,
    outputs: Floats,
    products: Floats,
    missing: Integers,
    sums: Floats,
    keys: Integers,
    cached: Floats,
    wanted: int,
    results: Floats,
) -> None:
    """Store the new products. Then write what is `wanted`: each network's RMSE or, node by node,
    minus the mean squared error of its network without it, or its own alone.

    `outputs` has two rows: each output's share of the error, and its targets' mean square.
    """
    for chunk in range(1, len(sums)):
        for p in range(len(missing)):
            sums[0, p] += sums[chunk, p]
    for p in range(len(missing)):
        slot = missing[p, _KEY] & (len(keys) - 1)
        products[missing[p, _PLACE]] = cached[slot] = sums[0, p]
        keys[slot] = missing[p, _KEY]
    for i in range(len(results)):
        results[i] = 0.0
    count, start, place = outputs.shape[1], 0, 0
    for network, size in enumerate(sizes):
        own, total = products[place:], 0.0
        for k in range(count):
            share, square = outputs[0, k], outputs[1, k]
            v, error = nodes[start:, nodes.shape[1] - count + k], square
            for i in range(size):
                fitted = 0.0  # the node's product with the network's output
                for j in range(size):
                    fitted += v[j] * own[_row(max(i, j), count) + count + min(i, j)]
                alone, target = v[i] ** 2 * own[_row(i, count) + count + i], own[_row(i, count) + k]
                error += v[i] * (fitted - 2 * target)
                if wanted == WITHOUT_NODE:
                    results[start + i] -= share * (alone + 2 * v[i] * (target - fitted))
                elif wanted == NODE_ALONE:
                    results[start + i] += share * (square + alone - 2 * v[i] * target)
            total += share * error
        if wanted == RMSE:
            results[network] = np.sqrt(max(total, 0.0))
        elif wanted == WITHOUT_NODE:
            for i in range(size):
                results[start + i] -= total
        start, place = start + size, place + _row(size, count)


@helper
def _row(node: int, outputs: int) -> int:
    """Return where the products of a network's node begin, among those of the network."""
    return node * outputs + node * (node + 1) // 2
