"""What the default learner finds in generated data whose answer is known."""

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV

import pnn_deap as pnn

RNG = np.random.default_rng(0)
X, NEW = RNG.normal(size=(400, 6)), RNG.normal(size=(2000, 6))
NOISE = RNG.normal(size=400)


def fit(problem, seed=0, generations=None, **settings):
    toolbox = pnn.make_toolbox(problem, pnn.use("pnn", **settings), seed=seed)
    return pnn.evolve(toolbox, generations=generations)


def rmse(predicted, y):
    return np.sqrt(np.mean((predicted - y) ** 2))


def step_and_bump(x):
    return 2.0 * (x[:, 0] > 0.5) + 3 * np.exp(-(x[:, 2] ** 2) - x[:, 3] ** 2)


def test_the_strongest_nodes_are_mostly_the_step_and_the_bump():
    found, errors = 0, []
    for seed in range(8):  # in the others, two nodes share the bump or the step
        network = fit(pnn.Regression(X, step_and_bump(X) + 0.2 * NOISE), seed).network
        main = [np.flatnonzero(node.influence > 0.2).tolist() for node in network.roles()[:2]]
        found += sorted(main) == [[0], [2, 3]]
        errors.append(rmse(network.predict(NEW), step_and_bump(NEW)))
    assert found >= 3 and np.median(errors) < 0.2


def test_a_design_with_few_rows_to_spare_is_not_taken_for_noise():
    rng = np.random.default_rng(0)
    rows, weights = rng.normal(size=(225, 20)), rng.normal(size=20) / np.sqrt(20)
    y = rows[:25] @ weights + 0.02 * rng.normal(size=25)
    network = fit(pnn.Regression(rows[:25], y)).network
    assert rmse(network.predict(rows[25:]), rows[25:] @ weights) < 0.15  # of a spread of 1


@pytest.mark.parametrize("seed", range(3))
def test_pure_noise_gives_no_nodes(seed):
    noise = np.random.default_rng(seed + 1).normal(size=len(X))
    assert fit(pnn.Regression(X, noise), seed).network.n_hidden == 0
    assert fit(pnn.Classification(X, noise > 0), seed).network.n_hidden == 0


def test_a_line_goes_on_beyond_the_rows():
    x = np.arange(1.0, 51)
    network = fit(pnn.Regression(x, 2 * x)).network
    np.testing.assert_allclose(network.predict([100, 500]), [200, 1000], rtol=1e-4)


@pytest.mark.parametrize("fault", ["heavy tail", "wild target"])
def test_outliers_do_no_more_harm_than_to_ridge(fault):
    ratios = []
    for noise in (NOISE, *np.random.default_rng(1).normal(size=(2, 400))):
        if fault == "heavy tail":
            y, truth = np.exp(X[:, 0] + 1.5 * noise), np.exp(NEW[:, 0] + 1.5**2 / 2)
        else:
            y, truth = np.sin(X[:, 0]) * X[:, 1] + 0.1 * noise, np.sin(NEW[:, 0]) * NEW[:, 1]
            y[5] = 30
        ours = fit(pnn.Regression(X, y), generations=6).network
        ridge = RidgeCV(np.logspace(-3, 4, 15)).fit(X, y)
        ratios.append(rmse(ours.predict(NEW), truth) / rmse(ridge.predict(NEW), truth))
    assert np.mean(ratios) < 1.1


def test_every_network_of_the_front_is_trained():
    labels = X[:, 0] - X[:, 1] + NOISE > 0
    result = fit(pnn.Classification(X, labels))
    assert len(result.front) > 1
    assert max(map(result.problem.error, result.front)) < 0.45  # the class shares give 0.69


@pytest.mark.parametrize("most", [1, 2])
def test_no_node_reads_more_inputs_than_allowed(most):
    result = fit(pnn.Regression(X, np.tanh(X.sum(axis=1))), generations=4, inputs_per_node=most)
    assert max(network.reads.sum(axis=1).max(initial=0) for network in result.front) == most


@pytest.mark.parametrize("most", [1, 4, 16])
def test_no_network_has_more_parameters_than_allowed(most):
    result = fit(pnn.Regression(X, step_and_bump(X)), generations=12, max_parameters=most)
    assert all(network.n_parameters <= most for network in result.front)
    assert result.error < (0.4 if most == 16 else 1.001) * np.std(step_and_bump(X))


@pytest.mark.parametrize("kind", ["values", "two values", "labels"])
def test_a_trend_holds_everywhere_even_against_the_rows(kind):
    y = np.sin(2 * X[:, 0]) + X[:, 0] - np.tanh(2 * X[:, 1]) + X[:, 2] ** 2
    problem = {
        "values": pnn.Regression(X, y),
        "two values": pnn.Regression(X, np.c_[y, -y]),
        "labels": pnn.Classification(X, y > 1),
    }[kind]
    result = fit(problem, generations=6, monotonic=(1, -1, 0, 0, 0, 0))
    for network in result.front:
        slopes = network.gradient(np.vstack([NEW, 30 * NEW]))
        assert slopes[:, :, 0].min() >= 0 and slopes[:, :, 1].max() <= 0
    assert np.corrcoef(result.network.forward(X)[:, 0], y)[0, 1] > 0.85


def test_rules_hold_after_an_operator_that_knows_nothing_of_them():
    rules = pnn.use("pnn", monotonic=[1, 0, 0, 0, 0, 0], inputs_per_node=2, max_parameters=20)
    mutate = "add_random(rate=1), gaussian(rate=1, sigma=0.3)"
    toolbox = pnn.make_toolbox(pnn.Regression(X, step_and_bump(X)), rules, mutate=mutate, seed=0)
    network = toolbox.express(toolbox.mutate(toolbox.individual())[0])
    assert network.gradient(NEW)[:, 0, 0].min() >= 0
    assert network.n_parameters <= 20 and network.reads.sum(axis=1).max(initial=0) <= 2


@pytest.mark.parametrize(
    ("problem", "settings", "message"),
    [
        (pnn.Regression(X, NOISE), {"monotonic": [1, 0]}, "each of 6 inputs"),
        (pnn.Regression(X, NOISE), {"monotonic": [2, 0, 0, 0, 0, 0]}, "1, 0 or -1"),
        (pnn.Regression(X, NOISE), {"inputs_per_node": 0}, "inputs_per_node"),
        (pnn.Regression(X, NOISE), {"min_nodes": 2, "max_parameters": 8}, "max_parameters"),
        (pnn.Classification(X, np.arange(400) % 3), {"monotonic": [1] * 6}, "two classes"),
        (pnn.Objective(lambda network: 0.0, 2, 1), {"inputs_per_node": 1}, "rows of data"),
    ],
)
def test_an_impossible_rule_is_refused(problem, settings, message):
    with pytest.raises(pnn.InputError, match=message):
        pnn.make_toolbox(problem, pnn.use("pnn", **settings))


def test_many_classes_are_told_apart():
    def sector(x):
        return np.floor(np.arctan2(x[:, 0], x[:, 1]) / np.pi * 2) + 4 * (abs(x[:, 2]) > 0.7)

    network = fit(pnn.Classification(X, sector(X)), generations=4).network
    assert np.mean(network.predict(NEW) == sector(NEW)) > 0.85  # a linear model gets about half


@pytest.mark.parametrize("encoding", ["real", "gray"])
def test_a_network_turns_back_into_genes_that_keep_its_inputs(encoding):
    problem = pnn.Regression(X, step_and_bump(X) + 0.2 * NOISE)
    network = fit(problem, generations=2).network
    toolbox = pnn.make_toolbox(problem, encoding=encoding)
    again = toolbox.express(toolbox.context.individual_of(network))
    np.testing.assert_array_equal(again.reads, network.reads)
    np.testing.assert_allclose(again.predict(NEW), network.predict(NEW), atol=1e-3)


def test_a_target_finer_than_what_counts_as_exact_is_still_reached():
    x = np.linspace(-3, 3, 300)
    toolbox = pnn.make_toolbox(pnn.Regression(x, np.sin(3 * x) + x**2 / 4), seed=0)
    assert pnn.evolve(toolbox, target=2e-4).target_met
