import threading

import numpy as np
import pytest

import pnn_deap as pnn
from pnn_deap.kernels import threads
from pnn_deap.kernels.threads import limit_threads
from pnn_deap.networks.projection import learner as projection_learner


@pytest.mark.parametrize(("name", "target", "nodes"), [("f1", 0.002, 2), ("f2", 0.004, 4)])
def test_the_papers_functions_get_the_papers_sizes(name, target, nodes):
    result = pnn.evolve(pnn.make_toolbox(name, seed=0), target=target)
    assert (result.stop_reason, result.network.n_hidden) == ("target", nodes)
    assert result.error < target
    without_target = pnn.evolve(pnn.make_toolbox(name, seed=1))
    assert without_target.network.n_hidden == nodes and without_target.error < target


def test_a_loose_target_gives_a_single_node():
    assert pnn.evolve(pnn.make_toolbox("f1", seed=0), target=0.2).network.n_hidden == 1


def test_an_objective_is_minimised_without_gradients():
    x = np.linspace(-1, 1, 40)
    wanted = np.exp(-8 * x**2)
    problem = pnn.Objective(lambda network: np.abs(network.predict(x) - wanted).mean(), 1, 1)
    assert pnn.evolve(pnn.make_toolbox(problem, seed=0), evaluations=2400).error < 0.03


def test_a_node_keeps_its_slope_under_another_h():
    toolbox = pnn.make_toolbox(pnn.Objective(lambda network: 0.0, 2, 1), seed=0)
    individual, near_middle, outputs = toolbox.individual(), [[0.02, -0.03], [0, 0]], []
    for h in (1.0, 6.0):
        individual.shared = toolbox.context.shared_genes([h, 0, 0, 0])
        outputs.append(toolbox.express(individual).predict(near_middle))
    np.testing.assert_allclose(*outputs, atol=1e-4)
    assert abs(np.diff(outputs[0])) > 1e-3


def test_threads_change_no_bit_and_every_row_counts(monkeypatch):
    monkeypatch.setattr(projection_learner, "_SEARCH_ROWS", 6000)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(12_000, 6))
    problem = pnn.Regression(X, np.sin(X[:, 0] * X[:, 1]) + rng.normal(size=len(X)))
    results = []
    for count in (1, 2):
        with limit_threads(count):
            toolbox = pnn.make_toolbox(problem, seed=0)
            results.append(pnn.evolve(toolbox, generations=1))
            assert results[-1].error == results[0].error
    monkeypatch.setattr(projection_learner.tuning, "finished", lambda fit: fit.model)
    unfinished = pnn.make_toolbox(problem, seed=0).express(results[0].individual)
    assert results[0].error < problem.error(unfinished)


def test_labels_that_are_nearly_all_different_leave_the_nodes_tame():
    x = np.random.default_rng(0).normal(size=60)
    problem = pnn.Classification(x, [f"c{i // 2}" for i in range(60)])
    toolbox = pnn.make_toolbox(problem, pnn.use("pnn", min_nodes=2), seed=1)
    assert pnn.evolve(toolbox, generations=2).network.mu.max() < 1e4


def test_too_many_parameters_are_refused_at_once():
    problem = pnn.Regression(np.eye(3, 5000), [1, 2, 3])
    with pytest.raises(pnn.InputError, match="over the limit of 8,000"):
        pnn.make_toolbox(problem)


def test_an_operator_whose_fault_is_rare_is_still_named():
    def late_fault(individual, *, context):
        if context.progress > 0.9:
            individual[0] = "not a node"
        return (individual,)

    toolbox = pnn.make_toolbox("f1", preset="paper", mutate=late_fault, seed=0)
    with pytest.raises(pnn.PluginError, match="'late_fault' returned an invalid individual"):
        pnn.evolve(toolbox, generations=100, target=0)


@pytest.mark.parametrize("rows", [3, 4, 5, 8, 15])
@pytest.mark.parametrize("seed", range(2))
def test_a_few_rows_on_a_line_give_that_line(rows, seed):
    x = np.arange(1.0, rows + 1)
    result = pnn.evolve(pnn.make_toolbox(pnn.Regression(x, 2 * x), seed=seed))
    assert result.error < 0.02 * np.std(2 * x) and result.network.n_hidden == 0


def test_an_objective_that_always_fails_is_an_error():
    toolbox = pnn.make_toolbox(pnn.Objective(lambda network: float("nan"), 1, 1), seed=0)
    with pytest.raises(pnn.InputError, match="every network scored NaN"):
        pnn.evolve(toolbox, generations=2)


def test_a_real_gene_has_one_zero():
    context = pnn.make_toolbox("f1").context
    assert repr(context.node([-0.0] * 6)) == repr(context.node([0.0] * 6))


@pytest.mark.parametrize("classes", [False, True])
def test_children_trained_side_by_side_give_the_same_run(monkeypatch, classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4))
    y = np.sin(X[:, 0] * X[:, 1]) + 0.2 * rng.normal(size=len(X))
    problem = pnn.Classification(X, y > 0) if classes else pnn.Regression(X, y)
    alone = pnn.evolve(pnn.make_toolbox(problem, seed=0), generations=4, population_size=8)

    train, trainers = projection_learner.Learner.train, set()

    def noted(*arguments):
        trainers.add(threading.get_ident())
        return train(*arguments)

    monkeypatch.setattr(projection_learner, "_HEAVY", 0)
    monkeypatch.setattr(projection_learner.Learner, "train", noted)
    monkeypatch.setattr(threads, "thread_count", lambda: 3)
    shared = pnn.evolve(pnn.make_toolbox(problem, seed=0), generations=4, population_size=8)
    assert len(trainers) > 1
    assert shared.population == alone.population and shared.logbook == alone.logbook


def test_many_outputs_do_not_fill_the_network_with_nodes_that_fit_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1600, 6))
    Y = np.tanh(X @ rng.normal(size=(6, 3)) / 2) @ rng.normal(size=(3, 10))
    noisy = Y[:600] + 0.2 * rng.normal(size=(600, 10))
    network = pnn.evolve(pnn.make_toolbox(pnn.Regression(X[:600], noisy), seed=0)).network
    assert network.n_hidden <= 8
    assert np.sqrt(np.mean((network.predict(X[600:]) - Y[600:]) ** 2)) < 0.06


def test_many_noisy_classes_get_honest_probabilities():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 8))
    logits = 2 * np.abs(X[:, :6]) * X[:, 1:7]
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    result = pnn.evolve(pnn.make_toolbox(pnn.Classification(X[:800], labels[:800]), seed=0))
    chances = result.network.predict_proba(X[800:])
    right = (chances.argmax(axis=1) == labels[800:]).mean()
    assert chances.max(axis=1).mean() == pytest.approx(right, abs=0.06)
    assert result.logbook[-1]["error"] == pytest.approx(result.error, rel=1e-4)
