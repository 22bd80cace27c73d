"""The problems of the two sources."""

from itertools import product

import numpy as np

from pnn_deap.checks import Floats, whole_number
from pnn_deap.errors import InputError
from pnn_deap.problems.data import Classification, Regression, Sequences
from pnn_deap.problems.logic import all_rows, truth_table
from pnn_deap.problems.streams import bit_streams


def _grid(side: int) -> Floats:
    axis = np.linspace(-1, 1, whole_number("side", side, 2, 3000))
    return np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)


def _bump(points: Floats, x: float, y: float) -> Floats:
    # The paper prints a width of 0.9; its own networks fit 0.09.
    return np.exp(-((points[:, 0] - x) ** 2 + (points[:, 1] - y) ** 2) / 0.09)


def f1(*, side: int = 30, loss: str = "squared") -> Regression:
    """A bump beside a sigmoid step, on a square grid (the paper's eq. 9)."""
    X = _grid(side)
    problem = Regression(X, _bump(X, -0.5, 0) + 1 / (1 + np.exp(-15 * (X[:, 0] - 0.5))), loss=loss)
    problem.paper_target = 0.03
    return problem


def f2(*, side: int = 30, loss: str = "squared") -> Regression:
    """Two bumps and two pits, on a square grid (the paper's eq. 10)."""
    X = _grid(side)
    y = sum(np.sign(a * b) * _bump(X, a, b) for a, b in product((-0.5, 0.5), repeat=2))
    problem = Regression(X, y, loss=loss)
    problem.paper_target = 0.06  # four of the paper's nodes cannot go below 0.047
    return problem


def parity(*, bits: int = 3) -> Classification:
    """Whether an odd number of the input bits is set."""
    X = all_rows(bits)
    return truth_table(X, X.sum(axis=1) % 2)


def xor() -> Classification:
    """Exclusive or of two bits."""
    return parity(bits=2)


def sequence(*, pattern: str = "110", window: int = 8) -> Sequences:
    """Output 1 at each step that completes a pattern in a stream of bits.

    The streams are the survey's own, and one that holds every run of `window` bits.
    """
    pattern = str(pattern)
    if not pattern or set(pattern) - {"0", "1"}:
        raise InputError(f"pattern is {pattern!r}; pass a string of bits, such as '110'")
    # Every opening appears, so that the first steps from a zero state are learned too.
    openings = list(product("01", repeat=min(len(pattern), 6)))
    streams = ["1011011101011101101", _de_bruijn(whole_number("window", window, 1, 16))]
    # A state that drifts fails only after a long run of one bit.
    streams += [bit * 12 + pattern[cut:] for bit in "01" for cut in range(min(len(pattern), 6))]
    streams += ["".join(opening) + pattern for opening in openings]
    return bit_streams(
        [[int(bit) for bit in stream] for stream in streams],
        [[stream.endswith(pattern, 0, t + 1) for t in range(len(stream))] for stream in streams],
    )


def _de_bruijn(window: int) -> str:
    """Append a one wherever that makes a new window, and otherwise a zero (Martin, 1934)."""
    bits, seen = ["0"] * window, {"0" * window}
    for _ in range(2**window - 1):
        recent = "".join(bits[len(bits) - window + 1 :])
        bits.append("0" if recent + "1" in seen else "1")
        seen.add(recent + bits[-1])
    return "".join(bits)
