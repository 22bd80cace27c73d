"""Runs methods × problems × seeds, and stores each run as it ends."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pnn_deap.checkpoints.fingerprint import fingerprint
from pnn_deap.checks import whole_number
from pnn_deap.errors import InputError
from pnn_deap.limits import MAX_SEEDS
from pnn_deap.networks.base import Network
from pnn_deap.parallel.workers import Workers
from pnn_deap.problems.base import Problem
from pnn_deap.running.progress import new_bar
from pnn_deap.safe_files import PathLike, locked
from pnn_deap.storage import digest
from pnn_deap.studies.methods import Evolution, Method, checked_methods
from pnn_deap.studies.run import Record, run
from pnn_deap.studies.store import Place, Plan, Store, Terms, read_plan, write_plan
from pnn_deap.studies.study import REPORT_FILES, Study
from pnn_deap.studies.tasks import Task, TaskSource, task_sources

_KEY_LENGTH = 24  # hexadecimal digits: too many to clash, and few enough for Windows' paths


def compare(
    methods: Mapping[str, Any],
    problems: Any,
    *,
    seeds: int | Iterable[int] = 10,
    evaluations: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    held_out: float | None = None,
    executor: Any = None,
    out: PathLike | None = None,
    report: bool = True,
    retry: bool = False,
    progress: bool = False,
) -> Study:
    """Run every method on every problem with every seed, and return the `Study`.

    `methods` maps a label to keywords of `make_toolbox` and `evolve`, or to a function that takes
    a `Trial` and returns a model. `problems` is a list, or a dict by label, of problems, names,
    suites, `Task`s, and functions that make a problem or a task from the seed. `seeds` is a count
    or a list.

    A run ends at the budget of `evaluations` or of CPU `seconds`; with neither, at the method's
    own stop. It also ends below `target`, which defaults to the problem's own; 0 means
    none. `held_out` is the share of a problem's rows that only judge the winner.

    `executor` shares out the runs, and never changes them. The folder `out` keeps each finished
    run, so that a later call runs only what is new or changed, and with `retry` also what raised.
    It gets the tables, the figures and report.html, unless `report` is False.
    """
    shared = Task(None, held_out=held_out, target=target, evaluations=evaluations, seconds=seconds)
    bench = _Bench(checked_methods(methods), task_sources(problems, shared))
    plan = bench.plan(_seeds(seeds))
    store = Store(None if out is None else Path(out))
    with ExitStack() as stack:
        if store.folder is not None:
            _claim(store.folder, stack)
            write_plan(store.folder, plan)
        wanted = [
            (place, key)
            for place, key in zip(plan.places(), plan.keys)
            if (held := store.get(key)) is None or (retry and held[0].failure)
        ]
        finished = _finish(bench, [place for place, _ in wanted], executor)
        stack.callback(finished.close)
        if progress:
            total, kept = len(plan.keys), len(plan.keys) - len(wanted)
            finished = new_bar(finished, total=total, initial=kept, desc="comparing", unit="run")
        for position, outcome in finished:
            store.put(wanted[position][1], *outcome)
        study = Study(plan, store)
        if store.folder is not None and report:
            study.write(store.folder)
    return study


@dataclass
class _Bench:
    """Everything that a worker needs to make any of the runs."""

    methods: dict[str, Method]
    sources: dict[str, TaskSource]
    loaded: set[str] = field(default_factory=set)  # methods whose parts this process has imported

    def plan(self, seeds: list[int]) -> Plan:
        release, terms, keys = version("pnn-deap"), {}, {}
        refusals: dict[str, list[InputError]] = {label: [] for label in self.methods}
        for name, source in self.sources.items():
            first = source.task(seeds[0])
            terms[name] = _terms(first)
            same = None if source.varies else _identity(first)
            tasks = {seed: same or _identity(source.task(seed)) for seed in seeds}
            for label, method in self.methods.items():
                try:
                    identity = method.identity(first.problem)
                except InputError as error:  # its runs on this problem will be recorded as failed
                    refusals[label].append(error)
                    identity = str(error)
                for seed in seeds:
                    key = digest([release, label, identity, tasks[seed], name, seed])
                    keys[name, label, seed] = key[:_KEY_LENGTH]
        for label, errors in refusals.items():
            if len(errors) == len(self.sources):
                raise type(errors[0])(f"the method {label!r}: {errors[0]}") from errors[0]
        described = {label: str(method) for label, method in self.methods.items()}
        plan = Plan(release, terms, described, seeds, [])
        plan.keys.extend(keys[place] for place in plan.places())
        return plan

    def run(self, place: Place) -> tuple[Record, Network | None]:
        problem, label, seed = place
        method, task = self.methods[label], self.sources[problem].task(seed)
        if isinstance(method, Evolution) and label not in self.loaded:
            self.loaded.add(label)
            with suppress(Exception):  # imports are kept off the clock; the run records any fault
                method.toolbox(task.problem, seed)
        return run(method, task, seed)


def _terms(task: Task) -> Terms:
    tested = task.test is not None
    return Terms(task.problem.error_name, task.target, task.evaluations, task.seconds, tested)


def _identity(task: Task) -> str:
    problem: Problem = task.problem
    return fingerprint([problem, task.test, task.target, task.evaluations, task.seconds])


def _seeds(seeds: Any) -> list[int]:
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        return list(range(whole_number("seeds", seeds, 1, MAX_SEEDS)))
    listed = [whole_number("a seed", seed, 0, 2**63 - 1) for seed in seeds]
    if not 0 < len(set(listed)) == len(listed) <= MAX_SEEDS:
        raise InputError(f"seeds is {listed!r:.60}; pass 1 to {MAX_SEEDS:,} seeds, each once")
    return listed


def _claim(folder: Path, stack: ExitStack) -> None:
    """Take the folder for this study, unless that would replace files that no study wrote."""
    if (folder / "study.json").exists():
        read_plan(folder)
    elif others := [name for name in REPORT_FILES if (folder / name).exists()]:
        raise InputError(f"{folder} holds {others[0]} but no study; choose another folder")
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    stack.enter_context(locked(folder / ".lock", folder))


def _finish(bench: _Bench, places: list[Place], executor: Any) -> Any:
    """Yield (position, outcome) for each run as it ends."""
    if executor is None or not places:
        yield from enumerate(map(bench.run, places))
    else:
        with Workers(executor, bench) as workers:
            yield from workers.as_completed(_Bench.run, places)
