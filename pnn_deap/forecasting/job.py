"""A table's past and future, and what the forecast command makes of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta, timezone
from typing import Any

import numpy as np
import pandas as pd

from pnn_deap.errors import InputError
from pnn_deap.files.tables import find_column, find_columns, match_name, to_numbers
from pnn_deap.forecasting.columns import learn_columns, mostly_blank
from pnn_deap.forecasting.forecaster import Forecaster
from pnn_deap.forecasting.reading import check_distinct, check_future, check_horizon
from pnn_deap.forecasting.series import MIN_TRAINING_DAYS
from pnn_deap.forecasting.time_columns import find_time, with_time
from pnn_deap.forecasting.timeline import DAY, Stamps, Timeline, spell

# Calendars and weather forecasts give these ahead, whatever the table holds.
_PUBLISHED = re.compile(
    r"holiday|weekend|weekday|working.?day|temp(?!o)|(dry|wet).?bulb|dew.?p|humid|wind.?speed|cloud"
    r"|rain.?fall|precip|irradia",
    re.IGNORECASE,
)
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
        cls,
        table: pd.DataFrame,
        time: Any,
        target: Any,
        ignore: Iterable[str] = (),
        zone: str | None = None,
    ) -> "Job":
        """`time` is a column, or several as in "date,hour". Without it, they are looked for."""
        target, ignored = find_column(table, target), find_columns(table, ignore)
        table = table.dropna(how="all")
        table, time = with_time(table, time or find_time(table, target), zone)
        check_distinct(time, target)
        table = table.drop(columns=list(set(ignored) - {time, target}), errors="ignore")
        stamps, known = Stamps.read(table, time), ~np.isnan(to_numbers(table[target]).values)
        if not known.any():
            raise InputError(f"the target {str(target)!r} is empty")
        stamps.check_strays()
        order = np.argsort(stamps.instants, kind="stable")
        past = stamps.instants[order] <= stamps.instants[known].max()
        history, future = table.iloc[order[past]], table.iloc[order[~past]]
        return cls(history, future, time, target, Timeline.of(stamps.take(order[past])), [])

    @classmethod
    def for_model(cls, table: pd.DataFrame, model: Forecaster, time: Any, target: Any) -> "Job":
        """`time` and `target` are needed only if the table calls them otherwise than the model."""
        layout = model.layout
        target = find_column(table, target or layout.target)
        time = time or layout.time or find_time(table, target)
        table, time = with_time(table, time, layout.place.zone, layout.step)
        names = {target: layout.target, time: layout.time or time}
        table = table.drop(columns=[n for n in names.values() if n not in names], errors="ignore")
        return cls.split(table.rename(columns=names), names[time], layout.target)

    def check(self, horizon: int, first: int | None) -> None:
        """Refuse now what would otherwise be refused only after a fit."""
        self.timeline.check_repeats(to_numbers(self.history[self.target]).values)
        check_horizon(horizon, first or len(self.timeline), self.timeline.period)
        if len(self.future):
            ahead = Stamps.read(self.future, self.time)
            Timeline.of(self.timeline.stamps.then(ahead))
            check_future(learn_columns(self.history, self._others)[0], self.future, ahead)

    def known_ahead(self, known: Iterable[str] = ()) -> "Job":
        """Keep the columns that a real forecast can have: those that the future rows fill in.

        Without future rows nothing shows that, and a column may well be computed from the target.
        Then only the `known` ones are kept, and those named for the calendar or the weather.
        """
        named = find_columns(self.history, known)
        others = [name for name in self._others if name not in named]
        if len(self.future):
            empty = [name for name in others if self.future[name].isna().all()]
            unknown = [name for name in empty if not mostly_blank(self.history[name])]
            reason = "it is empty in the future rows"
        else:
            unknown = [name for name in others if not _PUBLISHED.search(str(name))]
            reason = "no future rows show that it is known ahead; if it is, name it in --known"
        notes = [f"{str(name)!r} is left out, since {reason}" for name in unknown]
        history, future = self.history.drop(columns=unknown), self.future.drop(columns=unknown)
        return replace(self, history=history, future=future, notes=notes)

    def unused(self, forecaster: Forecaster) -> list[str]:
        """Return the table's other columns that the forecaster does not read."""
        read = [match_name(self._others, name) for name in forecaster.layout.columns]
        return [str(name) for name in self._others if name not in read]

    @property
    def _others(self) -> list[Any]:
        return list(self.history.columns.drop([self.time, self.target]))

    def usual_horizon(self) -> int:
        """The length of the future, from a day to a fortnight. For daily rows without one, 7."""
        period = self.timeline.period
        if not len(self.future):
            return 7 if period == 1 else period
        return max(min(len(self.future), 14 * period, len(self.timeline) // 4), period)

    def backtest_start(self, start: str | None) -> int | None:
        """Return the step where the backtest starts: by default the last fifth, a year at most.

        It is None for a history that is long enough to learn from, but not to test on as well.
        """
        timeline, period = self.timeline, self.timeline.period
        dates = np.unique(timeline.wall[timeline.positions] // DAY)
        if len(dates) < MIN_TRAINING_DAYS:
            raise InputError(
                f"the target runs from {self.span()}, on {len(dates)} days; "
                f"{MIN_TRAINING_DAYS} are needed to learn from"
            )
        days = int(np.clip(len(timeline) / period / 5, _FEWEST_TEST_DAYS, 365))
        if start is None:  # at the time of day of the real forecast, whatever the clocks did since
            first = int(np.argmax(timeline.wall > timeline.wall[-1] - days * DAY))
        else:
            first = timeline.find(start)
        if np.sum(dates < timeline.wall[first] // DAY) >= MIN_TRAINING_DAYS:
            return first
        if start is None:
            return None
        raise InputError(
            f"the target runs from {self.span()}, but {MIN_TRAINING_DAYS} days are needed to "
            f"learn from, before {start}"
        )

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
            if layout.columns:
                return None
            wall = self._next_times(forecaster.horizon)
            future = pd.DataFrame({self.time: self._times(wall, len(timeline))})
        frames = [self.history, future]
        if layout.time is None:  # it was fitted on a frame indexed by time
            frames = [frame.set_index(self.time) for frame in frames]
        results = forecaster.predict_interval(frames[0], frames[1], level)
        return self._timed(future, results.set_axis(future.index))

    def span(self, first: int = 0) -> str:
        ends = [spell(wall) for wall in self.timeline.wall[[first, -1]]]
        return " to ".join(end[:10] if self.timeline.step == DAY else end for end in ends)

    def _next_times(self, horizon: int) -> np.ndarray:
        """Return the coming steps, but for times of the week at which there never was a row."""
        timeline, week = self.timeline, 7 * DAY
        wall = timeline.wall[-1] + timeline.step * np.arange(1, horizon + week // timeline.step + 1)
        is_open = np.isin(wall % week, timeline.wall[timeline.positions] % week)
        span = slice(is_open.argmax(), is_open.argmax() + horizon)
        return wall[span][is_open[span]]

    def _times(self, wall: np.ndarray, step: int) -> pd.DatetimeIndex:
        """Return wall-clock minutes as times, with the UTC offset that held at `step`."""
        times, offsets = pd.DatetimeIndex(wall.astype("M8[m]")), self.timeline.stamps.offsets
        if offsets is None:
            return times
        offset = offsets[self.timeline.positions <= step][-1]
        return times.tz_localize(timezone(timedelta(minutes=int(offset))))

    def _timed(self, rows: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
        is_joined = "," in str(self.time)  # from several columns, such as a date and an hour
        name = "time" if is_joined or str(self.time) in results.columns else str(self.time)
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
