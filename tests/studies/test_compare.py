import math
import os
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.metrics import log_loss

import pnn_deap as pnn
from pnn_deap.studies import compare as running

PAPER = {"preset": "paper", "population_size": 10}
METHODS = {"binary": PAPER, "gray": PAPER | {"encoding": "gray"}}
SMALL = "f1(side=6)"
X = np.linspace(-1, 1, 40)[:, None]


class Constant:
    def __init__(self, value):
        self.value = value

    def predict(self, X):
        return np.full(len(X), self.value)


def constant(trial, value=0.0):
    return Constant(value)


def without_times(study):
    return study.runs.drop(columns=["seconds", "seconds_to_target"])


@pytest.fixture
def made(monkeypatch):
    """The seeds of the runs that were really made."""
    seeds, run = [], running.run
    monkeypatch.setattr(running, "run", lambda *given: seeds.append(given[2]) or run(*given))
    return seeds


def test_a_run_is_what_evolve_gives():
    study = pnn.compare(METHODS, [SMALL], seeds=[3, 5], evaluations=120)
    result = pnn.evolve(
        pnn.make_toolbox(SMALL, preset="paper", encoding="gray", seed=5),
        population_size=10,
        evaluations=120,
    )
    row = study.runs.iloc[-1]
    assert (row.problem, row.method, row.seed) == (SMALL, "gray", 5)
    assert (row.error, row.n_hidden) == (result.error, result.network.n_hidden)
    assert row.evaluations == result.evaluations <= 120
    assert result.problem.error(study.network(SMALL, "gray", 5)) == result.error


def test_one_seed_gives_methods_one_start():
    methods = {"a": PAPER, "b": PAPER | {"mutate": "gaussian", "select": "tournament"}}
    study = pnn.compare(methods, [SMALL], seeds=2, evaluations=60)
    starts = [[study.record(SMALL, m, seed).curve[0].error for m in methods] for seed in (0, 1)]
    assert starts[0][0] == starts[0][1] != starts[1][0] == starts[1][1]


def test_every_call_of_an_objective_is_counted_for_ours_and_for_a_rival():
    calls = []

    def objective(network):
        calls.append(1)
        return 1 + float(network.step([0.5])[0]) ** 2

    def rival(trial):
        toolbox = pnn.make_toolbox(trial.problem, preset="paper", seed=trial.seed)
        while True:
            try:
                trial.error(toolbox.express(toolbox.individual()))
            except Exception:  # as some libraries do
                continue

    for method in (PAPER, rival):
        calls.clear()
        study = pnn.compare(
            {"m": method}, [pnn.Objective(objective, 1, 1)], seeds=1, evaluations=45
        )
        assert len(calls) == study.runs["evaluations"][0] <= 45
    assert len(calls) == 45


def test_a_rival_stops_at_the_target_with_its_best_model():
    def descending(trial):
        for value in (9, 5, 7, 0.25, 0):
            trial.error(Constant(value))

    problem = pnn.Regression(X, np.zeros(40))
    row = pnn.compare({"m": descending}, [problem], seeds=1, target=1).runs.iloc[0]
    assert (row.error, row.solved, row.evaluations, row.evaluations_to_target) == (0.25, 1, 4, 4)
    row = pnn.compare({"m": descending}, [problem], seeds=1, evaluations=3).runs.iloc[0]
    assert (row.error, row.solved, row.evaluations) == (5, False, 3)


def test_a_budget_of_seconds_ends_a_run_and_a_late_success_is_none():
    def late(trial):
        while not trial.over():
            pass
        return Constant(0)

    problem = pnn.Regression(X, np.zeros(40))
    assert not pnn.compare({"m": late}, [problem], seeds=1, seconds=0.01, target=1).runs.solved[0]
    study = pnn.compare({"m": PAPER}, [SMALL], seeds=1, seconds=0.05, target=0)
    assert study.runs["seconds"][0] >= 0.05 and study.cost(SMALL) == "seconds"


def test_held_out_rows_are_unseen_and_the_same_for_all_methods():
    seen = []

    def look(trial):
        seen.append(set(trial.y))
        assert trial.problem.scaling.output_offset == pytest.approx(trial.y.mean())
        return Constant(0)

    problem = pnn.Regression(X, np.arange(40.0))
    assert problem.scaling.output_offset == 19.5
    study = pnn.compare({"a": look, "b": look}, [problem], seeds=2, held_out=0.25)
    assert seen[0] == seen[1] != seen[2] == seen[3] and len(seen[0]) == 30
    unseen = np.array(list(set(range(40)) - seen[0]))
    assert study.runs["test_error"][0] == pytest.approx(np.sqrt(np.mean(unseen**2)))


@pytest.mark.parametrize("names", [["no", "yes"], ["a", "b", "c"]])
def test_a_classifier_is_scored_by_its_probabilities_on_a_share_of_each_class(names):
    labels = np.array([names[0]] * 24 + names[1:] * (16 // len(names[1:])))
    prior = {"prior": lambda trial: DummyClassifier().fit(trial.X, trial.y)}
    runs = pnn.compare(prior, [pnn.Classification(X, labels)], seeds=3, held_out=0.25).runs
    expected = log_loss(labels, DummyClassifier().fit(X, labels).predict_proba(X))
    assert list(runs["test_error"]) == pytest.approx([expected] * 3)
    assert list(runs["accuracy"]) == pytest.approx([0.6] * 3)


def test_a_rival_predicts_in_the_users_units_under_a_log_link():
    problem = pnn.Regression(X, np.exp(1 + X[:, 0]), loss="poisson")
    rival = {"glm": lambda trial: PoissonRegressor(alpha=0).fit(trial.X, trial.y)}
    assert pnn.compare(rival, [problem], seeds=1).runs["error"][0] < 1e-3


def test_a_task_brings_its_own_test_and_data_for_each_seed():
    def task(seed):
        return pnn.Task(pnn.Regression(X, np.full(40, seed)), test=lambda model: 7.0, target=1.5)

    runs = pnn.compare({"zero": constant}, [task], seeds=[1, 2]).runs
    assert runs[["problem", "error", "test_error", "solved"]].to_numpy().tolist() == [
        ["task", 1, 7, True],
        ["task", 2, 7, False],
    ]


def test_a_failure_is_recorded_ranks_last_and_spoils_nothing(tmp_path, made):
    def fragile(trial):
        trial.note(tried=True)
        return LinearRegression().fit(trial.X, trial.y * (1 / trial.seed))

    call = partial(pnn.compare, {"fragile": fragile, "poor": partial(constant, value=50)}, [SMALL])
    study = call(seeds=3, out=tmp_path)
    assert list(study.runs["failure"].dropna()) == ["ZeroDivisionError: division by zero"]
    assert study.runs["error"][0] == math.inf and np.isfinite(study.runs["error"][1:]).all()
    assert "1 / trial.seed" in study.record(SMALL, "fragile", 0).traceback
    assert study.tests().loc[0, ["wins", "losses"]].tolist() == [2, 1]
    assert "ZeroDivisionError" in (tmp_path / "report.html").read_text(encoding="utf-8")
    made.clear()
    call(seeds=3, out=tmp_path, report=False)
    call(seeds=3, out=tmp_path, report=False, retry=True)
    assert made == [0]


def test_failing_early_is_charged_the_whole_budget():
    def fragile(trial):
        trial.error(Constant(0 / trial.seed))

    problem = pnn.Regression(X, np.zeros(40))
    study = pnn.compare({"m": fragile}, [problem], seeds=2, evaluations=100, target=1)
    assert study.summary().loc[0, ["evaluations", "ert"]].tolist() == [1, 101]


def test_schedules_follow_a_budget_of_seconds():
    seen = []

    def watch(individual, *, context):
        seen.append(context.progress)
        return (individual,)

    pnn.compare({"m": PAPER | {"mutate": watch}}, [SMALL], seeds=1, seconds=0.1, target=0)
    assert seen == sorted(seen) and seen[-1] > 0.5


def test_a_lucky_call_of_a_noisy_objective_is_no_success():
    def lucky(trial):
        toolbox = pnn.make_toolbox(trial.problem, preset="paper", seed=0)
        for seed in range(100):
            trial.error(toolbox.express(toolbox.individual()), seed)

    problem = pnn.Objective(lambda network, seed: seed % 2, 1, 1, noisy=True)
    row = pnn.compare({"m": lucky}, [problem], seeds=1, evaluations=9, target=0.1).runs.iloc[0]
    assert (row.error, row.solved, row.evaluations) == (0.5, False, 9)


def test_only_what_is_new_or_changed_is_run(tmp_path, made):
    def count(methods=METHODS, problem=SMALL, **settings):
        made.clear()
        settings = {"seeds": 2, "evaluations": 30} | settings
        study = pnn.compare(methods, {"p": problem}, out=tmp_path, report=False, **settings)
        pd.testing.assert_frame_equal(study.runs, pnn.Study.load(tmp_path).runs)
        return len(made)

    assert [count(), count(), count(seeds=3)] == [4, 0, 2]
    assert count(METHODS | {"rival": constant}) == 2
    assert count(METHODS | {"rival": partial(constant, value=1)}) == 2
    assert count(METHODS | {"gray": PAPER | {"encoding": "gray(bits=9)"}}) == 2
    assert count(evaluations=31) == count(target=0.2) == count(problem="f1(side=7)") == 4
    for body in ("(individual,)", "(individual,) if rng.random() else None"):
        names = {}
        exec(f"def mutate(individual, *, rng):\n    return {body}", names)
        assert count({"own": PAPER | {"mutate": names["mutate"]}}) == 2
    for path in (tmp_path / "runs").iterdir():
        path.write_text("{")
    assert count() == 4


def test_a_killed_study_resumes(tmp_path):
    (tmp_path / "study.toml").write_text(
        f'problems = ["{SMALL}"]\nseeds = 12\nevaluations = 1500\ntarget = 0\n'
        '[methods.a]\npreset = "paper"'
    )
    command = [sys.executable, "-m", "pnn_deap", "compare", "study.toml", "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while not list(tmp_path.glob("out/runs/*.json")) and process.poll() is None:
            time.sleep(0.005)
        os.kill(process.pid, signal.SIGKILL)
    kept = {path: path.read_bytes() for path in tmp_path.glob("out/runs/*.json")}
    assert 0 < len(kept) < 12
    with pytest.raises(pnn.InputError, match="repeat the comparison"):
        pnn.Study.load(tmp_path / "out")
    call = partial(pnn.compare, {"a": {"preset": "paper"}}, [SMALL], seeds=12, evaluations=1500)
    resumed = call(target=0, out=tmp_path / "out", report=False)
    assert len(list(tmp_path.glob("out/runs/*.json"))) == 12
    assert {path: path.read_bytes() for path in kept} == kept
    pd.testing.assert_frame_equal(without_times(resumed), without_times(call(target=0)))


def test_processes_and_dask_give_the_same_runs():
    def drawing(trial):
        return type("Model", (), {"predict": lambda _, X, at=np.random.rand(): X[:, 0] * at})()  # noqa: B008

    call = partial(pnn.compare, METHODS | {"rival": drawing}, [SMALL], seeds=2, evaluations=50)
    expected = without_times(call())
    assert expected["failure"].isna().all()
    with pnn.open_executor(2) as pool:
        pd.testing.assert_frame_equal(without_times(call(executor=pool)), expected)
    cluster = LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        pd.testing.assert_frame_equal(without_times(call(executor=client)), expected)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(pnn.InputError, match="but no study"):
        pnn.compare({"a": constant}, [SMALL], out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": {}}, "pass a dict"),
        ({"methods": {"a": {"encodng": "gray"}}}, "did you mean 'encoding'"),
        ({"methods": {"a": {"encoding": "grey"}}}, "method 'a'.*did you mean 'gray'"),
        ({"methods": {"a": {"seed": 1}}}, "the study sets"),
        ({"methods": {"a": lambda problem, seed: None}}, "one argument"),
        ({"problems": []}, "empty"),
        ({"problems": ["f1", "f1"]}, "two problems"),
        ({"problems": ["smoth"]}, "smooth"),
        ({"problems": ["sequence"], "held_out": 0.2}, "independent rows"),
        ({"held_out": 1}, "one side"),
        ({"seeds": [1, 1]}, "each once"),
        ({"seeds": 0}, "seeds is 0"),
        ({"evaluations": 0.5}, "whole number"),
    ],
)
def test_bad_settings_are_refused_before_any_run(settings, message, made):
    with pytest.raises(pnn.InputError, match=message):
        pnn.compare(**{"methods": METHODS, "problems": [SMALL]} | settings)
    assert not made


def test_a_methods_callbacks_are_read_as_evolve_reads_them():
    seen = []
    given = {"none": None, "one": seen.append, "text": "print"}
    methods = {k: {"preset": "paper", "generations": 1, "callbacks": v} for k, v in given.items()}
    none, one, text = (
        pnn.compare(methods, ["f1(side=8)"], seeds=1, target=0).runs["failure"].fillna("")
    )
    assert (none, one, len(seen)) == ("", "", 2) and "pass functions that take a Result" in text
