"""Reads the frames that a forecaster is given, and refuses those that it cannot use."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats
from pnn_deap.errors import InputError
from pnn_deap.files.tables import locate, match_name, to_numbers
from pnn_deap.forecasting.columns import Quantity, column_of
from pnn_deap.forecasting.layout import SeriesLayout
from pnn_deap.forecasting.series import Series
from pnn_deap.forecasting.time_columns import with_time
from pnn_deap.forecasting.time_text import named_zone
from pnn_deap.forecasting.timeline import DAY, Stamps, Timeline, spell
from pnn_deap.forecasting.zones import Place, follows_the_clock

MAX_DAYS_AHEAD = 366


def as_frame(name: str, given: Any, target: Any = None) -> pd.DataFrame:
    """Return a DataFrame. A Series holds the `target`, and an index of times holds nothing."""
    if isinstance(given, pd.Series):
        return given.to_frame() if target is None else given.to_frame(target)
    if isinstance(given, pd.DatetimeIndex):
        return pd.DataFrame(index=given)
    if not isinstance(given, pd.DataFrame):
        raise InputError(
            f"{name} is a {type(given).__name__}; pass a DataFrame or a Series, indexed by time"
        )
    return given


def rows_to_fit(
    frame: pd.DataFrame, target: Any, time: Any, horizon: int, place: Place
) -> tuple[SeriesLayout, Series, int]:
    """Return the rows to fit, and how many of their values have no logarithm."""
    if isinstance(time, str) and time == frame.index.name and time not in frame.columns:
        time = None
    if time is not None:
        frame, time = with_time(frame, time, place.zone)
    check_distinct(time, target)
    stamps, values = Stamps.read(frame, time), to_numbers(frame[target]).values
    known = stamps.instants[~np.isnan(values)]
    if not len(known):
        raise InputError(f"the target {str(target)!r} is empty")
    rows = np.flatnonzero((stamps.instants >= known.min()) & (stamps.instants <= known.max()))
    rows = rows[np.argsort(stamps.instants[rows], kind="stable")]
    frame, stamps, values = frame.iloc[rows], stamps.take(rows), values[rows]
    stamps.check_strays()
    place = _place_of(stamps, place)
    timeline = Timeline.of(stamps.at(place))
    layout = SeriesLayout.learn(frame, timeline, target, time, horizon, place)
    check_horizon(horizon, len(timeline), timeline.period)
    series = layout.series(timeline, values, frame)
    lost = (timeline.on_wall_clock().place(values) <= 0) & np.isnan(series.observed)
    return layout, series, int(np.sum(lost & (series.factor[: len(lost)] > 0)))


def _place_of(stamps: Stamps, place: Place) -> Place:
    """Add the zone that the stamps name, and decide whether those without an offset are UTC."""
    named = named_zone(stamps.cells)
    zone = place.zone or named
    if zone is None or stamps.offsets is not None:
        return replace(place, zone=zone)
    local = named or Timeline.of(stamps).step == DAY or follows_the_clock(stamps.wall, zone)
    return replace(place, zone=zone, naive_is_utc=not local)


def stamps_of(frame: pd.DataFrame, layout: SeriesLayout) -> Stamps:
    """Return the times of a frame that is laid out like the fitted one."""
    columns = frame.columns
    parts = layout.time.split(",") if layout.time else []
    if len(parts) > 1 and all(match_name(columns, part) is not None for part in parts):
        return Stamps.read(*with_time(frame, parts, layout.place.zone, layout.step))
    return Stamps.read(frame, layout.time and match_name(columns, layout.time))


def check_distinct(time: Any, target: Any) -> None:
    if time == target:
        raise InputError(f"{str(time)!r} is both the time and the target; name two columns")


def check_history(target: Floats, before: Stamps, ahead: Stamps) -> None:
    known, first = before.wall[~np.isnan(target)], ahead.wall.min()
    if not len(known):
        raise InputError(f"the history has no value of the target before {spell(first)}")
    if first - known.max() > 8 * DAY:
        raise InputError(
            f"the target ends at {spell(known.max())}, over a week before the future starts at "
            f"{spell(first)}; pass a newer history, or start the future earlier"
        )


def check_horizon(horizon: int, n_steps: int, period: int) -> None:
    longest = min(n_steps // 2, MAX_DAYS_AHEAD * period)
    if horizon > longest:
        raise InputError(
            f"horizon is {horizon:,} steps; with this history, pass at most {longest:,}"
        )


def check_future(quantities: Iterable[Quantity], future: pd.DataFrame, ahead: Stamps) -> None:
    """Refuse a future in which a known column gives out: the forecast would be a guess."""
    for quantity in quantities:
        given = ahead.instants[~np.isnan(quantity.read(future))]
        late = np.flatnonzero(ahead.instants > given.max(initial=ahead.instants.min() - 1))
        if len(late):
            raise InputError(
                f"{locate(column_of(future, quantity.name), late[0])} is empty or far out of "
                "range, and so are the later rows; fill in the values to expect, "
                "or fit without this column"
            )
