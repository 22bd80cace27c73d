"""The clock here counts rows prepared and generations bred, so no test depends on the machine."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pnn_deap as pnn
from pnn_deap.deadlines import timed_by
from pnn_deap.files.features import Features
from pnn_deap.fitting.affordable_rows import sample_weights
from pnn_deap.parallel.archipelago import Archipelago

SECONDS_A_ROW, SECONDS_A_GENERATION = 1e-4, 0.25


@pytest.fixture
def clock(monkeypatch):
    spent, read, advance = [], Features.read, Archipelago.advance

    def slow_read(features, frame):
        spent.append(SECONDS_A_ROW * len(frame))
        return read(features, frame)

    def slow_advance(archipelago, states):
        spent.append(SECONDS_A_GENERATION)
        return advance(archipelago, states)

    monkeypatch.setattr(Features, "read", slow_read)
    monkeypatch.setattr(Archipelago, "advance", slow_advance)
    with timed_by(lambda: sum(spent)):
        yield lambda: sum(spent)


def sales(rows):
    rng = np.random.default_rng(0)
    store, size = rng.integers(20, size=rows), rng.uniform(-1, 1, rows)
    X = pd.DataFrame({"store": [f"s{each}" for each in store], "size": size})
    return X, rng.poisson(np.exp(1 + store / 10 + size))


def test_the_limit_covers_preparing_trying_losses_and_searching(clock):
    model = pnn.PNNRegressor(time_limit=6, generations=10**6, random_state=0).fit(*sales(20_000))
    assert 5 <= clock() <= 7
    assert model.loss_ == "poisson" and len(model.logbook_) > 2


def test_a_table_that_is_too_large_for_the_limit_is_sampled_and_says_so(clock):
    X, y = sales(60_000)
    with pytest.warns(UserWarning, match=r"time for a random 1[0-9],[0-9]{3} of the 60,000 rows"):
        model = pnn.PNNRegressor(time_limit=2, random_state=0).fit(X, y)
    assert clock() <= 3
    assert model.score(X, y) > 0.75


def test_a_sample_keeps_a_class_of_one_row(clock):
    X, y = sales(60_000)
    labels = np.where(y > 7, "many", "few")
    labels[123] = "odd"
    with pytest.warns(UserWarning, match="time for a random"):
        model = pnn.PNNClassifier(time_limit=0, class_weight="balanced").fit(X, labels)
    assert model.predict_proba(X[:2]).shape == (2, 3)


def test_a_sample_gives_each_class_its_share_of_the_whole_table():
    strata, rows = np.array(["a"] * 98 + ["b", "c"]), np.array([0, 1, 98, 99])
    assert sample_weights(np.ones(100), strata, rows).tolist() == [49, 49, 1, 1]


def test_a_target_that_the_loss_cannot_take_is_refused_even_outside_the_sample(clock):
    X, y = sales(60_000)
    y = y + 1.0
    y[-1] = -1
    with pytest.raises(pnn.InputError, match="gamma"):
        pnn.PNNRegressor(time_limit=0, loss="gamma").fit(X, y)


@pytest.mark.filterwarnings("error")
def test_an_ample_limit_changes_nothing(clock):
    X, y = sales(8000)
    free, limited = (
        pnn.PNNRegressor(time_limit=limit, generations=1, random_state=0).fit(X, y)
        for limit in (None, 1000)
    )
    assert_array_equal(free.predict_interval(X), limited.predict_interval(X))


def test_a_fit_that_is_overdue_is_still_a_whole_model(clock):
    X, y = sales(6000)
    model = pnn.PNNRegressor(time_limit=0, random_state=0).fit(X, y)
    assert model.front_ == [model.network_]
    lower, upper = model.predict_interval(X).T
    assert ((lower <= y) & (y <= upper)).mean() == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("limit", [-1, "soon", np.nan])
def test_a_limit_is_a_number_of_seconds(limit):
    with pytest.raises(pnn.InputError, match="time_limit is"):
        pnn.PNNRegressor(time_limit=limit).fit(*sales(50))
