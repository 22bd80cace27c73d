"""How selection and survival read a fitness."""

import math
from typing import Any


def merit(individual: Any) -> float:
    """Return the weighted fitness: higher is better, whichever way it is optimised. NaN is last."""
    value = individual.fitness.wvalues[0]
    return value if value == value else -math.inf


def ranked(individuals: list[Any]) -> list[Any]:
    """Return the individuals from best to worst. Ties keep their order."""
    return sorted(individuals, key=merit, reverse=True)
