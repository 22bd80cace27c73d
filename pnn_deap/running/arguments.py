"""Checks the arguments of `evolve` before any work starts."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any

from pnn_deap.binding.aliases import Toolbox
from pnn_deap.checks import whole_number
from pnn_deap.errors import InputError
from pnn_deap.evolution.run import Islands
from pnn_deap.evolution.stops import Stops
from pnn_deap.genotypes.individual import Individual
from pnn_deap.limits import MAX_ISLANDS, MAX_POPULATION
from pnn_deap.networks.base import Network
from pnn_deap.problems.base import Problem
from pnn_deap.problems.objective import RETEST_EPISODES
from pnn_deap.toolbox import make_problem

_MIGRATIONS = 20  # in a run of the preset's length
_FEWEST_MIGRATIONS = 4  # in a shorter one
_LONGEST_INTERVAL = 500  # generations; a target is noticed only at a migration


def checked_callbacks(given: Any) -> list[Callable[..., Any]]:
    """Return None, one function or several as a list."""
    given = given or ()
    callbacks = list(given) if isinstance(given, Iterable) else [given]
    if not all(map(callable, callbacks)):
        raise InputError(f"callbacks is {given!r:.80}; pass functions that take a Result")
    return callbacks


def checked_islands(
    toolbox: Toolbox,
    stops: Stops,
    size: int | None,
    islands: int | None,
    interval: int | None,
    migrants: int,
    starters: int,
) -> Islands:
    """Check the caller's choices, and take the others from the preset."""
    preset = toolbox.preset
    islands = whole_number("islands", 1 if islands is None else islands, 1, MAX_ISLANDS)
    if size is None:
        size = max(preset.population_size, -(-starters // islands), min(islands, 2))
    fewest = min(2, max(preset.population_size, islands))  # only a preset may do with one
    size = whole_number("population_size", size, fewest, MAX_POPULATION // islands)
    if starters > size * islands:
        raise InputError(
            f"population has {starters} members, but there is room for {size * islands}"
        )
    length = stops.generations
    if stops.evaluations is not None:
        first = (size + RETEST_EPISODES * bool(toolbox.problem.noisy)) * islands
        if stops.evaluations < first:
            raise InputError(
                f"evaluations is {stops.evaluations}, but the first generation alone takes "
                f"{first}; raise it, or lower population_size"
            )
        length = stops.evaluations // (size * islands) if length is None else length
    if interval is None:
        usual = min(preset.generations // _MIGRATIONS, _LONGEST_INTERVAL)
        interval = max(1, min(usual, (length or 0) // _FEWEST_MIGRATIONS))
    interval = whole_number("migration_interval", interval, 1)
    migrants = whole_number("migrants", migrants, 0, max(size - 1, 1))
    return (
        Islands(size, islands, interval, migrants) if islands > 1 else Islands(size, 1, None, None)
    )


def checked_starters(toolbox: Toolbox, population: Any) -> list[Individual]:
    """Return individuals without a fitness, for the given individuals, networks or estimators."""
    if population is None:
        return []
    if isinstance(population, Individual) or not isinstance(population, Iterable):
        population = [population]
    context, starters = toolbox.context, []
    for place, given in enumerate(population):
        member = getattr(given, "network_", given)
        if isinstance(member, Network):
            _check_fit(f"population[{place}]", member.scaling, toolbox.problem)
            member = context.genotype.individual_of(member)
        if not isinstance(member, Individual):
            kind = type(given).__name__
            raise InputError(f"population[{place}] is a {kind}; pass individuals or networks")
        if fault := context.fault(member):
            raise InputError(f"population[{place}] does not fit this toolbox: {fault}")
        starters.append(copy(member))
    blank = toolbox.blank_individual() if starters else Individual()
    return [_recast(each, blank) for each in starters]


def _recast(given: Individual, blank: Individual) -> Individual:
    """Return the genes and attributes in an individual of this run's own kind."""
    individual = copy(blank)
    individual[:], individual.shared, individual.strategy = given, given.shared, given.strategy
    vars(individual).update(given.attributes)
    return individual


def checked_validation(toolbox: Toolbox, validation: Any) -> Problem | None:
    if validation is None:
        return None
    try:
        problem = make_problem(validation)
    except InputError as error:
        raise InputError(f"validation: {error}") from None
    _check_fit("validation", problem.scaling, toolbox.problem)
    return problem


def _check_fit(name: str, scaling: Any, problem: Problem) -> None:
    wanted = problem.scaling
    if scaling.classes != wanted.classes:
        raise InputError(f"{name} has the classes {scaling.classes}, the problem {wanted.classes}")
    if (scaling.n_inputs, scaling.n_outputs) != (wanted.n_inputs, wanted.n_outputs):
        raise InputError(
            f"{name} has {scaling.n_inputs} inputs and {scaling.n_outputs} outputs, "
            f"but the problem has {wanted.n_inputs} and {wanted.n_outputs}"
        )
    if None not in (scaling.input_names, wanted.input_names) and (
        scaling.input_names != wanted.input_names
    ):
        raise InputError(f"{name} has the inputs {scaling.input_names}, not {wanted.input_names}")
