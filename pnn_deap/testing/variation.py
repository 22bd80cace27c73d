"""The contract of mutations and crossovers."""

import re
from collections.abc import Iterator
from itertools import product
from random import Random
from typing import Any

from pnn_deap.binding.signatures import parameters
from pnn_deap.context import Context
from pnn_deap.genotypes.individual import Individual
from pnn_deap.settings import Linear, Use, use
from pnn_deap.testing.cases import (
    Case,
    afresh,
    as_argument,
    check_runs,
    of_length,
    operator_cases,
    snapshot,
)
from pnn_deap.testing.contract import Report, require
from pnn_deap.testing.subject import Subject
from pnn_deap.toolbox import bind_operator

_PROBABILITY = re.compile(r"(.*_)?(rate|p|prob|probability|chance)|.*pb")
_TRIES = 12  # calls on one set of parents, until one of them changes something
_LONGEST = 64  # nodes beyond the fewest


class _Eager(Random):
    """Its first `lucky` draws are tiny, so that `if rng.random() < 0.001` is entered."""

    lucky = 0

    def random(self) -> float:
        self.lucky -= 1
        return super().random() * (1e-9 if self.lucky >= 0 else 1)

    def getrandbits(self, k: int) -> int:  # or Random would build `randrange` on `random`
        return super().getrandbits(k)


def check_variation(subject: Subject, report: Report) -> None:
    cases = operator_cases(subject, report)
    changes = sum(check_offspring(subject, case, report) for case in cases)
    if not changes:
        report.notes.append("it never changed an individual, so its offspring went untested")
    check_runs(cases, report, **as_argument(subject))


def check_offspring(subject: Subject, case: Case, report: Report) -> int:
    """Call the operator on parents of all lengths, and return how many calls changed any."""
    toolbox, changes = case.toolbox(), 0
    context, rng = toolbox.context, _Eager()
    toolbox.rng = rng

    def bound(chosen: Use) -> Any:
        call = toolbox.chain([bind_operator(toolbox, subject.kind, chosen)])
        call.check_always()
        return call

    as_given, certain = bound(subject.use), bound(use(subject.use, **_certain(subject)))
    setting = _setting(context)
    family: list[Individual] = []  # everyone so far, since an operator may hold on to any of them
    records: list[Any] = []

    def breed(parents: list[Individual], seed: int, attempt: int) -> list[Individual]:
        with afresh(toolbox, rng, seed * _TRIES + attempt):
            rng.lucky = (0, 0, 1, 2)[attempt % 4]
            call = certain if attempt else as_given
            return list(call(*[parent.__copy__() for parent in parents]))

    for seed, parents in enumerate(_parents(context, 1 if subject.kind == "mutation" else 2)):
        context.progress = (0.0, 0.5, 1.0)[seed % 3]
        context.target = (None, 1e9)[seed % 2]  # some operators act only once the target is met
        where = f"length {' and '.join(str(len(parent)) for parent in parents)}; {case}"
        family += parents
        records += snapshot(parents)
        for attempt in range(_TRIES):
            with report.rule("returns valid offspring from parents of any length", where):
                children = breed(parents, seed, attempt)
                for fault in map(context.fault, children):
                    require(fault is None, f"returned an invalid individual: {fault}")
            if children == parents:
                continue
            changes += 1
            family += children
            records += snapshot(children)
            with report.rule("leaves parents and earlier offspring intact", where):
                again = breed(parents, seed, attempt)
                fitnesses = {id(each.fitness) for each in children}
                require(len(fitnesses) == len(children), "the children share one fitness object")
                require(snapshot(family) == records, "it edited an individual of an earlier call")
            with report.rule("one seed gives one result", where):
                require(
                    again == children,
                    "the same seed gave other offspring; draw only from rng, and keep no state",
                )
            if attempt:
                break
    with report.rule("leaves the context and the data intact", str(case)):
        require(_setting(context) == setting, "it changed the fields, the limits or the data")
    return changes


def _certain(subject: Subject) -> dict[str, float]:
    """Return settings that raise the operator's probabilities to 1."""
    defaults = {name: each.default for name, each in parameters(subject.part).items()}
    return {
        name: 1.0
        for name, value in (defaults | subject.use.settings).items()
        if name == "rate" or (_PROBABILITY.fullmatch(name) and isinstance(value, float | Linear))
    }


def _parents(context: Context, count: int) -> Iterator[list[Individual]]:
    fewest, most = context.min_nodes, min(context.max_nodes, context.min_nodes + _LONGEST)
    middle, rng = min(fewest + 1, most), Random(0)
    if count == 1:
        lengths: list[tuple[int, ...]] = [(fewest,), (middle,), (max(most - 1, fewest),), (most,)]
    else:
        lengths = [*product((fewest, most), repeat=2), (middle, max(most - 1, fewest))]
    for each in lengths:
        parents = [of_length(context, length, rng) for length in each]
        for parent, values in zip(parents, context.evaluator.fitnesses(parents)):
            parent.fitness.values = values
        yield parents
    if count == 2:  # selection often picks one individual twice
        yield [parents[0], parents[0].__copy__()]


def _setting(context: Context) -> list[Any]:
    data = [getattr(context.problem, name, None) for name in ("X", "Y")]
    limits = [context.fields, context.shared_fields, context.min_nodes, context.max_nodes]
    return limits + [array.tobytes() for array in data if array is not None]
