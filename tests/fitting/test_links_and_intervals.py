import numpy as np
import pandas as pd
import pytest

import pnn_deap as pnn
from pnn_deap.files.features import read_target
from pnn_deap.fitting.families import NORMAL, POISSON
from pnn_deap.fitting.link_choice import _likeliest
from pnn_deap.fitting.link_trial import left_out_error
from pnn_deap.fitting.rows import Rows
from pnn_deap.fitting.training import Training

TARGETS = {
    "shares": ("gamma", lambda rng, a, b: np.exp(5 + 2 * a + b + rng.normal(0, 0.4, len(a)))),
    "counts": ("poisson", lambda rng, a, b: 1.0 * rng.poisson(np.exp(1 + 2 * a + b))),
    "plain": ("squared", lambda rng, a, b: 20 + 5 * a + b + rng.normal(size=len(a))),
    "skewed sum": (
        "squared",
        lambda rng, a, b: 9 + np.exp(3 * a) + 5 * b + rng.normal(size=len(a)),
    ),
    "skewed noise": ("squared", lambda rng, a, b: 5 + 2 * a + 2 * b + rng.exponential(2, len(a))),
    "growing noise": ("squared", lambda rng, a, b: 3 * a + (1.2 + b) * rng.normal(size=len(a))),
}


def table(name, rows, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(-1, 1, (rows, 3)), columns=["a", "b", "c"])
    return X, TARGETS[name][1](rng, X["a"], X["b"])


def fitted(name, **settings):
    return pnn.PNNRegressor(generations=3, random_state=0, **settings).fit(*table(name, 1500))


@pytest.mark.parametrize("name", TARGETS)
def test_the_link_follows_the_evidence(name):
    X, y = table(name, 600)
    frame = X.assign(y=y)
    assert Training.of(frame, read_target(frame, "y")).loss == TARGETS[name][0]


def test_under_a_log_link_predictions_are_means_and_never_negative():
    model, (X, y) = fitted("shares"), table("shares", 20_000, seed=1)
    assert (y / model.predict(X)).mean() == pytest.approx(1, abs=0.03)  # the median gives 1.083
    assert model.predict(-50 * X.abs()).min() > 0 and model.predict_interval(50 * X).min() >= 0
    assert fitted("shares", loss="huber").network_.scaling.link == "identity"


@pytest.mark.parametrize("name", TARGETS)
def test_intervals_hold_their_share_of_new_rows(name):
    model, (X, y) = fitted(name), table(name, 20_000, seed=1)
    for level in (0.9, 0.5):
        lower, upper = model.predict_interval(X, level).T
        assert ((lower <= y) & (y <= upper)).mean() == pytest.approx(level, abs=0.03)


def test_intervals_widen_with_the_noise_and_beyond_the_data():
    rows = pd.DataFrame({"a": [0, 0, 3, 9], "b": [-0.8, 0.8, 0.8, 0.8], "c": 0})
    quiet, noisy, far, further = np.diff(fitted("growing noise").predict_interval(rows))[:, 0]
    assert [quiet, noisy] == pytest.approx(2 * 1.645 * np.array([0.4, 2.0]), rel=0.25)
    assert 1.5 * noisy < far < further / 2


def test_intervals_follow_a_noisy_category_and_doubt_a_new_one():
    rng = np.random.default_rng(0)
    kind = rng.integers(4, size=1200)
    y = np.array([0, 0, 20, -20])[kind] + np.array([1, 4, 1, 1])[kind] * rng.normal(size=1200)
    X = pd.DataFrame({"kind": np.array(list("abcd"))[kind]})
    model = pnn.PNNRegressor(generations=2, random_state=0).fit(X, y)
    widths = np.diff(model.predict_interval(pd.DataFrame({"kind": list("abz")})))[:, 0]
    assert widths[:2] == pytest.approx([3.29, 13.2], rel=0.2)
    assert widths[2] > 40


def test_an_interval_covers_what_a_guessed_cell_could_have_been():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"city": ["Leeds", "York"] * 100, "size": rng.uniform(20, 90, 200)})
    y = 100 * (X["city"] == "York") + 2 * X["size"] + rng.normal(size=200)
    model = pnn.PNNRegressor(generations=2, random_state=0).fit(X, y)
    new = pd.DataFrame({"city": ["Yrok", "York", "York"], "size": [50, None, 540]})
    lower, upper = model.predict_interval(new).T
    assert (lower < [100, 160, 1180]).all() and (upper > [200, 260, 1180]).all()
    assert (upper - lower < [300, 250, 5000]).all()


@pytest.mark.parametrize("level", [0, 1, 90, "high"])
def test_a_level_is_a_share(level):
    X, y = table("plain", 30)
    with pytest.raises(pnn.InputError, match="level is"):
        pnn.PNNRegressor(generations=0).fit(X, y).predict_interval(X, level)


def product(name, rows, seed):
    """A target that is skewed and multiplies, but is no exponential of a simple function."""
    rng = np.random.default_rng(seed)
    a, b, c, d = (X := rng.uniform(-1, 1, (rows, 4))).T
    if name == "hinge":
        return X, np.abs(10 * np.maximum(a + b, 0) * (1 + c / 2) + rng.normal(0, 0.3, rows))
    return X, np.abs((1.1 + a) ** 4 * (1 + b / 5 + c * d / 10) + rng.normal(0.05, 0.05, rows))


@pytest.mark.parametrize("name", ["hinge", "power"])
def test_a_log_link_that_only_an_additive_model_needs_is_not_taken(name):
    (X, y), (X_new, y_new) = product(name, 300, 0), product(name, 5000, 1)
    assert _likeliest(Rows(X, [], [], y[:, None], np.ones(300)), may_be_gamma=True) != "squared"
    chosen, linked = (
        pnn.PNNRegressor(loss=loss, random_state=0).fit(X, y) for loss in ("auto", "poisson")
    )
    assert chosen.loss_ == "squared"
    assert chosen.score(X_new, y_new) > linked.score(X_new, y_new)


@pytest.mark.parametrize(("loss", "family"), [("squared", NORMAL), ("poisson", POISSON)])
def test_a_trial_estimates_the_miss_on_new_rows_under_either_link(loss, family):
    X, y = table("counts", 2000)
    rows = Rows(X.to_numpy(), [], [], y[:, None], np.ones(2000))
    noise = np.sqrt(np.mean((y - np.exp(1 + 2 * X["a"] + X["b"])) ** 2))
    assert left_out_error(rows, loss, family, None) * y.mean() == pytest.approx(noise, rel=0.04)


@pytest.mark.parametrize("n_targets", [2, 6])
def test_several_counts_share_a_log_link(n_targets):
    X = table("counts", 400)[0]
    means = np.exp(1 + np.outer(2 * X["a"] + X["b"], np.linspace(0.8, 1.2, n_targets)))
    model = pnn.PNNRegressor(generations=0).fit(X, np.random.default_rng(0).poisson(means))
    assert model.loss_ == "poisson"


def test_intervals_find_the_one_noisy_input_of_a_wide_table():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (1500, 70))
    y = 3 * X[:, 0] + (0.3 + 2 * np.abs(X[:, 5])) * rng.normal(size=1500)
    model = pnn.PNNRegressor(max_nodes=1, generations=0, random_state=0).fit(X, y)
    rows = np.zeros((2, 70))
    rows[:, 5] = 0.2, -0.9
    widths = np.diff(model.predict_interval(rows))[:, 0]
    assert widths == pytest.approx(2 * 1.645 * np.array([0.7, 2.1]), rel=0.3)
