"""Gives new individuals their fitness, through whatever the toolbox has as `evaluate` and `map`."""

import math
from collections.abc import Iterator
from operator import mul
from random import Random
from typing import Any

from pnn_deap.deadlines import in_time
from pnn_deap.errors import PluginError
from pnn_deap.evaluation.evaluator import BudgetSpent
from pnn_deap.evolution.run import Run, Seeded
from pnn_deap.evolution.state import Population
from pnn_deap.genotypes.individual import Fitness, Individual, nan_last
from pnn_deap.streams import preserved_globals, reseed_globals


def evaluate(run: Run, individuals: Population) -> Population:
    """Evaluate them in order, and return those that were reached before the run's end."""
    toolbox, evaluator = run.toolbox, run.toolbox.context.evaluator
    enough = (toolbox.preset.stop_at_once and run.stops.target) or -math.inf
    if toolbox.context.noisy:  # one good episode proves nothing
        enough = -math.inf
    own_map = toolbox.is_own("map") or run.evaluate_elsewhere is not None
    if not (toolbox.is_own("evaluate") and own_map):
        with preserved_globals():
            return _by_other_code(run, individuals, own_map, enough)
    if not evaluator.in_batches:
        ratings = evaluator.rate(individuals, enough)
        for individual, rating in zip(individuals, ratings):
            _assign(individual, rating.values)
        return individuals[: len(ratings)]
    individuals = individuals[: evaluator.affordable(len(individuals))]
    for individual, error in zip(individuals, evaluator.batch_errors(individuals)):
        if type(individual.fitness) is Fitness:  # the same as `_assign`, in a fifth of its time
            individual.fitness.wvalues = (error * Fitness.weights[0],)
        else:
            _assign(individual, (error,))
    return individuals


def counted_call(run: Run, individual: Individual, seed: int) -> Any:
    """Call `toolbox.evaluate`. If that does not ask our evaluator, it is an evaluation itself."""
    evaluator = run.toolbox.context.evaluator
    requests = evaluator.requests
    reseed_globals(seed)  # as a worker would
    values = run.toolbox.evaluate(individual)
    if evaluator.requests == requests:
        evaluator.spend(1)
    return values


def _by_other_code(run: Run, individuals: Population, own_map: bool, enough: float) -> Population:
    evaluator, evaluated = run.toolbox.context.evaluator, []
    for individual, values in zip(individuals, _values(run, individuals, own_map)):
        _assign(individual, values)
        evaluated.append(individual)
        rating = evaluator.known(individual) if enough > -math.inf else None
        if rating is not None and rating.score.error < enough:
            break
    return evaluated


def _values(run: Run, individuals: Population, own_map: bool) -> Iterator[Any]:
    toolbox, evaluator = run.toolbox, run.toolbox.context.evaluator
    draw = Random(f"{toolbox.seed} {evaluator.count}").getrandbits  # apart from the run's `rng`
    seeded = [(individual, draw(64)) for individual in individuals]
    if own_map and run.evaluate_elsewhere is None:
        yield from in_time(_one_by_one(run, seeded))
        return
    while seeded and (room := evaluator.affordable(len(seeded))):
        some, seeded = seeded[:room], seeded[room:]
        if run.evaluate_elsewhere is not None:
            values = run.evaluate_elsewhere(some)
        else:
            requests = evaluator.requests
            values = list(toolbox.map(toolbox.evaluate, [individual for individual, _ in some]))
            if evaluator.requests == requests:  # it happened in other processes, or in other code
                evaluator.spend(len(some))
        yield from values
        if len(values) < len(some):  # time is up; later values would go to the wrong individuals
            return


def _one_by_one(run: Run, seeded: list[Seeded]) -> Iterator[Any]:
    for individual, seed in seeded:
        if not run.toolbox.context.evaluator.affordable(1):
            return
        try:
            yield counted_call(run, individual, seed)
        except BudgetSpent:
            return


def _assign(individual: Individual, values: Any) -> None:
    """Set `fitness.values`, whatever its weights. NaN and a broken constraint rank last."""
    fitness = individual.fitness
    if any(getattr(fitness, "constraint_violation", None) or ()):
        values = [math.nan] * len(fitness.weights)
    if not hasattr(values, "__len__") or len(values) != len(fitness.weights):
        raise PluginError(
            f"evaluate returned {values!r:.80}; return a tuple of {len(fitness.weights)} "
            "number(s), one for each of the fitness's weights"
        )
    fitness.wvalues = tuple(nan_last(list(map(mul, map(float, values), fitness.weights))))
