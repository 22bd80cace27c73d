"""The figures that `pnn-deap fit` leaves in its folder."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from pnn_deap.files.features import title
from pnn_deap.files.table_fit import TableFit
from pnn_deap.plots.effects import input_effects, plot_effect
from pnn_deap.plots.figures import literal, png
from pnn_deap.plots.fit import plot_confusion, plot_predicted
from pnn_deap.plots.front import plot_front
from pnn_deap.plots.learning import plot_learning_curve
from pnn_deap.plots.scales import error_scale

_MOST_EFFECTS = 30


def save_table_figures(fit: TableFit, folder: Path) -> None:
    """Write learning.png, front.png, fit.png and effects.png."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        with png(folder / "learning.png") as figure:
            plot_learning_curve(fit.result, figure.subplots())
        with png(folder / "front.png") as figure:
            _draw_front(fit, figure.subplots())
        with png(folder / "fit.png", 4.8) as figure:
            _draw_predictions(fit, figure.subplots())
        _save_effects(fit, folder / "effects.png")


def _draw_front(fit: TableFit, ax: Any) -> None:
    problem, front = fit.problem, fit.result.front
    errors = [problem.error(each) for each in front]
    names = {"error_name": problem.error_name, "label": "all rows, as fitted"}
    plot_front(front, errors, ax, chosen=fit.model, **names)
    if fit.trials:
        by_size, linear = fit.trials.error_by_size, fit.trials.scores["linear"]["error"]
        ax.plot(list(by_size), list(by_size.values()), "s-", label="held-out rows, trial fits")
        ax.axhline(linear, color="0.4", linestyle="--", label="held-out rows, linear model")
        error_scale(ax, np.array([*errors, *by_size.values(), linear]))
        ax.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))


def _draw_predictions(fit: TableFit, ax: Any) -> None:
    actual, classes = fit.target.values, fit.model.scaling.classes
    if fit.trials:
        actual, predicted = actual[fit.trials.rows], fit.trials.predicted
        predicted = np.asarray(classes)[predicted.argmax(axis=1)] if classes else predicted
    else:
        predicted = fit.model.predict(fit.problem.X)
    if classes:
        plot_confusion(actual, predicted, ax)
    else:
        plot_predicted(actual, predicted, ax, name=_target_name(fit))
    rows = "held-out rows, trial fits" if fit.trials else "rows, as fitted"
    ax.set_title(f"{len(actual):,} {rows}", fontsize="medium")


def _save_effects(fit: TableFit, path: Path) -> None:
    model, X = fit.model, fit.problem.X
    effects = input_effects(model.network, X, model.features.sweeps(X))
    shown = effects[:_MOST_EFFECTS]
    across = min(len(shown), 5, int(np.ceil(np.sqrt(1.5 * len(shown)))))
    down = -(-len(shown) // across)
    with png(path, max(5.5, 1 + 2.4 * across), 1 + 2.1 * down) as figure:
        panels = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
        for effect, panel in zip(shown, panels):
            plot_effect(effect, panel)
        for panel in panels[len(shown) :]:
            panel.remove()
        outputs, name = shown[0].outputs, _target_name(fit)
        if model.scaling.classes:
            name = f"probability of {outputs[0][:24]}" if len(outputs) == 1 else "probability"
        figure.supylabel(literal(f"mean {name}"), fontsize="medium")
        some = f" ({len(shown)} of {len(effects)})" * (len(shown) < len(effects))
        figure.suptitle(f"Each column's effect in the saved model, strongest first{some}")
        if len(outputs) > 1:
            figure.legend(handles=panels[0].lines, loc="outside lower center", ncols=5)


def _target_name(fit: TableFit) -> str:
    return title(fit.target.name)[:40]
