"""NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002), with the genotype's own variation."""

from pnn_deap.genotypes.base import Genotype
from pnn_deap.methods.variation import with_usual_variation
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem

FRONT_POPULATION = 20  # a smaller one cannot hold the parents of a whole front


def nsga2(genotype: type[Genotype], problem: Problem) -> Preset | None:
    """Search for the whole trade-off between error and nodes, or between your own objectives."""
    preset = with_usual_variation(genotype, problem, FRONT_POPULATION)
    return preset and preset.but(
        objectives=("error", "nodes"), select="crowded_tournament", survive="non_dominated"
    )
