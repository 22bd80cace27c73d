import copy
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pnn_deap as pnn
from experiments.load.generated import generated_load
from pnn_deap import Forecaster, InputError, registry

pytestmark = pytest.mark.filterwarnings("error")

FRAME = generated_load(84)  # from Wednesday 1 January 2020; 19 March is a holiday
SPLIT = 56 * 24
START = FRAME.index[SPLIT]
STORED = Path(__file__).with_name("forecaster_v1.json")


def fit(frame, horizon=24, **settings):
    return Forecaster(horizon, random_state=0, **settings).fit(frame, "load", generations=1)


def with_horizon(forecaster, horizon):
    twin = copy.copy(forecaster)
    twin.horizon = horizon
    return twin


def mae(table, name="forecast"):
    return (table[name] - table["actual"]).abs().mean()


@pytest.fixture(scope="module")
def model():
    return fit(FRAME[:SPLIT])


@pytest.fixture(scope="module")
def bare():
    return fit(FRAME[["load"]][:SPLIT])


@pytest.fixture(scope="module")
def backtest(model):
    return model.backtest_interval(FRAME, START)


def test_eight_weeks_beat_last_weeks_value_with_or_without_columns(backtest, bare):
    alone = bare.backtest_interval(FRAME, START)
    assert backtest.index.equals(FRAME.index[SPLIT:])
    np.testing.assert_allclose(backtest["naive"], FRAME["load"].shift(168)[SPLIT:])
    assert mae(backtest) < mae(alone) < 0.8 * mae(alone, "naive")
    assert mae(backtest) < 0.4 * mae(backtest, "naive")


def test_intervals_hold_about_their_share_and_grow_with_it(model, backtest):
    half = model.backtest_interval(FRAME, START, 0.5)
    assert 0.75 < backtest["actual"].between(backtest["lower"], backtest["upper"]).mean() < 0.99
    assert 0.3 < half["actual"].between(half["lower"], half["upper"]).mean() < 0.7
    assert (backtest["lower"] < half["lower"]).all() and (half["upper"] < backtest["upper"]).all()


@pytest.mark.parametrize("horizon, hour", [(24, 0), (24, 13), (1, 0), (5, 2), (60, 7)])
@pytest.mark.parametrize("change", [lambda load: load * 3, lambda load: load * np.nan])
def test_the_target_from_an_origin_onward_changes_nothing_in_its_forecast(
    model, horizon, hour, change
):
    model, first = with_horizon(model, horizon), SPLIT + hour
    origin = first + 3 * horizon
    frame = FRAME[: origin + 3 * horizon].copy()
    frame.iloc[origin - 2 : origin, 0] = np.nan  # filling this gap must not look ahead
    changed = frame.copy()
    changed.iloc[origin:, 0] = change(changed["load"][origin:])
    before, after = (model.backtest_interval(f, frame.index[first]) for f in (frame, changed))
    same = 4 * horizon
    pd.testing.assert_frame_equal(before.iloc[:same, 1:], after.iloc[:same, 1:], check_exact=True)
    assert not np.allclose(before["forecast"][same:], after["forecast"][same:])


@pytest.mark.parametrize("horizon, hour", [(24, 0), (24, 13), (3, 4), (60, 7)])
def test_a_backtest_is_what_predict_would_have_said(model, horizon, hour):
    model = with_horizon(model, horizon) if horizon >= 24 else fit(FRAME[: 24 * 28], horizon)
    origin = SPLIT + hour + horizon
    future = FRAME[origin : origin + horizon].drop(columns="load")
    expected = model.backtest(FRAME, FRAME.index[SPLIT + hour])[future.index]
    assert model.predict(FRAME, future).index.equals(future.index)
    np.testing.assert_allclose(model.predict(FRAME[:origin], future), expected)
    np.testing.assert_allclose(model.predict(FRAME, future), expected)  # overlapping history


def test_a_later_origin_uses_the_hours_seen_so_far(model, backtest):
    hourly = with_horizon(model, 1).backtest_interval(FRAME, START)
    assert mae(hourly) < 0.7 * mae(backtest)


def test_a_seed_fixes_the_fit_and_future_rows_play_no_part(model):
    frame = FRAME.copy()
    frame.iloc[SPLIT:, 0], frame.iloc[SPLIT:, 1] = np.nan, 99.0
    state = random.getstate()
    assert fit(frame).to_dict() == model.to_dict()
    assert random.getstate() == state


def test_unsorted_repeated_day_first_rows_give_the_same_model(model, backtest):
    messy = pd.concat([FRAME, FRAME[100:130]]).sample(frac=1, random_state=0)
    past = messy.index < START
    messy.index = messy.index.strftime("%d/%m/%Y %H:%M")
    forecast = fit(messy[past]).backtest(messy, START)
    np.testing.assert_allclose(forecast, backtest["forecast"], rtol=1e-6)


def test_gaps_dropouts_and_wild_values_cost_little(backtest):
    frame = FRAME.copy()
    frame.iloc[np.random.default_rng(0).choice(len(frame), 25), 0] = 0
    frame.iloc[[300, 900, SPLIT + 23], 0] *= 10
    frame.iloc[[500, SPLIT + 47], 1] = -999
    frame.iloc[400:460, :2] = np.nan
    frame = frame.drop(frame.index[[*range(700, 750), *range(SPLIT + 90, SPLIT + 100)]])
    table = fit(frame[frame.index < START]).backtest_interval(frame, START)
    assert table.index.equals(frame.index[frame.index >= START])
    assert mae(table[table["actual"].between(1, 5000)]) < 1.25 * mae(backtest)


@pytest.mark.parametrize("floor", [0, -np.inf], ids=["zeros", "negative"])
def test_a_series_that_reaches_zero_is_modelled_in_its_own_units(floor):
    frame = FRAME.assign(load=np.maximum(FRAME["load"] - 1200, floor))
    table = fit(frame[:SPLIT]).backtest_interval(frame, START)
    assert mae(table) < 0.6 * mae(table, "naive")
    assert (table["lower"].min() < 0) == (floor < 0)


@pytest.mark.parametrize("week", [[5.0] * 7, [0.0] * 7, [9.0, 8, 9, 9, 7, 4, 3]])
def test_a_series_that_repeats_exactly_is_forecast_exactly(week):
    frame = pd.DataFrame({"load": week * 10}, pd.date_range("2024-01-01", periods=70))
    forecast = fit(frame[:56], 7).backtest(frame, frame.index[56])
    np.testing.assert_allclose(forecast, week * 2, rtol=0.01)


@pytest.mark.parametrize("step, days, horizon", [("15min", 35, 96), ("1D", 420, 7)])
def test_other_frequencies(step, days, horizon):
    frame = generated_load(days * 4 // 3, step=step)
    start = frame.index[0] + pd.Timedelta(days=days)
    table = fit(frame[frame.index < start], horizon).backtest_interval(frame, start)
    assert mae(table) < 0.6 * mae(table, "naive")


def test_a_series_of_working_days_only():
    frame = generated_load(500, step="1D")
    frame = frame[frame.index.day_of_week < 5]
    table = fit(frame.loc["2020"], 1).backtest_interval(frame, "2021-01-01")
    assert mae(table) < 0.5 * mae(table, "naive")


def test_a_change_of_the_clocks_is_followed():
    frame = generated_load(100)[["load"]][24 * 30 :]  # Madrid's changed on 29 March
    local = frame.tz_localize("Europe/Madrid", nonexistent="NaT")
    local = local[local.index.notna()]
    model = fit(local.loc[:"2020-03-27"])
    table = model.backtest_interval(local, "2020-03-28")
    steady = fit(frame.loc[:"2020-03-27"]).backtest_interval(frame, "2020-03-28")
    assert mae(table) < 1.15 * mae(steady)
    as_text = local.set_axis([time.isoformat() for time in local.index])
    np.testing.assert_array_equal(model.backtest(as_text, "2020-03-28"), table["forecast"])
    elsewhere = model.backtest(local.tz_convert("Asia/Tokyo"), table.index[0])
    np.testing.assert_allclose(elsewhere[:24], table["forecast"][:24])


@pytest.mark.parametrize("first", ["2020-03-29 00:00", "2020-10-25 00:00"])
def test_nothing_leaks_across_a_change_of_the_clocks(bare, first):
    times = pd.date_range(end=pd.Timestamp(first, tz="Europe/Madrid"), periods=200, freq="h")
    frame = FRAME[["load"]][:206].set_axis(pd.date_range(times[0], periods=206, freq="h"))
    hourly = with_horizon(bare, 1)
    expected = hourly.backtest(frame, times[-1])
    for origin in range(200, 205):
        changed = frame.mul(np.where(np.arange(206) < origin, 1, 2), axis=0)
        same = origin - 198
        assert hourly.backtest(changed, times[-1])[:same].equals(expected[:same])


def test_holiday_names_count_as_a_flag(backtest):
    frame = FRAME.assign(holiday=np.where(FRAME["holiday"], FRAME.index.strftime("%b %d"), None))
    np.testing.assert_allclose(fit(frame[:SPLIT]).backtest(frame, START), backtest["forecast"])


def test_the_first_holiday_ever_seen_is_a_day_of_rest():
    frame = FRAME[24 * 7 :]
    holiday = fit(frame.loc[:"2020-03-10"]).backtest_interval(frame, "2020-03-19")[:24]
    assert mae(holiday) < 0.3 * mae(holiday, "naive")


@pytest.mark.parametrize("genotype", [part.name for part in registry.installed("genotype")])
def test_any_genotype_can_be_the_network(genotype):
    frame = generated_load(63, step="6h")[["load"]]
    model = Forecaster(4, genotype=genotype, random_state=0)
    model.fit(frame[:196], generations=1, population_size=2)
    table = Forecaster.from_dict(model.to_dict()).backtest_interval(frame, frame.index[196])
    assert model.result_.settings["genotype"].startswith(genotype)
    assert mae(table) < mae(table, "naive")


def test_a_network_with_feedback_starts_each_day_afresh():
    model = fit(FRAME[:SPLIT], genotype=pnn.use("weights", feedback=True), feedback=True)
    assert model.network.has_feedback
    day = FRAME[SPLIT + 48 : SPLIT + 72]
    np.testing.assert_allclose(model.predict(FRAME, day), model.backtest(FRAME, START)[day.index])


def test_a_saved_model_forecasts_the_same_and_counts_its_numbers(model, backtest, tmp_path):
    pnn.save(model, tmp_path / "model.json")
    loaded, stored = pnn.load(tmp_path / "model.json"), model.to_dict()
    pd.testing.assert_frame_equal(loaded.backtest_interval(FRAME, START), backtest)
    linear = sum(len(stored[part]["coefficients"]) + 24 for part in ("linear", "profile"))
    assert loaded.n_parameters == linear + model.network.n_parameters + len(stored["carry"]) + 1
    assert "known ahead: temperature, holiday" in loaded.describe()


def test_a_model_stored_by_the_first_release_forecasts_as_it_did():
    frame = generated_load(420, step="8h").tz_localize("UTC")
    forecast = pnn.load(STORED).backtest(frame, "2020-12-20")
    expected = json.loads(STORED.read_text())["every_11th_forecast"]
    np.testing.assert_allclose(forecast[::11], expected, rtol=1e-6)


def test_a_mangled_model_is_refused_or_still_forecasts(model):
    def places(node, path=()):
        for key in node if isinstance(node, dict) else range(min(len(node), 1)):
            yield (*path, key)
            if isinstance(node[key], dict | list) and key != "network":
                yield from places(node[key], (*path, key))

    text, refused = json.dumps(model.to_dict()), 0
    for *path, key in places(json.loads(text)):
        for junk in ("junk", [], -7):
            content = parent = json.loads(text)
            for step in path:
                parent = parent[step]
            parent[key] = junk
            try:
                Forecaster.from_dict(content).predict(FRAME[:200], FRAME[200:224])
            except InputError:
                refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda m: fit(FRAME[:400]), "17 days; a forecaster needs at least 21"),
        (lambda m: fit(FRAME.reset_index()), "index does not hold times"),
        (lambda m: fit(FRAME.assign(load=np.nan)), "'load' is empty"),
        (lambda m: fit(FRAME, 5000), "pass at most 1,008"),
        (lambda m: Forecaster().fit(FRAME, "lod"), "did you mean 'load'"),
        (lambda m: Forecaster(0), "horizon is 0"),
        (lambda m: Forecaster(horizn=3), "horizn"),
        (lambda m: Forecaster().backtest(FRAME, START), "not fitted"),
        (lambda m: m.backtest(FRAME[SPLIT - 72 :], START), "at least 7 days before"),
        (lambda m: m.backtest(FRAME, "2020-02-25 23:00"), "fitted on rows up to 2020-02-25 23:00"),
        (lambda m: Forecaster(zone="Europe/Londn"), "did you mean 'Europe/London'"),
        (lambda m: Forecaster(country="XX"), "no holidays for 'XX'"),
        (lambda m: m.backtest(FRAME, "2021-01-01"), "after the last row"),
        (lambda m: m.backtest(FRAME, "soon"), "start is 'soon'"),
        (lambda m: m.backtest(FRAME[::2], START), "2 hours apart, but .* 1 hour apart"),
        (lambda m: m.backtest_interval(FRAME, START, 90), "level is 90"),
        (lambda m: m.predict(FRAME[:400], FRAME[900:924]), "over a week before"),
        (lambda m: m.predict(FRAME, FRAME[900:924][["holiday"]]), "lacks the column 'temp"),
        (lambda m: m.predict(FRAME, FRAME[900:924].assign(temperature=None)), "row 1, .* empty"),
        (lambda m: m.predict(FRAME, FRAME[900:924].tz_localize("UTC")), "offsets, or neither"),
    ],
)
def test_bad_input_is_refused_with_its_cause(model, call, message):
    with pytest.raises(InputError, match=message):
        call(model)


def test_a_series_stands_for_a_frame_of_the_target_alone(bare):
    load, future = FRAME["load"], FRAME.index[SPLIT : SPLIT + 24]
    model = Forecaster(random_state=0).fit(load[:SPLIT].rename("demand"), generations=1)
    assert model.layout.target == "demand"
    assert model.predict(load.rename(None), future).equals(bare.predict(FRAME, future))
    assert model.backtest(load, START).equals(bare.backtest(FRAME, START))
    for given in (load.to_numpy(), load.to_dict(), "load.csv", None):
        with pytest.raises(InputError, match="pass a DataFrame or a Series"):
            Forecaster().fit(given)


@pytest.mark.parametrize("zone", ["Europe/Madrid", "US/Eastern", "+05:00"])
def test_rows_in_utc_give_the_forecast_of_the_same_rows_on_the_local_clock(zone):
    # The clocks change between the fit and the forecast.
    local = FRAME.set_axis(pd.date_range("2024-02-01", periods=len(FRAME), freq="h", tz=zone))
    utc, model, ahead = local.tz_convert("UTC"), fit(local[: 28 * 24]), slice(-24, None)
    expected = model.predict(local, local[ahead])
    for history, future in (utc, utc), (utc, local), (local, utc):
        np.testing.assert_array_equal(model.predict(history, future[ahead]), expected)


def test_an_empty_column_and_the_name_of_the_index_change_nothing(bare):
    frame = FRAME[["load"]][:SPLIT].assign(notes=np.nan).rename_axis("when")
    model = Forecaster(random_state=0).fit(frame, time="when", generations=1)
    assert model.to_dict() == bare.to_dict()


def test_a_slip_in_the_arguments_of_fit_is_refused_before_any_work():
    too_short = FRAME[:48]
    for message, arguments in {
        "did you mean 'generations'": {"generation": 3},
        "target holds values": {"target": too_short["load"]},
        "both the time and the target": {"time": "load"},
    }.items():
        with pytest.raises(InputError, match=message):
            Forecaster().fit(too_short, **arguments)
