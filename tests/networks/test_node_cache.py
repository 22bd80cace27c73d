import random

import numpy as np
import pytest

import pnn_deap as pnn
from pnn_deap.kernels import threads
from pnn_deap.networks.projection import node_cache


def problem(rows=300, outputs=1, weighted=False):
    rng = np.random.default_rng(rows)
    X = rng.uniform(-3, 8, (rows, 3))
    Y = np.sin(X[:, :outputs]) * [1, 40, 0.01][:outputs]
    return pnn.Regression(X, Y, sample_weight=rng.uniform(0.1, 5, rows) if weighted else None)


def genotype(data, **settings):
    return pnn.make_toolbox(data, pnn.use("pnn", **settings), preset="paper", seed=0).context


def relatives(context, count):
    """Networks drawn from one pool of nodes, so that they share some and repeat some."""
    rng = random.Random(1)
    pool = [context.random_node(rng) for _ in range(2 * count)]
    make = context.individual_class
    return [make(rng.choices(pool, k=rng.randint(1, 10))) for _ in range(count)]


def exact(context, nodes):
    return context.problem.error(context.network(context.individual_class(nodes)))


@pytest.mark.parametrize("rows", [1, 7, 300, node_cache.CHUNK + 3])
@pytest.mark.parametrize(("outputs", "weighted"), [(1, False), (1, True), (3, False), (3, True)])
def test_cached_errors_are_the_networks_own(rows, outputs, weighted):
    context = genotype(problem(rows, outputs, weighted), h=0.7, radius=1.2)
    networks = relatives(context, 12)
    expected = [exact(context, each) for each in networks]
    assert context.fitnesses(networks) == pytest.approx(expected, rel=2e-5)


def test_an_error_depends_on_neither_the_batch_nor_what_came_before():
    data = problem(weighted=True)
    networks = relatives(genotype(data), 40)
    fresh = [genotype(data).fitnesses([each])[0] for each in networks]
    used = genotype(data)
    assert used.fitnesses(networks[::-3]) == fresh[::-3]
    assert used.fitnesses(networks) == fresh
    assert [used.fitnesses([each])[0] for each in networks] == fresh


def test_eviction_changes_no_error(monkeypatch):
    data = problem(outputs=2)
    roomy = genotype(data)
    networks = relatives(roomy, 60)
    expected = roomy.fitnesses(networks), list(map(roomy.node_errors, networks))
    monkeypatch.setattr(node_cache, "_REMEMBERED_PRODUCTS", 4)
    monkeypatch.setattr(node_cache, "_BATCH_NODES", 25)
    monkeypatch.setattr(node_cache, "_REMEMBERED_NODES", 5)
    tight = genotype(data)
    for _ in range(2):
        assert (tight.fitnesses(networks), list(map(tight.node_errors, networks))) == expected


def test_the_thread_count_changes_no_error(monkeypatch):
    data = problem(5 * node_cache.CHUNK + 1)
    networks = relatives(genotype(data), 10)
    monkeypatch.setattr(threads, "_WORK_PER_THREAD", 1)
    errors = []
    for count in (1, 2, 3):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        errors.append(genotype(data).fitnesses(networks))
    assert errors[0] == errors[1] == errors[2]


def test_an_interrupted_pass_leaves_nothing_wrong_behind(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    context = genotype(problem())
    networks = relatives(context, 10)
    context.fitnesses(networks[:3])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(node_cache, "share_among_cores", interrupt)
        context.fitnesses(networks)
    assert context.fitnesses(networks) == genotype(problem()).fitnesses(networks)


def test_whole_weights_act_like_repeated_rows():
    data, counts = problem(50), np.arange(50) % 4 + 1
    weighted = genotype(pnn.Regression(data.X, data.Y, sample_weight=counts))
    repeated = genotype(pnn.Regression(data.X.repeat(counts, 0), data.Y.repeat(counts, 0)))
    networks = relatives(weighted, 10)
    assert weighted.fitnesses(networks) == pytest.approx(repeated.fitnesses(networks), rel=1e-6)


@pytest.mark.parametrize(("outputs", "weighted"), [(1, False), (3, True)])
@pytest.mark.parametrize("node_error", ["leave_one_out", "stand_alone"])
def test_node_errors_match_brute_force(node_error, outputs, weighted):
    context = genotype(problem(300, outputs, weighted), node_error=node_error)
    unit = context.problem.paper_scaling.output_scale.max()
    for nodes in [each for each in relatives(context, 12) if len(each) > 1]:
        if node_error == "stand_alone":
            expected = [exact(context, [node]) ** 2 for node in nodes]
        else:
            rests = [nodes[:i] + nodes[i + 1 :] for i in range(len(nodes))]
            expected = [-(exact(context, rest) ** 2) for rest in rests]
        assert np.multiply(context.node_errors(nodes), unit**2) == pytest.approx(expected, rel=5e-5)


def test_a_perfect_fit_has_an_error_near_zero():
    X = problem().X
    teacher = genotype(pnn.Regression(X, np.sin(X[:, 0])))
    nodes = teacher.individual_class([teacher.node([0.3, -0.2, 0.5, 0.1, 9, 0, -1.5])])
    y = teacher.network(nodes).predict(X)
    assert 0 <= genotype(pnn.Regression(X, y)).fitnesses([nodes])[0] < 1e-6


@pytest.mark.parametrize("towards", [-np.inf, np.inf])
def test_a_last_bit_of_w_is_not_mistaken_for_beta(towards):
    context = pnn.make_toolbox("f1", preset="paper", encoding="real", seed=0).context
    first = (0.5, -0.2, -0.5, 51.0, 0.9, 1.5)
    second = (float(np.nextafter(0.5, towards)), -0.2, -0.5, 51.0, 0.1, 1.5)
    networks = [context.individual_class([node]) for node in (first, second)]
    expected = [exact(context, each) for each in networks]
    assert context.fitnesses(networks) == pytest.approx(expected, rel=2e-5)
