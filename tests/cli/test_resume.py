import json
import os
import shutil
import signal
import sys

import numpy as np
import psutil
import pytest

import pnn_deap as pnn
from pnn_deap import registry
from pnn_deap.cli import runs
from pnn_deap.cli.main import build_parser, main
from pnn_deap.evolution import island
from pnn_deap.parallel import archipelago
from pnn_deap.plots import forecast, report, run_figures
from tests.small_runs import paper, start, wait_until

RUN = ["run", "f1(side=8)", "--preset", "paper", "--target", "0", "--generations", "600"]


@pytest.fixture(autouse=True)
def in_an_empty_folder_without_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run_figures, "save_run_figures", lambda *_: None)
    monkeypatch.setattr(report, "write_report", lambda *_: None)
    monkeypatch.setattr(forecast, "save_forecast_figures", lambda *_: None)


def past(generation, checkpoint):
    return lambda: checkpoint.exists() and read(checkpoint)["run"]["generation"] > generation


def read(path):
    return json.loads(path.read_text())


def assert_ends_as_unbroken(folder, arguments):
    moved = folder.rename(folder.with_name("moved"))
    seed = read(moved / "run.json")["seed"]
    assert main([*arguments, "--seed", str(seed), "--out", "unbroken"]) == 0
    for path in folder.parent.glob("*.csv"):
        path.unlink()
    assert main(["resume", "moved", "--jobs", "1"]) == 0
    assert sorted(os.listdir(moved)) == sorted(os.listdir("unbroken"))
    for name in ("model.json", "log.csv", "summary.json"):
        assert (moved / name).read_bytes() == (folder.with_name("unbroken") / name).read_bytes()


def test_sigkill_leaves_no_lock_no_worker_and_the_same_model(tmp_path, capsys):
    arguments = [*RUN, "--islands", "2"]
    process = start(*arguments, "--jobs", 2, "--out", "out")
    wait_until(past(0, tmp_path / "out/checkpoint.json"), process)
    process.send_signal(signal.SIGSTOP)
    assert main(["resume", "out"]) == main([*RUN, "--out", "out", "--overwrite"]) == 1
    assert capsys.readouterr().err.count("in use by another run") == 2
    assert len(psutil.Process(process.pid).children()) >= 2
    process.kill()
    process.communicate(timeout=60)  # the pipes close only once every worker has gone too
    assert_ends_as_unbroken(tmp_path / "out", arguments)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_best_model_so_far(number, tmp_path):
    out = tmp_path / "out"
    process = start(*RUN, "--out", "out")
    wait_until(past(20, out / "checkpoint.json"), process)
    process.send_signal(number)
    errors = process.communicate()[1]
    assert process.returncode == 128 + number
    assert "pnn-deap resume out" in errors and "Traceback" not in errors
    summary = read(out / "summary.json")
    assert summary["stop_reason"] == "interrupted"
    assert summary["error"] == paper().problem.error(pnn.load(out / "model.json"))
    assert_ends_as_unbroken(out, RUN)


@pytest.fixture
def fit(tmp_path):
    X = np.random.default_rng(0).uniform(-1, 1, (80, 2))
    table = np.column_stack([X, np.sin(3 * X[:, 0]) * X[:, 1]])
    np.savetxt(tmp_path / "table.csv", table, delimiter=",", header="a,b,y", comments="")
    return ["fit", "table.csv", "--target", "y", "--generations", "5"]


def test_a_killed_fit_resumes_without_its_table(fit, tmp_path):
    process = start(*fit, "--out", "out")
    wait_until(past(0, tmp_path / "out/checkpoint-trial-1.json"), process)
    process.kill()
    process.communicate()
    assert_ends_as_unbroken(tmp_path / "out", fit)


@pytest.mark.parametrize("stage", ["checkpoint.json", "checkpoint-backtest.json"])
def test_an_interrupted_forecast_resumes_without_its_table(stage, tmp_path, monkeypatch):
    hours = np.arange(24 * 50)
    load = 50 + 9 * np.sin(hours * np.pi / 12) + np.random.default_rng(0).normal(size=len(hours))
    times = np.datetime64("2024-01-01T00:00") + hours.astype("timedelta64[h]")
    rows = "".join(f"{time},{value:.2f}\n" for time, value in zip(times, load))
    (tmp_path / "load.csv").write_text(f"time,load\n{rows}")
    arguments = ["forecast", "load.csv", "--target", "load", "--generations", "2"]

    def interrupted_step(*given):
        if given[2].generation == 1 and (tmp_path / "out" / stage).exists():
            signal.raise_signal(signal.SIGTERM)
        return island.next_state(*given)

    with monkeypatch.context() as patch:
        patch.setattr(archipelago, "next_state", interrupted_step)
        assert main([*arguments, "--out", "out"]) == 143
    assert read(tmp_path / "out/summary.json")["stop_reason"] == "interrupted"
    assert_ends_as_unbroken(tmp_path / "out", arguments)


def test_a_changed_or_missing_table_is_refused(fit, tmp_path, capsys):
    assert main([*fit, "--time-limit", "0", "--out", "out"]) == 0
    table = tmp_path / "table.csv"
    moved = shutil.copy(table, tmp_path / "moved.csv")
    table.write_text(table.read_text() + "0,0,0\n")
    assert main(["resume", "out"]) == 1
    assert "changed since the run began" in capsys.readouterr().err
    table.unlink()
    assert main(["resume", "out"]) == 1
    assert "is missing" in capsys.readouterr().err
    assert main(["resume", "out", "--input", moved]) == 0


def test_a_run_that_met_its_time_limit_goes_on(tmp_path):
    arguments = [*RUN, "--generations", "5", "--out", "out"]
    assert main([*arguments, "--time-limit", "0"]) == 0
    assert read(tmp_path / "out/summary.json")["stop_reason"] == "time_limit"
    assert main(["resume", "out", "--time-limit", "1000"]) == 0
    assert read(tmp_path / "out/summary.json")["generations"] == 5


def test_a_finished_run_is_extended_and_a_refusal_changes_nothing(tmp_path, capsys):
    out = tmp_path / "out"
    assert main([*RUN, "--generations", "5", "--out", "out"]) == 0
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    assert [main(["resume", "out"]), main(["resume", "out", "--generations", "2"])] == [0, 1]
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before
    assert main(["resume", "out", "--generations", "9"]) == 0
    assert read(out / "summary.json")["generations"] == 9
    assert (out / "log.csv").read_bytes().startswith(before["log.csv"])
    assert main(["resume", "out", "--evaluations", "2000"]) == 0
    assert read(out / "summary.json")["evaluations"] == 2000
    assert sorted(os.listdir(out)) == sorted(before)


def test_an_interrupted_replacement_spares_the_old_run_and_resumes(tmp_path):
    out = tmp_path / "out"
    assert main([*RUN, "--generations", "1", "--out", "out"]) == 0
    old = (out / "model.json").read_bytes()
    process = start(*RUN, "--seed", 3, "--out", "out", "--overwrite")
    wait_until(past(20, out / ".unfinished-run-1/checkpoint.json"), process)
    process.terminate()
    assert "pnn-deap resume out" in process.communicate()[1]
    assert (out / "model.json").read_bytes() == old
    assert main(["resume", "out"]) == main([*RUN, "--seed", "3", "--out", "unbroken"]) == 0
    assert sorted(os.listdir(out)) == sorted(os.listdir("unbroken"))
    assert read(out / "model.json") == read(tmp_path / "unbroken/model.json")


def test_a_signal_after_the_model_is_saved_acts_at_once(tmp_path, monkeypatch, capsys):
    def slow_figures(*_):
        signal.raise_signal(signal.SIGINT)
        pytest.fail("the figures went on")

    monkeypatch.setattr(run_figures, "save_run_figures", slow_figures)
    with pytest.raises(SystemExit, match="130"):
        main([*RUN, "--generations", "1", "--out", "out"])
    assert "saved the best model" in capsys.readouterr().err


def test_a_stage_after_an_interrupted_one_stores_nothing(tmp_path):
    args = build_parser().parse_args([*RUN, "--seed", "1", "--out", "out"])
    with runs.open_run(args, "stages") as run:
        interrupt = {"callbacks": lambda _: signal.raise_signal(signal.SIGTERM)}
        pnn.evolve(paper(), **run.evolve_options("first", drawing=0), **interrupt)
        second = pnn.evolve(paper(), **run.evolve_options("second", drawing=0))
    assert (second.stop_reason, second.generations) == ("interrupted", 0)
    assert sorted(os.listdir(tmp_path / "out")) == ["checkpoint-first.json", "run.json"]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("run.json", '"paper"', '"paper","--encoding","gray"', "encoding was binary"),
        ("run.json", '"--preset"', '"--reset"', "run.json is damaged"),
        ("run.json", '"state":[', '"state":["../mine.csv"', "run.json is damaged"),
        ("run.json", '"version":2', '"version":3', "newer"),
        ("checkpoint.json", '"best":', '"best":1', "checkpoint.json is damaged"),
    ],
)
def test_a_changed_folder_is_refused_with_the_cause(name, old, new, cause, tmp_path, capsys):
    assert main([*RUN, "--time-limit", "0", "--out", "out", "--quiet"]) == 0
    path = tmp_path / "out" / name
    path.write_text(path.read_text().replace(old, new).replace('csv""', 'csv","'))
    assert main(["resume", "out"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_folder_without_a_run_is_refused(capsys):
    assert main(["resume", "."]) == 1
    assert "holds no run" in capsys.readouterr().err


@pytest.fixture
def rig(tmp_path, monkeypatch):
    """An installed plugin, whose objective fails while the file `jam` exists."""
    site = tmp_path / "site"
    (info := site / "rig-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: rig\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[pnn_deap.problems]\nrig = rig_plugin:problem\n")
    (site / "rig_plugin.py").write_text(
        "import itertools, os\n"
        "import pnn_deap as pnn\n"
        "def problem():\n"
        "    calls = itertools.count()\n"
        "    def simulate(network):\n"
        "        if next(calls) > 100 and os.path.exists('jam'):\n"
        "            open('calibration.dat')\n"
        "        return abs(network.predict([[0.5]])[0] - 0.3)\n"
        "    return pnn.Objective(simulate, 1, 1)\n"
    )
    monkeypatch.syspath_prepend(site)
    yield info
    monkeypatch.undo()
    sys.modules.pop("rig_plugin", None)
    registry.refresh()


def test_an_objectives_exception_shows_and_the_run_resumes(rig, tmp_path):
    arguments = ["run", "rig", "--preset", "paper", "--target", "0", "--generations", "10"]
    (tmp_path / "jam").touch()
    with pytest.raises(FileNotFoundError) as raised:
        main([*arguments, "--out", "out"])
    assert raised.traceback[-1].name == "simulate"
    (tmp_path / "jam").unlink()
    assert_ends_as_unbroken(tmp_path / "out", arguments)


def test_a_missing_plugin_is_named(rig, capsys):
    assert main(["run", "rig", "--preset", "paper", "--time-limit", "0", "--out", "out"]) == 0
    shutil.rmtree(rig)
    registry.refresh()
    assert main(["resume", "out"]) == 1
    assert "the problem 'rig' of the package rig 1.0" in capsys.readouterr().err
