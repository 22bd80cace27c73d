import math
from concurrent.futures import ThreadPoolExecutor

import pytest

import pnn_deap as pnn
from tests.small_runs import on_objective, outcome, paper, parabola_error, stop_at


def counting(**parts):
    calls = []
    return on_objective(lambda net: calls.append(1) or parabola_error(net), **parts), calls


def asks_the_problem(individual, *, context):
    context.problem.error(context.network(individual))
    return (individual,)


def test_the_log_counts_every_call_an_operators_too():
    toolbox, calls = counting(mutate=[..., asks_the_problem])
    result = pnn.evolve(toolbox, generations=10, target=0)
    assert sum(result.logbook.select("evals")) == len(calls) == result.evaluations
    assert result.logbook[-1]["evaluations"] == len(calls) and result.error < math.inf


@pytest.mark.parametrize("budget", [20, 21, 57, 200])
@pytest.mark.parametrize("islands", [1, 2])
@pytest.mark.parametrize("decorated", [False, True])
def test_a_budget_is_spent_exactly(budget, islands, decorated):
    toolbox, calls = counting()
    if decorated:
        toolbox.decorate("evaluate", lambda evaluate: lambda each: evaluate(each))
    result = pnn.evolve(toolbox, evaluations=budget, population_size=10, islands=islands)
    assert (len(calls), result.evaluations, result.stop_reason) == (budget, budget, "evaluations")
    assert len(result.population) == 10 * islands


@pytest.mark.parametrize("preset", ["paper", "hybrid"])
def test_a_budget_holds_on_rows_and_for_ones_own_evaluate(preset):
    make = lambda: pnn.make_toolbox("f1(side=8)", preset=preset, seed=1)  # noqa: E731
    assert pnn.evolve(make(), evaluations=17, population_size=6, target=0).evaluations == 17
    calls, toolbox = [], make()
    toolbox.register("evaluate", lambda each: (calls.append(1) or float(len(each)),))
    assert pnn.evolve(toolbox, evaluations=17, population_size=6, target=0).evaluations == 17
    assert len(calls) == 17 or (preset == "hybrid" and 6 <= len(calls) < 17)  # operators score too


@pytest.mark.parametrize("islands", [1, 3])
def test_the_count_is_the_same_after_a_resume_and_on_workers(islands, tmp_path):
    options = {"evaluations": 400, "population_size": 8, "islands": islands}
    expected = outcome(pnn.evolve(on_objective(), **options))
    pnn.evolve(on_objective(), checkpoint=tmp_path / "run", callbacks=stop_at(4), **options)
    assert outcome(pnn.evolve(on_objective(), checkpoint=tmp_path / "run", **options)) == expected
    with ThreadPoolExecutor(2) as threads:
        assert outcome(pnn.evolve(on_objective(), executor=threads, **options)) == expected


def test_any_function_is_a_schedule_and_follows_the_budget():
    def note(population, k, *, level=0.0):
        levels.append(level)
        return population[:k]

    levels = []
    toolbox = paper(select=pnn.use(note, level=lambda progress: progress**2))
    result = pnn.evolve(toolbox, evaluations=300, target=0)
    spent = result.logbook.select("evaluations")[:-1]
    assert levels == pytest.approx([(count / 300) ** 2 for count in spent])


def test_a_schedule_that_leaves_its_range_is_refused_at_once():
    with pytest.raises(pnn.InputError, match=r"rate is 2\.0"):
        paper(mutate=pnn.use("bit_flip", rate=lambda progress: 2 * progress))


def test_a_search_that_makes_nothing_new_ends():
    result = pnn.evolve(paper(mate=[], mutate=[]), evaluations=99, population_size=4, target=0)
    assert (result.stop_reason, result.evaluations) == ("converged", 4)


def test_a_budget_below_the_first_generation_is_refused():
    with pytest.raises(pnn.InputError, match="first generation alone takes 50"):
        pnn.evolve(paper(), evaluations=49)


def test_a_preset_can_stop_at_the_very_evaluation_that_meets_the_target():
    errors = []
    problem = pnn.Objective(
        lambda net: errors.append(parabola_error(net)) or errors[-1], 1, 1, noisy=False
    )
    preset = pnn.use("paper", stop_at_once=True, append_best=None, delete_worst=None)
    result = pnn.evolve(pnn.make_toolbox(problem, preset=preset, seed=1), target=0.4)
    assert min(errors[:-1]) >= 0.4 > errors[-1] == result.error


def test_a_callback_may_evaluate_when_the_budget_is_spent():
    toolbox, seen = paper(), []
    result = pnn.evolve(
        toolbox,
        evaluations=80,
        target=0,
        callbacks=lambda so_far: seen.append(toolbox.evaluate(so_far.individual)),
    )
    assert (result.evaluations, seen[-1]) == (80, result.individual.fitness.values)


def test_an_operators_batch_that_the_budget_cannot_pay_for_ends_the_run():
    def look(generation, *, context):
        context.fitnesses(generation.children)

    result = pnn.evolve(paper(mutate=look), evaluations=40, population_size=6, target=0)
    assert (result.evaluations, result.stop_reason) == (40, "evaluations")


def test_the_error_is_known_when_ones_own_evaluate_has_spent_the_budget():
    toolbox = on_objective()
    toolbox.register("evaluate", lambda each: (parabola_error(toolbox.express(each)),))
    result = pnn.evolve(toolbox, evaluations=6, population_size=6)
    assert result.error == parabola_error(result.network)
