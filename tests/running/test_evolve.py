import math
import random

import numpy as np
import pytest
from deap import tools

import pnn_deap as pnn
from tests.small_runs import on_objective, outcome, paper, stop_at

SHORT = {"generations": 20, "population_size": 12, "target": 0}


def flat(**parts):
    return on_objective(lambda network: 1.0, **parts)


@pytest.mark.parametrize("generations", [0, 7])
def test_a_run_stops_after_its_generations(generations):
    result = pnn.evolve(paper(), generations=generations, target=0)
    assert (result.stop_reason, result.generations) == ("generations", generations)
    assert result.logbook.select("gen") == list(range(generations + 1))


def test_a_run_stops_at_the_first_generation_below_the_target():
    result = pnn.evolve(paper(), target=0.2)
    *earlier, last = result.logbook.select("min")
    assert result.stop_reason == "target"
    assert min(earlier) >= 0.2 > last and result.error < 0.2


def test_an_error_equal_to_the_target_does_not_meet_it():
    assert pnn.evolve(flat(), **SHORT | {"target": 1}).stop_reason == "generations"


def test_patience_counts_from_the_last_gain():
    result = pnn.evolve(paper(), patience=6, target=0)
    lowest = result.logbook.select("min")
    assert result.stop_reason == "patience"
    assert lowest[-8] > lowest[-7] == lowest[-1]


def test_every_callback_sees_every_generation_and_one_can_stop_the_run():
    seen = []
    result = pnn.evolve(paper(), **SHORT, callbacks=[stop_at(5), seen.append])
    assert (result.stop_reason, result.generations) == ("callback", 5)
    assert [each.generations for each in seen] == list(range(6))
    # Each keeps its own generation's network, although it is only built now.
    assert [each.error for each in seen] == pytest.approx(result.logbook.select("error"), rel=1e-4)


def test_schedules_move_with_the_generations_and_are_rewound():
    def note(population, k, *, level):
        levels.append(level)
        return population[:k]

    levels = []
    toolbox = paper(select=pnn.use(note, level=pnn.Linear(10, 20)))
    pnn.evolve(toolbox, generations=5, target=0)
    assert levels == pytest.approx([10, 12, 14, 16, 18])
    assert toolbox.progress == 0


def test_the_logbook_describes_each_population():
    seen = []
    result = pnn.evolve(paper(), **SHORT, callbacks=lambda so_far: seen.append(so_far.population))
    assert isinstance(result.logbook, tools.Logbook)
    for row, population in zip(result.logbook, seen, strict=True):
        fitnesses = [each.fitness.values[0] for each in population]
        assert row["min"] == min(fitnesses)
        assert row["mean"] == pytest.approx(np.mean(fitnesses))
        assert row["nodes"] == pytest.approx(np.mean(list(map(len, population))))
    lowest = result.logbook.select("min")
    assert lowest == sorted(lowest, reverse=True)
    assert result.logbook[0]["evals"] == 12 > np.mean(result.logbook.select("evals"))


def test_the_front_is_the_best_network_ever_evaluated_of_each_size():
    def spy(evaluate):
        def noted(individual):
            (error,) = evaluate(individual)
            best[len(individual)] = min(error, best.get(len(individual), math.inf))
            return (error,)

        return noted

    best, toolbox = {}, paper()
    toolbox.decorate("evaluate", spy)
    result = pnn.evolve(toolbox, **SHORT)
    front = {network.n_hidden: result.problem.error(network) for network in result.front}
    assert list(front) == sorted(best)
    assert front == pytest.approx(best, rel=1e-4)
    assert result.error == min(front.values())


def test_of_the_networks_that_meet_the_target_the_smallest_is_returned():
    result = pnn.evolve(on_objective(lambda network: 1 / network.n_hidden), target=0.3)
    assert (result.network.n_hidden, result.error) == (4, 0.25)


@pytest.mark.parametrize("preset", ["paper", "hybrid"])
def test_one_seed_gives_one_run_and_nothing_is_printed(preset, capsys):
    def run(seed):
        toolbox = pnn.make_toolbox("f1(side=8)", preset=preset, seed=seed)
        return outcome(pnn.evolve(toolbox, generations=3, population_size=6, target=0))

    assert run(1) == run(1) != run(2)
    assert capsys.readouterr() == ("", "")


def test_a_toolbox_gives_the_same_run_whatever_it_did_before():
    toolbox = paper()
    first = outcome(pnn.evolve(toolbox, **SHORT))
    toolbox.mutate(toolbox.individual())
    assert outcome(pnn.evolve(toolbox, **SHORT)) == first


def test_stock_operators_follow_the_seed_and_the_callers_random_state_is_kept():
    def noisy(network):
        return random.random() + np.random.rand()

    outcomes = []
    for callers_seed in (1, 2):
        random.seed(callers_seed)
        np.random.seed(callers_seed)
        before = random.getstate(), np.random.get_state()
        toolbox = on_objective(noisy, select=pnn.use(tools.selTournament, tournsize=2))
        outcomes.append(pnn.evolve(toolbox, **SHORT).logbook)
        np.testing.assert_equal((random.getstate(), np.random.get_state()), before)
    assert outcomes[0] == outcomes[1]


def test_without_a_seed_random_seed_decides_and_the_result_names_it():
    random.seed(5)
    first, second = (pnn.evolve(paper(seed=None), **SHORT) for _ in range(2))
    random.seed(5)
    assert paper(seed=None).seed == first.seed != second.seed
    assert outcome(pnn.evolve(paper(seed=first.seed), **SHORT)) == outcome(first)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("population_size", 1),
        ("generations", -1),
        ("generations", 2.5),
        ("target", math.nan),
        ("patience", 0),
        ("time_limit", -1),
        ("callbacks", ["print"]),
    ],
)
def test_a_bad_argument_is_refused_before_any_work(name, value):
    toolbox = on_objective(lambda network: pytest.fail("work began"))
    with pytest.raises(pnn.InputError, match=name):
        pnn.evolve(toolbox, **{name: value})
