from random import Random

import numpy as np
import pytest
from deap import algorithms

import pnn_deap as pnn
from pnn_deap.methods.cma.normal import Normal, usual_children
from pnn_deap.methods.differential import one_to_one
from tests.small_runs import outcome, parabola_error, stop_at

GROWING = ["pnn", "joint", "weights", "transfer"]


def evaluations_to(function, dimensions, seed, target=1e-6):
    normal, rng = Normal.around(np.zeros(dimensions)), np.random.default_rng(seed)
    count = usual_children(dimensions)
    for generation in range(1, 1000):
        errors = function(normal.ask(count, rng))
        if errors.min() < target:
            return generation * count
        normal.tell(errors)
    return np.inf


def test_a_rotated_ellipsoid_takes_no_more_evaluations_than_pycma():
    import cma

    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6)))[0]

    def ellipsoid(x):
        return (np.logspace(0, 4, 6) * ((x - 1) @ turn) ** 2).sum(axis=-1)

    def theirs(seed):
        rng = np.random.default_rng(seed)
        options = {"ftarget": 1e-6, "verbose": -9, "seed": np.nan}
        options["randn"] = lambda *size: rng.standard_normal(size)
        return cma.CMAEvolutionStrategy(np.zeros(6), 1, options).optimize(ellipsoid).countevals

    assert sum(evaluations_to(ellipsoid, 6, s) for s in range(5)) <= sum(map(theirs, range(5)))


def test_many_dimensions_need_only_a_diagonal():
    assert Normal.around(np.zeros(150)).covariance.shape == (150,)
    weights = np.logspace(0, 3, 150)
    assert evaluations_to(lambda x: (weights * (x - 1) ** 2).sum(axis=1), 150, 0, 1e-2) < np.inf


def test_steps_are_mirrored_and_orthogonal_and_a_plateau_moves_nothing():
    normal = Normal.around(np.zeros(5))
    points = normal.ask(8, np.random.default_rng(0))
    np.testing.assert_allclose(points[::2], -points[1::2])
    products = points[::2] @ points[::2].T
    np.testing.assert_allclose(products, np.diag(products.diagonal()), atol=1e-12)
    normal.tell(np.full(8, np.inf))
    np.testing.assert_allclose(normal.mean, 0, atol=1e-12)


@pytest.mark.parametrize("genotype", GROWING)
@pytest.mark.parametrize("problem", ["poles", "gym(id='Acrobot-v1', max_steps=20)", "fit"])
def test_a_stage_starts_as_the_same_function_as_the_one_before(genotype, problem):
    problem = pnn.Objective(lambda _: 0.0, 2, 2) if problem == "fit" else problem
    context, rng = pnn.make_toolbox(problem, genotype).context, np.random.default_rng(0)
    X = rng.normal(size=(6, context.problem.n_inputs))
    assert len(context.stages) > 1
    for small, large in zip(context.stages, context.stages[1:]):
        point = rng.normal(size=small.dimensions)
        individual = context.individual_of(large.network(large.carried(point, small)))
        assert context.fault(individual) is None
        before, after = small.network(point), context.network(individual)
        np.testing.assert_allclose(after.forward(X), before.forward(X), atol=1e-6)


@pytest.mark.parametrize("velocities, budget", [(True, 600), (False, 700)])
def test_the_default_balances_two_poles_quickly_with_a_tiny_network(velocities, budget):
    problem = pnn.use("poles", velocities=velocities, steps=2000)
    runs = [pnn.make_toolbox(problem, "joint", seed=seed) for seed in range(3)]
    results = [pnn.evolve(toolbox, evaluations=budget) for toolbox in runs]
    solved = [result.network for result in results if result.error == 0]
    assert len(solved) >= 2 and min(network.n_hidden for network in solved) == 0
    assert all(network.has_feedback != velocities for network in solved)


def test_the_default_grows_when_a_line_cannot_fit():
    result = pnn.evolve(
        pnn.make_toolbox(pnn.Objective(parabola_error, 1, 1), "joint", seed=0), target=0.02
    )
    assert result.target_met and result.network.n_hidden > 0


@pytest.mark.parametrize("preset", ["hybrid", "cma", "de"])
def test_a_resume_in_mid_search_is_exact(preset, tmp_path):
    def run(**options):
        problem = pnn.Objective(parabola_error, 1, 1)
        toolbox = pnn.make_toolbox(problem, "weights", preset=preset, seed=3)
        return pnn.evolve(toolbox, generations=8 if preset == "de" else 40, **options)

    run(checkpoint=tmp_path / "c.json", callbacks=stop_at(5))
    assert outcome(run(checkpoint=tmp_path / "c.json")) == outcome(run())


@pytest.mark.parametrize("preset", ["hybrid", "cma"])
def test_a_given_network_is_refined(preset):
    def run(seed, **options):
        problem = pnn.Objective(parabola_error, 1, 1)
        toolbox = pnn.make_toolbox(problem, pnn.use("weights", hidden=2), preset=preset, seed=seed)
        return pnn.evolve(toolbox, **options)

    first = run(0, target=0.01)
    assert run(1, population=[first.network], evaluations=500).error < first.error / 2


def test_de_finds_a_known_minimum():
    problem = pnn.Objective(lambda net: float(((net.weights - [2, -3]) ** 2).sum()), 1, 1)
    toolbox = pnn.make_toolbox(problem, pnn.use("weights", hidden=0), preset="de", seed=0)
    result = pnn.evolve(toolbox, target=1e-6, evaluations=2000)
    np.testing.assert_allclose(result.network.weights, [2, -3], atol=1e-3)


def test_a_child_competes_only_with_its_own_parent():
    toolbox = pnn.make_toolbox(pnn.Objective(parabola_error, 1, 1), "weights", seed=0)
    everyone = toolbox.population(n=4)
    for each, error in zip(everyone, [1, 9, 2, 8]):
        each.fitness.values = (error,)
    assert one_to_one(everyone[:2], everyone[2:], 2) == [everyone[0], everyone[3]]


def test_a_callers_own_operator_gets_a_population_to_work_on():
    problem = pnn.Objective(parabola_error, 1, 1)
    assert pnn.make_toolbox(problem, "joint").preset.population_size == 1
    for changes in {"select": "roulette"}, {"preset": pnn.use("hybrid", select="roulette")}:
        toolbox = pnn.make_toolbox(problem, "joint", **changes)
        assert len(toolbox.population()) == 12
        assert "perturb_weights" in toolbox.recipe.settings["mutate"]


def test_the_default_toolbox_still_learns_in_deaps_own_loop(monkeypatch):
    monkeypatch.setattr(algorithms, "random", Random(0))
    toolbox = pnn.make_toolbox(pnn.Objective(parabola_error, 1, 1), "weights", seed=0)
    population = toolbox.population(n=10)
    start = min(toolbox.evaluate(each) for each in population)[0]
    algorithms.eaMuPlusLambda(population, toolbox, 10, 20, 0, 1, 25, verbose=False)
    assert min(each.fitness.values[0] for each in population) < start / 2
