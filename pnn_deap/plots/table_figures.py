"""The figures of a table's fit. Each function draws on an empty figure, and sizes it."""

from typing import Any

import numpy as np

from pnn_deap.files.features import title
from pnn_deap.files.table_fit import TableFit
from pnn_deap.plots.calibration import draw_calibration
from pnn_deap.plots.effects import plot_effects
from pnn_deap.plots.fit import plot_confusion, plot_predicted
from pnn_deap.plots.front import plot_front
from pnn_deap.plots.interactions import plot_interaction
from pnn_deap.plots.learning import plot_learning_curve
from pnn_deap.plots.scales import error_scale


def learning(fit: TableFit, figure: Any) -> None:
    plot_learning_curve(fit.result, figure.subplots())


def front(seconds: float, fit: TableFit, figure: Any) -> None:
    ax, judge, inputs = figure.subplots(), fit.judge, fit.model.inputs(fit.rows)
    networks = fit.result.front_within(seconds)
    errors = [judge.error(judge.predict(each, inputs)) for each in networks]
    names = {"error_name": judge.error_name, "label": "all rows, as fitted"}
    plot_front(networks, errors, ax, chosen=fit.model, **names)
    if fit.trials:
        by_size, linear = fit.trials.error_by_size, fit.trials.scores["linear"]["error"]
        ax.plot(list(by_size), list(by_size.values()), "s-", label="held-out rows, trial fits")
        ax.axhline(linear, color="0.4", linestyle="--", label="held-out rows, linear model")
        error_scale(ax, np.array([*errors, *by_size.values(), linear]))
        ax.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))


def predictions(fit: TableFit, figure: Any) -> None:
    figure.set_size_inches(4.8, 4.2)
    ax, trials, labels = figure.subplots(), fit.trials, np.array(fit.judge.classes)
    actual = fit.judge.actual[trials.rows if trials else slice(None)]
    if len(labels):
        chances = trials.predicted if trials else fit.model.predict_proba(fit.rows)
        plot_confusion(labels[actual], labels[chances.argmax(axis=1)], ax)
    else:
        predicted = trials.predicted if trials else fit.model.predict(fit.rows)
        plot_predicted(actual, predicted, ax, name=title(fit.target.name)[:40])
    rows = "held-out rows, trial fits" if trials else "rows, as fitted"
    ax.set_title(f"{len(actual):,} {rows}", fontsize="medium")


def calibration(fit: TableFit, figure: Any) -> None:
    assert fit.trials
    figure.set_size_inches(4.8, 4.2)
    judge, rows, chances = fit.judge, fit.trials.rows, fit.trials.predicted
    ax = figure.subplots()
    draw_calibration(judge.actual[rows], chances, judge.row_weights[rows], judge.classes, ax)
    ax.set_title("calibration on the same rows", fontsize="medium")


def effects(fit: TableFit, figure: Any) -> None:
    plot_effects(fit.model, fit.rows, fit.judge.actual, figure)


def surface(pair: tuple[str, str], fit: TableFit, figure: Any) -> None:
    figure.set_size_inches(4.8, 3.8)
    plot_interaction(fit.model, fit.rows, pair, figure.subplots())
