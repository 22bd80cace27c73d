"""Mutates the children of a generation on several cores, where mutation means training.

Each child draws from a seed of its own, so the run is the same on any number of cores.
"""

from random import Random

from pnn_deap.binding.aliases import Toolbox
from pnn_deap.genotypes.individual import Individual
from pnn_deap.kernels.threads import map_on_cores, one_blas_thread
from pnn_deap.operators.generation import Generation
from pnn_deap.streams import is_built_in


def mutate_side_by_side(toolbox: Toolbox, generation: Generation) -> None:
    """Pass each child through `mutate`, for a toolbox that `mutates_apart`."""
    mutate, rng, children = toolbox.steps("mutate"), toolbox.rng, generation.children
    *seeds, afterwards = [rng.getrandbits(64) for _ in range(len(children) + 1)]

    def on_a_thread(seeded: tuple[Individual, int]) -> Individual:
        (child,) = mutate(seeded[0], rng=Random(seeded[1]))
        toolbox.context.evaluator.known(child)  # saves the work for when it is counted
        return child

    if _is_worth_threads(toolbox, children):
        with one_blas_thread:
            children[:] = map_on_cores(on_a_thread, list(zip(children, seeds)))
    else:
        for place, seed in enumerate(seeds):
            rng.seed(seed)
            (children[place],) = mutate(children[place])
    rng.seed(afterwards)


def _is_worth_threads(toolbox: Toolbox, children: list[Individual]) -> bool:
    """Other code may not be safe on threads, and a budget must be spent in order."""
    genotype, loss = toolbox.context.genotype, getattr(toolbox.problem, "loss", None)
    if toolbox.runs_other_code or not is_built_in(type(loss)):
        return False
    if not toolbox.context.evaluator.allows_threads:
        return False
    if not all("rng" in each.call.keywords for each in toolbox.steps("mutate").operators):
        return False
    return sum(genotype.learner.is_heavy(genotype.read(child)) for child in children) > 1
