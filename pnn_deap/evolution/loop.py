"""One generation: select, vary, evaluate, survive, all through the toolbox's aliases."""

import math

from pnn_deap.genotypes.individual import Individual
from pnn_deap.toolbox import Toolbox

Population = list[Individual]


def first_generation(toolbox: Toolbox, size: int) -> Population:
    population = toolbox.population(n=size)
    _evaluate(toolbox, population)
    return population


def next_generation(toolbox: Toolbox, population: Population) -> tuple[Population, Population]:
    """Return the survivors, and the children that were new and so had to be evaluated."""
    count = max(1, round(toolbox.preset.offspring * len(population)))
    parents = toolbox.select(population, count)
    children = list(map(toolbox.clone, parents))
    mate, mutate = toolbox.mate, toolbox.mutate
    for i in range(1, count, 2):
        children[i - 1], children[i] = mate(children[i - 1], children[i])
    children = [mutate(child)[0] for child in children]
    changed = [
        child
        for child, parent in zip(children, parents)
        if not _same_nodes(child, parent)
        or child.shared != parent.shared
        or child.fitness.wvalues != parent.fitness.wvalues  # an operator cleared or swapped it
    ]
    _evaluate(toolbox, changed)
    return toolbox.survive(population, children, len(population)), changed


def _evaluate(toolbox: Toolbox, individuals: Population) -> None:
    for individual, values in zip(individuals, toolbox.map(toolbox.evaluate, individuals)):
        (value,) = values
        # Sets `fitness.values` without its checks. NaN would corrupt every comparison.
        individual.fitness.wvalues = (-value if value == value else -math.inf,)


_same_nodes = list.__eq__
