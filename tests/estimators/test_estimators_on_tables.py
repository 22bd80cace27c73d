"""The estimators on a DataFrame as it is, and their explanations."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import recall_score, roc_auc_score

import pnn_deap as pnn

ODD_NAME = '<b>it\'s\n"size"'


def flats(rows=500, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "id": np.arange(rows),
            "city": rng.choice(["Leeds", "York", "O'Hull", None], rows),
            ODD_NAME: np.where(rng.random(rows) < 0.1, np.nan, rng.uniform(20, 90, rows)),
            "garden": rng.random(rows) < 0.4,
            "band": pd.Categorical(rng.integers(3, size=rows)),
            "rooms": pd.array(rng.integers(1, 6, rows), dtype="Int64"),
            "sold": pd.Timestamp("2022") + pd.to_timedelta(rng.integers(700, size=rows), "D"),
        }
    )
    price = 2 * X[ODD_NAME].fillna(55) + 40 * (X["city"] == "York") + 10 * X["garden"]
    price += 8 * (X["band"] == 1) + rng.normal(size=rows)
    return X, price.rename("price")


X, PRICE = flats()
GRADE = np.array(["low", "mid", "high"])[np.digitize(PRICE, [110, 150])]
TARGETS = {
    "value": PRICE,
    "log": np.exp(PRICE / 40),
    "two values": pd.DataFrame({"p": PRICE, "q": -PRICE}),
    "two classes": PRICE > 130,
    "three classes": GRADE,
}


@pytest.fixture(scope="module")
def models():
    def fit(name):
        kind = pnn.PNNClassifier if "classes" in name else pnn.PNNRegressor
        return kind(generations=3, random_state=0).fit(X, TARGETS[name])

    return {name: fit(name) for name in TARGETS}


each_model = pytest.mark.parametrize("name", TARGETS)


def test_text_gaps_flags_and_dates_are_all_learned(models):
    new, price = flats(seed=1)
    assert np.std(models["value"].predict(new) - price) < 1.15


@each_model
def test_a_model_is_stored_whole(models, name, tmp_path):
    model = models[name]
    pnn.save(model, tmp_path / "m.json")
    loaded = pnn.load(tmp_path / "m.json")
    for rows in (X, X.to_numpy(), X[X.columns[::-1]]):
        assert_array_equal(loaded.predict(rows), model.predict(X))
    assert loaded.explain(X).equals(model.explain(X)) and loaded.describe() == model.describe()
    assert_array_equal(loaded.feature_importances_, model.feature_importances_)
    method = "predict_proba" if "classes" in name else "predict_interval"
    assert_array_equal(getattr(loaded, method)(X), getattr(model, method)(X))


@pytest.mark.parametrize("field", ["reach", "levels", "quantiles"])
def test_a_damaged_model_of_the_noise_is_refused(models, field, tmp_path):
    pnn.save(models["value"], path := tmp_path / "m.json")
    document = json.loads(path.read_text())
    document["model"]["noise"][0][field].pop()
    path.write_text(json.dumps(document))
    with pytest.raises(pnn.InputError, match="damaged"):
        pnn.load(path)


@each_model
def test_the_formula_evaluates_to_predict(models, name):
    rows = X[:30].assign(city=["new", *X["city"][1:30]], sold=X["sold"][:29])
    code, results = compile(models[name].formula(), "formula", "exec"), []
    for row in rows.to_dict("records"):
        exec(code, scope := {"row": row})
        results.append(scope["probabilities" if "classes" in name else "prediction"])
    method = models[name].predict_proba if "classes" in name else models[name].predict
    assert_allclose(results, method(rows), rtol=1e-9, atol=1e-12)


def test_any_name_may_be_a_column_of_a_formula():
    names = ["y", "exp", "u0", "x", "class", "a b", "a-b", "2", "größe", "row", "max", "r"]
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(99, len(names))), columns=names)
    model = pnn.PNNRegressor(generations=1, random_state=0).fit(rows, np.exp(rows.mean(axis=1)))
    exec(model.formula(), scope := {"row": rows.iloc[0]})
    assert scope["prediction"] == pytest.approx(model.predict(rows)[0])


def test_shares_add_up_on_the_links_scale(models):
    def total(name, *output):
        return models[name].explain(X, *output).sum(axis=1)

    assert_allclose(total("value"), models["value"].predict(X))
    assert_allclose(np.exp(total("log")), models["log"].predict(X))
    assert_allclose(total("two values", "q"), models["two values"].predict(X)[:, 1])
    assert models["two values"].explain(X)["q"].equals(models["two values"].explain(X, "q"))
    chances = models["two classes"].predict_proba(X)
    assert_allclose(total("two classes", False), np.log(chances[:, 0] / chances[:, 1]), atol=1e-9)
    logits = np.column_stack([total("three classes", c) for c in models["three classes"].classes_])
    assert_allclose(total("three classes"), logits.max(axis=1))


def test_shares_importances_and_slopes_are_the_true_ones(models):
    model, rows = models["value"], X.dropna(subset=ODD_NAME)[::-1]
    shares = model.explain(rows)
    assert list(shares) == [*X, "baseline"] and shares.index.equals(rows.index)
    assert np.std(shares[ODD_NAME] - 2 * rows[ODD_NAME]) < 1
    assert np.std(shares["city"] - 40 * (rows["city"] == "York")) < 1
    assert not shares["id"].any()
    deviations = np.array([0, 15, 31.5, 4.8, 3.6, 0, 0])  # the mean absolute ones of the true terms
    assert_allclose(model.feature_importances_, deviations / deviations.sum(), atol=0.03)
    slopes = model.gradient(rows)
    assert list(slopes) == [ODD_NAME, "garden", "rooms"]
    assert slopes[ODD_NAME].mean() == pytest.approx(2, abs=0.05)
    log = models["log"]
    assert np.median(log.gradient(rows)[ODD_NAME] / log.predict(rows)) == pytest.approx(0.05, 0.05)


def test_the_description_and_the_display_use_the_tables_own_words(models):
    model = models["value"]
    assert "Predicts price from" in model.describe() and "city: York +" in model.describe()
    for html in (model._repr_mimebundle_()["text/html"], model.model_._repr_html_()):
        assert "&lt;b&gt;it" in html and "<b>it" not in html


def test_class_weights_move_the_threshold_and_keep_the_ranking():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(5000, 3))
    rare = rng.random(5000) < 1 / (1 + np.exp(3.5 - 1.2 * rows[:, 0]))
    plain, balanced, fivefold = (
        pnn.PNNClassifier(generations=2, class_weight=weights, random_state=0).fit(
            rows[:1000], rare[:1000]
        )
        for weights in (None, "balanced", {True: 5})
    )
    new, actual = rows[1000:], rare[1000:]
    chances = [model.predict_proba(new)[:, 1] for model in (plain, balanced, fivefold)]
    assert roc_auc_score(actual, chances[1]) == pytest.approx(roc_auc_score(actual, chances[0]))
    assert (
        recall_score(actual, plain.predict(new)) < 0.2 < 0.6 < balanced.predict(new)[actual].mean()
    )
    assert_allclose(chances[2] / (1 - chances[2]), 5 * chances[0] / (1 - chances[0]))


def test_only_verbose_prints(capsys):
    for verbose in (0, 1):
        pnn.PNNRegressor(generations=1, verbose=verbose).fit(X[:50], PRICE[:50])
        printed = capsys.readouterr()
        assert (printed.out, "evolving" in printed.err) == ("", verbose)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"monotonic_cst": {"city": 1}}, "'city' cannot be monotonic"),
        ({"monotonic_cst": {"room": 1}}, "did you mean 'rooms'"),
        ({"monotonic_cst": {"rooms": 2}}, "pass 1, -1 or 0"),
        ({"monotonic_cst": [1, 0]}, "each of the 7 columns"),
        ({"as_text": [7]}, "unknown column 7"),
        ({"loss": "hubber"}, "huber"),
    ],
)
def test_bad_settings_are_explained(settings, message):
    with pytest.raises(ValueError, match=message):
        pnn.PNNRegressor(**settings).fit(X[:50], PRICE[:50])


def test_a_monotonic_column_holds_far_beyond_the_data():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"kind": rng.choice(list("abc"), 400), "dose": rng.uniform(0, 3, 400)})
    y = rows["dose"] + np.sin(4 * rows["dose"]) + 2 * (rows["kind"] == "a")
    model = pnn.PNNRegressor(monotonic_cst={"dose": 1}, generations=3, random_state=0).fit(rows, y)
    assert model.score(rows, y) > 0.8
    for kind in ("a", "b", "new"):
        line = pd.DataFrame({"kind": kind, "dose": np.linspace(-30, 30, 2001)})
        assert np.diff(model.predict(line)).min() >= -1e-12


def test_a_budget_and_a_limit_on_each_node_are_kept():
    rows = np.random.default_rng(0).uniform(-1, 1, (400, 5))
    y = np.sin(3 * rows[:, :3].sum(axis=1)) + 3 * rows[:, 3] * rows[:, 4]
    settings = {"max_parameters": 25, "inputs_per_node": 2, "generations": 3, "random_state": 0}
    network = pnn.PNNRegressor(**settings).fit(rows, y).network_
    assert network.n_parameters <= 25 and network.reads.sum(axis=1).max() == 2


def test_a_warm_start_goes_on_from_the_last_network():
    rows = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    y = np.sin(4 * rows[:, 0]) * np.cos(3 * rows[:, 1])
    model = pnn.PNNRegressor(generations=6, warm_start=True, random_state=0).fit(rows, y)
    unexplained = 1 - model.score(rows, y)
    warm = 1 - model.set_params(generations=0).fit(rows, y).score(rows, y)
    cold = 1 - clone(model).fit(rows, y).score(rows, y)
    assert warm < 2 * unexplained < cold
    assert model.fit(X, PRICE).predict(X).shape == PRICE.shape  # other columns start anew


def prices(rows=300):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (rows, 2))
    return X, np.exp(5 + 2 * X[:, 0] + X[:, 1] + rng.normal(0, 0.4, rows))


def test_a_genotype_may_be_written_with_its_settings():
    model = pnn.PNNRegressor(genotype="pnn(min_nodes=3)", max_nodes=3, generations=0)
    assert model.fit(*prices()).network_.n_hidden == 3
    with pytest.raises(pnn.InputError, match="names 2; pass exactly one"):
        pnn.PNNRegressor(genotype="pnn, joint").fit(*prices())


@pytest.mark.parametrize("loss", ["auto", None])
@pytest.mark.parametrize("preset", ["paper", pnn.use("paper", offspring=1.0), "paper(patience=9)"])
def test_the_paper_preset_keeps_squared_error_however_it_is_spelt(preset, loss):
    assert (
        pnn.PNNRegressor(preset=preset, loss=loss, generations=0).fit(*prices()).loss_ == "squared"
    )


@pytest.mark.parametrize("column", [0, np.int64(0), "x1", [0], np.array([0])])
def test_one_column_needs_no_list(column):
    X, y = prices()
    model = pnn.PNNRegressor(as_text=column, keep=column, generations=0).fit(X.round(), y)
    assert "x1: categories" in model.describe()


@pytest.mark.parametrize("setting", ["as_text", "keep"])
@pytest.mark.parametrize("columns", [2, 0.5, True, [True, False], [[0]]])
def test_what_is_no_column_is_refused_by_name(setting, columns):
    with pytest.raises(pnn.InputError, match="unknown column"):
        pnn.PNNRegressor(**{setting: columns}).fit(*prices())


def test_a_price_that_multiplies_keeps_its_log_link_though_a_large_network_could_mimic_it(models):
    assert models["log"].loss_ == "gamma"
