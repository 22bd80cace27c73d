import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris, make_friedman1
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import pnn_deap as pnn
from pnn_deap.encodings.bits import Gray
from pnn_deap.operators.mutation import gaussian


def rmse(predicted, actual):
    return np.sqrt(np.mean((predicted - actual) ** 2))


@pytest.fixture(scope="module")
def friedman():
    X, y = make_friedman1(900, 8, noise=0.5, random_state=0)
    return X[:600], y[:600], X[600:], y[600:]


def quick(**settings):
    return pnn.PNNRegressor(generations=6, random_state=0, **settings)


@parametrize_with_checks(
    [pnn.PNNRegressor(generations=2), pnn.PNNClassifier(generations=2)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "weights are relative, not counts"
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_comes_near_the_noise_and_leans_on_the_real_inputs(friedman):
    X, y, X_new, y_new = friedman
    model = pnn.PNNRegressor(random_state=0).fit(X, y)
    assert rmse(model.predict(X_new), y_new) < 0.7  # a linear model scores 2.5
    importances = model.feature_importances_
    assert importances[5:].max() < 0.1 * importances[:5].min()


def test_the_units_of_a_column_change_nothing(friedman):
    X, y, X_new, _ = friedman
    scale, offset = 10.0 ** np.arange(-4, 4), np.arange(8.0)
    plain = quick().fit(X, y).predict(X_new)
    other = quick().fit((X + offset) * scale, 1000 * y - 7).predict((X_new + offset) * scale)
    np.testing.assert_allclose((other + 7) / 1000, plain, rtol=1e-6)


@pytest.mark.parametrize("wild", [1e3, -1e12])
def test_one_wild_input_value_does_not_ruin_the_fit(friedman, wild):
    X, y, X_new, y_new = friedman
    X = X.copy()
    X[3, 0] = wild
    assert rmse(quick().fit(X, y).predict(X_new), y_new) < 0.9


def test_a_linear_law_on_a_long_tailed_input_is_exact():
    X = np.random.default_rng(0).lognormal(size=(400, 2))
    y = 3 * X[:, 0] - X[:, 1]
    model = quick().fit(X, y)
    assert model.network_.bend.all()
    assert rmse(model.predict(X), y) < 1e-2 * y.std()


def test_weights_need_not_sum_to_the_rows(friedman):
    X, y, X_new, _ = friedman
    shares = np.full(len(y), 1 / len(y))
    expected = quick().fit(X, y).predict(X_new)
    np.testing.assert_allclose(quick().fit(X, y, shares).predict(X_new), expected, rtol=1e-6)


def test_several_outputs_share_the_nodes(friedman):
    X, y, X_new, y_new = friedman
    predicted = quick().fit(X, np.c_[y, -100 * y]).predict(X_new)
    assert rmse(predicted[:, 0], y_new) < 1 and rmse(predicted[:, 1], -100 * y_new) < 100


def test_classes_keep_their_labels_and_columns_their_names():
    iris = load_iris(as_frame=True)
    labels = iris.target_names[iris.target]
    model = pnn.PNNClassifier(random_state=0).fit(iris.data, labels)
    assert model.score(iris.data, labels) > 0.95
    probabilities = model.predict_proba(iris.data)
    assert (model.classes_[probabilities.argmax(axis=1)] == model.predict(iris.data)).all()
    assert "petal width (cm)" in model.network_.describe()


def test_a_truth_table_that_is_seen_often_is_learned_exactly():
    X = pd.DataFrame([[0, 0], [0, 1], [1, 0], [1, 1]], columns=["a", "b"])
    model = pnn.PNNClassifier(random_state=0).fit(pd.concat([X] * 25), [0, 1, 1, 0] * 25)
    assert list(model.predict(X)) == [0, 1, 1, 0]


def test_another_size_can_be_chosen(friedman):
    X, y, X_new, _ = friedman
    model = quick().fit(X, y)
    smallest = model.front_[0]
    assert smallest is not model.network_
    chosen = pickle.loads(pickle.dumps(model.choose_size(smallest.n_hidden)))
    np.testing.assert_array_equal(chosen.predict(X_new), smallest.predict(X_new))
    with pytest.raises(pnn.InputError, match="no network of 99 nodes"):
        model.choose_size(99)


def test_a_time_limit_ends_the_search(friedman):
    assert len(pnn.PNNRegressor(time_limit=0).fit(*friedman[:2]).logbook_) == 1


def test_a_grid_search_takes_plugin_objects_and_workers(friedman):
    mutate = [pnn.use(gaussian, rate=0.01), "levenberg_marquardt"]
    model = pnn.PNNRegressor(generations=2, encoding=Gray(bits=20), mutate=mutate, random_state=0)
    pipeline = make_pipeline(StandardScaler(), clone(model))
    grid = {"pnnregressor__max_nodes": [1, 5]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2).fit(*friedman[:2])
    assert search.best_params_ == {"pnnregressor__max_nodes": 5}


def test_a_fit_inside_a_search_is_the_same_as_alone(friedman):
    X, y = friedman[0][:80], friedman[1][:80]
    inner = pnn.PNNRegressor(generations=1, random_state=0)
    alone, nested = clone(inner).fit(X, y).predict(X), []

    def objective(network):
        nested.append(clone(inner).fit(X, y).predict(X))
        return -network.predict([[0.5]])[0]

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        toolbox = pnn.make_toolbox(pnn.Objective(objective, 1, 1), seed=0)
        pnn.evolve(toolbox, population_size=2, generations=1)
    assert nested and all((each == alone).all() for each in nested)
