import multiprocessing
import pickle
import random

import numpy as np
import pytest
from deap import algorithms, base, creator, tools

import pnn_deap as pnn

PROBLEM = pnn.make_problem("f1(side=8)")


@pytest.fixture(params=["paper", "hybrid"])
def preset(request):
    return request.param


@pytest.fixture
def toolbox(preset):
    random.seed(0)
    return pnn.make_toolbox(PROBLEM, preset=preset, seed=1)


@pytest.fixture(scope="module")
def pool():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        yield pool


def simple(toolbox, generations=4, **options):
    population = toolbox.population(n=8)
    return algorithms.eaSimple(population, toolbox, 1, 1, generations, verbose=False, **options)


def scored(population):
    return [(each.genes, each.fitness.values) for each in population]


def assert_sound(toolbox, population):
    for individual in population:
        assert toolbox.context.fault(individual) is None
        assert individual.fitness.values == toolbox.evaluate(individual)


def test_it_is_a_deap_toolbox_of_deap_individuals(toolbox):
    assert isinstance(toolbox, base.Toolbox)
    individual = toolbox.individual()
    assert type(individual) is creator.PNNIndividual
    assert isinstance(individual.fitness, base.Fitness) and not individual.fitness.valid
    assert toolbox.express(individual).n_hidden == len(individual)


def test_the_paper_preset_is_the_papers_algorithm():
    toolbox = pnn.make_toolbox("f1", preset="paper", seed=0)
    settings = toolbox.recipe.settings
    assert settings["mate"] == (
        "node_exchange(rate=Linear(0.05, 0.0)), append_best(rate=Linear(0.1, 0.2))"
    )
    assert settings["mutate"] == (
        "bit_flip(rate=Linear(0.005, 0.0)), delete_worst(rate=Linear(0.1, 0.2))"
    )
    assert settings["select"].startswith("sigma_truncation(alpha=Linear(3.0, 1.0)")
    assert (settings["encoding"], settings["survive"]) == ("binary", "elitism")
    assert (toolbox.context.encoding.bits, toolbox.preset.target) == (8, 0.03)
    assert len(toolbox.population()) == 50
    assert {len(each) for each in toolbox.population(n=300)} == set(range(1, 11))
    fields = toolbox.context.fields
    ranges = [(-1, 1)] * 3 + [(0, 100), (0, 1), (0, 2)]
    assert [(field.low, field.high) for field in fields] == ranges
    assert np.mean([field.mutation_scale for field in fields]) == pytest.approx(1)
    assert set(toolbox.express(max(toolbox.population(), key=len)).beta) == {0, 1}
    assert pnn.make_toolbox("f2", preset="paper").context.fields[-1].low == -2


def test_the_papers_operators_are_aliases_of_their_own():
    toolbox = pnn.make_toolbox(PROBLEM, preset="paper", mutate="delete_worst(rate=1)", seed=0)
    a, b = sorted(toolbox.population(), key=len)[-2:]
    size = len(a)
    assert len(toolbox.delete_worst(a)[0]) == size - 1
    assert toolbox.bit_flip(a)[0] is a
    assert toolbox.node_exchange(a, b) == toolbox.append_best(a, b) == (a, b)
    a.fitness.values, b.fitness.values = (0.1,), (float("inf"),)
    assert toolbox.sigma_truncation([a, b], 3) == [a] * 3


def test_ea_simple_with_a_hall_of_fame_and_statistics(toolbox):
    hall, statistics = tools.HallOfFame(3), tools.Statistics(lambda each: each.fitness.values[0])
    statistics.register("min", min)
    population, logbook = simple(toolbox, 10, stats=statistics, halloffame=hall)
    assert_sound(toolbox, [*population, *hall])
    assert hall[0].fitness.values[0] == min(logbook.select("min")) < logbook[0]["min"]
    assert len({(each.genes, each.strategy) for each in hall}) == 3


def test_ea_mu_plus_lambda_improves(toolbox):
    toolbox.register("select", tools.selBest)
    population = toolbox.population(n=6)
    (first,) = min(map(toolbox.evaluate, population))
    algorithms.eaMuPlusLambda(population, toolbox, 6, 12, 0.3, 0.6, 6, verbose=False)
    assert_sound(toolbox, population)
    assert len(population) == 6 and population[0].fitness.values[0] < first


def test_var_and_changes_the_children_and_not_the_parents(toolbox):
    parents = simple(toolbox, 0)[0]
    before = scored(parents)
    children = algorithms.varAnd(parents, toolbox, 1, 1)
    assert scored(parents) == before
    assert children != parents and not any(each.fitness.valid for each in children)


def test_a_batch_has_the_scores_of_its_members(toolbox):
    population = toolbox.population(n=8)
    twin = pickle.loads(pickle.dumps(toolbox))
    assert toolbox.map(toolbox.evaluate, population) == list(map(twin.evaluate, population))


def test_decorated_aliases_are_used_by_evolve(toolbox):
    def keep_one_node(mutate):
        def trimmed(individual):
            (child,) = mutate(individual)
            del child[1:]
            return (child,)

        return trimmed

    toolbox.decorate("mutate", keep_one_node)
    toolbox.decorate("evaluate", lambda evaluate: lambda each: (evaluate(each)[0] + len(each) * 9,))
    result = pnn.evolve(toolbox, generations=3, population_size=6, target=0)
    assert result.network.n_hidden == 1
    assert result.individual.fitness.values == toolbox.evaluate(result.individual)
    assert result.error == PROBLEM.error(result.network) < 1


@pytest.mark.parametrize(
    "select",
    [
        pnn.use(tools.selTournament, tournsize=3),
        pnn.use("sigma_truncation", selector=tools.selStochasticUniversalSampling),
        tools.selBest,
        tools.selNSGA2,
    ],
    ids=lambda select: str(pnn.use(select)),
)
def test_stock_selectors_work(preset, select):
    toolbox = pnn.make_toolbox(PROBLEM, preset=preset, select=select, seed=1)
    generations = 20 if preset == "paper" else 3
    result = pnn.evolve(toolbox, generations=generations, population_size=10, target=0)
    assert_sound(toolbox, result.population)
    assert result.logbook[-1]["min"] < result.logbook[0]["min"]


def test_a_pickled_toolbox_and_population_go_on_as_the_originals(toolbox):
    def further(toolbox, population):
        random.seed(1)
        return scored(algorithms.eaSimple(population, toolbox, 1, 1, 2, verbose=False)[0])

    population, _ = simple(toolbox, 1)
    copies = pickle.loads(pickle.dumps((toolbox, population)))
    assert type(copies[1][0]) is creator.PNNIndividual
    assert further(*copies) == further(toolbox, population)


def test_a_multiprocessing_map_gives_the_serial_run(preset, pool):
    serial, spread = (pnn.make_toolbox(PROBLEM, preset=preset, seed=1) for _ in range(2))
    spread.register("map", pool.map)
    populations = []
    for toolbox in (serial, spread):
        random.seed(0)
        populations.append(scored(simple(toolbox, 2)[0]))
    assert populations[0] == populations[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"preset": "papr"}, "unknown preset 'papr'; did you mean 'paper'"),
        ({"genotype": "pnn(node_error='alone')"}, "did you mean 'stand_alone'"),
        ({"genotype": "pnn(min_nodes=5, max_nodes=2)"}, "max_nodes is 2"),
        ({"encoding": "grey"}, "did you mean 'gray'"),
        ({"mutate": "bit_flip(rate=1.5)"}, "rate"),
        ({"encoding": "real", "mutate": "bit_flip"}, "needs genes that are bit strings"),
        ({"select": ["roulette", "tournament"]}, "pass exactly one"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(arguments, message):
    with pytest.raises(pnn.InputError, match=message):
        pnn.make_toolbox(PROBLEM, **{"preset": "paper"} | arguments)
