"""The small problems, genotypes, presets and encodings that parts are tried with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
import numpy as np

from pnn_deap import registry
from pnn_deap.binding.aliases import ALIASES, Toolbox
from pnn_deap.binding.operator import lacking
from pnn_deap.binding.parts import make_encoding
from pnn_deap.checkpoints.identity import HiddenStateWatch
from pnn_deap.context import Context
from pnn_deap.errors import InputError, PluginError
from pnn_deap.genotypes.individual import Individual
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import Classification, Regression, Sequences
from pnn_deap.problems.objective import Objective
from pnn_deap.running.evolve import evolve
from pnn_deap.settings import Use, parse_uses, use
from pnn_deap.streams import seeded_globals
from pnn_deap.testing.contract import Report, require
from pnn_deap.testing.genes import check_genes
from pnn_deap.testing.subject import Subject
from pnn_deap.toolbox import make_toolbox

PNN = use(f"{registry.OWN_PACKAGE}:pnn", max_nodes=5)
_X = np.random.default_rng(0).uniform(-1, 1, (40, 2))
_Y = np.exp(-2 * (_X**2).sum(axis=1)) + 0.3 * _X[:, 0]


def _miss(network: Any) -> float:
    return float(np.abs(network.forward(_X[:8])[:, 0] - _Y[:8]).mean())


def problems() -> dict[str, Problem]:
    """Return one small problem of each sort. They are made anew, as a faulty part may edit them."""
    return {
        "a regression": Regression(_X.copy(), _Y.copy()),
        "three classes": Classification(_X.copy(), np.digitize(_Y, [0.2, 0.5])),
        "an objective": Objective(_miss, 2, 1),
        "sequences": Sequences(np.split(_X[:12, :1].copy(), 2), np.split(_Y[:12].copy(), 2)),
    }


@dataclass(frozen=True)
class Case:
    about: str  # the problem, in words
    problem: Problem
    genotype: Use
    preset: Any
    encoding: Any = None  # None is the preset's own

    def toolbox(self, **parts: Any) -> Toolbox:
        choices = {"preset": self.preset, "encoding": self.encoding, "seed": 1} | parts
        return make_toolbox(self.problem, self.genotype, **choices)

    def __str__(self) -> str:
        genotype, preset = (
            use(each).name.rpartition(":")[2] for each in (self.genotype, self.preset)
        )
        encoding = f", encoding {use(self.encoding)}" if self.encoding else ""
        return f"genotype {genotype}, preset {preset}{encoding}, on {self.about}"


def preset_cases(genotype: Any, tried: dict[str, Problem]) -> Iterator[Case]:
    """Yield each preset on each of these problems, except where the genotype refuses."""
    chosen = parse_uses(genotype)[0] if isinstance(genotype, str) else use(genotype)
    part = chosen.part
    genotype_class = registry.find("genotype", part).load() if isinstance(part, str) else part
    refusals, accepted = [], False
    for about, problem in tried.items():
        try:
            presets = genotype_class.presets(problem)
        except InputError as refusal:
            refusals.append(refusal)
            continue
        for preset in presets:
            case = Case(about, problem, chosen, preset)
            try:
                case.toolbox()
            except PluginError:
                raise
            except InputError as refusal:
                refusals.append(refusal)
                continue
            accepted = True
            yield case
    if refusals and not accepted:
        raise refusals[0]


def all_cases(genotype: Any) -> list[Case]:
    """Return each preset on each problem, and on the first problem under every sound encoding."""
    cases = list(preset_cases(genotype, problems()))
    first = [case for case in cases if case.about == cases[0].about]
    encodings = [part.unique_name for part in registry.installed("encoding") if _is_sound(part)]
    recoded = [replace(case, encoding=name) for case in first for name in encodings]
    return [case for case in recoded if _is_accepted(case)] + cases


def _is_accepted(case: Case) -> bool:
    try:
        case.toolbox()
    except InputError:
        return False
    return True


@cache
def _is_sound(encoding: registry.Part) -> bool:
    """Another package's faulty encoding must not fail the part under test."""
    try:
        check_genes(make_encoding(encoding.qualified_name), Report(encoding.label))
    except Exception:
        return False
    return True


def first_cases(subject: Subject, cases_of: Callable[[Any], list[Case]]) -> list[Case]:
    """Return the cases of the caller's genotype, or else of the first genotype that has any."""
    if subject.genotype:
        return cases_of(subject.genotype)
    for genotype in [PNN, *(part.unique_name for part in registry.installed("genotype"))]:
        # A genotype that refuses, or is itself faulty, says nothing about the part under test.
        with suppress(Exception):
            if cases := cases_of(genotype):
                return cases
    return []


def operator_cases(subject: Subject, report: Report) -> list[Case]:
    """Return the cases that meet an operator's `needs`, all of one genotype."""

    def fitting(genotype: Any) -> list[Case]:
        return [c for c in all_cases(genotype) if not lacking(subject.part, c.toolbox().context)]

    cases = first_cases(subject, fitting)
    with report.rule("binds to a toolbox"):
        needs = getattr(subject.part, "needs", ())
        require(cases, f"no genotype that was tried meets its needs, {needs!r}")
        cases[0].toolbox(**as_argument(subject))
    return cases


def as_argument(subject: Subject) -> dict[str, Use]:
    """Return an operator as the keyword argument that `make_toolbox` takes it by."""
    return {alias: subject.use for alias, kind in ALIASES.items() if kind == subject.kind}


def of_length(context: Context, length: int, rng: Random) -> Individual:
    individual = context.new_individual(rng)
    del individual[length:]
    individual.extend(context.random_node(rng) for _ in range(length - len(individual)))
    return individual


@contextmanager
def afresh(toolbox: Toolbox, rng: Random, seed: int) -> Iterator[None]:
    """Seed every generator that an operator may draw from, and empty its `state`."""
    rng.seed(seed)
    for operator in toolbox.operators:
        if operator.state:
            operator.state.clear()
    with seeded_globals(seed):
        yield


def snapshot(individuals: Any) -> list[Any]:
    """Return all that the individuals hold, in a form that later edits cannot reach."""
    return [(each.genes, each.strategy, each.fitness.wvalues) for each in individuals]


def check_run(case: Case, report: Report, **parts: Any) -> None:
    """Evolve for a moment, here and from a pickled toolbox, as a worker would."""

    def run(toolbox: Toolbox, **options: Any) -> list[Any]:
        result = evolve(toolbox, population_size=5, generations=2, target=0, **options)
        require(len(result.population) == 5, f"5 individuals became {len(result.population)}")
        for fault in map(toolbox.context.fault, result.population):
            require(fault is None, f"the run made an invalid individual: {fault}")
        return snapshot(result.population)

    toolbox = case.toolbox(**parts)
    watch = HiddenStateWatch(toolbox)
    with report.rule("works in a run", str(case)):
        here = run(toolbox)
    with report.rule("keeps no state but in `state`", str(case)):
        require(watch.culprit() is None, "it changed as it ran; declare a keyword-only `state`")
    with report.rule("gives the same run after pickling, as on a worker", str(case)):
        there = run(cloudpickle.loads(cloudpickle.dumps(case.toolbox(**parts))))
        require(here == there, "two runs from one seed differ; draw only from rng, keep no state")
    if any(operator.state is not None for operator in toolbox.operators):
        with report.rule("resumes exactly", str(case)), TemporaryDirectory() as folder:
            path = Path(folder, "checkpoint.json")
            run(case.toolbox(**parts), checkpoint=path, callbacks=lambda so_far: so_far.generations)
            resumed = run(case.toolbox(**parts), checkpoint=path)
            require(here == resumed, "a resumed run differs; keep all that it learns in `state`")


def check_runs(cases: list[Case], report: Report, **parts: Any) -> None:
    """Run each preset once, in the first case that has it."""
    for case in {case.preset: case for case in reversed(cases)}.values():
        check_run(case, report, **parts)
