"""A selection returns `k` parents from the population. It may return one several times."""

from random import Random
from typing import Any


def select(population: list[Any], k: int, *, power: float = 2.0, rng: Random) -> list[Any]:
    """Select in proportion to a power of the rank."""
    # `rng` is supplied, and so is `context` if you ask for it. Every other keyword is a setting.
    # `wvalues` is higher for the better, whether the fitness is minimised or maximised.
    worst_first = sorted(population, key=lambda individual: individual.fitness.wvalues)
    weights = [(rank + 1) ** power for rank in range(len(population))]
    return rng.choices(worst_first, weights, k=k)
