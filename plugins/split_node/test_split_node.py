import pytest

import pnn_deap as pnn
from pnn_deap.testing import check_plugin

# The two nodes of f1, roughly: (w1, w2, w3, mu, beta, v).
BUMP, IDLE = (-0.45, 0.0, 0.9, 40.0, 1.0, 1.8), (0.0, 1.0, 0.0, 50.0, 1.0, 0.001)


def split(nodes, **settings):
    mutate = pnn.use("split_node", rate=1, **settings)
    toolbox = pnn.make_toolbox("f1", preset="paper", encoding="real", mutate=mutate, seed=0)
    parent = toolbox.individual()
    parent[:] = nodes
    return toolbox, parent, toolbox.mutate(toolbox.clone(parent))[0]


def test_it_keeps_the_contract():
    assert not check_plugin("split_node").notes


def test_without_spread_the_loaded_node_is_halved_and_the_error_stays():
    toolbox, parent, child = split([IDLE, BUMP], spread=0)
    half = (*BUMP[:-1], 0.9)
    assert list(child) == [IDLE, half, half]
    assert toolbox.evaluate(child) == pytest.approx(toolbox.evaluate(parent), rel=1e-5)


def test_the_halves_lean_in_opposite_directions():
    left, right = split([BUMP], spread=0.01)[2]
    assert left[:3] != right[:3]
    assert [(a + b) / 2 for a, b in zip(left[:5], right[:5])] == pytest.approx(BUMP[:5])


def test_it_grows_networks_in_a_run():
    genotype = pnn.use("pnn", initial_nodes=(1, 1))
    mutate = ["bit_flip", "split_node"]
    toolbox = pnn.make_toolbox("f2", genotype, preset="paper", mate=[], mutate=mutate, seed=0)
    assert pnn.evolve(toolbox, generations=50).logbook[-1]["nodes"] > 1
