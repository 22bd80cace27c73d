"""What each input does to the prediction: its partial dependence (Friedman, 2001)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.files.features import Sweep
from pnn_deap.networks.base import Network
from pnn_deap.plots.figures import axes, literal

_MOST_ROWS = 200
_MOST_CELLS = 100_000_000  # passed through the network, over all the sweeps
_MOST_LINES = 10  # as many as there are colours


class Effect(NamedTuple):
    """The mean prediction when every row is given each of `values` in one column."""

    name: str
    values: np.ndarray
    means: Floats  # (values, outputs); for classes, probabilities
    outputs: Sequence[str]
    strength: float  # the widest range of a mean


def input_effects(network: Network, X: Floats, sweeps: Sequence[Sweep]) -> list[Effect]:
    """Return the effect of each sweep on a sample of the rows of X, strongest first."""
    cells = X.shape[1] * sum(len(sweep.values) for sweep in sweeps)
    count = min(len(X), _MOST_ROWS, max(1, _MOST_CELLS // cells))
    sample = X[np.random.default_rng(0).choice(len(X), count, replace=False)]
    scaling, effects = network.scaling, []
    classes = [str(label) for label in scaling.classes or ()]
    predict = network.predict_proba if classes else network.predict
    outputs = classes[-scaling.n_outputs :] or scaling.output_labels
    for name, inputs, values, settings in sweeps:
        rows, means = sample.copy(), np.empty((len(values), len(outputs)))
        for mean, setting in zip(means, settings):
            rows[:, inputs] = setting
            mean[:] = predict(rows).reshape(count, -1).mean(axis=0)[-len(outputs) :]
        effects.append(Effect(name, values, means, outputs, float(np.ptp(means, axis=0).max())))
    return sorted(effects, key=lambda effect: -effect.strength)


def plot_effect(effect: Effect, ax: Any = None) -> Any:
    """Draw a line for each output over a number or a date, or points over categories."""
    ax = axes(ax)
    values, kind = effect.values, effect.values.dtype.kind
    places = np.arange(len(values)) if kind == "U" else values
    style = "o" if kind == "U" else "o-" if len(values) <= 12 else "-"
    for name, means in list(zip(effect.outputs, effect.means.T))[:_MOST_LINES]:
        ax.plot(places, means, style, markersize=4, label=" " + literal(name[:24]))
    if kind == "U":
        names = [literal(label[:14]) for label in values]
        crowded = sum(map(len, names)) > 24
        size = "xx-small" if len(names) > 12 else "small"
        ax.set_xticks(places, names, rotation=90 * crowded, fontsize=size)
        ax.set_xlim(-0.6, len(names) - 0.4)
    elif kind == "M":
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

        ax.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=2, maxticks=6))
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ticks))
    else:
        ax.locator_params(axis="x", nbins=4)
    name = effect.name
    ax.set_title(literal(name if len(name) <= 28 else name[:27] + "…"), fontsize="medium")
    return ax
