"""Islands that evolve apart and, at fixed generations, pass their best around a ring."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from pnn_deap.checkpoints.identity import HiddenStateWatch
from pnn_deap.deadlines import Deadline, Pace
from pnn_deap.evolution.island import first_state, next_state
from pnn_deap.evolution.log import Log, with_statistics
from pnn_deap.evolution.recording import pareto_front, rank, standing
from pnn_deap.evolution.run import Run
from pnn_deap.evolution.state import Population, State
from pnn_deap.operators.pareto import non_dominated
from pnn_deap.operators.ranking import ranked
from pnn_deap.parallel.overtime import SentDeadline, evaluating_until, for_sending
from pnn_deap.parallel.workers import Workers


class _Entry(NamedTuple):
    """One island after one generation."""

    standing: tuple[Any, ...]
    row: dict[str, Any]
    population: Population  # empty unless statistics need it


Report = tuple[State, list[_Entry]]


class Archipelago:
    """`start` and `advance` return the state of the whole, then each island's, and fill the log.

    A single population is its own whole.
    """

    def __init__(self, run: Run, log: Log, workers: Workers | None, deadline: Deadline) -> None:
        self._run, self._log, self._workers = run, log, workers
        self._deadline, self._pace = deadline, Pace(deadline)

    def has_time(self) -> bool:
        """Return whether another generation would end about in time."""
        return self._deadline.allows(self._pace.seconds)

    def start(self) -> list[State]:
        islands = self._run.islands.islands
        if islands == 1:
            return self._alone(first_state(self._run, 0))
        return self._merge(State(), self._map(_start_island, range(islands)))

    def advance(self, states: list[State]) -> list[State]:
        """Make one generation or, with islands, migrate and run to the next migration or stop."""
        interval, last = self._run.islands.migration_interval, self._run.stops.generations
        if interval is None:
            started = self._deadline.elapsed
            state = next_state(self._run, 0, states[0])
            self._pace.record(1, started)
            return self._alone(state)
        whole, *islands = states
        if whole.generation and whole.generation % interval == 0:
            islands = migrate(islands, self._run.islands.migrants or 0)
        until = (whole.generation // interval + 1) * interval
        return self._merge(whole, self._in_legs(islands, min(until, last or until)))

    def _in_legs(self, islands: list[State], until: int) -> list[Report]:
        """Advance the islands abreast, so that the deadline finds them all at one generation."""
        generation = islands[0].generation
        histories: list[list[_Entry]] = [[] for _ in islands]
        while True:
            started, leg = self._deadline.elapsed, self._pace.share_of(until - generation)
            generation += leg
            reports = self._map(partial(_advance_island, generation), enumerate(islands))
            self._pace.record(leg, started)
            islands = [state for state, _ in reports]
            for history, (_, entries) in zip(histories, reports):
                history += entries
            if generation == until or not self.has_time():
                return list(zip(islands, histories))

    def _alone(self, state: State) -> list[State]:
        self._log.add(with_statistics(self._run, state.row, state.population))
        return [state]

    def _map(self, task: Any, items: Iterable[Any]) -> list[Report]:
        """Return `task(run, item)` for each island's item."""
        workers, last = self._workers, self._run.islands.islands - 1
        at_once = 1 if workers is None or workers.in_threads else workers.count
        turns = [((last - island) // at_once, item) for island, item in enumerate(items)]
        task = partial(_in_turn, task, for_sending(self._deadline, workers))
        if workers is not None:
            return workers.map(task, turns)
        return [task(self._run, turn) for turn in turns]

    def _merge(self, before: State, reports: list[Report]) -> list[State]:
        run, generation = self._run, max(state.generation for state, _ in reports)
        # An island whose budget is spent waits for the others.
        islands = [replace(state, generation=generation) for state, _ in reports]
        histories = [
            history + [_waiting(run, state)] * (generation - state.generation)
            for state, history in reports
        ]
        leader = min(islands, key=partial(standing, run))
        validator = min(islands, key=lambda island: island.validated_error)
        members = [each for island in islands for each in island.pareto]
        whole = replace(
            before,
            generation=generation,
            population=[each for island in islands for each in island.population],
            evaluations=sum(island.evaluations for island in islands),
            busy_at=max(island.busy_at for island in islands),
            noisy=any(island.noisy for island in islands),
            front={},
            pareto=members and pareto_front(members),
            best=min(
                (each.best for each in islands if each.best is not None), key=partial(rank, run)
            ),
            winner=leader.winner,
            validated=validator.validated,
            validated_error=validator.validated_error,
            hidden_state=next(filter(None, (island.hidden_state for island in islands)), None),
        )
        for each in ranked([each for island in islands for each in island.front.values()]):
            whole.front.setdefault(run.toolbox.context.size(each), each)
        _note_gain(run, whole, before, islands)
        first = generation + 1 - len(histories[0])
        for number, entries in enumerate(zip(*histories), first):
            whole.row = _merged_row(entries) | {"gen": number}
            population = [each for entry in entries for each in entry.population]
            self._log.add(with_statistics(run, whole.row, population))
        return [whole, *islands]


def migrate(islands: list[State], migrants: int) -> list[State]:
    """Copies of each island's best take the places of the next island's worst."""
    orders = [_best_first(island.population) for island in islands]
    return [
        replace(
            island,
            population=orders[i][: len(orders[i]) - migrants]
            + [copy(each) for each in orders[i - 1][:migrants]],
        )
        for i, island in enumerate(islands)
    ]


def _best_first(population: Population) -> Population:
    several = len(population[0].fitness.wvalues) > 1
    return non_dominated(population, [], len(population)) if several else ranked(population)


def _in_turn(
    task: Callable[[Run, Any], Report], deadline: SentDeadline, run: Run, turn: tuple[int, Any]
) -> Report:
    islands_waiting, item = turn
    with run.turn, evaluating_until(deadline(), run, islands_waiting):
        return task(run, item)


def _start_island(run: Run, island: int) -> Report:
    state = first_state(run, island)
    return state, [_entry(run, state)]


def _advance_island(until: int, run: Run, item: tuple[int, State]) -> Report:
    (island, state), history = item, []
    watch = HiddenStateWatch(run.toolbox)
    while state.generation < until and state.evaluations < run.budget(island):
        state = next_state(run, island, state)
        history.append(_entry(run, state))
    return replace(state, hidden_state=state.hidden_state or watch.culprit()), history


def _entry(run: Run, state: State) -> _Entry:
    return _Entry(standing(run, state), state.row, state.population if run.statistics else [])


def _waiting(run: Run, state: State) -> _Entry:
    return _entry(run, state)._replace(row=state.row | {"evals": 0})


def _note_gain(run: Run, whole: State, before: State, islands: list[State]) -> None:
    if whole.pareto and run.validation is None:
        values = [[each.fitness.wvalues for each in state.pareto] for state in (before, whole)]
        if values[0] != values[1]:
            whole.improved_at = max(island.improved_at for island in islands)
        return
    leader = min(islands, key=lambda island: island.improved_to)
    lowest = leader.improved_to
    if lowest + run.toolbox.preset.tolerance * abs(lowest) < whole.improved_to:
        whole.improved_at, whole.improved_to = max(leader.improved_at, before.generation), lowest


def _merged_row(entries: tuple[_Entry, ...]) -> dict[str, Any]:
    rows = [entry.row for entry in entries]
    return min(entries, key=lambda entry: entry.standing).row | {
        "evals": sum(row["evals"] for row in rows),
        "evaluations": sum(row["evaluations"] for row in rows),
        "min": min(row["min"] for row in rows),
        "mean": sum(row["mean"] for row in rows) / len(rows),
        "nodes": sum(row["nodes"] for row in rows) / len(rows),
    }
