"""MAP-Elites (Mouret and Clune, 2015). The population is the map."""

import math
from collections.abc import Callable, Hashable
from typing import Any

from pnn_deap.context import Context
from pnn_deap.genotypes.base import Genotype
from pnn_deap.methods.variation import with_usual_variation
from pnn_deap.networks.base import Network
from pnn_deap.operators.ranking import ranked
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.settings import use

Descriptor = Callable[[Network], Hashable]


def by_size(network: Network) -> tuple[int, int]:
    """The usual cell: the hidden nodes, and the parameters in steps of a factor √2."""
    return network.n_hidden, round(2 * math.log2(1 + network.n_parameters))


def cell_elites(
    parents: list[Any],
    offspring: list[Any],
    k: int,
    *,
    descriptor: Descriptor = by_size,
    context: Context,
) -> list[Any]:
    """The best of each cell, where `descriptor(network)` names a network's cell.

    With fewer than `k` cells the elites repeat evenly, so each is equally likely to breed. With
    more, the `k` fittest stay.
    """
    # Building a network may take training, so the last generation's cells are remembered.
    known = context.memo.get(("cells", descriptor), {})
    cells: dict[Any, Hashable] = {}
    elites: dict[Hashable, Any] = {}
    for individual in ranked(parents + offspring):
        genes = individual.genes
        if genes not in known:
            known[genes] = descriptor(context.network(individual))
        cells[genes] = known[genes]
        elites.setdefault(cells[genes], individual)
    context.memo["cells", descriptor] = cells
    best = list(elites.values())
    return [best[i % len(best)] for i in range(k)]


def map_elites(
    genotype: type[Genotype], problem: Problem, *, descriptor: Descriptor | None = None
) -> Preset | None:
    """Keep the best network of every kind: by default, of every size."""
    preset = with_usual_variation(genotype, problem, population_size=32)
    cells = {} if descriptor is None else {"descriptor": descriptor}
    return preset and preset.but(select="uniform", survive=use("cell_elites", **cells))
