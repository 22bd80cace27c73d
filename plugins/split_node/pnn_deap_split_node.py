"""A structural mutation for pnn-deap. It imports nothing from pnn-deap."""

import re
from random import Random
from typing import Any

_OUTPUT_WEIGHT = re.compile(r"v\d*")
_DIRECTION = re.compile(r"w\d*")


def split_node(
    individual: Any, *, rate: float = 0.05, spread: float = 0.05, rng: Random, context: Any
) -> tuple[Any]:
    """Split the most loaded node into two that share its output weight and lean apart.

    The two lean in opposite directions, so to first order the network's output is unchanged.
    """
    if rng.random() >= rate or not 0 < len(individual) < context.max_nodes:
        return (individual,)
    errors = context.node_errors(individual)
    loaded = errors.index(min(errors))
    left, right = [], []
    for field, value in zip(context.fields, context.values(individual[loaded])):
        if _OUTPUT_WEIGHT.fullmatch(field.name):
            value /= 2
        lean = rng.gauss(0, spread) if _DIRECTION.fullmatch(field.name) else 0.0
        left.append(value - lean)
        right.append(value + lean)
    individual[loaded] = context.node(left)
    individual.append(context.node(right))
    return (individual,)
