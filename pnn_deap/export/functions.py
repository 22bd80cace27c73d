"""The functions that a network's assignments call, beside exp, sqrt and tanh, in each language."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from pnn_deap.export.arithmetic import Assignment
from pnn_deap.networks.projection.tails import BEND_FLOOR


class Function(NamedTuple):
    arguments: str
    c: str
    python: str
    on_arrays: Callable[..., Any]  # for the probes of a float32 export, of which none is missing


FUNCTIONS = {
    "fill": Function("x, usual", "isnan(x) ? usual : x", "usual if x != x else x", lambda x, _: x),
    "marked": Function(
        "x, cell", "isnan(cell) ? 1.0 : x", "1.0 if cell != cell else x", lambda x, _: x
    ),
    "at_least": Function("x, low", "x < low ? low : x", "max(x, low)", np.maximum),
    "at_most": Function("x, high", "x > high ? high : x", "min(x, high)", np.minimum),
    "tail": Function(
        "z",
        f"log(z > {BEND_FLOOR} ? z : {BEND_FLOOR})",
        f"log(max(z, {BEND_FLOOR}))",
        lambda z: np.log(np.maximum(z, BEND_FLOOR)),
    ),
    "sigmoid": Function(
        "z",
        "0.5 + 0.5 * tanh(0.5 * z)",
        "0.5 + 0.5 * tanh(0.5 * z)",
        lambda z: 0.5 + 0.5 * np.tanh(0.5 * z),
    ),
    "gaussian": Function("z", "exp(-z * z)", "exp(-z * z)", lambda z: np.exp(-z * z)),
}


def called_by(lines: Iterable[Assignment]) -> dict[str, Function]:
    """Return those of the functions that these assignments call."""
    used = {name for line in lines for name in line.names}
    return {name: function for name, function in FUNCTIONS.items() if name in used}
