"""One generation: select, vary, evaluate, survive, all through the toolbox's aliases."""

import math
from functools import partial
from typing import Any

from pnn_deap.binding import Steps
from pnn_deap.errors import PluginError
from pnn_deap.genotypes.individual import Individual
from pnn_deap.toolbox import Toolbox

Population = list[Individual]


def first_generation(toolbox: Toolbox, size: int) -> Population:
    population = toolbox.population(n=size)
    _evaluate(toolbox, population)
    return population


def next_generation(toolbox: Toolbox, population: Population) -> tuple[Population, Population]:
    """Return the survivors, and the children that were new and so had to be evaluated."""
    parents, children = _breed(toolbox, population)
    changed = [
        child
        for child, parent in zip(children, parents)
        if child is not parent
        and (
            not _same_nodes(child, parent)
            or child.shared != parent.shared
            or child.fitness.wvalues != parent.fitness.wvalues  # an operator cleared or swapped it
        )
    ]
    if max(map(len, changed), default=0) > toolbox.context.max_nodes:
        raise PluginError(f"an operator went past max_nodes, {toolbox.context.max_nodes}")
    _evaluate(toolbox, changed)
    return toolbox.survive(population, children, len(population)), changed


def check_operators(toolbox: Toolbox, population: Population) -> None:
    """Breed once with every output checked, and raise if an operator breaks its contract."""
    for alias in (toolbox.select, toolbox.mate, toolbox.mutate):
        if isinstance(steps := _unwrapped(alias), Steps):
            steps.check_again()
    try:
        _breed(toolbox, population)
    except PluginError:
        raise
    except Exception:  # not an operator's output, so the caller's own error says more
        return


def _breed(toolbox: Toolbox, population: Population) -> tuple[Population, Population]:
    parents = toolbox.select(population, max(1, round(toolbox.preset.offspring * len(population))))
    children, clone = list(parents), _unwrapped(toolbox.clone)

    def edit(i: int) -> Individual:
        """A child is its parent until the moment that something may change it."""
        if children[i] is parents[i]:
            children[i] = clone(parents[i])
        return children[i]

    for mate, in_bulk in _operators(toolbox.mate):
        if in_bulk:
            mate(children, edit)
        else:
            for i in range(1, len(children), 2):
                children[i - 1], children[i] = mate(edit(i - 1), edit(i))
    for mutate, in_bulk in _operators(toolbox.mutate):
        if in_bulk:
            mutate(children, edit)
        else:
            for i in range(len(children)):
                (children[i],) = mutate(edit(i))
    return parents, children


def _unwrapped(alias: Any) -> Any:
    """Return the function itself where `register` wrapped it without giving it arguments."""
    return alias.func if type(alias) is partial and not (alias.args or alias.keywords) else alias


def _operators(alias: Any) -> list[tuple[Any, bool]]:
    """Return an alias as its separate operators: calling those directly saves two calls a child."""
    function = _unwrapped(alias)
    return function.calls() if isinstance(function, Steps) else [(function, False)]


def _evaluate(toolbox: Toolbox, individuals: Population) -> None:
    for individual, values in zip(individuals, toolbox.map(toolbox.evaluate, individuals)):
        (value,) = values
        # Sets `fitness.values` without its checks. NaN would corrupt every comparison.
        individual.fitness.wvalues = (-value if value == value else -math.inf,)


_same_nodes = list.__eq__
