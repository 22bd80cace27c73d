"""Whether a classifier's probabilities come true."""

from typing import Any

import numpy as np

from pnn_deap.assessment.scores import calibration_curve
from pnn_deap.checks import Floats, Integers, unknown
from pnn_deap.errors import InputError
from pnn_deap.plots import fitted
from pnn_deap.plots.arguments import check_same_rows, one_column
from pnn_deap.plots.figures import axes, shortened


def plot_calibration(model: Any, X: Any, y: Any, ax: Any = None) -> Any:
    """Draw how often a fitted classifier's probabilities come true, on rows that it never saw."""
    model = fitted.table_model(model)
    if not model.scaling.classes:
        raise InputError("this model predicts numbers; plot_predicted shows how well")
    chances, classes = model.predict_proba(X), list(model.scaling.classes)
    labels = one_column("y", y).tolist()
    check_same_rows(X=chances, y=labels)
    if new := set(labels) - set(classes):
        raise unknown("class", new.pop(), list(map(str, classes)))
    codes = np.array([classes.index(label) for label in labels])
    return draw_calibration(codes, chances, np.ones(len(codes)), classes, axes(ax))


def draw_calibration(
    codes: Integers, chances: Floats, weights: Floats, classes: list[Any], ax: Any
) -> Any:
    stated, seen, _ = calibration_curve(codes, chances, weights)
    ends = [min(stated.min(), seen.min()), max(stated.max(), seen.max())]
    ax.plot(ends, ends, color="0.3", linewidth=1)
    ax.plot(stated, seen, "o-")
    name = shortened(classes[1], 24) if len(classes) == 2 else "the likeliest class"
    ax.set(xlabel=f"stated probability of {name}", ylabel="how often it came true")
    return ax
