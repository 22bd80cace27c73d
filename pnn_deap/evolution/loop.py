"""One generation: select, vary, evaluate, survive, all through the toolbox's aliases."""

from collections.abc import Sequence
from typing import NamedTuple

from pnn_deap.binding.aliases import Toolbox
from pnn_deap.deadlines import in_time
from pnn_deap.errors import PluginError
from pnn_deap.evaluation.evaluator import BudgetSpent
from pnn_deap.evolution.noise import rescored
from pnn_deap.evolution.run import Run
from pnn_deap.evolution.scoring import evaluate
from pnn_deap.evolution.side_by_side import mutate_side_by_side
from pnn_deap.evolution.state import Population
from pnn_deap.genotypes.individual import Individual
from pnn_deap.operators.generation import Generation, Outcomes
from pnn_deap.operators.ranking import ranked

_MOST_REDRAWS = 20  # of a first generation in which the caller forbids everyone


class Step(NamedTuple):
    population: Population
    evaluated: Population  # the individuals that were new
    outcomes: Outcomes = ()
    nominees: Sequence[Individual] = ()


def first_generation(run: Run, starters: Sequence[Individual]) -> Step:
    toolbox, size = run.toolbox, run.islands.population_size
    population = [toolbox.clone(each) for each in starters]
    population += _newcomers(toolbox, size - len(population))
    evaluated = evaluate(run, population)
    for _ in range(_MOST_REDRAWS):
        if not _all_forbidden(toolbox, evaluated):
            break
        drawn = evaluate(run, toolbox.population(n=size))
        evaluated = ranked(evaluated + drawn, size)
    # If the run has ended halfway through, the places that are left are filled with repeats.
    return Step([evaluated[i % len(evaluated)] for i in range(size)], evaluated)


def _newcomers(toolbox: Toolbox, count: int) -> Population:
    """Return new individuals: fewer than `count` if time runs out, as making one may train it."""
    if toolbox.is_own("population") and toolbox.context.learns:
        return list(in_time(toolbox.individual() for _ in range(count)))
    return toolbox.population(n=count) if count > 0 else []


def _all_forbidden(toolbox: Toolbox, individuals: Population) -> bool:
    """Return whether the caller's `evaluate` gave all one penalty, which shows no way to go."""
    fitness = individuals[0].fitness
    if toolbox.is_own("evaluate") or len(individuals) < 2:
        return False
    if any(each.fitness != fitness for each in individuals):
        return False
    rating = toolbox.context.evaluator.known(individuals[0])
    return rating is None or rating.values != fitness.values


def next_generation(run: Run, population: Population, previous: Outcomes) -> Step:
    toolbox = run.toolbox
    population = rescored(run, population)
    try:
        generation = breed(toolbox, population, previous)
    except BudgetSpent:  # by an operator's own evaluations
        return Step(population, [])
    outcomes = generation.outcomes()
    new = [
        child
        for parent, child in outcomes
        if child is not parent
        and (
            not _same_nodes(child, parent)
            or child.shared != parent.shared
            or child.fitness.wvalues != parent.fitness.wvalues  # an operator cleared or swapped it
        )
    ]
    if max(map(len, new), default=0) > toolbox.context.max_nodes:
        raise PluginError(f"an operator went past max_nodes, {toolbox.context.max_nodes}")
    evaluated = evaluate(run, new)
    if len(evaluated) < len(new):
        left_out = {id(child) for child in new[len(evaluated) :]}
        outcomes = [pair for pair in outcomes if id(pair[1]) not in left_out]
    children = [child for _, child in outcomes]
    try:
        survivors = toolbox.survive(population, children, len(population))
    except BudgetSpent:
        survivors = population
    if not isinstance(survivors, list) or len(survivors) != len(population):
        raise PluginError(f"survive must return a list of k = {len(population)} individuals")
    return Step(survivors, evaluated, outcomes, generation.nominees)


def breed(toolbox: Toolbox, population: Population, previous: Outcomes) -> Generation:
    """Select and vary. An unchanged child may be its very parent."""
    parents = toolbox.select(population, max(1, round(toolbox.preset.offspring * len(population))))
    clone = toolbox.clone if toolbox.runs_other_code else Individual.__deepcopy__
    generation = Generation(parents, population, previous, clone)
    toolbox.steps("mate").vary(generation)
    if toolbox.mutates_apart:
        mutate_side_by_side(toolbox, generation)
    else:
        toolbox.steps("mutate").vary(generation)
    if toolbox.runs_other_code:  # which may set attributes, so each child must be its own object
        generation.children = generation.children
    return generation


_same_nodes = list.__eq__
