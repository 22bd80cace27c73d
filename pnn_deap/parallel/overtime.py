"""Ends a batch of an objective's evaluations once the deadline is overdue, as a budget does."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from pnn_deap.deadlines import Deadline
from pnn_deap.evaluation.evaluator import Evaluator
from pnn_deap.evaluation.rating import Rating
from pnn_deap.genotypes.individual import Individual
from pnn_deap.parallel.workers import Workers

SentDeadline = Callable[[], Deadline]  # called where the task runs


def measuring_until(deadline: Deadline, evaluator: Evaluator) -> AbstractContextManager[None]:
    """Return a block in which the evaluator heeds the deadline. Each batch gets one rating."""

    def measure(individuals: Sequence[Individual]) -> Iterator[Rating]:
        for individual in individuals:
            yield evaluator.measure(individual)
            if deadline.overdue:
                return

    if deadline.seconds is None or evaluator.on_rows:
        return nullcontext()
    return evaluator.measuring(measure)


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
