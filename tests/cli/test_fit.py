import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pnn_deap as pnn
from pnn_deap.cli.main import main
from pnn_deap.files import table_fit
from pnn_deap.files.features import Features
from pnn_deap.files.table_fit import TableFitter
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.scaling import Scaling
from pnn_deap.plots.effects import input_effects

pytestmark = pytest.mark.filterwarnings("error")


def flats(rows=120):
    rng = np.random.default_rng(0)
    size, city = rng.uniform(20, 100, rows), rng.choice(["Leeds", "York"], rows)
    price = 50 * np.sin(size / 15) + 30 * (city == "York") + rng.normal(0, 1, rows)
    return pd.DataFrame({"id": range(rows), "city": city, "size": size, "price": price})


def quickly(frame, target, **options):
    return TableFitter(frame, target, **options).fit(1, lambda stage: {"generations": 2})


def fit(frame, folder, *options):
    frame.to_csv(folder / "table.csv", index=False)
    common = ["--seed", "1", "--generations", "4", "--quiet", "--out", str(folder / "run")]
    return main(["fit", str(folder / "table.csv"), *common, *options])


def test_fit_saves_a_model_of_all_rows_and_reports_held_out_error(tmp_path, capsys):
    frame = flats()
    frame.loc[3, "price"] = None
    assert fit(frame, tmp_path, "--target", "Price") == 0
    printed, run = capsys.readouterr().out, tmp_path / "run"
    summary, model = json.loads((run / "summary.json").read_text()), pnn.load(run / "model.json")
    known = frame.dropna()
    error = np.sqrt(np.mean((model.predict(known) - known.price) ** 2))
    assert summary["error"] == pytest.approx(error)
    assert model.scaling.output_offset[0] == pytest.approx(known.price.mean())
    held = summary["held_out"]
    assert (summary["rows"], held["rows"], held["fits"]) == (119, 119, 5)
    assert 0.8 < held["network"]["error"] < held["linear"]["error"] / 3
    for words in ("regression (it is numeric)", "id: not an input", "missing target: 1"):
        assert words in printed
    assert f"{held['linear']['error']:.5g}" in printed
    assert {path.stem for path in run.glob("*.png")} == {"learning", "front", "fit", "effects"}
    assert (run / "model.txt").read_text() == model.describe() + "\n"


def test_odd_words_and_a_rare_class_in_an_ascii_locale(tmp_path):
    frame = flats(40).rename(columns={"size": r"größe $\x$", "price": "温度"})
    frame["温度"] = np.where(frame["温度"] > 10, "$é^$", "_low")
    frame.loc[0, "温度"] = "once"
    frame.to_csv(tmp_path / "t.csv", index=False)
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def command(*words):
        words = [sys.executable, "-m", "pnn_deap", *words]
        done = subprocess.run(words, cwd=tmp_path, env=ascii_only, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    printed = command("fit", "t.csv", "--target=4", "--generations=1", "--quiet", "--out=run")
    assert "classification (it is text; 3 classes)" in printed
    assert "39 held-out rows" in printed
    assert "Too rare to be among those rows: once" in printed
    header = command("predict", "run", "t.csv").splitlines()[0]
    assert header == "prediction,probability_$é^$,probability__low,probability_once"


def test_a_tiny_table_is_fitted_and_says_that_nothing_was_held_out(tmp_path, capsys):
    assert fit(pd.DataFrame({"x": [1, 2, 3], "y": [2, 4, 7]}), tmp_path, "--target", "y") == 0
    assert "too few" in capsys.readouterr().out
    assert json.loads((tmp_path / "run/summary.json").read_text())["held_out"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "prize"], "did you mean 'price'"),
        (["--target", "price", "--ignore", "city,3"], "no column is left"),
        (["--target", "price", "--nodes", "5", "--max-nodes", "3"], "nodes is 5"),
        (["--target", "price", "--genotype", "nope"], "unknown genotype"),
    ],
)
def test_a_refusal_leaves_no_folder(options, message, tmp_path, capsys):
    assert fit(flats(), tmp_path, *options) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_trials_learn_nothing_from_their_held_out_rows(monkeypatch):
    frame, problems = flats(30), []
    frame.loc[:4, "size"] = None

    def evolve(toolbox, **options):
        problems.append(toolbox.problem)
        return pnn.evolve(toolbox, **options)

    monkeypatch.setattr(table_fit, "evolve", evolve)
    rows = quickly(frame, "price").trials.rows.reshape(5, 6)
    for held, problem in zip(rows, problems[1:], strict=True):
        rest = frame.drop(index=held)
        assert problem.Y[:, 0].tolist() == rest.price.tolist()
        assert problem.X[:, 1].tolist() == rest["size"].fillna(rest["size"].median()).tolist()


def test_copies_under_new_ids_do_not_make_noise_look_predictable():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 9)), columns=list("abcdefghy"))
    frame = pd.concat([noise] * 5, ignore_index=True).reset_index(names="id")
    scores = quickly(frame, "y").trials.scores
    assert max(scores["network"]["r2"], scores["linear"]["r2"]) < 0.3


@pytest.mark.parametrize("nodes", [1, 14])
def test_nodes_gives_that_size_even_if_the_search_stopped_short(nodes):
    frame = flats(9)
    fitted = quickly(frame, "price", nodes=nodes)
    assert fitted.model.n_hidden == fitted.summary()["n_hidden"] == nodes
    error = np.sqrt(np.mean((fitted.model.predict(frame) - frame.price) ** 2))
    assert fitted.summary()["error"] == pytest.approx(error)


def test_a_column_that_varies_in_one_row_only_is_still_fitted():
    frame = pd.DataFrame({"x": [5.0] + [1.0] * 11, "y": np.arange(12.0) ** 2})
    assert len(quickly(frame, "y").trials.rows) == 12


def test_an_interrupted_fit_keeps_its_model_and_claims_no_held_out_error():
    fitted = TableFitter(flats(), "price").fit(1, lambda stage: {"generations": 1}, lambda: True)
    assert fitted.trials is None
    assert fitted.model.predict(flats()).shape == (120,)


def test_effects_are_the_mean_prediction_over_a_columns_range():
    frame = pd.DataFrame({"x": [1.0, 2, 4, 5], "kind": list("aabb"), "y": [0.0, 1, 2, 3]})
    features = Features.learn(frame, "y")
    network = GraphNetwork.from_matrix(Scaling.identity(2), ["linear"], [[0, 2, 100, 0]])
    X = features.matrix(frame)
    kind, x = input_effects(network, X, features.sweeps(X))
    assert dict(zip(kind.values, kind.means[:, 0])) == {"a": 106, "b": 6}
    assert dict(zip(x.values, x.means[:, 0])) == {1: 52, 2: 54, 4: 58, 5: 60}
