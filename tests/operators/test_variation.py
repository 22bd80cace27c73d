from collections import Counter
from functools import cache
from statistics import fmean, pstdev

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pnn_deap as pnn

ENCODINGS = ("binary", "gray(bits=3)", "bcd(bits=13)", "exponential(bits=64)", "real")
PROBLEM = pnn.make_problem("f1(side=12)")
# Nodes are (w1, w2, w3, mu, beta, v). f1 is a bump and a step; the third node only does harm.
BUMP, STEP = (-0.45, 0.0, 0.9, 40.0, 1.0, 1.8), (0.9, 0.0, -0.45, 20.0, 0.0, 1.0)
HARM = (0.0, 0.0, 1.0, 50.0, 0.0, 2.0)
quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def paper(encoding="real", **parts):
    return pnn.make_toolbox(PROBLEM, preset="paper", encoding=encoding, seed=0, **parts)


def holding(toolbox, *nodes):
    return toolbox.context.individual_class(nodes)


def numbered(toolbox, length, first):
    return holding(
        toolbox, *(tuple(range(first + 6 * i, first + 6 * i + 6)) for i in range(length))
    )


def genes(individual):
    return [gene for node in individual for gene in node]


def test_bit_flip_at_rate_one_flips_every_bit_but_those_of_scale_zero():
    toolbox = paper("binary", mutate="bit_flip(rate=1, scales={'w': 1, 'w2': 0, 'v': 0})")
    (child,) = toolbox.mutate(holding(toolbox, (0, 1, 2, 3, 4, 5), (255,) * 6))
    assert list(child) == [(255, 1, 253, 252, 251, 5), (0, 255, 0, 0, 0, 255)]


def test_bit_flip_hits_each_bit_at_its_rate():
    scales = {"w": 1, "mu": 2, "beta": 1, "v": 0.5}
    toolbox = paper("binary", mutate=pnn.use("bit_flip", rate=0.1, scales=scales))
    children = [toolbox.mutate(holding(toolbox, *[(0,) * 6] * 2))[0] for _ in range(2000)]
    shares = np.unpackbits(np.array(children, np.uint8)[..., None], axis=-1).mean(axis=0)
    expected = np.array([0.1, 0.1, 0.1, 0.19, 0.1, 1 - 0.9**0.5])
    np.testing.assert_allclose(shares, np.broadcast_to(expected[:, None], (2, 6, 8)), atol=0.03)
    np.testing.assert_allclose(shares.mean(axis=(0, 2)), expected, atol=0.007)


def test_a_scale_for_an_unknown_field_is_refused():
    with pytest.raises(pnn.InputError, match="unknown field 'muu'; did you mean 'mu'"):
        pnn.evolve(paper("binary", mutate="bit_flip(scales={'muu': 2})"), generations=1)


def test_point_mutation_flips_one_bit_in_each_gene_that_it_hits():
    toolbox = paper("gray", mutate="point_mutation(rate=1)")
    (child,) = toolbox.mutate(holding(toolbox, *[(0,) * 6] * 3))
    assert [gene.bit_count() for gene in genes(child)] == [1] * 18


def test_gaussian_steps_are_sigma_of_the_range():
    toolbox = paper(mutate="gaussian(rate=1, sigma=0.02)")
    mus = [toolbox.mutate(holding(toolbox, BUMP))[0][0][3] for _ in range(1000)]
    assert (fmean(mus), pstdev(mus)) == pytest.approx((40, 2), abs=0.2)


def test_self_adaptive_steps_are_inherited_and_used():
    toolbox = paper(mutate="self_adaptive")
    parent = holding(toolbox, BUMP)
    parent.strategy = (1e-4,) * 6
    children = [toolbox.mutate(toolbox.clone(parent))[0] for _ in range(500)]
    logs = np.log([child.strategy[3] / 1e-4 for child in children])
    # The shared and the own factor have variances 1 / 2n and 1 / 2√n, with n = 6.
    assert (logs.mean(), logs.var()) == pytest.approx((0, 1 / 12 + 0.5 / 6**0.5), abs=0.07)
    steps = [(child[0][3] - 40) / (100 * child.strategy[3]) for child in children]
    assert pstdev(steps) == pytest.approx(1, abs=0.1)


def test_delete_worst_removes_the_harmful_node_but_never_the_last():
    toolbox = paper(mutate="delete_worst(rate=1)")
    assert list(toolbox.mutate(holding(toolbox, BUMP, HARM, STEP))[0]) == [BUMP, STEP]
    assert list(toolbox.mutate(holding(toolbox, HARM))[0]) == [HARM]


def test_delete_random_removes_any_one_node():
    toolbox = paper(mutate="delete_random(rate=1)")
    left = {tuple(toolbox.mutate(holding(toolbox, BUMP, HARM, STEP))[0]) for _ in range(40)}
    assert left == {(BUMP, HARM), (BUMP, STEP), (HARM, STEP)}


def test_add_random_appends_up_to_the_limit():
    toolbox = paper(genotype="pnn(max_nodes=2)", mutate=["add_random(rate=1)"] * 3)
    (child,) = toolbox.mutate(holding(toolbox, BUMP))
    assert (len(child), child[0]) == (2, BUMP)


def test_append_best_copies_the_mates_best_node_as_it_was_before():
    toolbox = paper(mate="append_best(rate=1)")
    a, b = toolbox.mate(holding(toolbox, HARM, BUMP), holding(toolbox, STEP, HARM))
    assert (list(a), list(b)) == ([HARM, BUMP, STEP], [STEP, HARM, BUMP])


def test_node_exchange_swaps_exactly_one_node():
    toolbox = paper(mate="node_exchange(rate=1)")
    a, b = toolbox.mate(holding(toolbox, *[BUMP] * 3), holding(toolbox, STEP, STEP))
    assert (Counter(a), Counter(b)) == ({BUMP: 2, STEP: 1}, {STEP: 1, BUMP: 1})


def test_one_point_cuts_anywhere_within_the_shorter_parent():
    toolbox, cuts = paper("binary", mate="one_point(rate=1)"), set()
    for _ in range(150):
        a, b = toolbox.mate(numbered(toolbox, 2, 0), numbered(toolbox, 3, 100))
        cut = sum(gene >= 100 for gene in genes(a))
        assert genes(a) == [*range(100, 100 + cut), *range(cut, 12)]
        assert genes(b) == [*range(cut), *range(100 + cut, 118)]
        cuts.add(cut)
    assert cuts == set(range(1, 12))


def test_uniform_crossover_swaps_half_of_the_aligned_genes():
    toolbox, swapped = paper("binary", mate="uniform_crossover(rate=1)"), []
    for _ in range(100):
        a, b = toolbox.mate(numbered(toolbox, 2, 0), numbered(toolbox, 2, 100))
        assert [{*pair} for pair in zip(genes(a), genes(b))] == [{i, 100 + i} for i in range(12)]
        swapped += [gene >= 100 for gene in genes(a)]
    assert fmean(swapped) == pytest.approx(0.5, abs=0.05)


def test_blend_reaches_alpha_beyond_the_parents_and_keeps_their_mean():
    toolbox = paper(mate="blend(rate=1, alpha=0.5)")
    pairs = [toolbox.mate(holding(toolbox, BUMP), holding(toolbox, STEP)) for _ in range(500)]
    mus = np.array([(a[0][3], b[0][3]) for a, b in pairs])  # the parents have 40 and 20
    assert (mus.min(), mus.max()) == pytest.approx((10, 50), abs=0.5)
    np.testing.assert_allclose(mus.sum(axis=1), 60)


@cache
def varying(alias, operator, encoding):
    return paper(encoding, **{alias: operator})


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        *(("mutate", name) for name in ("bit_flip", "point_mutation", "gaussian", "add_random")),
        *(("mutate", name) for name in ("self_adaptive", "delete_random", "delete_worst")),
        *(("mate", name) for name in ("node_exchange", "append_best", "blend")),
        *(("mate", name) for name in ("one_point", "uniform_crossover")),
    ],
)
@quick
@given(st.sampled_from(ENCODINGS), st.sampled_from([0, 0.3, 1]), st.integers(0, 2**32))
def test_long_chains_stay_valid_and_rate_zero_changes_nothing(alias, name, encoding, rate, seed):
    encoding = "gray" if (name, encoding) == ("bit_flip", "real") else encoding
    toolbox = varying(alias, name if name == "self_adaptive" else f"{name}(rate={rate})", encoding)
    toolbox.rng.seed(seed)
    parents = toolbox.population(n=2 if alias == "mate" else 1)
    children = list(map(toolbox.clone, parents))
    for _ in range(12):
        children = getattr(toolbox, alias)(*children)
    assert not any(map(toolbox.context.fault, children))
    if rate == 0 and name != "self_adaptive":
        assert list(children) == parents
