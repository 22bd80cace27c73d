"""Runs generations until a stop is reached."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any, Literal

from pnn_deap.binding.aliases import Toolbox
from pnn_deap.checkpoints.checkpoint import Checkpoint, open_checkpoint
from pnn_deap.checks import unknown
from pnn_deap.deadlines import Deadline
from pnn_deap.errors import InputError
from pnn_deap.evolution.log import Log, checked_statistics
from pnn_deap.evolution.run import Run
from pnn_deap.evolution.state import State
from pnn_deap.evolution.stops import Stops
from pnn_deap.parallel.archipelago import Archipelago
from pnn_deap.parallel.remote_evaluation import workers_for
from pnn_deap.running.arguments import (
    checked_callbacks,
    checked_islands,
    checked_starters,
    checked_validation,
)
from pnn_deap.running.progress import progress_bar
from pnn_deap.running.result import Result
from pnn_deap.running.signals import StopRequest, catching_signals
from pnn_deap.safe_files import PathLike

Callback = Callable[[Result], Any]


def evolve(
    toolbox: Toolbox,
    *,
    population_size: int | None = None,
    generations: int | None = None,
    evaluations: int | None = None,
    target: float | None = None,
    patience: int | None = None,
    time_limit: float | None = None,
    population: Any = None,
    validation: Any = None,
    stats: Any = None,
    callbacks: Callback | Iterable[Callback] = (),
    checkpoint: PathLike | None = None,
    islands: int | None = None,
    migration_interval: int | None = None,
    migrants: int = 1,
    executor: Any = None,
    on_interrupt: Literal["raise", "stop"] = "raise",
    progress: bool | str = False,
) -> Result:
    """Evolve a network. An argument left as None comes from the toolbox's preset.

    The run stops once the error is below `target` (never, if that is 0), after `generations`,
    when the budget of `evaluations` is spent, after `patience` generations without a gain, after
    `time_limit` seconds, or when a callback returns True. Each callback gets the `Result` so far
    after every generation. A generation that would end well past `time_limit` is not begun, and
    one that runs well past it in an `Objective`, or in your own `evaluate`, ends with the children
    that it has scored. A `map` of your own is never cut short; an `executor` is.

    `population` holds individuals or networks to start from; the rest are new. A `validation`
    problem chooses the result and drives `patience`. DEAP `stats` add columns to the log.

    `checkpoint` is a file that the run keeps up to date, and continues from if it is there.
    `islands` are populations of `population_size` each. Every `migration_interval` generations
    each passes its best `migrants` to the next, and only then are callbacks and the stops other
    than `time_limit` checked.
    `executor`, from `concurrent.futures` or a Dask client, runs the islands or, without any, the
    evaluations; it never changes the result. With `on_interrupt="stop"`, Ctrl-C and SIGTERM
    return the best so far instead of raising. `progress` shows a bar, and may be its label.
    """
    if not isinstance(toolbox, Toolbox):
        raise InputError(f"toolbox is a {type(toolbox).__name__}; make one with make_toolbox")
    if on_interrupt not in ("raise", "stop"):
        raise unknown("on_interrupt", on_interrupt, ("raise", "stop"))
    callbacks = checked_callbacks(callbacks)
    toolbox.check_aliases()
    stops = Stops.choose(toolbox, generations, evaluations, target, patience, time_limit)
    deadline = Deadline(stops.time_limit)
    starters = checked_starters(toolbox, population)
    sizes = population_size, islands, migration_interval, migrants, len(starters)
    run = Run(
        toolbox,
        stops,
        checked_islands(toolbox, stops, *sizes),
        starters,
        checked_validation(toolbox, validation),
        checked_statistics(stats),
    )
    given = {
        "population_size": population_size,
        "generations": generations,
        "target": target,
        "patience": patience,
        "migration_interval": migration_interval,
    }
    chosen = toolbox.recipe.chosen | {name for name, value in given.items() if value is not None}

    with ExitStack() as stack:
        enter = stack.enter_context
        request = enter(catching_signals()) if on_interrupt == "stop" else StopRequest()
        if request.signal:  # an earlier stage was cut short, so a resumed run redoes this one
            checkpoint, executor, progress = None, None, False
        stack.callback(toolbox.context.end_run)
        store = enter(open_checkpoint(checkpoint, run, chosen))
        # Loading may set the seed, which the workers need.
        states, log = (store and store.load()) or ([], Log())
        run, workers = enter(workers_for(executor, run, deadline))
        archipelago = Archipelago(run, log, workers, deadline)
        states = states or archipelago.start()
        show = enter(progress_bar(progress, states[0], stops, toolbox.problem.error_name))

        def reason_to_stop(state: State) -> str | None:
            reason = stops.reason(state, deadline.elapsed, toolbox.preset.least_generations)
            if reason is None and not archipelago.has_time():
                reason = "time_limit"
            show(state, reason)
            if callbacks:
                so_far = Result(run, state, log, reason)
                if any([callback(so_far) for callback in callbacks]):  # noqa: C419  (call them all)
                    return reason or "callback"
            return reason

        state, reason = _advance(archipelago, states, log, reason_to_stop, store, request)

    if state.champion.fitness.wvalues[0] == -math.inf and reason != "interrupted":
        raise InputError("every network scored NaN or infinity; check the objective")
    return Result(run, state, log, reason)


def _advance(
    archipelago: Archipelago,
    states: list[State],
    log: Log,
    reason_to_stop: Callable[[State], str | None],
    store: Checkpoint | None,
    request: StopRequest,
) -> tuple[State, str]:
    """Advance until told to stop. However that happens, the last whole generation is saved."""
    try:
        request.abandon = not request.signal
        while not (reason := reason_to_stop(states[0])) and not request.signal:
            if store and time.monotonic() >= store.due:
                store.save(states, log)
            states = archipelago.advance(states)
        request.abandon = False
    except BaseException as error:
        request.abandon, reason = False, None
        log.rewind(states[0].generation)
        # Compiled code may turn a signal's KeyboardInterrupt into another exception.
        if not request.signal:
            try:
                if store:
                    store.save(states, log)
            except (OSError, InputError) as failure:
                error.add_note(f"The checkpoint could not be updated: {failure}")
            raise
    if store:
        store.save(states, log)
    return states[0], reason or "interrupted"
