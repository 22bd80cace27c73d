"""The connections of a graph network: the rules that they keep, and the usual pattern of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pnn_deap.checks import Integers, expect_shape
from pnn_deap.errors import InputError


def checked_indices(name: str, given: Any, count: int, limit: int) -> Integers:
    """Return a read-only copy of `count` whole numbers below `limit`."""
    given = np.asarray(given)
    expect_shape(name, given, (count,))
    indices = given.astype(np.int64)
    if ((indices < 0) | (indices >= limit) | (indices != given)).any():
        raise InputError(f"{name} must be whole numbers from 0 to {limit - 1}")
    indices.flags.writeable = False
    return indices


def check_order(
    sources: Integers, targets: Integers, delays: Integers, n_inputs: int, n_nodes: int
) -> None:
    """Refuse connections that cannot be computed one after another, as they are listed."""
    first_node = 1 + n_inputs
    if np.where(delays, sources < first_node, sources >= first_node + targets).any():
        raise InputError(
            "a connection without a delay must come from an input or an earlier node, "
            "and one with a delay from a node"
        )
    sort_key = (2 * targets + delays) * (first_node + n_nodes) + sources
    if (sort_key[1:] <= sort_key[:-1]).any():
        raise InputError("connections must be distinct, and sorted by target, delay and source")


def layered_mask(n_inputs: int, sizes: Sequence[int], n_outputs: int, feedback: bool) -> np.ndarray:
    """Return fully connected layers of these hidden sizes, as `from_matrix` takes a mask."""
    first_node, nodes = 1 + n_inputs, sum(sizes) + n_outputs
    forward, delayed = np.zeros((nodes, first_node + nodes), bool), np.zeros((nodes, nodes), bool)
    forward[:, 0] = True  # the biases
    below, start = slice(1, first_node), 0
    for depth, size in enumerate([*sizes, n_outputs]):
        layer = slice(start, start + size)
        forward[layer, below] = True
        delayed[layer, layer] = feedback and depth < len(sizes)
        below, start = slice(first_node + layer.start, first_node + layer.stop), layer.stop
    return np.hstack([forward, delayed])
