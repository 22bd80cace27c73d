"""A network that starts a run of the paper preset keeps its function, or is refused."""

import numpy as np
import pytest

import pnn_deap as pnn

X = np.random.default_rng(0).uniform(-1, 1, (80, 2))
Y = np.exp(-3 * (X**2).sum(axis=1))


def paper(X, y, **options):
    return pnn.make_toolbox(pnn.Regression(X, y, **options), preset="paper", seed=0)


def fitted(**options):
    return pnn.evolve(paper(X, Y, **options), generations=30).network


def test_a_start_on_the_same_ranges_keeps_its_function():
    network, genotype = fitted(), paper(X, 0.9 * Y).context.genotype
    again = genotype.network(genotype.individual_of(network))
    assert again.predict(X) == pytest.approx(network.predict(X), abs=0.02)


@pytest.mark.parametrize(
    ("made_by", "inputs", "targets", "loss", "cause"),
    [
        ("squared", X * [1, 3], Y, "squared", "made for x2 from .* but here it spans"),
        ("squared", X + 1, Y, "squared", "made for x1 from"),
        ("squared", X, Y / 1000, "squared", "needs v.* but the paper's genes hold 0 to 2"),
        ("squared", X, Y, "poisson", "has the identity link"),
        ("poisson", X, 5 * Y, "poisson", "targets of another mean"),
    ],
)
def test_a_start_whose_function_would_change_is_refused(made_by, inputs, targets, loss, cause):
    with pytest.raises(pnn.InputError, match=cause):
        pnn.evolve(paper(inputs, targets, loss=loss), population=[fitted(loss=made_by)])
