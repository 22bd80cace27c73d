"""One population, taken from a generation to the next.

A step returns a new state and leaves the old one as it was, so that it can be abandoned at any
moment. Only the logbook is shared; `rewind` drops the rows of an abandoned step.
"""

from pnn_deap.evolution.loop import check_operators, first_generation, next_generation
from pnn_deap.evolution.state import State
from pnn_deap.evolution.streams import reseed
from pnn_deap.toolbox import Toolbox

COLUMNS = ("gen", "evals", "min", "mean", "nodes", "error", "n_hidden")


def found(toolbox: Toolbox, island: int, size: int) -> State:
    """Return generation 0."""
    state = State()
    state.logbook.header = list(COLUMNS)
    toolbox.context.progress = 0.0
    reseed(toolbox.rng, toolbox.seed, island, 0)
    population = first_generation(toolbox, size)
    state.record(toolbox.context, population, population, toolbox.preset.tolerance)
    return state


def step(toolbox: Toolbox, island: int, before: State, generations: int) -> State:
    """Return the generation after `before`, in a run of `generations`."""
    state = State(**vars(before))
    state.front = before.front.copy()
    state.generation += 1
    toolbox.context.progress = before.generation / generations
    reseed(toolbox.rng, toolbox.seed, island, state.generation)
    try:
        population, evaluated = next_generation(toolbox, before.population)
    except (TypeError, LookupError, AttributeError, ValueError):
        # Operators are checked on their first calls only. A replay names one whose fault is rare.
        reseed(toolbox.rng, toolbox.seed, island, state.generation)
        check_operators(toolbox, before.population)
        raise
    state.record(toolbox.context, population, evaluated, toolbox.preset.tolerance)
    return state


def rewind(state: State) -> None:
    list.__delitem__(state.logbook, slice(state.generation + 1, None))  # DEAP's refuses slices
