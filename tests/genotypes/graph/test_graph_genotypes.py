"""One contract for all the survey's genotypes."""

import pickle
import random

import numpy as np
import pytest
from deap import algorithms

import pnn_deap as pnn
from pnn_deap import registry
from pnn_deap.genotypes.graph.base import GraphGenotype
from pnn_deap.networks.graph import GraphNetwork
from tests.naive_graph import naive_forward

GENOTYPES = [
    part.name for part in registry.installed("genotype") if issubclass(part.load(), GraphGenotype)
]
ENCODINGS = ["binary", "gray", "real", "bcd", "exponential"]
X = np.random.default_rng(0).normal([100, 0], [20, 0.1], (40, 2))
SIGNAL = (X[:, 0] - 100) / 20


def distance_from_first_input(network):
    return np.abs(network.predict(X[:5] / 100) - X[:5, 0] / 100).mean()


PROBLEMS = {
    "regression": pnn.Regression(X, np.column_stack([500 + 30 * SIGNAL, SIGNAL > 0])),
    "classes": pnn.Classification(X, np.array(["a", "b", "c"])[np.digitize(SIGNAL, [-0.5, 0.5])]),
    "sequences": pnn.Sequences([X[:15], X[15:]], [SIGNAL[:15], SIGNAL[15:]]),
    "objective": pnn.Objective(distance_from_first_input, 2, 1, feedback=True),
}
REFUSED = {(name, "objective") for name in ("direct", "layers", "grammar", "inputs", "rule")}
REFUSED |= {("rule", "sequences"), ("transfer", "sequences"), ("transfer", "objective")}
WORKING = [(g, p) for g in GENOTYPES for p in PROBLEMS if (g, p) not in REFUSED]


def quick(name, **settings):
    trained = name in ("direct", "layers", "grammar", "inputs")
    return pnn.use(name, **({"steps": 3} if trained else {}), **settings)


def test_all_eight_are_registered():
    assert len(GENOTYPES) == 8


@pytest.mark.parametrize(("name", "kind"), sorted(REFUSED))
def test_an_unfit_problem_is_refused_with_an_alternative(name, kind):
    with pytest.raises(pnn.InputError, match="'joint'"):
        pnn.make_toolbox(PROBLEMS[kind], name)


@pytest.mark.parametrize(("name", "kind"), WORKING)
def test_every_preset_runs_and_reports_the_error_of_what_it_saves(name, kind, tmp_path):
    problem = PROBLEMS[kind]
    for preset in registry.find("genotype", name).load().presets(problem):
        toolbox = pnn.make_toolbox(problem, quick(name), preset=preset, seed=1)
        result = pnn.evolve(toolbox, generations=2, population_size=4)
        pnn.save(result.network, tmp_path / "model.json")
        assert problem.error(pnn.load(tmp_path / "model.json")) == result.error
        assert result.logbook[-1]["error"] == pytest.approx(result.error, rel=1e-4, abs=1e-5)
        assert result.logbook[-1]["n_hidden"] == result.network.n_hidden


@pytest.mark.parametrize("preset", ["hybrid", "paper"])
@pytest.mark.parametrize("name", GENOTYPES)
def test_every_encoding_runs_in_a_stock_algorithm_and_pickles(name, preset):
    for encoding in ENCODINGS:
        random.seed(0)
        toolbox = pnn.make_toolbox("xor", quick(name), preset=preset, encoding=encoding)
        population, _ = algorithms.eaSimple(
            toolbox.population(n=4), toolbox, 1, 1, 1, verbose=False
        )
        evaluate, copies = pickle.loads(pickle.dumps((toolbox.evaluate, population)))
        assert [toolbox.context.fault(each) for each in copies] == [None] * 4
        assert list(map(evaluate, copies)) == [each.fitness.values for each in population]


@pytest.mark.parametrize(("name", "kind"), WORKING)
def test_no_node_is_skipped_or_invalid_after_a_long_chain_of_changes(name, kind):
    mutate = [pnn.use("point_mutation", rate=0.05)]
    mutate += [pnn.use(each, rate=0.3) for each in ("add_random", "delete_random")]
    mate = [pnn.use("node_exchange", rate=0.5), "one_point"]
    settings = {}
    if name == "joint":
        mutate += ["add_connections", pnn.use("cut_connections", rate=0.1)]
        settings = {"transfers": ("tanh", "sigmoid", "gaussian"), "max_nodes": 6}
    genotype = quick(name, **settings)
    toolbox = pnn.make_toolbox(PROBLEMS[kind], genotype, mate=mate, mutate=mutate, seed=2)
    pair = toolbox.population(n=2)
    for step in range(100):
        pair = [toolbox.mutate(each)[0] for each in toolbox.mate(*pair)]
        if step % 20 == 19:
            assert toolbox.context.fault(pair[0]) is None
            network = toolbox.express(pair[0])
            expected = naive_forward(network, X[:6])
            np.testing.assert_allclose(network.forward(X[:6]), expected, rtol=1e-8, atol=1e-8)
            assert toolbox.context.size(pair[0]) == network.n_hidden


@pytest.mark.parametrize("name", GENOTYPES)
def test_the_default_learns(name):
    problem = pnn.Regression(X, 500 + 30 * np.tanh(SIGNAL))
    result = pnn.evolve(pnn.make_toolbox(problem, name, seed=0), target=5)
    assert result.stop_reason == "target"


@pytest.mark.parametrize("name", GENOTYPES)
def test_one_seed_gives_one_run(name):
    runs = [
        pnn.evolve(pnn.make_toolbox(PROBLEMS["classes"], quick(name), seed=5), generations=2)
        for _ in range(2)
    ]
    assert runs[0].population == runs[1].population


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("joint", {"feedback": True}),
        ("joint", {"transfers": "swish"}),
        ("joint", {"transfers": ()}),
        ("joint", {"costs": (1, 2)}),
        ("joint", {"max_nodes": 10**6}),
        ("weights", {"hidden": (3, -1)}),
        ("weights", {"hidden": 10**5}),
        ("weights", {"transfer": "swish"}),
        ("direct", {"trainer": "adam"}),
        ("layers", {"max_layers": 0}),
        ("grammar", {"symbols": 17}),
        ("transfer", {"gaussian_share": 2}),
        ("rule", {"tasks": [1]}),
        ("inputs", {"input_cost": -1}),
    ],
)
def test_a_bad_setting_is_refused(name, settings):
    with pytest.raises(pnn.InputError):
        pnn.make_toolbox("xor", pnn.use(name, **settings))


@pytest.mark.parametrize("genotype", ["transfer", "joint(transfers='sigmoid')"])
@pytest.mark.parametrize(
    ("first_output", "between_outputs", "cause"),
    [("relu", 0, "its outputs are relu, linear"), ("linear", 2, "not one layer|feeds another")],
)
def test_a_start_that_the_genes_cannot_hold_is_refused(
    genotype, first_output, between_outputs, cause
):
    problem = PROBLEMS["regression"]
    # The columns are the constant, two inputs, the hidden node and the two outputs.
    weights = [[1, 1, 1, 0, 0, 0], [1, 0, 0, 1, 0, 0], [1, 0, 0, 1, between_outputs, 0]]
    start = GraphNetwork.from_matrix(problem.scaling, ["sigmoid", first_output, "linear"], weights)
    with pytest.raises(pnn.InputError, match=cause):
        pnn.evolve(pnn.make_toolbox(problem, genotype), population=[start], generations=0)


@pytest.mark.parametrize("genotype", ["weights", "joint", "transfer"])
def test_a_start_with_another_link_is_refused(genotype):
    counts = np.round(np.exp(SIGNAL))
    poisson = pnn.Regression(X, counts, loss="poisson")
    start = pnn.evolve(pnn.make_toolbox(poisson, genotype, seed=0), generations=0).network
    toolbox = pnn.make_toolbox(pnn.Regression(X, counts), genotype)
    with pytest.raises(pnn.InputError, match="the log link"):
        pnn.evolve(toolbox, population=[start], generations=0)
