"""A mutation edits one individual in place, and returns it in a tuple."""

from random import Random
from typing import Any


def mutate(individual: Any, *, rate: float = 0.1, rng: Random, context: Any) -> tuple[Any]:
    """Replace one node with a new random one."""
    # `rng` and `context` are supplied. Every other keyword is a setting.
    if individual and rng.random() < rate:
        # A node is a tuple of genes: context.values(node) reads it, context.node(values) makes one.
        individual[rng.randrange(len(individual))] = context.random_node(rng)
    return (individual,)
