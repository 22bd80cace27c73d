"""Hands a run's work to an executor: whole islands, or else the evaluations of one population."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

from pnn_deap.deadlines import Deadline, Pace
from pnn_deap.evaluation.rating import Rating, Ratings
from pnn_deap.evolution.run import Run, Seeded
from pnn_deap.genotypes.individual import Individual
from pnn_deap.parallel.overtime import evaluating_until
from pnn_deap.parallel.workers import Workers
from pnn_deap.streams import globals_lent, seeded_globals

# A large batch makes several tasks for each worker, which evens out unequal evaluations.
_SHARES, _SHARE_SIZE = 4, 6
_COSTLY_SECONDS = 0.05  # a batch on rows of data stays at home until two have taken this long


@contextmanager
def workers_for(
    executor: Any, run: Run, deadline: Deadline
) -> Iterator[tuple[Run, Workers | None]]:
    """Yield the run, and workers for its islands. One population's evaluations go to them."""
    evaluator = run.toolbox.context.evaluator
    if executor is None:
        with nullcontext() if run.islands.islands > 1 else evaluating_until(deadline, run):
            yield run, None
        return
    travelling = copy(run.toolbox)
    travelling.use_own_map()  # the caller's may be a pool's, which cannot be sent
    shared = replace(run, toolbox=travelling)
    with Workers(executor, shared) as workers:
        if run.islands.islands > 1:
            yield run, workers
            return
        remote = _RemoteEvaluation(workers, run, deadline)
        with evaluator.measuring(remote.measure):
            yield replace(run, evaluate_elsewhere=remote.evaluate), None


class _RemoteEvaluation:
    def __init__(self, workers: Workers, run: Run, deadline: Deadline) -> None:
        self._deadline, self._pace = deadline, Pace(deadline)
        self._workers, self._context = workers, run.toolbox.context
        self._evaluator = run.toolbox.context.evaluator
        self._slow_batches = 0 if self._evaluator.on_rows else 2
        self._sending = False

    def measure(self, individuals: Sequence[Individual]) -> Iterable[Rating]:
        # A worker that is a thread shares this evaluator, and must not send its own work on.
        if self._slow_batches >= 2 and not self._sending:
            send, batch = partial(self._send, _measure), list(individuals)
            return send(batch) if self._evaluator.on_rows else self._in_time(send, batch)
        started = time.monotonic()
        ratings = list(map(self._evaluator.measure, individuals))
        self._slow_batches += time.monotonic() - started > _COSTLY_SECONDS
        return ratings

    def evaluate(self, seeded: list[Seeded]) -> list[Any]:
        """Call the caller's own `evaluate` on the workers, and count as `counted_call` does."""
        return self._in_time(self._evaluate_twins_last, seeded)

    def _in_time(self, work: Callable[[list[Any]], list[Any]], items: list[Any]) -> list[Any]:
        """Return `work(items)`, done in as many rounds as the deadline needs, or its first part."""
        replies: list[Any] = []
        while len(replies) < len(items) and not (replies and self._deadline.overdue):
            width, started = self._workers.count, self._deadline.elapsed
            n_rounds = self._pace.share_of(math.ceil((len(items) - len(replies)) / width))
            replies += work(items[len(replies) :][: n_rounds * width])
            self._pace.record(n_rounds, started)
        return replies

    def _evaluate_twins_last(self, seeded: list[Seeded]) -> list[Any]:
        firsts = {each.genes: place for place, (each, _) in reversed(list(enumerate(seeded)))}
        # Twins go later, to find their score remembered as they would without workers.
        twins = set(range(len(seeded))) - set(firsts.values())
        values: dict[int, Any] = {}
        for places in filter(None, (sorted(firsts.values()), sorted(twins))):
            values.update(zip(places, self._evaluate([seeded[place] for place in places])))
        return [values[place] for place in range(len(seeded))]

    def _evaluate(self, seeded: list[Seeded]) -> list[Any]:
        evaluator, individuals = self._evaluator, [individual for individual, _ in seeded]
        if self._workers.in_threads:
            requests = evaluator.requests
            values = self._send(_evaluate_in_thread, seeded)
            evaluator.spend(max(0, len(individuals) - (evaluator.requests - requests)))
            return values
        known = [None if evaluator.on_rows else evaluator.known(each) for each in individuals]
        replies = self._send(_evaluate_in_process, list(zip(seeded, known)))
        for individual, (_, ratings, (fitness, attributes)) in zip(individuals, replies):
            if ratings:
                evaluator.learn(ratings)
            else:
                evaluator.spend(1)
            individual.fitness = fitness
            vars(individual).update(attributes)
        return [values for values, _, _ in replies]

    def _send(self, task: Callable[[Run, Any], Any], items: list[Any]) -> list[Any]:
        workers = self._workers.count
        each = min(_SHARES, max(1, len(items) // (workers * _SHARE_SIZE)))
        count = min(len(items), each * workers)
        moment = self._context.progress, self._evaluator.episode
        shares = [(task, *moment, items[i::count]) for i in range(count)]
        replies: list[Any] = [None] * len(items)
        self._sending = True
        try:
            # Threads may draw from the caller's generators, which this puts back.
            with seeded_globals(0) if self._workers.in_threads else nullcontext(), globals_lent():
                for i, share in self._workers.as_completed(_do_share, shares):
                    replies[i::count] = share
        finally:
            self._sending = False
        return replies


def _do_share(run: Run, share: tuple[Any, float, int | None, list[Any]]) -> list[Any]:
    context = run.toolbox.context
    task, context.progress, context.evaluator.episode, items = share
    return [task(run, item) for item in items]


def _measure(run: Run, individual: Individual) -> Rating:
    return run.toolbox.context.evaluator.measure(individual)


def _evaluate_in_thread(run: Run, seeded: Seeded) -> Any:
    return run.own_evaluate(*seeded)


def _evaluate_in_process(
    run: Run, item: tuple[Seeded, Rating | None]
) -> tuple[Any, Ratings, tuple[Any, dict[str, Any]]]:
    """Return the values, what our evaluator was asked, and what was written on the individual."""
    ((individual, seed), known), evaluator = item, run.toolbox.context.evaluator
    with run.turn:
        remembered = {individual.genes: known} if known else {}
        evaluator.begin_generation(0, math.inf, remembered, evaluator.episode)
        requests = evaluator.requests
        values = run.own_evaluate(individual, seed)
        rating = evaluator.known(individual) if evaluator.requests > requests else None
    ratings = {individual.genes: rating} if rating else {}
    return values, ratings, (individual.fitness, individual.attributes)
