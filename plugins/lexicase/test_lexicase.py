from collections import Counter
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from pnn_deap_lexicase import lexicase

import pnn_deap as pnn
from pnn_deap.testing import check_plugin


def picks(residuals):
    context = SimpleNamespace(
        problem=SimpleNamespace(X=np.zeros((2, 1))),
        residuals=lambda individual: np.array(residuals[individual.genes])[:, None],
    )
    population = [SimpleNamespace(genes=name) for name in residuals]
    return Counter(each.genes for each in lexicase(population, 400, rng=Random(0), context=context))


def test_it_keeps_the_contract():
    assert not check_plugin("lexicase").notes


def test_specialists_beat_an_all_rounder_with_the_lowest_total_error():
    # On each row the errors are 0, 4, 4.5, 5 and 10, so ε is 0.5 and only its specialist passes.
    rest = {"all-rounder": [4, 4], "fair": [4.5, 4.5], "poor": [5, 5]}
    counts = picks({"left": [0, -10], "right": [10, 0], **rest})
    assert set(counts) == {"left", "right"}
    assert counts["left"] == pytest.approx(200, abs=40)


def test_a_network_that_fails_is_never_chosen():
    assert set(picks({"a": [1, 2], "b": [2, 1], "failed": [np.nan, np.inf]})) == {"a", "b"}


def test_it_refuses_a_problem_without_rows():
    problem = pnn.Objective(lambda network: 0.0, 1, 1)
    with pytest.raises(pnn.InputError, match=r"rows of data.*tournament"):
        pnn.make_toolbox(problem, preset="paper", select="lexicase")


def test_it_learns_by_name():
    toolbox = pnn.make_toolbox("f1", preset="paper", select="lexicase", seed=0)
    errors = pnn.evolve(toolbox, generations=40).logbook.select("error")
    assert errors[-1] < 0.8 * errors[0]
