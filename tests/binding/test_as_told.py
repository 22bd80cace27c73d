"""The search does what it was told: whatever is registered, decorated or subclassed counts."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps

import numpy as np
import pytest
from deap import base, creator, tools

import pnn_deap as pnn
from pnn_deap.genotypes.projection.default import PNN
from pnn_deap.genotypes.projection.paper import PaperPNN, PNNIndividual
from pnn_deap.operators.mutation import bit_flip
from tests.small_runs import on_objective, outcome, paper, parabola_error, stop_at

SHORT = {"generations": 8, "population_size": 10, "target": 0}


def nothing(function):
    return lambda *arguments, **keywords: function(*arguments, **keywords)


@pytest.mark.parametrize("seed", range(4))
def test_the_best_so_far_is_always_in_the_population(seed):
    log = pnn.evolve(paper(seed=seed), generations=150, target=0).logbook
    assert log.select("min") == log.select("error")


@pytest.mark.parametrize("preset", ["paper", "hybrid"])
@pytest.mark.parametrize("options", [{"target": 0.01}, {"target": 0, "validation": "f1(side=5)"}])
def test_a_forbidden_network_is_never_returned(preset, options):
    toolbox = pnn.make_toolbox("f1(side=10)", preset=preset, seed=1)
    toolbox.decorate("evaluate", tools.DeltaPenalty(lambda each: len(each) <= 1, 100.0))
    assert pnn.evolve(toolbox, generations=12, **options).network.n_hidden <= 1


def test_a_clone_has_its_own_copy_of_every_attribute():
    toolbox = paper()
    individual = toolbox.individual()
    individual.age, individual.tags = 7, ["a"]
    individual.fitness = type("F", (base.ConstrainedFitness,), {"weights": (-1.0,)})()
    individual.fitness.constraint_violation = [True]
    clone = toolbox.clone(individual)
    clone.tags.append("b")
    assert (clone.age, individual.tags, clone.fitness.constraint_violation) == (7, ["a"], [True])


def test_history_records_each_childs_true_parents():
    def counted(individual):
        individual[0] = (*individual[0][:-1], (individual[0][-1] + 1) % 256)
        return (individual,)

    toolbox, history = paper(mate=[], mutate=counted), tools.History()
    toolbox.decorate("mutate", history.decorator)
    start = toolbox.population(n=6)
    history.update(start)
    pnn.evolve(toolbox, population=start, population_size=6, generations=4, target=0)
    assert len(history.genealogy_tree) == 6 + 4 * 6
    for index in range(7, 31):
        (parent,) = history.genealogy_tree[index]
        then, now = (history.genealogy_history[i][0][-1] for i in (parent, index))
        assert now == (then + 1) % 256


@pytest.mark.parametrize("select", [tools.selRoulette, tools.selStochasticUniversalSampling])
def test_deaps_proportionate_selectors_favour_the_better(select):
    given, registered = paper(select=select), paper()
    registered.register("select", select)
    for toolbox in (given, registered):
        population = toolbox.population(n=2)
        population[0].fitness.values, population[1].fitness.values = (0.1,), (0.9,)
        chosen = toolbox.select(population, 400)
        assert sum(each is population[0] for each in chosen) > 320  # 9 in 10


@pytest.mark.parametrize("islands", [1, 2])
def test_a_fitness_of_positive_weight_is_maximised_and_resumes(islands, tmp_path):
    def make():
        toolbox = paper()
        new = toolbox.individual
        toolbox.register("individual", lambda: creator.Climber(new()))
        toolbox.register("evaluate", lambda each: (float(sum(map(sum, each))),))
        return toolbox

    creator.create("Higher", base.Fitness, weights=(1.0,))
    creator.create("Climber", PNNIndividual, fitness=creator.Higher)
    try:
        options = SHORT | {"generations": 30, "islands": islands}
        result = pnn.evolve(make(), **options)
        assert result.individual.fitness.values[0] == max(
            sum(map(sum, i)) for i in result.population
        )
        assert result.logbook[-1]["mean"] > 1.3 * result.logbook[0]["mean"]
        pnn.evolve(make(), checkpoint=tmp_path / "run", callbacks=stop_at(9), **options)
        assert outcome(pnn.evolve(make(), checkpoint=tmp_path / "run", **options)) == outcome(
            result
        )
    finally:
        del creator.Higher, creator.Climber


def test_a_function_registered_under_an_operators_name_takes_its_place():
    def mine(individual):
        calls.append(individual)
        return (individual,)

    calls, toolbox = [], paper()
    toolbox.register("bit_flip", mine)
    result = pnn.evolve(toolbox, **SHORT)
    assert len(calls) == 80
    assert result.settings["mutate"].startswith("mine, delete_worst")


@pytest.mark.parametrize(
    "alias",
    ["mate", "mutate", "select", "survive", "evaluate", "clone", "individual", "bit_flip", "map"],
)
@pytest.mark.parametrize("make", [paper, on_objective])
def test_a_decorator_that_does_nothing_changes_no_run(make, alias):
    decorated, registered = make(), make()
    decorated.decorate(alias, nothing)
    registered.register(alias, nothing(getattr(registered, alias)))
    expected = outcome(pnn.evolve(make(), **SHORT))
    assert outcome(pnn.evolve(decorated, **SHORT)) == expected
    assert outcome(pnn.evolve(registered, **SHORT)) == expected


def test_nor_does_one_on_the_default_preset_or_on_an_operator_itself():
    options = {"generations": 3, "target": 0.05}
    plain, decorated = (pnn.make_toolbox("f1(side=8)", seed=1) for _ in range(2))
    for alias in ("mate", "mutate", "evaluate"):
        decorated.decorate(alias, nothing)
    assert outcome(pnn.evolve(decorated, **options)) == outcome(pnn.evolve(plain, **options))
    wrapped = pnn.evolve(paper(mutate=wraps(bit_flip)(nothing(bit_flip))), **SHORT)
    assert outcome(wrapped) == outcome(pnn.evolve(paper(mutate="bit_flip"), **SHORT))


def test_nor_does_one_on_an_operator_that_changes_the_number_of_children():
    def brood(generation, *, state, rng, context):
        state["count"] = count = 3 + state.get("count", 0) * 7 % 13
        generation.children = [context.new_individual(rng) for _ in range(count)]

    plain, decorated = (paper(mutate=[brood, "bit_flip"], survive="plus") for _ in range(2))
    decorated.decorate("mutate", nothing)
    assert outcome(pnn.evolve(decorated, **SHORT)) == outcome(pnn.evolve(plain, **SHORT))


def test_a_subclass_is_used_or_refused():
    class Other(PNN):
        pass

    class Silent(PaperPNN):
        def network(self, individual):
            return super().network(type(individual)([(*node[:-1], 0) for node in individual]))

    with pytest.raises(pnn.InputError, match="would not use the genotype 'Other'"):
        pnn.make_toolbox("f1", Other, preset="paper")
    toolbox = pnn.make_toolbox("f1", Silent, preset="paper")
    silence = np.sqrt(np.mean(toolbox.problem.Y**2))
    assert toolbox.evaluate(toolbox.individual()) == pytest.approx((silence,))


@pytest.mark.parametrize(("feedback", "allowed"), [(False, False), (None, True), (True, True)])
def test_an_objective_says_whether_networks_may_have_memory(feedback, allowed):
    def stepping(network):
        network.reset()
        return float(network.step([1.0])[0])

    problem = pnn.Objective(stepping, 1, 1, feedback=feedback)
    assert pnn.make_toolbox(problem, "joint").context.feedback is allowed


def test_a_target_of_zero_runs_every_generation_of_a_negative_objective():
    result = pnn.evolve(on_objective(lambda network: parabola_error(network) - 50), **SHORT)
    assert (result.generations, result.target_met) == (8, False)


@pytest.mark.parametrize("preset", ["paper", "hybrid", "nsga2"])
def test_built_in_parts_never_touch_the_global_generators(preset, monkeypatch):
    toolbox = pnn.make_toolbox("f1(side=8)", preset=preset, seed=1)
    for module, name in [(random, "seed"), (random, "setstate"), (np.random, "seed")]:
        monkeypatch.setattr(module, name, pytest.fail)
    before = random.getstate()
    pnn.evolve(toolbox, generations=2, population_size=4)
    assert random.getstate() == before


def test_runs_with_stock_operators_in_threads_are_each_as_if_alone():
    def run(seed):
        select = partial(tools.selTournament, tournsize=2)
        return outcome(pnn.evolve(paper(seed=seed, select=select), **SHORT | {"generations": 60}))

    before = random.getstate()
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(run, range(3))) == list(map(run, range(3)))
    assert random.getstate() == before


@pytest.mark.parametrize("name", ["bit_flip", "gaussian", "mutation"])
def test_a_function_that_would_never_be_called_is_refused(name):
    toolbox = paper(mutate="point_mutation")
    toolbox.register(name, lambda individual: (individual,))
    with pytest.raises(pnn.InputError, match="would never call it"):
        pnn.evolve(toolbox, **SHORT)


def test_a_wrappers_own_names_do_not_change_an_operators_shape():
    toolbox = paper()
    toolbox.decorate("survive", lambda function: lambda *a, **k: function(*a, **k))
    assert outcome(pnn.evolve(toolbox, **SHORT)) == outcome(pnn.evolve(paper(), **SHORT))


@pytest.mark.parametrize(
    ("preset", "select", "survive"),
    [
        ("paper", "crowded_tournament", "non_dominated"),
        (pnn.use("paper", select="tournament"), "tournament", "non_dominated"),
        (pnn.use("paper", elitism=tools.selSPEA2), "crowded_tournament", "selSPEA2"),
        ("map_elites", "uniform", "cell_elites"),
    ],
)
def test_several_objectives_replace_no_part_that_was_asked_for(preset, select, survive):
    toolbox = pnn.make_toolbox("f1(side=8)", preset=preset, objectives=("error", "nodes"))
    assert [toolbox.recipe.settings[each] for each in ("select", "survive")] == [select, survive]


@pytest.mark.parametrize(
    ("alias", "part"),
    [("mate", tools.cxTwoPoint), ("select", tools.selRandom), ("survive", tools.selBest)],
)
def test_registering_on_the_default_for_an_objective_is_as_passing_the_operator(alias, part):
    make = partial(pnn.make_toolbox, pnn.Objective(parabola_error, 1, 1), "weights", seed=1)
    toolbox = make()
    assert len(toolbox.population()) > 1  # for DEAP's algorithms
    toolbox.register(alias, part)
    registered, passed = (pnn.evolve(t, generations=4) for t in (toolbox, make(**{alias: part})))
    assert outcome(registered) == outcome(passed)
    assert registered.settings == passed.settings


def test_decorating_the_default_for_an_objective_keeps_its_method():
    make = partial(pnn.make_toolbox, pnn.Objective(parabola_error, 1, 1), "weights", seed=1)
    toolbox = make()
    toolbox.decorate("mutate", nothing)
    assert outcome(pnn.evolve(toolbox, generations=4)) == outcome(pnn.evolve(make(), generations=4))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda toolbox: toolbox.unregister("mate"), "has no 'mate'"),
        (lambda toolbox: toolbox.register("select", tools.selTournament), "'tournsize'"),
        (lambda toolbox: toolbox.register("select", tools.cxTwoPoint), "is no selection"),
        (lambda _: paper(select=pnn.use(tools.selTournament, tournsize=0)), "tournsize is 0"),
        (lambda _: paper(objectives=("error", lambda: 1)), "must take just a network"),
        (lambda toolbox: pnn.evolve(toolbox, callbacks=3), "pass functions"),
    ],
)
def test_what_could_not_be_called_is_refused_before_any_work(spoil, message):
    toolbox = on_objective(pytest.fail)
    with pytest.raises(pnn.InputError, match=message):
        spoil(toolbox)
        pnn.evolve(toolbox, **SHORT)


@pytest.mark.parametrize("select", [tools.selBest, tools.selNSGA2, tools.selSPEA2])
def test_deaps_ranking_selectors_give_more_parents_than_there_are(select):
    toolbox = paper(select=select)
    population = pnn.evolve(toolbox, generations=0, population_size=4).population
    chosen = toolbox.select(population, 8)
    assert sorted(map(id, chosen)) == sorted(map(id, population * 2))


def test_a_first_generation_that_is_all_forbidden_is_drawn_again():
    for seed in range(5):
        toolbox = paper(seed=seed)
        toolbox.decorate("evaluate", tools.DeltaPenalty(lambda each: len(each) <= 2, 100.0))
        result = pnn.evolve(toolbox, generations=0, population_size=3)
        assert (result.network.n_hidden <= 2, len(result.population)) == (True, 3)


def test_no_thread_mutates_with_settings_that_another_is_still_moving(monkeypatch):
    toolbox = pnn.make_toolbox("f1", mutate=pnn.use("gaussian", rate=pnn.Linear(0, 1)), seed=0)
    parent, (operator,) = toolbox.individual(), toolbox.steps("mutate").operators
    children = []

    def overtaken(progress):
        monkeypatch.undo()
        with ThreadPoolExecutor(1) as pool:
            children.extend(pool.submit(toolbox.mutate, toolbox.clone(parent)).result())
        operator.move_to(progress)

    monkeypatch.setattr(operator, "move_to", overtaken)
    toolbox.progress = 1.0
    toolbox.mutate(toolbox.clone(parent))
    assert children[0].genes != parent.genes
