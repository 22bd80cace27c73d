"""What each input does to a projection network's outputs, on the link's scale."""

from functools import cache
from itertools import permutations

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.kernels.compiled import kernel
from pnn_deap.kernels.exponential import logistic
from pnn_deap.networks.projection.folded import Folded
from pnn_deap.networks.projection.tails import BEND_FLOOR

_EXACT_INPUTS = 4  # a node with more has too many orders to try them all
_ORDERS = 8  # tried for such a node, each forwards and backwards


def gradient(folded: Folded, rows: Floats) -> Floats:
    """Return the (rows, outputs, inputs) derivatives in the user's units."""
    low, high, _, scale, bend = folded.columns
    (x, seen), count = folded.scaled(rows), len(folded.nodes)
    v, linear = folded.readout[:, :count], folded.readout[:, count:-1]
    slopes, spheres, hidden = folded.nodes[:, :-2], folded.own_spheres, folded.hidden(seen)
    squares = folded.h**2 + seen**2 @ spheres.T
    steepness = hidden * (1 - hidden) / np.sqrt(squares)
    inward = steepness * (seen @ slopes.T + folded.nodes[:, -2]) / squares
    by_seen = np.stack(
        [(steepness * own) @ slopes - (inward * own) @ spheres * seen for own in v], axis=1
    )
    stretch = 1 + bend * x
    bending = ((stretch > BEND_FLOOR) / np.maximum(stretch, BEND_FLOOR))[:, None]
    by_x = by_seen * bending + linear * (bending if folded.bent_linear else 1)
    return by_x * (((rows >= low) & (rows <= high)) / scale)[:, None]


def contributions(folded: Folded, rows: Floats) -> tuple[Floats, Floats]:
    """Return the (rows, outputs, inputs) shares, and the (outputs,) at the mean row.

    A node's inputs are moved from their means to the row's values one by one, and each is credited
    with the change that it made, averaged over orders: the Shapley value (Shapley, 1953).
    """
    (x, seen), count = folded.scaled(rows), len(folded.nodes)
    v, linear = folded.readout[:, :count], folded.readout[:, count:-1]
    shares = (seen if folded.bent_linear else x)[:, None] * linear
    at_mean = folded.hidden(np.zeros(rows.shape[1]))
    columns = np.ascontiguousarray(seen.T)
    for j, (slopes, sphere) in enumerate(zip(folded.nodes[:, :-2], folded.own_spheres)):
        read = np.flatnonzero((slopes != 0) | (sphere != 0))
        credit, orders = np.zeros((len(read), len(rows))), _orders(len(read))
        node = slopes[read], sphere[read], folded.h, *folded.nodes[j, -2:]
        _credit_along(orders, columns[read], *node, credit)
        shares[:, :, read] += credit.T[:, None] * (v[:, j, None] / len(orders))
    return shares, v @ at_mean + folded.readout[:, -1]


@kernel
def _credit_along(
    orders: Integers,
    columns: Floats,
    slopes: Floats,
    sphere: Floats,
    h: float,
    b: float,
    c: float,
    credit: Floats,
) -> None:
    """Add to each input's `credit` the change in a node's output as it moves, in each order."""
    rows, at_mean = columns.shape[1], logistic(b / np.sqrt(h * h) + c)
    for order in orders:
        along, square, before = np.full(rows, b), np.full(rows, h * h), np.full(rows, at_mean)
        for i in order:
            x, own, slope, stretch = columns[i], credit[i], slopes[i], sphere[i]
            for n in range(rows):
                along[n] += slope * x[n]
                square[n] += stretch * x[n] * x[n]
                after = logistic(along[n] / np.sqrt(square[n]) + c)
                own[n] += after - before[n]
                before[n] = after


@cache
def _orders(count: int) -> np.ndarray:
    if count <= _EXACT_INPUTS:
        return np.array(list(permutations(range(count))), np.intp)
    drawn = np.random.default_rng(0).random((_ORDERS, count)).argsort(axis=1)
    return np.vstack([drawn, drawn[:, ::-1]])
