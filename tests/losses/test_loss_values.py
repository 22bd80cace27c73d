"""Each loss's error against other libraries', and the ways of asking for one."""

import numpy as np
import pytest
from scipy import optimize, special
from sklearn import metrics

import pnn_deap as pnn
from pnn_deap.losses.lookup import make_loss
from pnn_deap.losses.quantile import Quantile

RNG = np.random.default_rng(0)
Y, PREDICTED, WEIGHTS = RNG.gamma(2, size=(3, 50))
X = RNG.normal(size=(50, 2))


@pytest.mark.parametrize(
    ("loss", "metric", "settings"),
    [
        ("squared", metrics.root_mean_squared_error, {}),
        ("absolute", metrics.mean_absolute_error, {}),
        ("quantile(q=0.9)", metrics.mean_pinball_loss, {"alpha": 0.9}),
        ("poisson", metrics.mean_poisson_deviance, {}),
        ("gamma", metrics.mean_gamma_deviance, {}),
    ],
)
def test_the_error_is_scikit_learns(loss, metric, settings):
    problem = pnn.Regression(X, Y, loss=loss, sample_weight=WEIGHTS)
    outputs = np.log(PREDICTED) if problem.loss.link == "log" else PREDICTED
    expected = metric(Y, PREDICTED, sample_weight=WEIGHTS, **settings)
    assert problem.error_of(outputs[:, None]) == pytest.approx(expected, rel=1e-6)
    scaling = problem.scaling
    scaled = (outputs - scaling.output_offset) / scaling.output_scale
    assert problem.scaled(scaling).error(scaled[None]) == pytest.approx(expected, rel=1e-6)


def test_hubers_loss_with_a_delta_is_scipys():
    error = pnn.Regression(X, Y, loss="huber(delta=0.7)").error_of(PREDICTED[:, None])
    assert error == pytest.approx(special.huber(0.7, Y - PREDICTED).mean())


@pytest.mark.parametrize("wild", [0, 5, 15])
def test_hubers_loss_takes_the_noise_at_which_it_is_least(wild):
    misses = (Y - PREDICTED) * np.where(np.arange(50) < wild, 1e3, 1)

    def at(log_noise):
        noise = np.exp(log_noise)
        return noise * (special.huber(1.345, misses / noise).mean() + 0.7102 / 2)

    error = pnn.Regression(X, misses, loss="huber").error_of(np.zeros((50, 1)))
    assert error == pytest.approx(optimize.minimize_scalar(at, (-1, 1)).fun)


@pytest.mark.parametrize(
    "asked",
    ["quantile(q=0.9)", pnn.use("quantile", q=0.9), pnn.use(Quantile, q=0.9), Quantile(q=0.9)],
)
def test_every_spelling_gives_the_same_loss(asked):
    assert repr(make_loss(asked)) == "Quantile(q=0.9)"


@pytest.mark.parametrize(
    ("loss", "y", "message"),
    [
        ("hubber", Y, "did you mean 'huber'"),
        ("quantile(alpha=0.9)", Y, "unknown setting 'alpha'"),
        ("quantile(q=90)", Y, "from 0 to 1"),
        ("quantile(q=1)", Y, "between 0 and 1"),
        ("huber, absolute", Y, "pass exactly one"),
        (np.abs, Y, "subclass of pnn_deap.Loss"),
        ("log_loss", Y, "use Classification"),
        ("poisson", Y - 1, "targets of 0 or more"),
        ("poisson", 0 * Y, "mean is above 0"),
        ("gamma", np.floor(Y), "targets above 0"),
    ],
)
def test_a_bad_loss_or_target_is_refused(loss, y, message):
    with pytest.raises(pnn.InputError, match=message):
        pnn.Regression(X, y, loss=loss)
