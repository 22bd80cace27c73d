"""How selection and survival read a fitness."""

import math
from typing import Any


def merits(individuals: list[Any]) -> list[float]:
    """Return the weighted fitnesses: higher is better, however they are optimised. NaN is last."""
    values = [individual.fitness.wvalues[0] for individual in individuals]
    if math.isnan(sum(values)):
        return [value if value == value else -math.inf for value in values]
    return values


def ranked(individuals: list[Any], count: int | None = None) -> list[Any]:
    """Return the best `count` individuals, or all, from best to worst. Ties keep their order."""
    values = merits(individuals)
    if count == 1 and values:
        return [individuals[values.index(max(values))]]
    order = sorted(range(len(values)), key=values.__getitem__, reverse=True)
    return [individuals[i] for i in order[:count]]
