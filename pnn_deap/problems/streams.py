"""Streams of bits that need memory. Each has longer, unseen streams as its `test`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pnn_deap.checks import whole_number
from pnn_deap.problems.data import Sequences

_TRAINING_STREAMS, _TEST_STREAMS = (8, 20), (4, 200)  # how many, and how long


def delayed_xor(*, delay: int = 1) -> Sequences:
    """Each bit, exclusive-or the bit that came `delay` steps before."""
    delay = whole_number("delay", delay, 1, 10)
    return _streams(lambda bits: bits ^ np.pad(bits, ((0, 0), (delay, 0)))[:, :-delay])


def running_parity() -> Sequences:
    """Whether an odd number of ones has come so far, which no fixed window can tell."""
    return _streams(lambda bits: bits.cumsum(axis=1) % 2)


def bit_streams(inputs: Any, answers: Any) -> Sequences:
    """Return a problem that counts as solved once every step's answer is right."""
    problem = Sequences(inputs, answers, exact=True)
    problem.target = 0.4 / len(problem.X) ** 0.5  # below this RMSE no step can be off by 0.4
    return problem


def _streams(answers: Callable[[np.ndarray], np.ndarray]) -> Sequences:
    rng = np.random.default_rng(0)
    seen, unseen = (rng.integers(0, 2, shape) for shape in (_TRAINING_STREAMS, _TEST_STREAMS))
    problem: Any = bit_streams(seen, answers(seen))
    problem.test = Sequences(unseen, answers(unseen))
    return problem
