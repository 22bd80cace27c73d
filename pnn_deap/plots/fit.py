"""Predictions against the truth."""

from typing import Any

import numpy as np

from pnn_deap.checks import expect_shape
from pnn_deap.plots.arguments import check_same_rows, number_rows, one_column
from pnn_deap.plots.figures import axes, literal

_MOST_POINTS = 20_000
_MOST_LABELLED_CLASSES = 20


def plot_predicted(actual: Any, predicted: Any, ax: Any = None, *, name: str = "") -> Any:
    """Draw predicted against actual numbers, a colour for each output, with the line y = x."""
    actual, predicted = number_rows("actual", actual), number_rows("predicted", predicted)
    expect_shape("predicted", predicted, actual.shape)
    ax = axes(ax)
    rows = slice(None, None, -(-actual.size // _MOST_POINTS))
    few = len(actual) < 200
    ax.plot(actual[rows], predicted[rows], "o", markersize=5 if few else 2.5, alpha=0.5, mew=0)
    middle = float(np.nanmean(actual))
    ax.axline((middle, middle), slope=1, color="0.3", linewidth=1)
    ax.locator_params(axis="x", nbins=5)  # the default lets six-digit labels run together
    ax.set(xlabel=literal(f"actual {name}".strip()), ylabel=literal(f"predicted {name}".strip()))
    return ax


def plot_confusion(actual: Any, predicted: Any, ax: Any = None) -> Any:
    """Draw how many rows of each actual class were given each label."""
    actual, predicted = one_column("actual", actual), one_column("predicted", predicted)
    check_same_rows(actual=actual, predicted=predicted)
    ax = axes(ax)
    classes, codes = np.unique(np.concatenate([actual, predicted]), return_inverse=True)
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (codes[: len(actual)], codes[len(actual) :]), 1)
    ax.imshow(counts, cmap="Blues", vmin=0)
    if len(classes) <= _MOST_LABELLED_CLASSES:
        names = [literal(str(each)[:24]) for each in classes]
        slant = {"rotation": 40, "ha": "right"} if sum(map(len, names)) > 30 else {}
        ax.set_xticks(range(len(names)), names, **slant)
        ax.set_yticks(range(len(names)), names)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if count > counts.max() / 2 else "black"
            ax.text(column, row, count, ha="center", va="center", color=colour)
    ax.set(xlabel="predicted", ylabel="actual")
    return ax
