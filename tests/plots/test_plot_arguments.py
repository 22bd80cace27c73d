import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import pnn_deap as pnn
from pnn_deap.plots.calibration import plot_calibration
from pnn_deap.plots.effects import plot_effect
from pnn_deap.plots.fit import plot_confusion, plot_predicted
from pnn_deap.plots.forecast import plot_backtest_errors, plot_forecast
from pnn_deap.plots.front import plot_front
from pnn_deap.plots.learning import plot_learning_curve
from pnn_deap.plots.pareto import plot_pareto
from pnn_deap.plots.rollout import plot_rollout
from pnn_deap.plots.surface import plot_surface

X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"])
LABELS = pd.Series(np.where(X.a + X.b**2 > 1, "high", "low"))
BACKTEST = pd.DataFrame(
    {"actual": 1.0, "forecast": 2.0, "naive": 3.0, "lower": 0.0, "upper": 4.0},
    pd.date_range("2024", periods=48, freq="h"),
)


@pytest.fixture(scope="module")
def classifier():
    return pnn.PNNClassifier(generations=0, random_state=0).fit(X, LABELS)


@pytest.fixture(scope="module")
def result():
    return pnn.evolve(pnn.make_toolbox("f1(side=8)", preset="paper", seed=1), generations=1)


def test_a_table_of_one_column_is_drawn_as_that_column(classifier):
    flat, column = (
        plot_calibration(classifier, X, y, Figure().subplots()).lines[1].get_xydata()
        for y in (LABELS, LABELS.to_frame())
    )
    np.testing.assert_array_equal(flat, column)
    counts = plot_confusion(LABELS.to_frame(), LABELS, Figure().subplots()).images[0].get_array()
    np.testing.assert_array_equal(counts, np.diag(LABELS.value_counts().sort_index()))


def test_actual_values_are_drawn_without_naive_ones():
    ax = plot_forecast(BACKTEST.drop(columns="naive"), ax=Figure().subplots())
    assert [line.get_label() for line in ax.lines] == ["actual", "forecast"]


def test_what_cannot_be_drawn_is_refused_with_the_reason(classifier, result):
    network, rows = result.network, X.to_numpy()
    for message, plot, *arguments in [
        ("two or more objectives", plot_pareto, result),
        ("two or more objectives", plot_pareto, classifier),
        ("Choose from: hour, week, weekday", plot_backtest_errors, BACKTEST, "day"),
        ("from backtest_interval", plot_backtest_errors, BACKTEST["forecast"]),
        ("from predict_interval", plot_forecast, BACKTEST[["forecast"]]),
        ("no rows", plot_forecast, BACKTEST[:0]),
        ("must match", plot_calibration, classifier, X, LABELS[:9]),
        ("one value for each row", plot_calibration, classifier, X, X),
        ("predicts numbers", plot_calibration, network, rows, LABELS),
        ("must hold numbers", plot_effect, network, rows, network.scaling.input_labels[0], LABELS),
        ("must hold numbers", plot_predicted, LABELS, LABELS),
        ("predicted has shape", plot_predicted, X.a, X.a[:9]),
        ("must match", plot_confusion, LABELS, LABELS[:9]),
        ("must match", plot_front, [network], [1.0, 2.0]),
        ("X has shape", plot_surface, np.ones((60, 3)), X.a),
        ("has no log", plot_learning_curve, pnn.PNNRegressor()),
        ("a control problem", plot_rollout, result.problem, network),
    ]:
        with pytest.raises(pnn.InputError, match=message):
            plot(*arguments)
