"""Inputs for the overview, which no default was tuned to."""

from functools import cache
from typing import NamedTuple

import numpy as np

from experiments.benchmarks.harness import rmse

NOISE = 0.1


class Table(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    def error_of(self, predict):
        return f"RMSE {rmse(predict(self.X_test), self.y_test):.3g}"


@cache
def table(rows, inputs):
    """A ridge, a product, a bump and a slope in five inputs, with noise. y is about standard."""
    rng = np.random.default_rng(0)
    X = rng.uniform(-1.7, 1.7, (rows + min(rows, 1000), inputs))
    a, b, c, d, e = X.T[:5]
    y = 0.8 * np.sin(a + b) + 0.6 * b * c + 1.5 * np.exp(-(c**2) - d**2) + 0.4 * e - 0.4
    y += rng.normal(0, NOISE, len(y))
    return Table(X[:rows], y[:rows], X[rows:], y[rows:])


@cache
def surface(rows):
    """A hill, a pit and a slanting step at scattered points: the plain script takes two inputs."""
    X = np.random.default_rng(0).uniform(-1, 1, (rows, 2))
    hill, pit = (np.exp(-((X - at) ** 2).sum(axis=1) / 0.15) for at in ([-0.4, 0.5], [0.3, -0.2]))
    return X, hill - 0.7 * pit + 0.4 * np.tanh(4 * (X.sum(axis=1) - 0.7))


def shapes(quick):
    """Return the rows and inputs of the small table and the large one."""
    return [(40, 5)] if quick else [(500, 5), (5000, 10)]


def label(shape):
    return "{:,} × {}".format(*shape)
