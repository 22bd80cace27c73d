"""How far an export in float32 strays from `predict`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.errors import InputError
from pnn_deap.export.arithmetic import assignments
from pnn_deap.export.functions import FUNCTIONS
from pnn_deap.export.interface import Interface
from pnn_deap.losses.links import probabilities

PRECISIONS = ("float64", "float32")

_PROBE_ROWS = 20_000
_PROBE_CELLS = 2_000_000
_PROBE_STEPS = 500  # of a network with feedback, which must go a row at a time

_CALLED: dict[str, Any] = {"exp": np.exp, "sqrt": np.sqrt, "tanh": np.tanh}
_CALLED |= {name: function.on_arrays for name, function in FUNCTIONS.items()}


def largest_deviation(interface: Interface, run: Callable[[np.ndarray], np.ndarray]) -> float:
    """Return the most by which `run`, given float32 rows, misses a prediction or a probability."""
    network, X = interface.network, _probes(interface)
    exact = network.predict_proba(X) if interface.classes else network.predict(X)
    with np.errstate(all="ignore"):
        deviation = float(np.abs(run(X.astype(np.float32)).reshape(exact.shape) - exact).max())
    if not np.isfinite(deviation):
        raise InputError("this model's numbers are too large for float32; export it in float64")
    return deviation


def deviation_note(interface: Interface, deviation: float) -> str:
    """Return the sentence that states a deviation."""
    what = "a probability" if interface.classes else "a prediction"
    return (
        f"In float32, the largest deviation of {what} is {deviation:.2g}, "
        f"on {len(_probes(interface)):,} rows across the training range."
    )


def run_as_c(interface: Interface, X: np.ndarray) -> np.ndarray:
    """Run the C export's own assignments on float32 rows. They hold no user's text."""
    code = compile("\n".join(map(str, assignments(interface))), "<network>", "exec")
    outputs: np.ndarray = np.zeros((len(X), interface.network.scaling.n_outputs), np.float32)
    state = np.zeros(len(interface.remembered), np.float32)
    # Without a state, one pass does every row: each x[i] is then a whole column.
    passes = zip(X, outputs) if interface.remembered else [(X.T, outputs.T)]
    for x, y in passes:
        exec(code, {**_CALLED, "x": x, "y": y, "state": state})
    return probabilities(outputs) if interface.classes else outputs


def _probes(interface: Interface) -> Floats:
    """Return rows within the training range: half spread evenly, and half around the mean."""
    scaling, rng = interface.network.scaling, np.random.default_rng(0)
    count = min(_PROBE_ROWS, _PROBE_CELLS // scaling.n_inputs)
    shape = (_PROBE_STEPS if interface.remembered else count) // 2, scaling.n_inputs
    low, high = scaling.input_range
    usual = np.clip(rng.normal(scaling.input_offset, scaling.input_scale, shape), low, high)
    return np.vstack([rng.uniform(low, high, shape), usual])
