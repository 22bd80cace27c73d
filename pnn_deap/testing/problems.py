"""The contract of problems."""

import math
from random import Random

from pnn_deap.checks import whole_number
from pnn_deap.testing.cases import check_runs, first_cases, preset_cases
from pnn_deap.testing.contract import Report, require
from pnn_deap.testing.subject import Subject
from pnn_deap.toolbox import make_problem


def check_problem(subject: Subject, report: Report) -> None:
    with report.rule("gives a problem"):
        problem, twin = make_problem(subject.use), make_problem(subject.use)
        whole_number("n_inputs", problem.n_inputs, 1)
        whole_number("n_outputs", problem.n_outputs, 1)
        require(isinstance(problem.error_name, str), "its error_name is not a string")
        cases = first_cases(subject, lambda each: [*preset_cases(each, {"the problem": problem})])
        require(cases, "no installed genotype accepts it")
    context, rng = cases[0].toolbox().context, Random(0)
    networks = [context.network(context.new_individual(rng)) for _ in range(4)]
    with report.rule("gives each network an error"):
        errors = [float(problem.error(network)) for network in networks]
        require(any(map(math.isfinite, errors)), f"four random networks got {errors}")
    with report.rule("one network always gets one error"):
        again = [float(twin.error(network)) for network in reversed(networks)][::-1]
        require(
            repr(again) == repr(errors),
            f"the same networks got {errors}, then {again}; seed whatever is random in it",
        )
    check_runs(cases[:1], report)
