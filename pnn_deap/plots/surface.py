"""Values over two inputs."""

from typing import Any

import numpy as np

from pnn_deap.checks import expect_shape
from pnn_deap.plots.arguments import check_same_rows, number_rows
from pnn_deap.plots.figures import axes, literal


def plot_surface(
    X: Any, values: Any, ax: Any = None, *, names: Any = ("x1", "x2"), **colours: Any
) -> Any:
    """Colour the (rows, 2) points by their values: as cells if they fill a grid, else as dots.

    `colours` are matplotlib's `cmap`, `vmin` and `vmax`. For a colour bar, use
    `ax.figure.colorbar(ax.collections[-1])`.
    """
    X, values = number_rows("X", X), np.ravel(values)
    expect_shape("X", X, (len(values), 2))
    ax = axes(ax)
    (xs, column), (ys, row) = (np.unique(each, return_inverse=True) for each in X.T)
    if min(len(xs), len(ys)) > 1 and len(xs) * len(ys) == len(X):
        grid = np.full((len(ys), len(xs)), np.nan)
        grid[row, column] = values
        ax.pcolormesh(xs, ys, grid, shading="nearest", **colours)
    else:
        ax.scatter(*X.T, c=values, s=np.clip(20_000 / len(X), 2, 40), linewidths=0, **colours)
    ax.set(xlabel=literal(names[0]), ylabel=literal(names[1]))
    return ax


def plot_surfaces(X: Any, actual: Any, predicted: Any, ax: Any, *, names: Any) -> Any:
    """Draw the target, the network and their difference on the three axes in `ax`."""
    actual, predicted = np.ravel(actual), np.ravel(predicted)
    check_same_rows(actual=actual, predicted=predicted)
    shared = {
        "vmin": min(actual.min(), predicted.min()),
        "vmax": max(actual.max(), predicted.max()),
    }
    worst = np.abs(predicted - actual).max() or 1.0
    panels = {
        "target": (actual, shared),
        "network": (predicted, shared),
        "network − target": (predicted - actual, {"cmap": "RdBu_r", "vmin": -worst, "vmax": worst}),
    }
    for panel, (title, (values, colours)) in zip(ax, panels.items(), strict=True):
        plot_surface(X, values, panel, names=names, **colours).set_title(title)
        panel.locator_params(nbins=4)
    for panel, beside in ((ax[1], list(ax[:2])), (ax[2], ax[2])):
        panel.figure.colorbar(panel.collections[-1], ax=beside, fraction=0.06, pad=0.03)
        panel.set(ylabel="", yticks=[])
    return ax
