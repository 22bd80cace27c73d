"""A forecast beside its history, and how a backtest went."""

from pathlib import Path
from typing import Any

import pandas as pd

from pnn_deap.checks import unknown
from pnn_deap.files.tables import to_numbers
from pnn_deap.forecasting.timeline import Stamps
from pnn_deap.plots.arguments import check_table
from pnn_deap.plots.figures import axes, literal, png


def _wall_clock(index: pd.Index) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(Stamps.parse(pd.Series(index)).wall.astype("M8[m]"))


def _by_time(rows: Any) -> Any:
    """Index the rows by the wall clock, with an empty one in each gap, so that lines break."""
    rows = rows.set_axis(_wall_clock(rows.index))
    gaps = rows.index.to_series().diff()
    after_gaps = rows.index[gaps > 2 * gaps.median()]
    empty = rows.iloc[:0].reindex(after_gaps - gaps.median())
    return pd.concat([rows, empty]).sort_index(kind="stable") if len(empty) else rows


def plot_forecast(
    table: pd.DataFrame, history: pd.Series | None = None, *, level: float = 0.9, ax: Any = None
) -> Any:
    """Draw a time-indexed table from `predict_interval` or `backtest_interval`."""
    from matplotlib.dates import ConciseDateFormatter

    check_table(table, ["forecast", "lower", "upper"], "predict_interval or backtest_interval")
    ax, table = axes(ax), _by_time(table)
    times = table.index
    if history is not None:
        history = _by_time(history)
        ax.plot(history.index, history, color="0.2", linewidth=1, label="history")
    if "naive" in table:
        ax.plot(times, table["naive"], color="C1", linewidth=0.8, label="last week's value")
    if "actual" in table:
        ax.plot(times, table["actual"], color="0.2", linewidth=1, label="actual")
    marker = "." if len(table) < 15 else None
    ax.plot(times, table["forecast"], color="C0", marker=marker, label="forecast")
    band = {"color": "C0", "alpha": 0.25, "linewidth": 0 if len(table) > 1 else 5}
    ax.fill_between(
        times, table["lower"], table["upper"], label=f"{100 * level:g}% interval", **band
    )
    ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    ax.margins(x=0)  # a tick past the last row would give the axis the next month's name
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False, fontsize="small")
    return ax


def plot_backtest_errors(table: pd.DataFrame, by: str = "hour", ax: Any = None) -> Any:
    """Draw the mean absolute error of a backtest by "hour", "weekday" or "week"."""
    from matplotlib.dates import ConciseDateFormatter

    check_table(table, ["actual", "forecast", "naive"], "backtest_interval")
    times = _wall_clock(table.index)
    groupings = {
        "hour": times.hour,
        "weekday": times.day_of_week,
        "week": times.min() + (times - times.min()).floor("7D"),
    }
    if by not in groupings:
        raise unknown("grouping", by, groupings)
    ax, groups = axes(ax), groupings[by]
    errors = table[["forecast", "naive"]].sub(table["actual"], axis=0).abs().groupby(groups).mean()
    for name, label in (("forecast", "forecast"), ("naive", "last week's value")):
        ax.plot(errors.index, errors[name], marker=".", label=label)
    if by == "weekday":
        ax.set_xticks(range(7), ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])
    elif by == "week":
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    ax.set(xlabel=by, ylabel="mean absolute error", ylim=(0, None))
    ax.legend(frameon=False, fontsize="small")
    return ax


def save_forecast_figures(
    job: Any,
    backtest: pd.DataFrame | None,
    forecast: pd.DataFrame | None,
    level: float,
    folder: Path,
) -> None:
    """Write forecast.png, backtest.png and errors.png. Each table's first column is its time."""
    period, name = job.timeline.period, literal(job.target)
    rows_a_day = min(len(job.history) / len(job.timeline), 1) * period
    shown = round(7 * rows_a_day) if period > 1 else 28
    if forecast is not None:
        recent = job.history.tail(max(shown, len(forecast)))
        history = pd.Series(to_numbers(recent[job.target]).values, recent[job.time])
        with png(folder / "forecast.png", 9) as figure:
            table = forecast.set_index(forecast.columns[0])
            plot_forecast(table, history, level=level, ax=figure.subplots()).set_ylabel(name)
    if backtest is None:
        return
    backtest = backtest.set_index(backtest.columns[0])
    with png(folder / "backtest.png", 11) as figure:
        plot_forecast(backtest.tail(2 * shown), level=level, ax=figure.subplots()).set_ylabel(name)
    views = ["hour"] * (period > 1) + ["weekday"] + ["week"] * (len(backtest) > 28 * period)
    with png(folder / "errors.png", 1 + 3.6 * len(views), 3.6) as figure:
        for by, ax in zip(views, figure.subplots(1, len(views), squeeze=False)[0]):
            plot_backtest_errors(backtest, by, ax)
