"""What two columns do to the prediction together."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.errors import InputError
from pnn_deap.files.features import title
from pnn_deap.files.features.kinds import Number
from pnn_deap.plots import fitted
from pnn_deap.plots.effects import mean_responses
from pnn_deap.plots.figures import axes, literal, shortened
from pnn_deap.table_models.model import TableModel

_CANDIDATES = 6  # the most important columns of numbers
_SCREENED_VALUES, _DRAWN_VALUES = 6, 25
_LEAST_INTERACTION = 0.03  # of the predictions' spread; less cannot be seen in a surface


def interacting_pairs(model: Any, X: Any) -> list[tuple[str, str]]:
    """Return pairs of important columns of numbers whose effects do not add up, strongest first."""
    model = fitted.table_model(model)
    inputs, places = model.inputs(fitted.some_rows(X)[0]), _number_inputs(model)
    ranked = fitted.importances(model, X)
    names = [n for n in ranked if ranked[n] and n in places and np.ptp(inputs[:, places[n]])]
    chances = (np.arange(_SCREENED_VALUES) + 0.5) / _SCREENED_VALUES
    spread = fitted.responses(model, inputs)[:, -1].std() or 1.0
    strengths = {}
    for pair in combinations(names[:_CANDIDATES], 2):
        at = [places[name] for name in pair]
        means = _surface(model, inputs, at, *np.quantile(inputs[:, at], chances, axis=0).T)
        rest = means - means.mean(axis=0) - means.mean(axis=1, keepdims=True)
        strengths[pair] = rest.std() / spread
    strong = [pair for pair in strengths if strengths[pair] > _LEAST_INTERACTION]
    return sorted(strong, key=lambda pair: -strengths[pair])


def plot_interaction(model: Any, X: Any, columns: Sequence[str], ax: Any = None) -> Any:
    """Draw a fitted model's mean prediction over two columns of numbers, and the rows of X.

    With several outputs or classes, the last is drawn.
    """
    model = fitted.table_model(model)
    inputs, places = model.inputs(fitted.some_rows(X)[0]), _number_inputs(model)
    at = [places[name] for name in columns if name in places]
    if len(columns) != 2 or len(set(at)) != 2:
        raise InputError(f"columns is {columns!r}; pass two of {list(places)[:30]}")
    low, high = np.quantile(inputs[:, at], [0.01, 0.99], axis=0)
    low, high = np.where(high > low, [low, high], [inputs[:, at].min(0), inputs[:, at].max(0)])
    xs, ys = np.linspace(low, high, _DRAWN_VALUES).T
    ax = axes(ax)
    filled = ax.contourf(xs, ys, _surface(model, inputs, at, xs, ys), 12, cmap="YlGnBu", alpha=0.9)
    size = float(np.clip(100 / np.sqrt(len(inputs)), 2.5, 6))
    ax.plot(*inputs[:, at].T, "o", color="k", mec="w", mew=0.3, markersize=size, alpha=0.55)
    names = [shortened(title(name), 30) for name in columns]
    margin = 0.02 * (high - low)  # rows at the ends of a range would be half hidden
    x_limits, y_limits = np.transpose([low - margin, high + margin])
    ax.set(xlim=x_limits, ylim=y_limits, xlabel=names[0], ylabel=names[1])
    ax.locator_params(nbins=4)
    last = f", {fitted.outputs(model)[-1][:24]}" * (model.scaling.n_outputs > 1)
    ax.figure.colorbar(filled, ax=ax, label=literal(f"mean {fitted.response_name(model)}{last}"))
    return ax


def _number_inputs(model: TableModel) -> dict[str, int]:
    return {c.name: at.start for c, at in model.features.blocks() if isinstance(c, Number)}


def _surface(model: TableModel, inputs: Floats, at: list[int], xs: Floats, ys: Floats) -> Floats:
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    return mean_responses(model, inputs, at, grid)[:, -1].reshape(len(ys), len(xs))
