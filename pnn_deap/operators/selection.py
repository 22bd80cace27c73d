"""Selection of parents. Each returns exactly `k` references and changes no fitness."""

from collections.abc import Callable
from random import Random
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np
from deap import base

from pnn_deap.checks import Floats
from pnn_deap.operators.proportions import wheel_shares
from pnn_deap.operators.ranking import merits
from pnn_deap.settings import Amount, Count
from pnn_deap.streams import uniforms

Selector = Literal["roulette", "sus"] | Callable[[list[Any], int], list[Any]]


def sigma_truncation(
    population: list[Any],
    k: int,
    *,
    alpha: Amount = 2.0,
    selector: Selector = "roulette",
    rng: Random,
) -> list[Any]:
    """Select in proportion to max(0, F - (mean F - α·σ)), the paper's eq. 8.

    F is 1 / error where all errors are positive, else the weighted fitness. `selector` is
    "roulette", "sus" (stochastic universal sampling) or a proportionate selector from DEAP.
    """
    shares = wheel_shares(np.array(merits(population)), True, float(alpha))
    return _proportionate(population, k, shares, selector, rng)


def roulette(
    population: list[Any], k: int, *, selector: Selector = "roulette", rng: Random
) -> list[Any]:
    """Select in proportion to 1 / error; with negative errors, to the lead over the worst."""
    shares = wheel_shares(np.array(merits(population)), False, 0.0)
    return _proportionate(population, k, shares, selector, rng)


def tournament(population: list[Any], k: int, *, size: Count = 3, rng: Random) -> list[Any]:
    """Select the best of `size` random individuals, `k` times."""
    places, merit = range(len(population)), merits(population).__getitem__
    return [population[max(rng.choices(places, k=size), key=merit)] for _ in range(k)]


def uniform(population: list[Any], k: int, *, rng: Random) -> list[Any]:
    """Select everyone equally often, in random order, as evolution strategies and EP do."""
    chosen = population * (k // len(population)) + rng.sample(population, k % len(population))
    rng.shuffle(chosen)
    return chosen


def _proportionate(
    population: list[Any], k: int, shares: Floats, selector: Selector, rng: Random
) -> list[Any]:
    if selector == "roulette":
        return _spun(population, shares, uniforms(rng, k))
    if selector == "sus":
        chosen = _spun(population, shares, (rng.random() + np.arange(k)) / k)
        rng.shuffle(chosen)  # neighbours mate
        return chosen
    assert callable(selector)
    stand_ins = [
        SimpleNamespace(individual=individual, fitness=_Weight((weight,)))
        for individual, weight in zip(population, shares.tolist())
    ]
    return [stand_in.individual for stand_in in selector(stand_ins, k)]


def _spun(population: list[Any], shares: Floats, pointers: Floats) -> list[Any]:
    """Return whose share of the wheel each pointer, from 0 up to 1, comes to rest on."""
    edges = shares.cumsum()
    return [population[i] for i in edges[:-1].searchsorted(pointers * edges[-1], "right").tolist()]


class _Weight(base.Fitness):
    weights = (1.0,)
