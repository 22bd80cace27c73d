"""What each column does to the prediction: its partial dependence (Friedman, 2001)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pnn_deap.checks import Floats, unknown
from pnn_deap.files.features import title
from pnn_deap.files.features.kinds import Date, Text
from pnn_deap.plots import fitted
from pnn_deap.plots.arguments import number_rows, one_column
from pnn_deap.plots.figures import axes, literal, shortened
from pnn_deap.table_models.model import TableModel

MOST_EFFECTS = 30
_AVERAGED_ROWS = 200
_MOST_CELLS = 5_000_000  # passed through the network for one curve or surface
_MOST_LEVELS = 15
_MOST_LINES = 10  # as many as there are colours


class Effect(NamedTuple):
    """The mean prediction when every row is given each of `values` in one column."""

    name: str
    importance: float
    values: np.ndarray  # numbers, times or labels
    means: Floats  # (values, outputs); for classes, probabilities
    places: np.ndarray  # each row's own value or, for labels, its position among them
    heights: Floats | None  # each row's target, less what the other columns do to it


def mean_responses(model: TableModel, inputs: Floats, at: Any, settings: Floats) -> Floats:
    """Return the mean over the rows, when their inputs `at` are set to each of `settings`."""
    count = np.clip(_MOST_CELLS // (len(settings) * inputs.shape[1]), 1, _AVERAGED_ROWS)
    sample = inputs[:count]
    rows = np.tile(sample, (len(settings), 1))
    rows[:, at] = np.repeat(settings, len(sample), axis=0)
    return fitted.responses(model, rows).reshape(len(settings), len(sample), -1).mean(axis=1)


def effects(
    model: Any, X: Any, y: Any = None, columns: Sequence[str] | None = None
) -> list[Effect]:
    """Return the effects of the `columns` over the rows of X; by default, the most important."""
    model = fitted.table_model(model)
    ranked = fitted.importances(model, X)
    if columns is None:
        columns = [name for name, share in ranked.items() if share][:MOST_EFFECTS] or [*ranked][:1]
    if absent := [name for name in columns if name not in ranked]:
        raise unknown("column", absent[0], ranked)
    X, y = fitted.some_rows(X, y)
    inputs, blocks = model.inputs(X), {c.name: (c, at) for c, at in model.features.blocks()}
    predicted = fitted.responses(model, inputs)
    has_heights = y is not None and not model.scaling.classes and predicted.shape[1] == 1
    found = []
    for name in columns:
        column, at = blocks[name]
        values, settings = column.sweep(inputs[:, at])
        if isinstance(column, Text):
            values, settings = values[:_MOST_LEVELS], settings[:_MOST_LEVELS]
        means = mean_responses(model, inputs, at, settings)
        if isinstance(column, Text):
            order = np.argsort(means[:, 0], kind="stable")
            values, means = values[order], means[order]
            places = _positions(model, X, column, order, inputs[:, at] == settings[:, None])
            along = np.interp(places, np.arange(len(values)), means[:, 0])
        else:
            places = inputs[:, at.start].copy()
            along = np.interp(places, settings[:, 0], means[:, 0], np.nan, np.nan)
            if isinstance(column, Date):
                places = np.round((places + column.origin) * 86400).astype("M8[s]")
            elif column.flag_missing:
                places[inputs[:, at.start + 1] == 1] = np.nan
        heights = None
        if has_heights:
            actual, own = one_column("y", number_rows("y", y)), predicted[:, 0]
            heights = along * actual / own if model.scaling.link == "log" else along + actual - own
        found.append(Effect(title(name), ranked[name], values, means, places, heights))
    return found


def plot_effect(model: Any, X: Any, column: str, y: Any = None, ax: Any = None) -> Any:
    """Draw a fitted model's mean prediction over one column, with the rows of X beneath it."""
    ax = _draw(effects(model, X, y, [column])[0], fitted.table_model(model), axes(ax))
    ax.set_ylabel(literal(f"mean {fitted.response_name(fitted.table_model(model))}"))
    return ax


def plot_effects(model: Any, X: Any, y: Any = None, figure: Any = None) -> Any:
    """Draw `plot_effect` for up to 30 columns, the most important first, and return the figure."""
    found, model = effects(model, X, y), fitted.table_model(model)
    if figure is None:
        import matplotlib.pyplot as plt

        figure = plt.figure(layout="constrained")
    across = min(len(found), 4 if len(found) > 9 else 2 if len(found) == 4 else 3)
    down = -(-len(found) // across)
    figure.set_size_inches(max(5.5, 0.8 + 2.6 * across), 0.7 + 2.4 * down)
    panels = figure.subplots(down, across, squeeze=False, gridspec_kw={"wspace": 0.08}).ravel()
    limits = _limits(found)
    for place, (effect, panel) in enumerate(zip(found, panels)):
        _draw(effect, model, panel).set_ylim(limits)
        if place % across:
            panel.set_yticks([])
    for panel in panels[len(found) :]:
        panel.remove()
    figure.supylabel(literal(f"mean {fitted.response_name(model)}"), fontsize="medium")
    if model.scaling.n_outputs > 1:
        lines = [line for line in panels[0].lines if not line.get_label().startswith("_")]
        figure.legend(handles=lines, loc="outside upper center", ncols=5, frameon=False)
    return figure


def _positions(model: TableModel, X: Any, column: Text, order: np.ndarray, alike: Any) -> Floats:
    """Return where each row's level is drawn, or NaN. Without cells, levels are told by inputs."""
    if hasattr(X, "columns"):
        levels = column.read(model.features.find(X)[model.features.used.index(column)])
    else:
        matches = alike.all(axis=2)
        levels = np.where(matches.any(axis=0), matches.argmax(axis=0), -1)
    drawn = (levels >= 0) & (levels < len(order))
    return np.where(drawn, np.argsort(order)[np.where(drawn, levels, 0)], np.nan)


def _limits(found: list[Effect]) -> tuple[float, float]:
    """Return one range for all the panels, which holds every curve and nearly every row."""
    ends = [end for effect in found for end in (effect.means.min(), effect.means.max())]
    for effect in found:
        if effect.heights is not None and np.isfinite(effect.heights).any():
            ends += np.nanquantile(effect.heights, [0.02, 0.98]).tolist()
    margin = 0.08 * (max(ends) - min(ends)) or 1.0
    return min(ends) - 1.5 * margin, max(ends) + margin


def _draw(effect: Effect, model: TableModel, ax: Any) -> Any:
    values, places, kind = effect.values, effect.places, effect.values.dtype.kind
    xs = np.arange(len(values)) if kind == "U" else values
    if kind != "M" and len(values) <= _MOST_LEVELS:  # rows that share a value are spread a little
        step = np.diff(xs).min() if len(xs) > 1 else 1.0
        places = places + step * np.random.default_rng(0).uniform(-0.2, 0.2, len(places))
    faint = {"color": "0.35", "alpha": float(np.clip(8 / np.sqrt(len(places)), 0.15, 0.6))}
    if effect.heights is not None:
        ax.plot(places, effect.heights, ".", markersize=4, mew=0, **faint)
    else:
        ax.plot(places, [0.03] * len(places), "|", transform=ax.get_xaxis_transform(), **faint)
    style = "o" if kind == "U" else "o-" if len(values) <= _MOST_LEVELS else "-"
    for k, name in enumerate(fitted.outputs(model)[:_MOST_LINES]):
        label = " " + shortened(name, 24)  # matplotlib hides a label that starts with _
        ax.plot(xs, effect.means[:, k], style, color=f"C{k}", markersize=5, lw=2, label=label)
    if kind == "U":
        names = [shortened(label, 20) for label in values]
        slant = {"rotation": 60, "ha": "right", "rotation_mode": "anchor"}
        crowded = max(map(len, names)) * len(names) > 28
        ax.set_xticks(xs, names, fontsize="x-small", **slant if crowded else {})
        ax.set_xlim(-0.6, len(names) - 0.4)
    elif kind == "M":
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

        ax.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=2, maxticks=6))
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ticks))
    else:
        margin = np.ptp(values) * (0.3 / len(values) if len(values) <= _MOST_LEVELS else 0.03) * 2
        ax.set_xlim(values[0] - (margin or 1), values[-1] + (margin or 1))
        ax.locator_params(axis="x", nbins=4)
    heading = f"{shortened(effect.name, 27)} ({effect.importance:.0%})"
    ax.set_title(heading, fontsize="medium" if len(effect.name) <= 22 else "small", y=1)
    return ax
