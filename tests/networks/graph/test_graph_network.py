import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

import pnn_deap as pnn
from pnn_deap.kernels.threads import limit_threads
from pnn_deap.losses.links import probabilities
from pnn_deap.networks import graph_training
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.graph_training import GraphTrainable
from pnn_deap.networks.scaling import Scaling
from pnn_deap.networks.training import backpropagation, levenberg_marquardt
from tests.naive_graph import FUNCTIONS, naive_forward

X = np.random.default_rng(0).normal([5, -1, 0], [3, 0.1, 1], (300, 3))
Y = np.column_stack([10 * np.sin(X[:, 2]) + 50, X[:, 0]])
PROBLEMS = {
    "regression": pnn.Regression(X, Y, sample_weight=1 + np.arange(300) % 3),
    "two classes": pnn.Classification(X, X[:, 2] > 0),
    "three classes": pnn.Classification(X, np.digitize(X[:, 2], [-0.5, 0.5])),
    "sequences": pnn.Sequences([X[:21], X[21:]], [Y[:21], Y[21:]]),
}


def random_network(scaling, seed, feedback, hidden=5):
    rng = np.random.default_rng(seed)
    nodes, base = hidden + scaling.n_outputs, 1 + scaling.n_inputs
    allowed = np.hstack([np.tri(nodes, base + nodes, base - 1), np.full((nodes, nodes), feedback)])
    mask = allowed * (rng.random(allowed.shape) < 0.6)
    transfers = rng.choice(list(FUNCTIONS), nodes).tolist()
    return GraphNetwork.from_matrix(scaling, transfers, rng.normal(0, 0.3, mask.shape), mask)


@pytest.mark.parametrize("feedback", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_every_way_to_run_matches_the_naive_one(seed, feedback, tmp_path):
    network = random_network(PROBLEMS["regression"].scaling, seed, feedback)
    expected = naive_forward(network, X[:30])
    pnn.save(network, tmp_path / "model.json")
    loaded, copied = pnn.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(network))
    for each in network, loaded, copied, network.trimmed():
        np.testing.assert_allclose(each.predict(X[:30]), expected, rtol=1e-11)
    for _ in range(2):
        np.testing.assert_allclose([network.step(row) for row in X[:30]], expected, rtol=1e-11)
        network.reset()


def test_a_delayed_loop_is_a_running_sum_and_predict_leaves_its_state_alone():
    network = GraphNetwork.from_matrix(Scaling.identity(1), ["linear"], [[0, 1, 0, 1]])
    assert network.step([5]) == 5
    assert network.predict([1, 2, 3]).tolist() == [1, 3, 6]
    assert network.step(2) == 7


@pytest.mark.parametrize("observation", [[1, 2], [1, 2, math.nan], "abc"])
def test_step_refuses_a_bad_observation(observation):
    with pytest.raises(pnn.InputError):
        random_network(Scaling.identity(3), 0, True).step(observation)


def test_trimming_drops_a_loop_that_reaches_no_output():
    matrix = [[0, 1, 0, 0, 0, 1, 0, 0], [0, 2, 0, 0, 0, 0, 0, 0], [1, 0, 0, 3, 0, 0, 0, 0]]
    network = GraphNetwork.from_matrix(Scaling.identity(1), ["tanh", "sigmoid", "linear"], matrix)
    assert network.trimmed().transfers == ("sigmoid", "linear")
    assert network.trimmed().predict([0]) == 2.5


@pytest.mark.parametrize("name", PROBLEMS)
def test_derivatives_match_finite_differences(name, monkeypatch):
    monkeypatch.setattr(graph_training, "_JACOBIAN_CELLS", 1)  # several pieces
    problem = PROBLEMS[name]
    network, samples = random_network(problem.scaling, 1, problem.feedback), problem.samples
    model, w = GraphTrainable(network, samples), network.weights
    nudges = 1e-6 * np.eye(len(w))
    gradient = [(model.loss(w + d) - model.loss(w - d)) / 2e-6 for d in nudges]
    jacobian = np.array([(+model.outputs(w + d) - model.outputs(w - d)) / 2e-6 for d in nudges])
    k = problem.n_outputs
    inner = np.tile(np.eye(k), (len(samples), 1, 1))
    if problem.classify:
        p = probabilities(model.outputs(w).T)[:, -k:]
        inner = p[:, :, None] * (np.eye(k) - p[:, None, :])
    curvature = np.einsum(
        "pkn,nkl,qln,n->pq", jacobian, inner, jacobian, samples.weights, optimize=True
    )
    found = model.normal_equations(w)
    np.testing.assert_allclose(found[0], gradient, rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(found[1], curvature, rtol=1e-5, atol=1e-5)


def test_training_sees_what_predict_gives():
    problem = PROBLEMS["sequences"]
    network, scaling = random_network(problem.scaling, 2, True), problem.scaling
    scaled = GraphTrainable(network, problem.samples).outputs(network.weights).T
    np.testing.assert_allclose(
        scaled * scaling.output_scale + scaling.output_offset, problem.outputs(network)
    )


def test_both_trainers_teach_an_elman_network_a_delay():
    x = np.random.default_rng(0).uniform(-1, 1, 100)
    problem = pnn.Sequences([x], [np.r_[0, x[:-1]]])
    network = GraphNetwork.layered(problem.scaling, [3], feedback=True)
    assert network.n_parameters == 3 * (1 + 1 + 3) + 4
    model = GraphTrainable(network, problem.samples)
    for trained in (
        levenberg_marquardt(model, network.weights, steps=50),
        backpropagation(model, network.weights, epochs=500),
    ):
        assert problem.error(network.with_weights(trained.parameters)) < 0.1 * x.std()


@pytest.mark.parametrize("seed", range(4))
def test_the_description_computes_the_network(seed):
    network = random_network(PROBLEMS["regression"].scaling, seed, False)
    names = FUNCTIONS | dict(zip(["x1", "x2", "x3"], X[0]))
    for line in network.describe().splitlines():
        if line.startswith("  "):
            exec(line.strip(), names)
    np.testing.assert_allclose([names["y1"], names["y2"]], network.predict(X[:1])[0], rtol=2e-3)


@pytest.mark.parametrize(
    "damage",
    [
        {"sources": [0, 1, 0, 4]},
        {"sources": [-1, 1, 0, 2]},
        {"sources": [0, 2, 0, 2]},
        {"sources": [1, 1, 0, 2]},
        {"sources": [0, 0.5, 0, 2]},
        {"targets": [0, 0, 1, 2]},
        {"targets": [1, 1, 0, 1]},
        {"delays": [0, 1, 0, 0]},
        {"delays": [0, 0, 0, 2]},
        {"weights": [1, 1, 1]},
        {"weights": [[1, 1, 1, 1]]},
        {"weights": [1, 1, 1, math.inf]},
        {"transfers": ()},
        {"transfers": ("swish", "linear")},
    ],
)
def test_a_damaged_network_is_refused(damage):
    with pytest.raises(pnn.InputError):
        replace(GraphNetwork.layered(Scaling.identity(1), [1]), **damage)


@pytest.mark.parametrize("kept", [[0, 1, 1, 0], [True, False]])
def test_keeping_takes_only_a_boolean_for_each_weight(kept):
    with pytest.raises(pnn.InputError, match="True or False for each of the 4 weights"):
        GraphNetwork.layered(Scaling.identity(3), []).keeping(kept)


def test_many_rows_on_two_cores_match_a_few_at_a_time():
    toolbox = pnn.make_toolbox("f1", "layers", seed=0)
    network = toolbox.express(toolbox.individual())
    X = np.random.default_rng(0).uniform(-1, 1, (200_001, 2))
    with limit_threads(2):
        whole = network.predict(X)
    pieces = [network.predict(piece) for piece in np.array_split(X, 50)]
    np.testing.assert_array_equal(whole, np.concatenate(pieces))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_one_bad_cell_among_many_rows_is_refused(bad):
    network, rows = GraphNetwork.layered(Scaling.identity(3), [2]), np.zeros((1000, 3))
    rows[777, 1] = bad
    with pytest.raises(pnn.InputError, match="X"):
        network.forward(rows)
    with pytest.raises(pnn.InputError, match="3 inputs"):
        network.forward(np.zeros((1000, 4)))
