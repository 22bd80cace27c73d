"""Errors of many projection networks that share most of their nodes.

A network's squared error is a quadratic form in the inner products between its nodes' outputs
and the targets. Those products are kept, so only a new pair of nodes costs a pass over the rows.
The outputs are not kept: computing one again takes about as long as fetching it from memory.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate, chain, pairwise
from struct import Struct
from typing import Any

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.kernels.threads import share_among_cores
from pnn_deap.networks.projection.node_cache_kernels import (
    CHUNK,
    NODE_ALONE,
    RMSE,
    WITHOUT_NODE,
    look_up,
    pass_rows,
    quadratic_forms,
)

_REMEMBERED_PRODUCTS = 2**14  # a power of two
_REMEMBERED_NODES = 4096
_BATCH_NODES = 640  # measured at once, at most; a block of their outputs fits the processor's cache

Nodes = Sequence[Hashable]


class _Records(dict[Hashable, bytes]):
    """Each node's values as packed doubles. Joining bytes is far quicker than filling an array."""

    def __init__(self, values: Callable[[Any], Sequence[float]], width: int) -> None:
        self._values, self._pack = values, Struct(f"{width}d").pack

    def __missing__(self, node: Hashable) -> bytes:
        if len(self) >= _REMEMBERED_NODES:
            self.clear()
        record = self[node] = self._pack(*self._values(node))
        return record


class NodeCache:
    """`values` turns a node into (w of any length, μ, β, v). β counts as 0 or 1.

    `points` lie on the unit sphere, and `radius` is the sphere's real one. `shares` weighs the
    outputs' mean squared errors in the total, and `unit` multiplies an RMSE. With `alone`, a
    node's error is its own, and otherwise minus the network's without it.
    """

    def __init__(
        self,
        points: Floats,
        targets: Floats,
        weights: Floats,
        shares: Floats,
        values: Callable[[Any], Sequence[float]],
        *,
        max_nodes: int,
        radius: float,
        unit: float,
        alone: bool,
    ) -> None:
        uniform = (weights == weights[0]).all()
        roots = np.sqrt(weights[:0] if uniform else weights / weights.mean()).astype(np.float32)
        targets = (targets if uniform else targets * roots).astype(np.float32)
        self._rows = points.astype(np.float32), roots, targets, radius
        self._n_outputs, self._n_rows = targets.shape
        self._chunks = -(-self._n_rows // CHUNK)
        self._no_sums = np.empty((self._chunks, 0))
        self._outputs = np.array([shares, np.square(targets, dtype=np.float64).mean(axis=1)])
        self._unit, self._node_measure = unit, NODE_ALONE if alone else WITHOUT_NODE
        self._batch = max(1, _BATCH_NODES // max_nodes)
        self._width = len(points) + 2 + len(targets)
        self._record_of = _Records(values, self._width).__getitem__
        self._keys = np.zeros(_REMEMBERED_PRODUCTS, np.int64)
        self._products = np.zeros(_REMEMBERED_PRODUCTS)
        self._lock = threading.Lock()

    def errors(self, individuals: Sequence[Nodes]) -> list[float]:
        """Return each network's RMSE."""
        errors = self._measure(individuals, RMSE)
        return errors if self._unit == 1 else [self._unit * error for error in errors]

    def node_errors_of(self, individuals: Sequence[Nodes]) -> list[list[float]]:
        """Return the error of each network's nodes, as mean squares."""
        errors = self._measure(individuals, self._node_measure)
        ends = accumulate(map(len, individuals), initial=0)
        return [errors[start:end] for start, end in pairwise(ends)]

    def _measure(self, networks: Sequence[Nodes], wanted: int) -> list[float]:
        if not networks:
            return []
        if len(networks) > self._batch:
            starts = range(0, len(networks), self._batch)
            batches = (networks[start : start + self._batch] for start in starts)
            return [error for batch in batches for error in self._measure(batch, wanted)]
        records = b"".join(map(self._record_of, chain.from_iterable(networks)))
        nodes = np.ndarray((len(records) // (8 * self._width), self._width), buffer=records)
        sizes = np.array([*map(len, networks)], np.int64)
        results, sums = np.empty(len(sizes if wanted == RMSE else nodes)), self._no_sums
        with self._lock:
            products, missing = look_up(nodes, sizes, self._n_outputs, self._keys, self._products)
            if len(missing):
                sums = np.empty((self._chunks, len(missing)))
                work = self._n_rows * len(missing) * self._width
                share_among_cores(pass_rows, self._chunks, work, *self._rows, nodes, missing, sums)
            quadratic_forms(
                *(nodes, sizes, self._outputs, products, missing, sums),
                *(self._keys, self._products, wanted, results),
            )
        return results.tolist()
