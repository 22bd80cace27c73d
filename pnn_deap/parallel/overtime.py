"""Ends a batch of slow evaluations once the deadline is overdue, as a budget does."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial

from pnn_deap.deadlines import Deadline, heeding, in_time
from pnn_deap.evaluation.rating import Rating
from pnn_deap.evolution.run import Run
from pnn_deap.genotypes.individual import Individual
from pnn_deap.parallel.workers import Workers

SentDeadline = Callable[[], Deadline]  # called where the task runs
_FEWEST_CALLS = 3  # of an island that is short of time: two show its pace, and one tests for noise


@contextmanager
def evaluating_until(deadline: Deadline, run: Run, islands_waiting: int = 0) -> Iterator[None]:
    """Have this block's evaluations heed the deadline. Each batch still gets its first.

    The `islands_waiting` for their turn after this block get time for their own first calls.
    """
    evaluator = run.toolbox.context.evaluator

    def measure(individuals: Sequence[Individual]) -> Iterator[Rating]:
        return in_time(map(evaluator.measure, individuals))

    may_cut = deadline.seconds is not None and not evaluator.on_rows
    with (
        heeding(deadline, _FEWEST_CALLS * islands_waiting),
        evaluator.measuring(measure) if may_cut else nullcontext(),
    ):
        yield


def for_sending(deadline: Deadline, workers: Workers | None) -> SentDeadline:
    """Return what gives a task the deadline, on its worker's own clock."""
    if workers is None or workers.in_threads:
        return lambda: deadline
    if deadline.seconds is None:
        return partial(Deadline, None)
    if workers.on_this_machine:
        return partial(_deadline_at, time.monotonic() + deadline.left)
    return partial(Deadline, deadline.left)  # later by the task's wait, but never early


def _deadline_at(moment: float) -> Deadline:
    return Deadline(moment - time.monotonic())
