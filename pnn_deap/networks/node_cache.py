"""Errors of many projection networks that share most of their nodes.

A network's squared error is a quadratic form in the inner products between its nodes' outputs
and the targets. Outputs (float32) and products (float64) are kept, so only a new node, or a new
pair of nodes, costs a pass over the rows.
"""

import threading
from array import array
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate, chain

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.networks.compiled import helper, kernel
from pnn_deap.networks.projection_kernels import node_output
from pnn_deap.networks.threads import spread

_CHUNK = 1024  # products are summed chunk by chunk, in order, whatever the number of threads
_BYTES = 192 * 2**20
_SLOTS = 384
_REMEMBERED_NODES = 8192

# Maps a node to its shape (the weights on the projected point, then on 1) and output weights.
Decode = Callable[[Hashable], tuple[tuple[float, ...], Sequence[float]]]


class NodeCache:
    """Each distinct shape has a slot: a row of outputs. The targets fill the first slots."""

    def __init__(
        self, points: Floats, targets: Floats, weights: Floats, decode: Decode, max_nodes: int
    ) -> None:
        self._outputs_count, rows = targets.shape
        self._decode = decode
        self._points = points.astype(np.float32)
        uniform = (weights == weights[0]).all()
        self._roots = np.sqrt(weights[:0] if uniform else weights / weights.mean()).astype("f4")
        self._capacity = max(min(_SLOTS, _BYTES // (4 * rows)), 2 * max_nodes)
        slots = self._outputs_count + self._capacity
        self._outputs = np.empty((slots, rows), np.float32)
        self._outputs[: self._outputs_count] = targets if uniform else targets * self._roots
        self._products = np.full((slots, slots), np.nan)
        self._free = list(range(slots - 1, self._outputs_count - 1, -1))
        self._slots: dict[tuple[float, ...], int] = {}
        self._records: dict[Hashable, bytes] = {}  # packed doubles: the slot, the output weights
        self._pending = array("f")  # for each node to compute: its slot, then its shape
        self._lock = threading.Lock()

    def mean_squares(self, networks: Sequence[Sequence[Hashable]]) -> Floats:
        """Return each network's mean squared error on each output, as (networks, outputs)."""
        with self._lock:
            return self._measure(networks)[0]

    def node_mean_squares(self, network: Sequence[Hashable]) -> Floats:
        """Return (2, nodes, outputs): the errors without each node, and with that node alone."""
        with self._lock:
            return self._measure([network])[1]

    def _measure(self, networks: Sequence[Sequence[Hashable]]) -> tuple[Floats, Floats]:
        nodes = list(chain.from_iterable(networks))
        try:
            packed = self._pack(nodes)
            if packed is None:
                self._evict(nodes)
                packed = self._pack(nodes)
            if packed is not None:
                return self._compute(packed, networks)
        except BaseException:
            self._evict([])  # slots may have been promised outputs that were never computed
            raise
        if len(networks) == 1:
            raise ValueError(f"a network of {len(nodes)} nodes is larger than max_nodes allows")
        halves = networks[: len(networks) // 2], networks[len(networks) // 2 :]
        first, second = map(self._measure, halves)
        return np.vstack([first[0], second[0]]), np.hstack([first[1], second[1]])

    def _pack(self, nodes: list[Hashable]) -> bytes | None:
        """Return the nodes' records, giving new shapes a slot. None if the slots run out."""
        records, slots = self._records, self._slots
        if len(records) > _REMEMBERED_NODES:
            records.clear()
        packed = []
        for node in nodes:
            record = records.get(node)
            if record is None:
                shape, v = self._decode(node)
                slot = slots.get(shape)
                if slot is None:
                    if not self._free:
                        return None
                    slot = slots[shape] = self._free.pop()
                    self._pending.extend((slot, *shape))
                record = records[node] = array("d", (slot, *v)).tobytes()
            packed.append(record)
        return b"".join(packed)

    def _evict(self, needed: list[Hashable]) -> None:
        """Free every slot but those of `needed` whose outputs exist."""
        waiting = set(self._pending[:: len(self._points) + 2])
        records = {node: self._records[node] for node in needed if node in self._records}
        slot_of = {node: int(array("d", record)[0]) for node, record in records.items()}
        kept = set(slot_of.values()) - waiting
        self._records = {node: records[node] for node, slot in slot_of.items() if slot in kept}
        self._slots = {shape: slot for shape, slot in self._slots.items() if slot in kept}
        every = range(len(self._products) - 1, self._outputs_count - 1, -1)
        self._free = [slot for slot in every if slot not in kept]
        self._pending = array("f")
        stay = [*range(self._outputs_count), *kept]
        known = self._products[np.ix_(stay, stay)]
        self._products.fill(np.nan)
        self._products[np.ix_(stay, stay)] = np.where(known == np.inf, np.nan, known)

    def _compute(
        self, packed: bytes, networks: Sequence[Sequence[Hashable]]
    ) -> tuple[Floats, Floats]:
        outputs, rows = self._outputs_count, self._outputs.shape[1]
        records = np.frombuffer(packed).reshape(-1, outputs + 1)
        ends = np.array(list(accumulate(map(len, networks))), np.int64)
        new = np.array(self._pending, np.float32).reshape(-1, len(self._points) + 2)
        pairs = _missing_pairs(records, ends, self._products)
        sums = np.empty((-(-rows // _CHUNK), len(pairs)))
        work = rows * (len(new) * (len(self._points) + 12) + 4 * len(pairs))
        spread(_pass, len(sums), work, self._points, self._roots, new, pairs, self._outputs, sums)
        del self._pending[:]
        return _quadratic_forms(records, ends, pairs, sums, rows, self._products)


@kernel
def _missing_pairs(records: Floats, ends: Integers, products: Floats) -> Integers:
    """Return the pairs of slots whose product is needed and unknown, and mark them as coming."""
    outputs = records.shape[1] - 1
    most, start = outputs, 0
    for end in ends:
        most += (end - start) * (end - start + outputs)
        start = end
    pairs = np.empty((min(most, products.size), 2), np.int64)
    count, start = 0, 0
    for k in range(outputs):
        count = _ask(k, k, products, pairs, count)
    for end in ends:
        for i in range(start, end):
            slot = int(records[i, 0])
            for k in range(outputs):
                count = _ask(slot, k, products, pairs, count)
            for j in range(start, i + 1):
                count = _ask(slot, int(records[j, 0]), products, pairs, count)
        start = end
    return pairs[:count]


@helper
def _ask(a: int, b: int, products: Floats, pairs: Integers, count: int) -> int:
    if not np.isnan(products[a, b]):
        return count
    products[a, b] = products[b, a] = np.inf
    pairs[count, 0], pairs[count, 1] = a, b
    return count + 1


@kernel
def _pass(
    first: int,
    last: int,
    points: np.ndarray,
    roots: np.ndarray,
    new: np.ndarray,
    pairs: Integers,
    outputs: np.ndarray,
    sums: Floats,
) -> None:
    for chunk in range(first, last):
        start = chunk * _CHUNK
        count = min(_CHUNK, points.shape[1] - start)
        for j in range(len(new)):
            out = outputs[int(new[j, 0]), start:]
            node_output(new[j, 1:], points, start, count, out)
            if len(roots):
                root = roots[start:]
                for n in range(count):
                    out[n] *= root[n]
        for p in range(len(pairs)):
            a, b = outputs[pairs[p, 0], start:], outputs[pairs[p, 1], start:]
            total = 0.0
            for n in range(count):
                total += np.float64(a[n]) * np.float64(b[n])
            sums[chunk, p] = total


@kernel
def _quadratic_forms(
    records: Floats, ends: Integers, pairs: Integers, sums: Floats, rows: int, products: Floats
) -> tuple[Floats, Floats]:
    for p in range(len(pairs)):
        products[pairs[p, 0], pairs[p, 1]] = 0.0
    for chunk in range(len(sums)):
        for p in range(len(pairs)):
            products[pairs[p, 0], pairs[p, 1]] += sums[chunk, p]
    for p in range(len(pairs)):
        a, b = pairs[p, 0], pairs[p, 1]
        products[a, b] = products[b, a] = products[a, b] / rows
    outputs = records.shape[1] - 1
    errors = np.empty((len(ends), outputs))
    node_errors = np.empty((2, len(records), outputs))
    start = 0
    for network, end in enumerate(ends):
        for k in range(outputs):
            error = products[k, k]
            for i in range(start, end):
                slot, v = int(records[i, 0]), records[i, k + 1]
                fitted = 0.0  # the node's product with the network's output
                for j in range(start, end):
                    fitted += records[j, k + 1] * products[slot, int(records[j, 0])]
                own, wanted = v * v * products[slot, slot], products[slot, k]
                error += v * (fitted - 2 * wanted)
                node_errors[0, i, k] = own + 2 * v * (wanted - fitted)
                node_errors[1, i, k] = products[k, k] + own - 2 * v * wanted
            errors[network, k] = max(error, 0.0)
            for i in range(start, end):
                node_errors[0, i, k] += error
        start = end
    return errors, node_errors
