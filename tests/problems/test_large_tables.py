"""A large table is not copied for training."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pnn_deap as pnn
from pnn_deap.files.features import Features
from pnn_deap.fitting.training import Training


@pytest.mark.parametrize("decimals", [0, 9])
def test_the_first_samples_are_the_head_of_all_of_them(decimals):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 3)).round(decimals)
    problem = pnn.Regression(X, X[:, :2] ** 2, sample_weight=rng.random(3000))
    first, head = problem.first_samples(50), problem.samples.take(slice(50))
    for part in ("inputs", "targets", "weights"):
        assert_array_equal(getattr(first, part), getattr(head, part))


def test_the_first_samples_take_far_less_memory_than_the_table():
    X = np.random.default_rng(0).normal(size=(50_000, 60))
    problem = pnn.Regression(X, X[:, 0])
    tracemalloc.start()
    problem.first_samples(1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 3


@pytest.mark.parametrize("gap", [False, True])
def test_plain_numbers_are_trained_on_where_they_lie_and_stay_as_they_are(gap):
    X = np.random.default_rng(0).normal(size=(200, 3))
    X[0, 0] = np.nan if gap else 0
    given, y, rows = X.copy(), X[:, 1], np.ones(200, bool)
    frame = pd.DataFrame(X, columns=list("abc"), copy=False)
    features = Features.detect_inputs(frame, "y", rows, set(), set())
    inputs = Training(features, frame, rows, y, classify=False).problem.X
    assert np.shares_memory(inputs, X) != gap
    assert_array_equal(inputs, features.matrix(frame))
    pnn.PNNRegressor(generations=1).fit(X, y)
    assert_array_equal(X, given)
