import math

import numpy as np
import pandas as pd
import pytest

import pnn_deap as pnn
from pnn_deap.networks.projection.network import ProjectionNetwork

X = np.random.default_rng(0).uniform(-1, 1, (60, 2))
Y = X[:, 0] ** 2
LABELS = np.where(X[:, 0] > 0, "yes", "no")
PRESETS = ["paper", "hybrid"]


def spoilt(array, place, value):
    array = array.copy()
    array[place] = value
    return array


def fitted(problem, preset):
    toolbox = pnn.make_toolbox(problem, preset=preset, seed=0)
    return pnn.evolve(toolbox, generations=60 if preset == "paper" else 3)


def constant(problem, *outputs):
    """A network that gives these outputs, in the user's units, for every row."""
    w, v = np.ones((1, problem.n_inputs + 1)), np.zeros(len(outputs))
    return ProjectionNetwork.from_nodes(w, [0], [0], v, bias=np.array(outputs, float))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pnn.Regression(spoilt(X, (7, 1), np.nan), Y), "X holds NaN at row 7, column 1"),
        (lambda: pnn.Regression(X, spoilt(Y, 3, -np.inf)), "y holds an infinite value at row 3"),
        (lambda: pnn.Regression(X, Y[:-1]), "X has 60 rows and y has 59"),
        (lambda: pnn.Regression([], []), "is empty"),
        (lambda: pnn.Regression(X[:, :0], Y), "X is empty"),
        (lambda: pnn.Regression([[1, 2], [3]], [1, 2]), "X must be a rectangular array"),
        (lambda: pnn.Regression(X, LABELS), "y must be a rectangular array of real numbers"),
        (lambda: pnn.Regression(X * 1j, Y), "complex"),
        (lambda: pnn.Regression(X[None], Y), r"X has shape \(1, 60, 2\)"),
        (lambda: pnn.Regression(np.ones((2, 10_001)), [1, 2]), "number of inputs is 10001"),
        (lambda: pnn.Regression(X, Y, input_names=["a"]), "input_names has"),
        (lambda: pnn.Regression(X, Y, sample_weight=[1, 2]), "one for each of 60 rows"),
        (lambda: pnn.Regression(X, Y, sample_weight=X[:, 0]), "must not be negative"),
        (lambda: pnn.Regression(X, Y, sample_weight=0 * Y), "must not be all zero"),
        (lambda: pnn.Classification(X, ["a"] * 60), "only one class, 'a'"),
        (lambda: pnn.Classification(X[:3], ["a", None, "b"]), "some are missing"),
        (lambda: pnn.Classification(X[:3], [0, 1, np.nan]), "labels holds nan"),
        (lambda: pnn.Classification(X, X > 0), "one label for each row"),
        (lambda: pnn.Sequences([[0, 1]], []), "1 input sequences and 0 target"),
        (lambda: pnn.Sequences([[0], [0, 1]], [[0], [1]]), "sequence 1 has"),
        (lambda: pnn.Objective("cost", 1, 1), "pass a function"),
        (lambda: pnn.Objective(len, 0, 1), "n_inputs is 0"),
        (lambda: pnn.make_problem("f11"), "did you mean 'f1'"),
        (lambda: pnn.make_problem("f1(side=1)"), "side is 1"),
        (lambda: pnn.make_problem("sequence(pattern='12')"), "string of bits"),
        (lambda: pnn.make_problem((X, Y)), "problem is a tuple"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, message):
    with pytest.raises(pnn.InputError, match=message):
        make()


def test_the_papers_functions_have_their_features_in_place():
    def at(name, x, y):
        problem = pnn.make_problem(f"{name}(side=5)")
        return problem.Y[((x, y) == problem.X).all(axis=1)].item()

    assert pnn.make_problem("f1").X.shape == pnn.make_problem("f2").X.shape == (900, 2)
    values = [at("f1", -0.5, 0), at("f1", -0.5, 0.5), at("f1", 0.5, 1)]
    assert values == pytest.approx([1, math.exp(-25 / 9), 0.5], abs=1e-4)
    corners = [at("f2", x, y) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]
    assert corners == pytest.approx([1, -1, -1, 1], abs=1e-4)


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_the_rmse_is_weighted_and_in_the_users_units(unit):
    problem = pnn.Regression([0, 1, 2], np.array([1, 5, 99]) * unit, sample_weight=[3, 1, 0])
    assert problem.error(constant(problem, 0)) / unit == pytest.approx(math.sqrt(28 / 4))


def test_the_log_loss_of_even_odds_is_the_log_of_the_classes():
    two, three = pnn.Classification(X, LABELS), pnn.Classification(X, np.arange(60) % 3)
    assert two.error(constant(two, 0)) == pytest.approx(math.log(2))
    assert three.error(constant(three, 4, 4, 4)) == pytest.approx(math.log(3))


def test_an_objective_must_return_a_number():
    problem = pnn.Objective(lambda network: None, 1, 1)
    with pytest.raises(pnn.InputError, match="the objective returned None"):
        problem.error(constant(problem, 0))


@pytest.mark.parametrize(("size", "scale"), [(1.5, 1), (300, 300), (0.01, 0.01)])
def test_the_papers_geometry_spans_the_inputs_and_keeps_zero(size, scale):
    scaling = pnn.Regression([10, 12, 30], [0.1 * size, 0, size]).paper_scaling
    np.testing.assert_allclose(scaling.scale_inputs(np.array([[10.0], [30]])), [[-1], [1]])
    assert (scaling.output_offset, scaling.output_scale) == (0, scale)


def test_a_wild_input_does_not_set_the_scale():
    clean, wild = (pnn.Regression(rows, Y).scaling for rows in (X, spoilt(X, (0, 0), 1e12)))
    np.testing.assert_allclose(wild.input_scale, clean.input_scale, rtol=0.15)
    np.testing.assert_allclose(wild.input_range, clean.input_range, rtol=0.1)


def test_a_rare_flag_is_not_wild():
    flag = spoilt(np.zeros(60), 0, 1000)
    assert pnn.Regression(flag, Y).scaling.input_range.ravel().tolist() == [0, 1000]


def test_a_wild_input_does_not_spoil_the_fit_of_the_other_rows():
    network = fitted(pnn.Regression(spoilt(X, (0, 1), 1e12), Y), "hybrid").network
    assert abs(network.predict(X[1:]) - Y[1:]).max() < 0.05


@pytest.mark.parametrize("preset", PRESETS)
def test_constant_columns_and_extreme_units_just_work(preset):
    rows = np.column_stack([X[:, 0] * 1e150, np.zeros(60), np.full(60, 7e9)])
    result = fitted(pnn.Regression(rows, Y * 1e-150), preset)
    assert result.error < 0.6e-150 * Y.std()
    assert "nan" not in result.network.describe()


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("value", [0.0, -250.0])
@pytest.mark.parametrize("rows", [1, 60])
def test_a_constant_target_just_works(preset, value, rows):
    network = fitted(pnn.Regression(X[:rows], np.full(rows, value)), preset).network
    assert network.predict(X[:rows]) == pytest.approx(value, rel=0.1, abs=0.15)
    assert "nan" not in network.describe()


def test_a_frames_names_and_labels_come_back():
    frame = pd.DataFrame(X, columns=["depth", "width"])
    network = fitted(pnn.Classification(frame, LABELS), "hybrid").network
    assert (network.predict(frame[["width", "depth"]]) == LABELS).mean() > 0.95
    with pytest.raises(pnn.InputError, match="lacks the column 'depth'"):
        network.predict(frame[["width"]])


def short_fit(problem, **options):
    return pnn.evolve(pnn.make_toolbox(problem, seed=0), generations=1, **options)


@pytest.mark.parametrize("fitted_by", ["squared", "poisson"])
def test_a_problem_judges_the_predictions_whatever_the_networks_link(fitted_by):
    y = 2 + np.exp(X[:, 0])
    network = short_fit(pnn.Regression(X, y, loss=fitted_by)).network
    predicted = network.predict(X)
    rmse = np.sqrt(np.mean((y - predicted) ** 2))
    deviance = 2 * np.mean(y * np.log(y / predicted) - y + predicted)
    assert pnn.Regression(X, y).error(network) == pytest.approx(rmse)
    assert pnn.Sequences([X[:9], X[9:]], [y[:9], y[9:]]).error(network) == pytest.approx(rmse)
    counts = pnn.Regression(X, y, loss="poisson")
    assert counts.error(network) == pytest.approx(deviance, rel=1e-4)
    for problem in (counts, pnn.Regression(X, y)):
        assert problem.residuals(network)[:, 0] == pytest.approx(y - predicted)


def test_validation_by_squared_error_serves_a_poisson_run():
    y = np.exp(X[:, 0])
    result = short_fit(pnn.Regression(X, y, loss="poisson"), validation=pnn.Regression(X, y))
    assert result.logbook[-1]["validation"] < 0.01


def test_a_negative_prediction_is_a_large_finite_miss_under_the_log_link():
    network, y = short_fit(pnn.Regression(X, X[:, 0])).network, np.ones(len(X))
    counts = pnn.Regression(X, y, loss="poisson")
    assert 100 < counts.error(network) < math.inf
    assert counts.residuals(network)[:, 0] == pytest.approx(y - network.predict(X))


def test_a_network_for_other_targets_is_not_scored():
    classifier = short_fit(pnn.Classification(X, LABELS)).network
    for problem in (pnn.Regression(X, Y), pnn.Classification(X, X[:, 0] > 0)):
        with pytest.raises(pnn.InputError, match=r"predicts the classes \('no', 'yes'\)"):
            problem.error(classifier)
    with pytest.raises(pnn.InputError, match="predicts one number, but the problem has 2 numbers"):
        pnn.Regression(X, X).error(short_fit(pnn.Regression(X, Y)).network)
