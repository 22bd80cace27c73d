import math
import random
from collections import Counter
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from deap import tools
from hypothesis import given, settings
from hypothesis import strategies as st

from pnn_deap.genotypes.individual import Individual
from pnn_deap.operators.proportions import wheel_shares
from pnn_deap.operators.selection import (
    roulette,
    sigma_truncation,
    tournament,
    uniform,
)
from pnn_deap.operators.survival import best_per_size, comma, elitism, plus, round_robin

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
any_errors = st.lists(st.floats(), min_size=1, max_size=8)
BY_LENGTH = SimpleNamespace(size=len)


def rated(*errors, nodes=1):
    individuals = [Individual([()] * nodes) for _ in errors]
    for individual, error in zip(individuals, errors):
        individual.fitness.values = (error,)
    return individuals


def errors(individuals):
    return [individual.fitness.values[0] for individual in individuals]


def shares(select, values, k=6000, **options):
    counts = Counter(errors(select(rated(*values), k, rng=Random(0), **options)))
    return [counts[value] / k for value in values]


def test_truncation_weights_are_the_excess_over_the_cutoff():
    # Mean 4 and σ 2, so the cutoff is 4 - 0.75 * 2 = 2.5.
    shares = wheel_shares(np.array([1.0, 3, 4, 5, 7]), True, 0.75)
    assert shares == pytest.approx([0, 0.5, 1.5, 2.5, 4.5])


@pytest.mark.parametrize(
    ("selector", "tolerance"), [("roulette", 0.02), ("sus", 2e-4), (tools.selRoulette, 0.02)]
)
def test_sigma_truncation_selects_by_the_inverse_error(selector, tolerance):
    random.seed(0)
    seen = shares(sigma_truncation, [1 / f for f in (1, 3, 4, 5, 7)], alpha=0.75, selector=selector)
    assert seen == pytest.approx([0, 1 / 18, 3 / 18, 5 / 18, 9 / 18], abs=tolerance)


def test_roulette_selects_by_the_inverse_error_or_the_lead_over_the_worst():
    assert shares(roulette, [1, 2, 4]) == pytest.approx([4 / 7, 2 / 7, 1 / 7], abs=0.02)
    assert shares(roulette, [-2, 0, 1]) == pytest.approx([3 / 4, 1 / 4, 0], abs=0.02)


def test_a_tournament_of_two_gives_the_odd_numbers():
    assert shares(tournament, [1, 2, 3], size=2) == pytest.approx([5 / 9, 3 / 9, 1 / 9], abs=0.02)


def test_uniform_selects_everyone_equally_often():
    counts = Counter(errors(uniform(rated(1, 2, 3), 7, rng=Random(0))))
    assert sorted(counts.values()) == [2, 2, 3]


@pytest.mark.parametrize("select", [sigma_truncation, roulette])
@pytest.mark.parametrize("selector", ["roulette", "sus"])
def test_a_failed_individual_does_not_breed(select, selector):
    chosen = select(
        rated(math.nan, 1, math.inf, 2, math.nan), 200, selector=selector, rng=Random(0)
    )
    assert set(errors(chosen)) == {1, 2}


@pytest.mark.parametrize("select", [sigma_truncation, roulette, tournament, uniform])
@quick
@given(any_errors, st.integers(0, 12))
def test_a_selection_gives_k_members_whatever_the_errors(select, values, k):
    population = rated(*values)
    chosen = select(population, k, rng=Random(0))
    assert len(chosen) == k
    assert set(map(id, chosen)) <= set(map(id, population))
    assert repr(errors(population)) == repr(values)


@pytest.mark.parametrize(
    ("survive", "options", "expected"),
    [
        (elitism, {}, [1, 2, 4]),
        (elitism, {"elites": 2}, [1, 2, 3]),
        (elitism, {"elites": 0}, [2, 4, 6]),
        (plus, {}, [1, 2, 3]),
        (comma, {}, [2, 4, 6]),
        (round_robin, {"opponents": 500, "rng": Random(0)}, [1, 2, 3]),
    ],
)
def test_who_survives(survive, options, expected):
    assert sorted(errors(survive(rated(5, 1, 3), rated(9, 2, 6, 4), 3, **options))) == expected


def test_best_per_size_keeps_a_small_network_before_a_second_large_one():
    survivors = best_per_size(rated(1, 2, 3, nodes=5), rated(9, 8), 3, context=BY_LENGTH)
    assert errors(survivors) == [1, 8, 2]


@pytest.mark.parametrize("survive", [elitism, plus, comma, round_robin, best_per_size])
@quick
@given(any_errors, any_errors)
def test_a_survival_keeps_the_size_and_takes_nobody_twice(survive, old, new):
    options = {round_robin: {"rng": Random(0)}, best_per_size: {"context": BY_LENGTH}}
    parents, offspring = rated(*old), rated(*new)
    survivors = survive(parents, offspring, len(old), **options.get(survive, {}))
    assert len(survivors) == len(set(map(id, survivors))) == len(old)
    if survive is not comma:
        best = min((error for error in old if error == error), default=math.inf)
        assert best == math.inf or any(error <= best for error in errors(survivors))
