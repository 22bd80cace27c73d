"""Truth tables."""

from itertools import product

import numpy as np

from pnn_deap.checks import whole_number
from pnn_deap.problems.data import Classification


def majority(*, bits: int = 5) -> Classification:
    """Whether more than half of the bits are set. It needs no hidden node."""
    X = all_rows(bits)
    return truth_table(X, 2 * X.sum(axis=1) > bits)


def symmetry(*, bits: int = 6) -> Classification:
    """Whether the bits read the same backwards. Two hidden sigmoids are enough."""
    X = all_rows(whole_number("bits", bits, 2))
    return truth_table(X, (X[:, ::-1] == X).all(axis=1))


def multiplexer(*, address_bits: int = 2) -> Classification:
    """The data bit that the address bits point at."""
    X = all_rows(whole_number("address_bits", address_bits, 1, 3) + 2**address_bits)
    address = X[:, :address_bits] @ 2 ** np.arange(address_bits)[::-1]
    return truth_table(X, X[np.arange(len(X)), address_bits + address] == 1)


def all_rows(bits: int) -> np.ndarray:
    """Return every row of this many zeros and ones."""
    return np.array(list(product((0, 1), repeat=whole_number("bits", bits, 1, 16))))


def truth_table(X: np.ndarray, truth: np.ndarray) -> Classification:
    """Return a problem that counts as solved once every row is right."""
    problem = Classification(X, truth.astype(int), exact=True)
    # One wrong row alone costs log 2, so below this every row is right.
    problem.target = min(0.05, 0.6 / len(X))
    return problem
