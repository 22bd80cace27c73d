import io
import json

import numpy as np
import pandas as pd
import pytest

import pnn_deap as pnn
from experiments.load.generated import generated_load
from pnn_deap.cli.main import main
from pnn_deap.deadlines import timed_by
from pnn_deap.forecasting.job import Job

pytestmark = pytest.mark.filterwarnings("error")

FRAME = generated_load(45, step="2h")
QUICKLY = ["--seed", "1", "--generations", "1", "--quiet"]


def write(path, days, frame=FRAME, future=12, **options):
    """Write `days` of history, and then the future's rows with an empty target."""
    table = frame[: 12 * days + future].copy()
    table.iloc[12 * days :, 0] = np.nan
    table.to_csv(path, **options)
    return str(path)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forecast")
    price = np.where(np.arange(len(FRAME)) < 12 * 42, FRAME["load"] / 7, np.nan)
    table = write(folder / "load.csv", 42, FRAME.assign(price=price))
    options = ["--time", "Time", "--target", "LOAD", "--out", str(folder / "run")]
    assert main(["forecast", table, *options, *QUICKLY]) == 0
    return folder / "run"


def test_the_folder_holds_the_forecast_the_backtest_and_their_figures(run):
    forecast, backtest = (pd.read_csv(run / f"{name}.csv") for name in ("forecast", "backtest"))
    summary = json.loads((run / "summary.json").read_text())
    assert pd.to_datetime(forecast["time"]).tolist() == FRAME.index[504:516].tolist()
    np.testing.assert_allclose(forecast["forecast"], FRAME["load"][504:516], rtol=0.06)
    assert backtest["actual"].tolist() == FRAME["load"][408:504].tolist()
    measured, actual = summary["backtest"], backtest["actual"]
    mape = 100 * (backtest["forecast"] / actual - 1).abs().mean()
    assert measured["forecast"]["mape"] == pytest.approx(mape) and mape < measured["naive"]["mape"]
    assert measured["coverage"] == actual.between(backtest["lower"], backtest["upper"]).mean()
    assert not any("price" in term for term in summary["terms"])  # it is not known ahead
    assert {path.stem for path in run.glob("*.png")} == {"forecast", "backtest", "errors"}


def test_the_backtest_comes_from_a_model_that_never_saw_its_rows(run):
    trial = pnn.Forecaster(12, random_state=1).fit(FRAME[:408], generations=1)
    expected = trial.backtest(FRAME[:504], FRAME.index[408])
    np.testing.assert_allclose(pd.read_csv(run / "backtest.csv")["forecast"], expected, rtol=1e-6)


def test_the_backtest_starts_at_midnight_although_the_clocks_change_in_it():
    times = pd.date_range("2024-02-25", "2024-04-05 23:00", freq="h", tz="Europe/Madrid")
    table = pd.DataFrame({"time": times.map(pd.Timestamp.isoformat), "load": 1.0})
    job = Job.split(table, "time", "load")
    assert job.span(job.backtest_start(None)) == "2024-03-29 00:00 to 2024-04-05 23:00"


def test_times_from_two_columns_are_written_as_one_called_time(tmp_path):
    rows = FRAME[: 12 * 22]
    table = pd.DataFrame({"date": rows.index.date, "hour": rows.index.time, "load": rows["load"]})
    table.to_csv(path := tmp_path / "load.csv", index=False)
    out = ["--out", str(tmp_path / "run")]
    assert main(["forecast", str(path), "--target=load", *out, *QUICKLY]) == 0
    assert (tmp_path / "run/forecast.csv").read_text().startswith("time,forecast,")


def test_the_two_fits_share_the_time_limit(tmp_path, monkeypatch, capsys):
    limits, fit = [], pnn.Forecaster.fit

    def slow_fit(*arguments, time_limit, **options):  # its regressions take 6 seconds
        limits.append(time_limit)
        return fit(*arguments, **options)

    monkeypatch.setattr(pnn.Forecaster, "fit", slow_fit)
    command = ["forecast", write(tmp_path / "load.csv", 30), "--target=load", *QUICKLY]
    with timed_by(lambda: sum(max(6, limit) for limit in limits)):
        assert main([*command, "--time-limit=20", "--out", str(tmp_path / "long")]) == 0
        assert len(limits) == 2 and 15 < sum(limits) < 20
        limits.clear()
        assert main([*command, "--time-limit=8", "--out", str(tmp_path / "short")]) == 0
    assert len(limits) == 1 and "no time for the backtest" in capsys.readouterr().err
    assert (tmp_path / "short/forecast.csv").exists()


def test_the_saved_model_forecasts_again_from_a_file_as_people_save_it(run, tmp_path, capsys):
    style = {"sep": ";", "decimal": ",", "date_format": "%d/%m/%Y %H:%M"}
    table = write(tmp_path / "later.csv", 44, FRAME.rename(columns=str.upper), **style)
    assert main(["forecast", table, "--model", str(run)]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    expected = pnn.load(run / "model.json").predict(FRAME[:528], FRAME[528:])
    np.testing.assert_allclose(printed["forecast"], expected)
    again = ["forecast", table, "--model", str(run), "--out", str(tmp_path)]
    assert main(again) == 0 and pd.read_csv(tmp_path / "forecast.csv").equals(printed)
    assert main(again) == 1 and "pass --overwrite" in capsys.readouterr().err


def test_the_date_and_the_hour_may_be_two_columns(run, tmp_path, capsys):
    frame = FRAME.assign(day=FRAME.index.date, at=FRAME.index.strftime("%H:%M"))
    table = write(tmp_path / "two.csv", 42, frame, index=False)
    assert main(["forecast", table, "--model", str(run), "--time", "day,at"]) == 0
    assert capsys.readouterr().out == (run / "forecast.csv").read_text()


def test_a_model_fitted_in_python_works_too(tmp_path, capsys):
    model = pnn.Forecaster(12, random_state=0).fit(FRAME[:360], generations=1)
    pnn.save(model, tmp_path / "model.json")
    assert main(["forecast", write(tmp_path / "a.csv", 44), "--model", str(tmp_path)]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    np.testing.assert_allclose(printed["forecast"], model.predict(FRAME[:528], FRAME[528:]))


def test_a_daily_series_alone_needs_no_future_rows_and_can_be_resumed(tmp_path):
    frame = generated_load(70, step="1D")[["load"]].set_axis(["$x_{$"], axis=1)
    frame.to_csv(tmp_path / "days.csv")
    out = tmp_path / "run"
    assert (
        main(["forecast", str(tmp_path / "days.csv"), "--target=2", f"--out={out}", *QUICKLY]) == 0
    )
    forecast = pd.read_csv(out / "forecast.csv")
    assert forecast["time"].tolist() == [f"2020-03-{day}" for day in range(11, 18)]
    (out / "forecast.csv").unlink()
    assert main(["resume", str(out), "--quiet"]) == 0
    assert pd.read_csv(out / "forecast.csv").equals(forecast)


@pytest.mark.parametrize(
    "days, edit, options, message",
    [
        (20, None, ["--target", "load"], "on 20 days; 21 are needed to learn from"),
        (42, ("2020-01-09 12", "2021-01-09 12"), ["--target", "load"], "line 104, column 'time'"),
        (42, None, [], "--target"),
        (42, None, ["--target", "load", "--level", "95"], "level is 95"),
        (42, None, ["--target", "load", "--horizon", "300"], "pass at most 204"),
        (42, None, ["--target", "load", "--genotype", "pmn"], "did you mean 'pnn'"),
        (42, None, ["--model", "m.json", "--horizon", "3"], "--horizon is for fitting"),
        (42, ("01-09 12:00", "01-09 14:00"), ["--target", "load"], "line 104, column 'time'"),
        (42, ("02-12 12:00", "02-12 12:30"), ["--target", "load"], "line 512, column 'time'"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_folder(
    tmp_path, capsys, days, edit, options, message
):
    path = tmp_path / "load.csv"
    write(path, days)
    if edit:
        path.write_text(path.read_text().replace(*edit))
    assert main(["forecast", str(path), *options, "--out", str(tmp_path / "run")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_predict_names_the_command_for_a_forecaster(run, tmp_path, capsys):
    assert main(["predict", str(run), write(tmp_path / "later.csv", 44)]) == 1
    assert "pnn-deap forecast TABLE --model MODEL" in capsys.readouterr().err


def forecast_of(frame, tmp_path, *options):
    """Run the command, and return its summary and its forecast."""
    frame.to_csv(tmp_path / "a.csv")
    out = tmp_path / f"run{len(options)}"
    assert main(["forecast", str(tmp_path / "a.csv"), f"--out={out}", *options, *QUICKLY]) == 0
    path = out / "forecast.csv"
    summary = json.loads((out / "summary.json").read_text())
    return summary, pd.read_csv(path) if path.exists() else None


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("pnn_deap.plots.forecast.save_forecast_figures", lambda *_: None)


def test_three_weeks_give_a_forecast_without_a_backtest(tmp_path):
    summary, forecast = forecast_of(FRAME[["load"]][: 12 * 21], tmp_path, "--target=load")
    assert "backtest" not in summary and len(forecast) == 12


def test_without_future_rows_a_column_is_known_ahead_only_if_named(tmp_path, capsys, no_figures):
    days = pd.date_range("2024-01-01", periods=150)
    load = np.random.default_rng(0).normal(100, 5, 150)
    frame = pd.DataFrame({"load": load, "cost": load * 0.21}, days)
    honest, forecast = forecast_of(frame, tmp_path, "--target=load")
    assert "'cost' is left out" in capsys.readouterr().err
    assert honest["error"] > 4 and len(forecast) == 7
    assert forecast_of(frame, tmp_path, "--target=load", "--known=cost")[0]["error"] < 2


def test_only_the_hours_that_ever_had_a_row_are_forecast(tmp_path, no_figures):
    frame = generated_load(45)[["load"]].between_time("09:00", "16:00")  # it ends on a Friday
    forecast = forecast_of(frame[frame.index.day_of_week < 5], tmp_path, "--target=load")[1]
    assert forecast["time"].tolist() == [f"2020-02-17 {hour:02}:00:00" for hour in range(9, 17)]
    assert forecast.notna().all(axis=None)


def test_a_flag_may_be_spelled_otherwise_later(run, tmp_path, capsys):
    words = FRAME["holiday"].map({0: "No", 1: "Yes"})
    for spelling in FRAME["holiday"].astype(float), FRAME["holiday"].astype(bool), words:
        table = write(tmp_path / "a.csv", 42, FRAME.assign(holiday=spelling))
        assert main(["forecast", table, "--model", str(run)]) == 0
        assert capsys.readouterr().out == (run / "forecast.csv").read_text()


def test_a_saved_model_reads_codes_for_missing_values_as_its_fit_was_told_to(run, tmp_path, capsys):
    frame = FRAME.copy()
    frame.iloc[12 * 22 - 3 : 12 * 22 - 1, 0] = 7
    table, out = write(tmp_path / "load.csv", 22, frame), tmp_path / "run"
    assert main(["forecast", table, "--target=load", "--missing=7", f"--out={out}", *QUICKLY]) == 0
    capsys.readouterr()
    assert main(["forecast", table, f"--model={out}"]) == 0
    printed = capsys.readouterr()
    assert "7 is read as missing" in printed.err
    assert printed.out == (out / "forecast.csv").read_text("utf-8-sig")
    assert main(["forecast", table, f"--model={out}", "--missing=none"]) == 0
    assert "read as missing" not in capsys.readouterr().err
    assert "missing" not in pnn.load(run / "model.json").to_dict()
