"""The compiled physics of poles on a cart (Wieland, 1991), and whole episodes of it.

A `state` is the cart's position and velocity, then each pole's angle and angular velocity.
`poles` has a row (mass, half-length) for each pole. The controller sees every `stride`th number
of the state: with a stride of 2, no velocities.
"""

import math

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.kernels.compiled import helper, kernel
from pnn_deap.networks.graph.kernels import run_rows
from pnn_deap.networks.projection.kernels import forward_rows

TRACK = 2.4  # metres from the middle to either end
MOST_FORCE = 10.0  # newtons
LEAST_FORCE = MOST_FORCE / 256  # so that doing nothing cannot balance the poles
_CART_MASS = 1.0
_GRAVITY = 9.8
_HINGE_FRICTION = 2e-6
_TICK, _TICKS_AN_ACTION = 0.01, 2
_RUNGE_KUTTA = ((1 / 6, 0.5), (1 / 3, 0.5), (1 / 3, 1.0), (1 / 6, 0.0))  # weight, next probe
WORK_ROWS = 3  # `advance` needs this many rows of the state's length


@helper
def _rates(state: Floats, force: float, poles: Floats, rates: Floats) -> None:
    """Fill `rates` with the derivative of the state."""
    mass = _CART_MASS
    for i in range(len(poles)):
        m, length, spin = poles[i, 0], poles[i, 1], state[3 + 2 * i]
        sin, cos = math.sin(state[2 + 2 * i]), math.cos(state[2 + 2 * i])
        righting = _HINGE_FRICTION * spin / (m * length) - _GRAVITY * sin
        force += m * length * spin * spin * sin + 0.75 * m * cos * righting
        mass += m * (1 - 0.75 * cos * cos)
        rates[2 + 2 * i], rates[3 + 2 * i] = cos, righting  # kept for the second loop
    rates[0], rates[1] = state[1], force / mass
    for i in range(len(poles)):
        cos, righting = rates[2 + 2 * i], rates[3 + 2 * i]
        rates[2 + 2 * i] = state[3 + 2 * i]
        rates[3 + 2 * i] = -0.75 * (rates[1] * cos + righting) / poles[i, 1]


@kernel
def advance(state: Floats, force: float, poles: Floats, limit: float, work: Floats) -> bool:
    """Push for one action, in place. Return whether the cart and every angle are within limits."""
    if math.isnan(force):
        return False
    size = min(max(abs(force), LEAST_FORCE), MOST_FORCE)
    force = size if force >= 0 else -size
    start, probe, rates = work[0], work[1], work[2]
    for _ in range(_TICKS_AN_ACTION):
        for k in range(len(state)):
            start[k] = probe[k] = state[k]
        for weight, reach in _RUNGE_KUTTA:
            _rates(probe, force, poles, rates)
            for k in range(len(state)):
                state[k] += _TICK * weight * rates[k]
                probe[k] = start[k] + _TICK * reach * rates[k]
    standing = abs(state[0]) <= TRACK
    for i in range(len(poles)):
        standing &= abs(state[2 + 2 * i]) <= limit
    return bool(standing)


@kernel
def episode(
    state: Floats,
    poles: Floats,
    limit: float,
    stride: int,
    steps: int,
    graph: tuple | None,
    projection: tuple | None,
) -> int:
    """Return the steps that a network lasts. One of `graph` and `projection` is None.

    The other holds the arguments that its family's kernel takes between the rows and the outputs.
    numba compiles this once for each family, and drops the branch whose argument is None.
    """
    work, force = np.empty((WORK_ROWS, len(state))), np.empty((1, 1))
    seen = np.empty((1, len(state) // stride))
    for step in range(steps):
        for i in range(seen.shape[1]):
            seen[0, i] = state[i * stride]
        if graph is not None:
            run_rows(seen, *graph, force)
        if projection is not None:
            forward_rows(0, 1, seen, *projection, force)
        if not advance(state, force[0, 0], poles, limit, work):
            return step
    return steps
