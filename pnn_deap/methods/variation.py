"""The mutations and crossovers of a method that is defined by how it selects."""

from pnn_deap.genotypes.base import Genotype
from pnn_deap.presets import FirstOf, Preset
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem
from pnn_deap.settings import use


def with_usual_variation(
    genotype: type[Genotype], problem: Problem, population_size: int
) -> Preset | None:
    """Return a preset whose children are made in a way that suits the genotype and the problem.

    On rows of data that is the genotype's default, with as many children a generation, since each
    may be trained. On an objective it is mutation of the values and of the number of nodes.
    """
    default = genotype.presets(problem).get("hybrid")
    if default is None:
        return None
    if isinstance(problem, DataProblem):
        return with_room_for(default, population_size)
    return default.but(
        mate=[],
        mutate=[
            use("delete_random", rate=0.1),
            use("add_random", rate=0.1),
            FirstOf(["perturb_weights", use("gaussian", rate=0.3)]),
        ],
        population_size=population_size,
        offspring=1.0,
        generations=300,
        least_generations=0,
        stop_at_once=False,
        patience=100,
    )


def with_room_for(preset: Preset, population_size: int) -> Preset:
    """Return the preset with a population of this size, and as many children as it had."""
    children = preset.offspring * preset.population_size
    return preset.but(population_size=population_size, offspring=children / population_size)
