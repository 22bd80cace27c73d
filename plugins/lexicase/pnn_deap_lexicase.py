"""ε-lexicase selection (La Cava, Spector and Danai, 2016). It imports nothing from pnn-deap."""

from random import Random
from typing import Any

import numpy as np


def lexicase(
    population: list[Any], k: int, *, cases: int = 64, rng: Random, context: Any
) -> list[Any]:
    """Select those who do nearly best on one random row after another, which keeps specialists.

    "Nearly" is the row's median absolute deviation. Each call draws `cases` rows to choose by.
    """
    if cases < 1:
        raise ValueError(f"cases is {cases}; pass at least 1")
    groups: dict[Any, list[Any]] = {}  # copies need only one network between them
    for individual in population:
        groups.setdefault(individual.genes, []).append(individual)
    copies = list(groups.values())
    n_rows = len(context.problem.X)
    rows = rng.sample(range(n_rows), min(cases, n_rows))
    errors = np.array([np.abs(context.residuals(each[0])[rows]).sum(axis=1) for each in copies]).T
    errors = np.nan_to_num(errors, nan=1e300, posinf=1e300)
    slack = np.median(np.abs(errors - np.median(errors, axis=1, keepdims=True)), axis=1)
    table = list(zip(errors.tolist(), slack.tolist()))
    return [rng.choice(copies[_winner(table, rng)]) for _ in range(k)]


def _winner(table: list[tuple[list[float], float]], rng: Random) -> int:
    left = list(range(len(table[0][0])))
    for errors, slack in rng.sample(table, len(table)):
        limit = min(errors[i] for i in left) + slack
        left = [i for i in left if errors[i] <= limit]
        if len(left) == 1:
            break
    return rng.choice(left)


lexicase.needs = ("data",)  # type: ignore[attr-defined]
