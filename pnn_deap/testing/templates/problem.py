"""A problem is a function that returns a Regression, Classification, Sequences or Objective."""

import numpy as np

from pnn_deap import Regression


def problem(*, rows: int = 400) -> Regression:
    """A ring-shaped ridge in the plane."""
    # Keywords are settings. Seed whatever is random, so that a run can be repeated and resumed.
    X = np.random.default_rng(0).uniform(-1, 1, (rows, 2))
    return Regression(X, np.exp(-20 * (np.hypot(*X.T) - 0.6) ** 2))
