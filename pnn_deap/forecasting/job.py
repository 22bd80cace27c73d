"""A table's past and future, and what the forecast command makes of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta, timezone
from typing import Any

import numpy as np
import pandas as pd

from pnn_deap.errors import InputError
from pnn_deap.files.tables import (
    column_kind,
    find_column,
    find_columns,
    locate,
    to_numbers,
    to_times,
)
from pnn_deap.forecasting.columns import learn_columns, mostly_blank
from pnn_deap.forecasting.forecaster import Forecaster, check_future, check_horizon
from pnn_deap.forecasting.series import MIN_TRAINING_DAYS
from pnn_deap.forecasting.timeline import DAY, Stamps, Timeline, spell

_FEWEST_TEST_DAYS = 7


@dataclass(frozen=True, eq=False)
class Job:
    """`history` runs to the last value of the target, and `future` is the rows after it."""

    history: pd.DataFrame
    future: pd.DataFrame
    time: Any
    target: Any
    timeline: Timeline  # of the history
    notes: list[str]

    @classmethod
    def split(
        cls, table: pd.DataFrame, time: Any, target: Any, ignore: Iterable[str] = ()
    ) -> "Job":
        """`time` is a column, or "date,hour" for two. Without it, the only column of dates."""
        target, ignored = find_column(table, target), find_columns(table, ignore)
        table, time = _with_time(table, time)
        if time == target:
            raise InputError(f"{str(time)!r} is both the time and the target; name two columns")
        table = table.drop(columns=list(set(ignored) - {time, target}), errors="ignore")
        table = table.dropna(how="all")
        stamps, known = Stamps.read(table, time), ~np.isnan(to_numbers(table[target]).values)
        if not known.any():
            raise InputError(f"the target {str(target)!r} is empty")
        order = np.argsort(stamps.instants, kind="stable")
        past = stamps.instants[order] <= stamps.instants[known].max()
        history, future = table.iloc[order[past]], table.iloc[order[~past]]
        return cls(history, future, time, target, Timeline.of(stamps.take(order[past])), [])

    @classmethod
    def for_model(cls, table: pd.DataFrame, model: Forecaster, time: Any, target: Any) -> "Job":
        """`time` and `target` are needed only if the table calls them otherwise than the model."""
        layout = model.layout
        target = find_column(table, target or layout.target)
        table, time = _with_time(table, time or layout.time)
        names = {target: layout.target, time: layout.time or time}
        table = table.drop(columns=[n for n in names.values() if n not in names], errors="ignore")
        return cls.split(table.rename(columns=names), names[time], layout.target)

    def check(self, horizon: int, first: int) -> None:
        """Refuse now what would otherwise be refused only after a fit."""
        self.timeline.check_repeats(to_numbers(self.history[self.target]).values)
        check_horizon(horizon, first, self.timeline.period)
        if len(self.future):
            ahead = Stamps.read(self.future, self.time)
            Timeline.of(self.timeline.stamps.then(ahead))
            others = self.history.columns.drop([self.time, self.target]).tolist()
            check_future(learn_columns(self.history, others)[0], self.future, ahead)

    def known_ahead(self) -> "Job":
        """Leave out each column that is empty in the future, as it is in real use."""
        unknown = [
            name
            for name in self.history.columns.drop([self.time, self.target])
            if len(self.future)
            and self.future[name].isna().all()
            and not mostly_blank(self.history[name])
        ]
        notes = [
            f"{str(name)!r} is empty in the future rows, so it is left out" for name in unknown
        ]
        history, future = self.history.drop(columns=unknown), self.future.drop(columns=unknown)
        return Job(history, future, self.time, self.target, self.timeline, notes)

    def usual_horizon(self) -> int:
        """The length of the future, from a day to a fortnight. For daily rows without one, 7."""
        period = self.timeline.period
        if not len(self.future):
            return 7 if period == 1 else period
        return max(min(len(self.future), 14 * period, len(self.timeline) // 4), period)

    def backtest_start(self, start: str | None) -> int:
        """Return the step where the backtest starts: by default the last fifth, a year at most."""
        timeline, period = self.timeline, self.timeline.period
        if start is not None:
            first = timeline.find(start)
        else:
            days = int(np.clip(len(timeline) / period / 5, _FEWEST_TEST_DAYS, 365))
            first = len(timeline) - days * period
        if first < MIN_TRAINING_DAYS * period:
            raise InputError(
                f"the target runs from {self.span()}, but {MIN_TRAINING_DAYS} days are needed to "
                "learn from, "
                + (f"before {start}" if start else f"and {_FEWEST_TEST_DAYS} more to test on")
            )
        return first

    def before(self, step: int) -> pd.DataFrame:
        return self.history[self.timeline.positions < step]

    def backtest(self, forecaster: Forecaster, first: int, level: float) -> pd.DataFrame:
        """Return the time, actual, forecast, lower, upper and naive of each row from `first`."""
        start = self._times(self.timeline.wall[[first]], first)[0]
        return self._timed(self.history, forecaster.backtest_interval(self.history, start, level))

    def forecast(self, forecaster: Forecaster, level: float) -> pd.DataFrame | None:
        """Return the future's time, forecast, lower and upper; None if its columns are lacking."""
        future, layout, timeline = self.future, forecaster.layout, self.timeline
        if not len(future):
            if layout.quantities or layout.flags:
                return None
            wall = timeline.wall[-1] + timeline.step * np.arange(1, forecaster.horizon + 1)
            future = pd.DataFrame({self.time: self._times(wall, len(timeline))})
        frames = [self.history, future]
        if layout.time is None:  # it was fitted on a frame indexed by time
            frames = [frame.set_index(self.time) for frame in frames]
        results = forecaster.predict_interval(frames[0], frames[1], level)
        return self._timed(future, results.set_axis(future.index))

    def span(self, first: int = 0) -> str:
        ends = [spell(wall) for wall in self.timeline.wall[[first, -1]]]
        return " to ".join(end[:10] if self.timeline.step == DAY else end for end in ends)

    def _times(self, wall: np.ndarray, step: int) -> pd.DatetimeIndex:
        """Return wall-clock minutes as times, with the UTC offset that held at `step`."""
        times, offsets = pd.DatetimeIndex(wall.astype("M8[m]")), self.timeline.stamps.offsets
        if offsets is None:
            return times
        offset = offsets[self.timeline.positions <= step][-1]
        return times.tz_localize(timezone(timedelta(minutes=int(offset))))

    def _timed(self, rows: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
        name = "time" if str(self.time) in results.columns else str(self.time)
        results.insert(0, name, rows.loc[results.index, self.time])
        return results


def scores(backtest: pd.DataFrame) -> dict[str, Any]:
    """Return the errors of the forecast and the naive one, and the intervals' coverage.

    The MAPE, in percent, leaves out zeros, and is None if over 5% of the values are zero or less.
    """
    rows = backtest.dropna(subset="actual")
    actual, positive = rows["actual"], rows["actual"] > 0
    measured: dict[str, Any] = {}
    for name in ("forecast", "naive"):
        errors = (rows[name] - actual).abs()
        mape = 100 * float((errors / actual)[positive].mean()) if positive.mean() >= 0.95 else None
        rmse = float(np.sqrt((errors**2).mean()))
        measured[name] = {"mae": float(errors.mean()), "rmse": rmse, "mape": mape}
    covered = actual.between(rows["lower"], rows["upper"])
    return measured | {"coverage": float(covered.mean()), "rows": len(rows)}


def _with_time(table: pd.DataFrame, time: Any) -> tuple[pd.DataFrame, Any]:
    """Return the table with its times in one column, and that column's label."""
    columns = [_only_dates(table)] if time is None else find_columns(table, [time])
    if len(columns) == 1:
        return table, columns[0]
    if len(columns) > 2:
        raise InputError(f"the time is {time!r}; name one column, or a date and an hour")
    dates, hours = to_times(table[columns[0]]).local, to_numbers(table[columns[1]]).values
    for row in np.flatnonzero((hours < 0) | (hours > 25)).tolist():
        raise InputError(f"{locate(table[columns[1]], row)}: {hours[row]:g} is not an hour")
    times, name = dates + pd.to_timedelta(np.round(60 * hours), "min"), ",".join(map(str, columns))
    return table.drop(columns=columns).assign(**{name: times}), name


def _only_dates(table: pd.DataFrame) -> Any:
    dates = [name for name in table.columns if column_kind(table[name]) == "date"]
    if len(dates) != 1:
        found = ", ".join(repr(str(name)) for name in dates) or "none"
        raise InputError(f"name the column of times with --time (columns of dates: {found})")
    return dates[0]
