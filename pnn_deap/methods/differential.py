"""Differential evolution (Storn and Price, 1997), as current-to-pbest/1/bin."""

import math
from random import Random
from typing import Any

import numpy as np

from pnn_deap.context import Context
from pnn_deap.genotypes.base import Genotype
from pnn_deap.methods.vector_space import coordinates, individual_at, shaken
from pnn_deap.operators import needs
from pnn_deap.operators.generation import Generation
from pnn_deap.operators.ranking import ranked
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.settings import Rate
from pnn_deap.streams import numpy_generator

_SCALES = (0.5, 1.0)  # F is drawn anew for each child, which spares tuning it


@needs("values")
def differential(
    generation: Generation, *, rate: Rate = 0.9, elite: Rate = 0.2, rng: Random, context: Context
) -> None:
    """Give each member x of the population the child x + F·(best - x) + F·(a - b).

    `best` is one of the fittest `elite` share, and a and b are two
    other members. A value changes with probability `rate`. Only members of one length mix, so a
    member with fewer than two such fellows takes a random step instead.
    """
    population, draws = generation.population, numpy_generator(rng)
    if not context.in_run:
        generation.children = shaken(context, generation.children, rng)
        return
    points = {id(each): coordinates(context, each) for each in population}
    by_length: dict[int, list[Any]] = {}
    for each in ranked(population):
        by_length.setdefault(len(each), []).append(points[id(each)])
    children = []
    for member in population:
        own, fellows = points[id(member)], by_length[len(member)]
        others = [point for point in rng.sample(fellows, min(3, len(fellows))) if point is not own]
        if len(others) < 2 or not len(own):
            children += shaken(context, [member], rng)
            continue
        best = fellows[rng.randrange(max(1, math.ceil(elite * len(fellows))))]
        moved = own + rng.uniform(*_SCALES) * (best - own + others[0] - others[1])
        chance = draws.random(len(own))
        point = np.where(chance <= max(rate, chance.min()), moved, own)  # at least one moves
        children.append(individual_at(context, point, member))
    generation.parents, generation.children = population, children


def one_to_one(parents: list[Any], offspring: list[Any], k: int) -> list[Any]:
    """Each child takes the place of the member at its own position, unless it is less fit."""
    winners = [
        child if child.fitness.wvalues >= parent.fitness.wvalues else parent
        for parent, child in zip(parents, offspring)
    ]
    return (winners + parents[len(winners) :] + ranked(offspring[len(winners) :]))[:k]


def de_preset(genotype: type[Genotype], problem: Problem) -> Preset | None:
    """Differential evolution: the weights of a fixed network.

    Its own steps use no gradients. On rows of data the genotype `pnn` trains the whole first
    generation; for a search without any training, choose the genotype `weights`.
    """
    if genotype.trains_to_express:  # then its genes are not the network's weights
        return None
    return Preset(
        encoding="real",
        encoding_settings={"bits": 24},
        mate=[],
        mutate=["differential"],
        select="uniform",
        survive="one_to_one",
        population_size=30,
        generations=500,
        stop_at_once=True,
        patience=100,
        tolerance=1e-9,
    )
