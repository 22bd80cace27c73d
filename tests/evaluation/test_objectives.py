import random

import pytest
from deap import algorithms, tools

import pnn_deap as pnn
from tests.small_runs import on_objective, outcome, paper, stop_at

BOTH = ("error", "nodes")
SHORT = {"generations": 15, "population_size": 12, "target": 0}


def at_origin(network):
    """An objective that the best fit is far from minimising."""
    return network.predict([[0.0, 0.0]])[0]


def values(individuals):
    return [each.fitness.values for each in individuals]


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"survive": tools.selNSGA2, "select": tools.selTournamentDCD},
        {"survive": tools.selSPEA2, "select": "uniform"},
    ],
)
@pytest.mark.parametrize("islands", [1, 2])
def test_the_front_is_all_that_nothing_evaluated_dominates(parts, islands):
    def spy(evaluate):
        return lambda each: seen.append(evaluate(each)) or seen[-1]

    seen, toolbox = [], paper(objectives=("error", at_origin), **parts)
    toolbox.decorate("evaluate", spy)
    result = pnn.evolve(toolbox, islands=islands, **SHORT)
    unbeaten = {a for a in seen if not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in seen)}
    assert values(result.pareto) == sorted(unbeaten) and len(unbeaten) > 1
    assert result.error == pytest.approx(result.pareto[0].fitness.values[0], rel=1e-4)


def test_an_objective_is_a_name_or_a_function_of_the_network():
    toolbox = on_objective(objectives=("parameters", lambda net: abs(net.v).sum(), "error"))
    network = toolbox.express(individual := toolbox.individual())
    expected = network.n_parameters, abs(network.v).sum(), toolbox.problem.error(network)
    assert toolbox.evaluate(individual) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"target": 0.3}, "target"),
        ({"patience": 3}, "patience"),
        ({"evaluations": 80}, "evaluations"),
        ({"time_limit": 0}, "time_limit"),
    ],
)
@pytest.mark.parametrize("islands", [1, 2])
def test_every_stop_works(options, reason, islands):
    options = {"population_size": 10, "target": 0, "migration_interval": 2} | options
    assert pnn.evolve(paper(objectives=BOTH), islands=islands, **options).stop_reason == reason


@pytest.mark.parametrize("islands", [1, 2])
def test_it_resumes_exactly(islands, tmp_path):
    options = SHORT | {"islands": islands, "patience": 50}
    unbroken = pnn.evolve(paper(objectives=BOTH), **options)
    for callbacks in (stop_at(6), None):
        toolbox = paper(objectives=BOTH)
        resumed = pnn.evolve(toolbox, checkpoint=tmp_path / "run", callbacks=callbacks, **options)
    assert (outcome(resumed), resumed.pareto) == (outcome(unbroken), unbroken.pareto)


def test_deaps_own_algorithm_and_archive_work():
    random.seed(0)
    toolbox, archive = paper(objectives=BOTH, select=tools.selNSGA2), tools.ParetoFront()
    start = toolbox.population(n=12)
    algorithms.eaMuPlusLambda(
        start, toolbox, 12, 24, 0.4, 0.6, 8, halloffame=archive, verbose=False
    )
    assert len(archive) > 1 and values(archive) == list(map(toolbox.evaluate, archive))


@pytest.mark.parametrize("objectives", [("error", "node"), (), ("error", "error"), 3])
def test_bad_objectives_are_refused(objectives):
    with pytest.raises(pnn.InputError, match="objective"):
        paper(objectives=objectives)


def test_several_objectives_get_a_population_that_can_hold_a_front():
    both = {"objectives": ("error", "parameters"), "seed": 0}
    preset = pnn.make_toolbox("f1(side=8)", **both).preset
    assert (preset.population_size, round(preset.offspring * 20)) == (20, 2)
    small = pnn.use("hybrid", population_size=6)
    assert pnn.make_toolbox("f1(side=8)", preset=small, **both).preset.population_size == 6
