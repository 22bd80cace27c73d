"""What each of the survey's methods must achieve, and its known answers."""

from itertools import product

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

import pnn_deap as pnn
from pnn_deap.genotypes.graph.grammar import develop
from pnn_deap.genotypes.graph.outputs import learner_for
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.graph.openings import Openings
from pnn_deap.networks.scaling import Scaling
from pnn_deap.plots.wiring import plot_wiring


def run(problem, genotype="joint", seed=0, **stops):
    return pnn.evolve(pnn.make_toolbox(problem, genotype, seed=seed), **stops)


def truth_table(bits):
    X = np.array(list(product((0, 1), repeat=bits)))
    return X, X.sum(axis=1) % 2


def detections(stream, pattern):
    text = "".join(map(str, stream))
    return np.array([text.endswith(pattern, 0, t + 1) for t in range(len(text))], float)


@pytest.mark.parametrize("name", ["xor", "parity3"])
def test_joint_solves_parity_with_one_hidden_node(name):
    result = run(name)
    assert (result.stop_reason, result.network.n_hidden) == ("target", 1)


@pytest.mark.parametrize("kind", [pnn.Regression, pnn.Classification])
def test_joint_solves_a_truth_table_of_its_users_without_a_target(kind):
    X, y = truth_table(5)
    network = run(kind(X, 10 + 5 * y, exact=True)).network
    np.testing.assert_allclose(network.predict(X), 10 + 5 * y, atol=0.5)
    assert network.n_hidden <= 3


@pytest.mark.parametrize("kind", [pnn.Regression, pnn.Classification])
def test_weight_decay_does_not_keep_a_tight_target_out_of_reach(kind):
    assert run(kind(*truth_table(3), exact=True), target=1e-6).error < 1e-6


def test_a_table_with_gaps_or_with_many_answers_is_fitted_exactly():
    X, y = truth_table(4)
    assert run(pnn.Classification(X[:13], y[:13], exact=True)).error < 0.02
    assert run(pnn.Regression(X, X.sum(axis=1) % 3, exact=True)).error < 0.02


def test_joint_does_not_fit_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3))
    network = run(pnn.Regression(X, X[:, 0] + rng.normal(0, 0.5, 60))).network
    assert np.std(network.predict(X) - X[:, 0]) < 0.25


@pytest.mark.parametrize("pattern", ["110", "1001"])
def test_a_detector_is_exact_on_a_fresh_stream(pattern):
    network = run(pnn.use("sequence110", pattern=pattern)).network
    stream = np.random.default_rng(7).integers(0, 2, 1000)
    assert ((network.predict(stream) > 0.5) == detections(stream, pattern)).all()


def test_the_surveys_stream_has_its_ones_at_steps_5_9_15_and_18():
    assert (1 + np.flatnonzero(pnn.make_problem("sequence110").Y[:19])).tolist() == [5, 9, 15, 18]


def test_the_detectors_stream_holds_every_window():
    problem = pnn.make_problem(pnn.use("sequence", window=5))
    stream = problem.X[problem.starts[1] : problem.starts[2], 0]
    assert len({tuple(stream[i : i + 5]) for i in range(len(stream) - 4)}) == 32 == len(stream) - 4


def test_joint_keeps_a_loop_where_the_task_needs_one():
    streams = np.random.default_rng(0).integers(0, 2, (7, 40))
    running_parity = streams.cumsum(axis=1) % 2
    network = run(pnn.Sequences(streams[1:], running_parity[1:]), target=0.05).network
    assert (network.predict(streams[0]).round() == running_parity[0]).all()


def test_a_two_valued_target_of_a_table_is_not_taken_for_a_switch():
    x = np.tile([1.0, 2.0], 20)
    genotype = pnn.use("weights", hidden=0)
    network = pnn.evolve(pnn.make_toolbox(pnn.Regression(x, 2 * x), genotype, seed=0)).network
    assert network.predict([5.0]) == pytest.approx(10, rel=1e-3)


def test_a_false_alarm_in_the_first_steps_is_charged():
    stream = np.random.default_rng(0).integers(0, 2, 200)
    problem = pnn.Sequences([stream], [(stream == 1) & (np.r_[0, stream[:-1]] == 1)])
    learner = learner_for(problem)

    remembers_ones = [[0, 20, 0, 0, 0, 0], [-20, 10, 0, 0, 20, 0]]
    remembers_zeros = [[0, -20, 0, 0, 0, 0], [0, 10, 0, 0, -20, 0]]
    careful, hasty = (
        GraphNetwork.from_matrix(learner.scaling, ["sigmoid"] * 2, weights)
        for weights in (remembers_ones, remembers_zeros)
    )
    assert (careful.predict(stream).round() == hasty.predict(stream).round())[1:].all()
    openings = Openings(learner.samples)
    assert openings.false_alarms(careful) == 0 < openings.false_alarms(hasty)


def test_the_surveys_fitness_is_its_formula():
    toolbox = pnn.make_toolbox("parity3", "joint", preset="paper", seed=0)
    individual, (X, y) = toolbox.individual(), truth_table(3)
    network = toolbox.express(individual)
    squares = ((2 * network.predict_proba(X)[:, 1] - 2 * y) ** 2).sum()
    expected = 45 * squares + 30 * network.n_hidden / 4 + 15 * network.n_connections / 25
    assert toolbox.evaluate(individual) == pytest.approx((expected,))


def test_joint_nodes_keep_their_meaning_in_any_order_and_when_written_back():
    toolbox = pnn.make_toolbox("sequence110", pnn.use("joint", initial_nodes=(6, 6)), seed=0)
    individual = toolbox.individual()
    before = toolbox.express(individual)
    individual.reverse()
    assert toolbox.express(individual).describe() == before.describe()
    toolbox.context.write(individual, before.with_weights(2 * before.weights))
    assert (toolbox.express(individual).weights == 2 * before.weights).all()


CASES = np.random.default_rng(0).uniform(-1, 1, 12)


def echo(network):
    network.reset()
    return np.abs([network.step([x])[0] for x in CASES] - np.r_[0, CASES[:-1]]).mean()


def closed_loop(network):
    position = 1.0
    for _ in range(5):
        position += network.step([position])[0]
    return abs(position)


@pytest.mark.parametrize(
    ("objective", "memory"),
    [
        (echo, True),
        (closed_loop, True),
        (lambda network: network.predict(CASES).sum(), False),
        (lambda network: sum(network.step([x])[0] for x in CASES), False),
    ],
)
def test_an_objective_gets_memory_only_if_it_runs_in_time(objective, memory):
    problem = pnn.Objective(objective, 1, 1)
    assert pnn.make_toolbox(problem, "joint").context.feedback is memory
    assert not pnn.make_toolbox(problem, pnn.use("joint", feedback=False)).context.feedback


def test_a_numpy_false_forbids_memory_too():
    problem = pnn.Objective(echo, 1, 1, feedback=np.False_)
    assert not pnn.make_toolbox(problem, "joint").context.feedback


def test_joint_finds_memory_for_an_objective():
    result = run(pnn.Objective(echo, 1, 1), target=0.1)
    assert result.stop_reason == "target"
    assert result.network.has_feedback


def test_the_surveys_grammar_develops_into_its_matrix():
    a, c, e, i = 0, 2, 4, 8
    rules = [(0, 1, 2, 3), (a, a, a, a), (i, i, i, a), (i, a, a, c), (a, e, a, e)]
    rows = " ".join("".join(map(str, row)) for row in develop(rules, 4))
    assert rows == "00001010 00000000 00001000 00000000 10000001 00000000 00000001 00100000"


@pytest.mark.parametrize(("problem", "delayed"), [("parity3", []), ("sequence110", [2, 3])])
def test_the_diagonal_and_above_are_feedback_or_nothing(problem, delayed):
    toolbox = pnn.make_toolbox(problem, pnn.use("direct", hidden=1), seed=0)
    individual, inputs = toolbox.individual(), toolbox.problem.n_inputs
    individual[:] = [(1,) * inputs + (1, 1), (0,) * inputs + (1, 0)]
    network = toolbox.context.wiring(individual)
    assert network.sources[network.delays == 1].tolist() == delayed
    assert network.n_connections == inputs + 1 + len(delayed)


def test_a_chain_of_nodes_that_reads_no_input_is_left_out():
    toolbox = pnn.make_toolbox("xor", pnn.use("direct", hidden=2), seed=0)
    individual = toolbox.individual()
    individual[:] = [(0, 0, 0, 0, 0), (0, 0, 1, 0, 0), (1, 0, 1, 1, 0)]
    assert toolbox.context.wiring(individual).sources.tolist() == [0, 1]


def test_a_fifth_of_the_first_nodes_are_gaussian():
    toolbox = pnn.make_toolbox("f1", "transfer", preset="paper", seed=0)
    kinds = [t for each in toolbox.population(n=100) for t in toolbox.express(each).transfers[:-1]]
    assert len(kinds) == 1000
    assert kinds.count("gaussian") == pytest.approx(200, abs=40)


def test_the_delta_rule_gives_least_squares():
    X = np.random.default_rng(0).normal(size=(50, 3))
    toolbox = pnn.make_toolbox(
        pnn.Regression(X, X @ [1, -2, 3] + 4), "rule", preset="paper", encoding="real"
    )
    context, individual = toolbox.context, toolbox.individual()
    individual[:] = [({"xt": 1.0, "xy": -1.0}.get(term, 0.0),) for term in context.terms]
    individual.shared = (0.5,)
    assert toolbox.express(individual).predict([[1, 1, 1]]) == pytest.approx(6, abs=1e-4)
    other = context.teach(individual, pnn.Regression(X[:, :2], 7 * X[:, 1]))
    assert other.predict([[5, 0.5]]) == pytest.approx(3.5, abs=1e-4)


def test_inputs_drops_noise_and_copies():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (200, 6))
    X[:, 5] = 3 * X[:, 0]
    y = np.sin(2 * X[:, 0]) + X[:, 1] ** 2 + rng.normal(0, 0.05, 200)
    assert run(pnn.Regression(X, y), "inputs").network.used_inputs in ([0, 1], [1, 5])


def test_the_plot_draws_each_connection_and_keeps_names_as_text():
    scaling = Scaling.identity(2, input_names=("$a^$", "b"))
    network = GraphNetwork.layered(scaling, [2], feedback=True)
    ax = Figure().subplots()
    assert plot_wiring(network, ax) is ax
    ax.figure.draw_without_rendering()
    assert len(ax.patches) == network.n_connections == 10
    assert sum(not isinstance(each, FancyArrowPatch) for each in ax.patches) == 2  # the loops
