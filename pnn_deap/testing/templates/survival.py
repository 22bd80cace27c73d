"""A survival returns the `k` individuals of the next generation. Offspring may be few or many."""

from typing import Any


def survive(parents: list[Any], offspring: list[Any], k: int) -> list[Any]:
    """Keep the best, and take copies of one individual only when nobody else is left."""
    # `rng` and `context` are supplied if you ask for them. Every other keyword is a setting.
    # `wvalues` is higher for the better, whether the fitness is minimised or maximised.
    everyone = sorted(offspring + parents, key=lambda each: each.fitness.wvalues, reverse=True)
    seen = set()
    distinct: list[Any] = []
    copies: list[Any] = []
    for individual in everyone:
        (copies if individual.genes in seen else distinct).append(individual)
        seen.add(individual.genes)
    return (distinct + copies)[:k]
