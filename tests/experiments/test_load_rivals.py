"""Each rival on a case whose answer is known, and the whole table in quick mode."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from experiments.load import libraries, networks, statistical
from experiments.load.__main__ import main
from experiments.load.comparison import OURS, SURVEY
from experiments.load.generated import generated_load
from experiments.load.task import WARM_UP, Inputs, Task, hourly

RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(500, 2, 2)), RNG.normal(size=(500, 2))


def later_error(rival, goal, X=X, quick=False):
    """Return the RMSE on the last 100 days."""
    forecast = rival(Inputs(X, goal, 0 * goal, 400), quick).forecast
    return np.sqrt(np.mean((forecast - goal)[400:] ** 2))


def test_the_arx_finds_each_hours_own_coefficients():
    assert later_error(statistical.arx, np.einsum("dhi,hi->dh", X, [[1, 2], [-3, 0.5]]) + 4) < 1e-3


@pytest.mark.parametrize(
    "rival, process", [(statistical.armax, [1, -0.8]), (statistical.arimax, [1, -1.5, 0.5])]
)
def test_only_the_shocks_of_an_arima_process_are_left(rival, process):
    goal = 3 * X[..., 0] + lfilter([1, 0.5], process, NOISE, axis=0)
    assert later_error(rival, goal) == pytest.approx(np.sqrt(np.mean(NOISE[400:] ** 2)), rel=0.04)
    assert later_error(statistical.arx, goal) > 1.7


@pytest.mark.parametrize(
    "rival, quick",
    [
        (networks.perceptron, False),
        (networks.radial_basis, True),
        (networks.cascade_correlation, False),
        (networks.brain_surgeon, False),
        (networks.brain_damage, False),
        (networks.genetic, True),
        (libraries.boosted_trees, True),
        (libraries.mlp_grid_search, True),
    ],
)
def test_a_bend_that_no_line_can_follow_is_learned(rival, quick):
    goal = np.tanh(X[..., 0] + 1) - np.tanh(X[..., 0] - 1)
    assert later_error(rival, goal, quick=quick) < 0.3 * later_error(statistical.arx, goal)


@pytest.mark.parametrize("rival", [networks.elman, networks.genetic_feedback])
def test_feedback_remembers_the_hour_before(rival):
    inputs = np.random.default_rng(1).normal(size=(500, 4, 1))
    goal = np.pad(inputs[:, :-1, 0], ((0, 0), (1, 0)))
    assert later_error(rival, goal, inputs, quick=True) < 0.25
    assert later_error(networks.perceptron, goal, inputs, quick=True) > 0.8


def test_the_surgeon_cuts_a_redundant_weight_where_damage_cuts_a_needed_one():
    inputs = np.array([[1.0, 1, 0], [1, 1.01, 0], [0, 0, 1]])
    weights, curvature = np.array([1.0, 2, 0.5]), inputs.T @ inputs
    assert networks.damage(weights, curvature, 1)[1].tolist() == [True, True, False]
    after, kept = networks.surgery(weights, curvature, 1)
    assert kept.tolist() == [False, True, True]
    np.testing.assert_allclose(after[1:], np.linalg.lstsq(inputs[:, 1:], inputs @ weights)[0])


@pytest.mark.parametrize("name", ["usual_inputs", "our_inputs"])
def test_no_rival_sees_the_day_that_it_forecasts(name):
    frame = generated_load(50)
    changed = frame.assign(load=frame["load"] * np.where(np.arange(1200) < 24 * 40, 1, 2))
    before, after = (getattr(Task(each, 40), name) for each in (frame, changed))
    day = 40 - WARM_UP
    np.testing.assert_array_equal(before.X[: day + 1], after.X[: day + 1])
    np.testing.assert_array_equal(before.base[: day + 1], after.base[: day + 1])
    assert not np.allclose(before.X[day + 1], after.X[day + 1])


def test_a_file_becomes_hourly_means_on_its_first_offset():
    times = pd.date_range("2023-03-26", periods=8, freq="30min", tz="Europe/Madrid")
    frame = hourly(pd.DataFrame({"at": times, "MW": np.arange(8.0)}), "at", "mw")
    assert frame.index.hour.tolist() == [0, 1, 2, 3]
    assert frame["load"].tolist() == [0.5, 2.5, 4.5, 6.5]


def test_quick_mode_fills_the_whole_table(tmp_path):
    (1.02 * generated_load()["load"]).rename("forecast").to_csv(tmp_path / "theirs.csv")
    main(["--quick", "--out", str(tmp_path), "--published", "Theirs", str(tmp_path / "theirs.csv")])
    table = pd.read_csv(tmp_path / "table.csv", index_col="method")
    errors = table["test_error"].dropna()
    assert {*SURVEY, OURS, "Seasonal naive", "LightGBM"} < set(table.index)
    assert table["note"].dropna().index.tolist() == ["Theirs", "HTA-global", "HTA-local"]
    assert errors["Theirs"] == pytest.approx(2)
    assert len(errors) == len(table) - 2 and errors.idxmax() == "Seasonal naive"
    assert errors[OURS] < errors["ARX"]
    report = (tmp_path / "table.md").read_text(encoding="utf-8")
    assert "generated series" in report and "observed, not forecast" in report
