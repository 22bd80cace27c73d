"""Runs generations until a stop is reached."""

import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from pnn_deap.checks import whole_number
from pnn_deap.errors import InputError
from pnn_deap.evolution.loop import first_generation, next_generation
from pnn_deap.evolution.progress import progress_bar
from pnn_deap.evolution.result import Result
from pnn_deap.evolution.state import State
from pnn_deap.evolution.stops import Stops
from pnn_deap.evolution.streams import borrowed_global_streams, reseed
from pnn_deap.limits import MAX_POPULATION
from pnn_deap.toolbox import Toolbox

Callback = Callable[[Result], Any]


def evolve(
    toolbox: Toolbox,
    *,
    population_size: int | None = None,
    generations: int | None = None,
    target: float | None = None,
    patience: int | None = None,
    time_limit: float | None = None,
    callbacks: Callback | Iterable[Callback] = (),
    progress: bool = False,
) -> Result:
    """Evolve a network. An argument left as None comes from the toolbox's preset.

    The run stops once the error is below `target`, after `generations`, after `patience`
    generations without a gain, after `time_limit` seconds, or when a callback returns True.
    Each callback gets the `Result` so far after every generation.
    """
    if not isinstance(toolbox, Toolbox):
        raise InputError(f"toolbox is a {type(toolbox).__name__}; make one with make_toolbox")
    size = toolbox.preset.population_size if population_size is None else population_size
    size = whole_number("population_size", size, 2, MAX_POPULATION)
    stops = Stops.choose(toolbox, generations, target, patience, time_limit)
    callbacks = [callbacks] if callable(callbacks) else list(callbacks or ())
    settings = {"population_size": size, **asdict(stops)}
    context, tolerance, started = toolbox.context, toolbox.preset.tolerance, time.monotonic()
    state = State()
    state.logbook.header = ["gen", "evals", "min", "mean", "nodes", "error", "n_hidden"]
    context.progress, context.target = 0.0, stops.target
    bar = progress_bar(progress, stops.generations, toolbox.problem.error_name)
    with borrowed_global_streams(), bar as show:
        reseed(toolbox.rng, toolbox.seed, 0, 0)
        population = first_generation(toolbox, size)
        state.record(context, population, population, tolerance)
        while True:
            show(state)
            reason = stops.reason(state, time.monotonic() - started)
            if callbacks:
                so_far = Result(toolbox, state, reason, settings)
                if any([callback(so_far) for callback in callbacks]):  # noqa: C419  (call them all)
                    reason = reason or "callback"
            if reason:
                context.progress, context.target = 0.0, None
                return Result(toolbox, state, reason, settings)
            context.progress = state.generation / stops.generations
            state.generation += 1
            reseed(toolbox.rng, toolbox.seed, 0, state.generation)
            state.record(context, *next_generation(toolbox, state.population), tolerance)
