"""Random numbers. Every generation of every island starts from a seed of its own.

A run can therefore continue from any generation, in any process, with no stored random state.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


def reseed(rng: random.Random, seed: int, island: int, generation: int) -> None:
    """Seed the toolbox's generator, and the global ones that stock DEAP operators draw from."""
    rng.seed((generation << 96) | (island << 64) | seed)
    random.seed(rng.getrandbits(64))
    np.random.seed(rng.getrandbits(32))


@contextmanager
def borrowed_global_streams() -> Iterator[None]:
    """Leave the global generators as the caller had them."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
