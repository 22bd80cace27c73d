"""Mutations that add or remove a node, within the genotype's limits."""

from random import Random

from pnn_deap.genotypes.base import Genotype
from pnn_deap.genotypes.individual import Individual
from pnn_deap.operators.bulk import Children, Edit, in_bulk
from pnn_deap.settings import Rate


@in_bulk("individual")
def delete_worst(
    children: Children, edit: Edit, *, rate: Rate = 0.1, rng: Random, context: Genotype
) -> None:
    """Remove the node with the largest error (the paper's section 3.4)."""
    draw = rng.random
    for i, child in enumerate(children):
        if draw() < rate and len(child) > context.min_nodes:
            errors = context.node_errors(child)
            del edit(i)[errors.index(max(errors))]


def delete_random(
    individual: Individual, *, rate: Rate = 0.1, rng: Random, context: Genotype
) -> tuple[Individual]:
    """Remove any one node."""
    if rng.random() < rate and len(individual) > context.min_nodes:
        del individual[rng.randrange(len(individual))]
    return (individual,)


def add_random(
    individual: Individual, *, rate: Rate = 0.1, rng: Random, context: Genotype
) -> tuple[Individual]:
    """Append a new random node."""
    if rng.random() < rate and len(individual) < context.max_nodes:
        individual.append(context.random_node(rng))
    return (individual,)
