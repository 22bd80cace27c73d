import io
import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

import pnn_deap as pnn
from pnn_deap import findings
from pnn_deap.cli.main import main
from pnn_deap.deadlines import timed_by
from pnn_deap.files import table_fit
from pnn_deap.files.features import Features
from pnn_deap.files.table_fit import TableFitter
from pnn_deap.parallel import archipelago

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
    assert "Too rare to be among the held-out rows: once" in printed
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
        (["--target", "price", "--weight", "city"], "line 2, column 'city'"),
        (["--target", "price", "--group", "price"], "is the target"),
        (["--target", "price", "--balanced"], "only classes"),
        (["--target", "price", "--loss", "gama"], "did you mean 'gamma'"),
        (["--target", "price", "--increasing", "size", "--decreasing", "3"], "cannot be both"),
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


def test_the_error_for_new_patients_is_told_apart_from_that_for_known_ones():
    def patients(first):
        rng, who = np.random.default_rng(first), np.repeat(np.arange(40), 10)
        age, level = rng.uniform(20, 80, 40)[who], rng.normal(0, 10, 40)[who]
        columns = {"patient_id": who + first, "age": age, "y": level + rng.normal(size=400)}
        return pd.DataFrame(columns)

    fitted, new = quickly(patients(0), "y"), patients(100)
    real = np.sqrt(np.mean((fitted.model.predict(new) - new.y) ** 2))
    groups, known = fitted.all_trials
    assert groups.scores["network"]["error"] == pytest.approx(real, rel=0.35)
    assert known.scores["network"]["error"] < 2
    assert "On rows of a new patient_id, expect" in findings.verdict(fitted)[0]


def test_a_drift_shows_in_the_error_unless_rows_are_held_out_at_random():
    frame = flats(500).assign(date=pd.date_range("2024", periods=500, freq="8h"))
    frame["price"] = frame["size"] + 40 * (frame.index >= 400)
    assert quickly(frame, "price").trials.scores["network"]["error"] == pytest.approx(40, rel=0.05)
    assert quickly(frame, "price", hold_out="random").trials.scores["network"]["error"] < 15


def test_the_loss_and_the_weights_reach_the_model_and_the_baselines(tmp_path):
    rng = np.random.default_rng(0)
    x, w = rng.uniform(size=2000), np.tile([0, 3], 1000)
    frame = pd.DataFrame({"x": x, "w": w, "y": np.where(w, x + rng.uniform(size=2000), 50)})
    assert fit(frame, tmp_path, "--target=y", "--weight=w", "--loss=quantile(q=0.9)") == 0
    assert pnn.load(tmp_path / "run/model.json").predict({"x": 0.5}) == pytest.approx(1.4, abs=0.05)
    held = json.loads((tmp_path / "run/summary.json").read_text())["held_out"]
    pinball = 0.9 * 0.1 / 2  # of uniform noise, at its true quantile
    assert held["linear"]["error"] == pytest.approx(pinball, rel=0.15)
    assert held["network"]["error"] == pytest.approx(pinball, rel=0.15)


def test_balanced_classes_catch_the_rare_one_and_keep_the_ranking():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    frame = pd.DataFrame({"x": x, "y": np.where(x + rng.logistic(size=2000) > 3.3, "ill", "well")})
    plain, balanced = quickly(frame, "y"), quickly(frame, "y", balanced=True)
    assert plain.trials.by_class["ill"].recall < 0.1 < 0.5 < balanced.trials.by_class["ill"].recall
    assert "were caught: ill" in " ".join(findings.verdict(plain))
    auc = plain.trials.scores["network"]["auc"]
    assert balanced.trials.scores["network"]["auc"] == pytest.approx(auc)
    assert np.mean(balanced.model.predict(frame[frame.y == "ill"]) == "ill") > 0.5


def test_a_class_that_only_the_latest_rows_have_is_scored_as_missed():
    frame = flats(50).assign(date=pd.date_range("2024", periods=50))
    frame["price"] = np.where(frame.index >= 45, "new", np.where(frame.price > 0, "high", "low"))
    trials = quickly(frame, "price").trials
    assert trials.by_class["new"][:2] == (5, 0)
    assert np.isfinite(trials.scores["network"]["error"])


def test_a_table_too_wide_is_refused_before_its_columns_are_studied(monkeypatch):
    monkeypatch.delattr(Features, "detect")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 9990))).add_prefix("c")
    with pytest.raises(pnn.InputError, match="over the limit"):
        TableFitter(frame, "c0")


def test_the_command_refuses_a_wide_file_from_its_first_rows(tmp_path, monkeypatch, capsys):
    monkeypatch.delattr("pnn_deap.files.tables.reading.find_header")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 9990))).add_prefix("c")
    assert fit(frame.assign(c9=1), tmp_path, "--target=c0", "--ignore=c1,c2") == 1
    assert "9,986 inputs" in capsys.readouterr().err


def test_a_wide_file_of_constant_columns_is_fitted(tmp_path):
    constants = pd.DataFrame(np.ones((30, 3000))).add_prefix("c")
    assert fit(flats(30).join(constants), tmp_path, "--target=price") == 0


def test_predict_reads_codes_for_missing_values_as_fit_was_told_to(tmp_path, capsys):
    frame = flats(40)
    frame.loc[:3, "size"] = -999
    assert fit(frame, tmp_path, "--target=price", "--missing=none") == 0
    capsys.readouterr()
    predict = ["predict", str(tmp_path / "run"), str(tmp_path / "table.csv")]
    assert main(predict) == 0
    printed = capsys.readouterr()
    expected = pnn.load(tmp_path / "run/model.json").predict(frame)
    assert pd.read_csv(io.StringIO(printed.out))["prediction"].to_numpy() == pytest.approx(expected)
    assert "read as missing" not in printed.err
    assert main([*predict, "--missing=-999"]) == 0
    assert "read as missing" in capsys.readouterr().err


def test_a_model_whose_codes_were_found_stores_no_choice_of_them():
    assert "missing" not in quickly(flats(30), "price").model.to_dict()


@pytest.fixture
def slow_rows(monkeypatch):
    """A clock on which preparing rows takes a second, and a generation a quarter of one."""
    spent = []
    import_module("sklearn")  # else the schedule sets time aside for loading it

    def taking(seconds, function):
        return lambda *arguments, **options: (
            spent.append(seconds) or function(*arguments, **options)
        )

    monkeypatch.setattr(table_fit.Training, "of", taking(1, table_fit.Training.of))
    monkeypatch.setattr(archipelago, "next_state", taking(0.25, archipelago.next_state))
    with timed_by(lambda: sum(spent)):
        yield spent


@pytest.mark.parametrize(("limit", "n_trials"), [(1.5, [0]), (6, [1, 2, 3]), (20, [5])])
def test_the_time_limit_covers_the_whole_command(limit, n_trials, slow_rows, tmp_path, capsys):
    options = "--target=price", "--generations=1000", f"--time-limit={limit}"
    assert fit(flats(60), tmp_path, *options) == 0
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert limit - 3 <= sum(slow_rows) <= limit + 0.5
    assert summary["settings"]["time_limit"] == limit
    assert 5 - summary["trials_left_out"] in n_trials
    assert ("no time for some trial fits" in capsys.readouterr().err) == (n_trials != [5])


def test_what_a_time_limit_left_out_is_made_on_resuming(slow_rows, tmp_path):
    run = tmp_path / "run"
    assert fit(flats(30), tmp_path, "--target=price", "--time-limit=0") == 0
    page = (run / "report.html").read_text(encoding="utf-8")
    assert "no time to measure a held-out error" in page
    assert "<img" not in page
    assert main(["resume", str(run), "--time-limit=1000"]) == 0
    assert json.loads((run / "summary.json").read_text())["held_out"]["fits"] == 5
    assert (run / "effects.png").exists()


def test_many_columns_of_categories_share_a_line():
    rng = np.random.default_rng(0)
    frame = flats().assign(**{f"t{i}": rng.choice([f"a{i}", "b"], 120) for i in range(7)})
    outline = findings.column_outline(TableFitter(frame, "price").features)
    assert outline[-1].startswith("city, t0, t1, t2, t3, t4, t5, t6: categories")
    assert "size: number" in outline


def test_the_verdict_compares_the_network_with_a_linear_model():
    fitted = quickly(flats(), "price")
    assert re.search(r"That is [89]\d% less than a linear", findings.verdict(fitted)[0])
    assert findings.leading_columns(fitted)[0].startswith("Most important: size (")


def test_the_report_stands_alone_and_keeps_the_users_text_as_text(tmp_path, capsys):
    frame = flats(30).rename(columns={"size": "<script>a</script>", "price": '"><b>{{1+1}}'})
    frame["city"] = frame["city"].replace("York", "<img src=x onerror=a>")
    frame["<i>twice"] = 2 * frame.iloc[:, 3]
    assert fit(frame, tmp_path, "--target=4") == 0
    assert "<i>twice may give the target away" in capsys.readouterr().out
    tags, words, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = words.append
    parser.feed((tmp_path / "run/report.html").read_text(encoding="utf-8"))
    assert not {"script", "b", "i", "link", "a"} & {tag for tag, _ in tags}
    sources = [attributes["src"] for tag, attributes in tags if tag == "img"]
    assert len(sources) >= 4 and all(source.startswith("data:image/") for source in sources)
    for text in ("<script>a</script>", '"><b>{{1+1}}', "<img src=x", "<i>twice may give"):
        assert text in "".join(words)


def test_the_limits_on_the_network_reach_the_saved_model(tmp_path, monkeypatch):
    monkeypatch.setattr("pnn_deap.plots.report.write_report", lambda *_: None)
    frame = flats(1000).assign(age=np.random.default_rng(1).uniform(0, 50, 1000))
    frame["price"] += frame["size"] * frame["age"] / 50
    limits = ["--decreasing=Size", "--inputs-per-node=1", "--max-parameters=14"]
    assert fit(frame, tmp_path, "--target=price", *limits) == 0
    model = pnn.load(tmp_path / "run/model.json")
    prices = model.predict({"city": "York", "age": 50, "size": np.linspace(-100, 300, 400)})
    assert (np.diff(prices) <= 1e-9).all() and prices[0] > prices[-1]
    assert model.n_hidden > 0 and model.n_parameters <= 14
    assert model.network.reads.sum(axis=1).max() == 1
