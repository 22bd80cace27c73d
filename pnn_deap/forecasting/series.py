"""How a table is read, and the table as the model sees it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from pnn_deap.checks import Floats, Integers, whole_number
from pnn_deap.errors import InputError
from pnn_deap.files.tables import to_numbers
from pnn_deap.forecasting.columns import (
    Flag,
    Quantity,
    column_of,
    fill_known,
    learn_columns,
    names_holidays,
)
from pnn_deap.forecasting.days import RestDays, days_after_easter, month_and_day, weekday
from pnn_deap.forecasting.target import TargetScale, fill_from_past, first_seen
from pnn_deap.forecasting.timeline import DAY, FINEST_STEP, Stamps, Timeline, spell_step

MIN_TRAINING_DAYS = 21
MIN_HISTORY_DAYS = 7


@dataclass(frozen=True, eq=False)
class Series:
    """Arrays along the wall clock. All but `observed` run on for a day past the last row."""

    period: int
    first_day: int  # a step at which one of the model's days starts
    observed: Floats  # the scaled target, NaN where it is missing
    filled: Floats
    wall: Integers
    shift: Floats  # hours by which the clocks are ahead of `Layout.offset`
    weekday: Integers
    holiday: np.ndarray
    date: Integers  # `month_and_day`
    easter: Integers  # `days_after_easter`
    eve: np.ndarray  # tomorrow's date was a holiday in the training years
    flags: Floats  # (flags, steps)
    quantities: Floats  # (quantities, 3, steps): as given, then smoothed over 1.5 and 12 hours

    @cached_property
    def first_seen(self) -> Floats:
        return first_seen(self.observed, self.period)

    @classmethod
    def blank(cls, period: int, n_flags: int, n_quantities: int, length: int) -> "Series":
        real, whole, no = np.zeros(length), np.zeros(length, np.int64), np.zeros(length, bool)
        flags, quantities = np.zeros((n_flags, length)), np.zeros((n_quantities, 3, length))
        return cls(
            period, 0, real, real, whole, real, whole, no, whole, whole, no, flags, quantities
        )


@dataclass(frozen=True, kw_only=True)
class Layout:
    """All that is needed to read another table like the one that was fitted."""

    time: str | None
    target: str
    step: int
    day_start: int  # the model's day starts at this minute on the wall clock
    offset: int | None  # from UTC, at the end of training
    n_days: int  # in training; slow effects need many
    looks_ahead: bool  # known columns are given for at least a day
    scale: TargetScale
    quantities: tuple[Quantity, ...]
    flags: tuple[Flag, ...]
    rest: RestDays

    def __post_init__(self) -> None:
        if DAY % whole_number("step", self.step, FINEST_STEP, DAY):
            raise InputError(f"a step of {self.step} minutes does not divide the day")
        whole_number("day_start", self.day_start, 0, DAY)
        whole_number("offset", self.offset or 0, -DAY, DAY)
        for index in self.rest.holiday_flags:
            whole_number("a holiday's flag", index, 0, len(self.flags) - 1)

    @property
    def period(self) -> int:
        return DAY // self.step

    @classmethod
    def learn(
        cls, frame: pd.DataFrame, timeline: Timeline, target: Any, time: Any, horizon: int
    ) -> "Layout":
        timeline = timeline.on_wall_clock()
        values = timeline.place(to_numbers(frame[target]).values)
        days = len(np.unique(timeline.wall[~np.isnan(values)] // DAY))
        if days < MIN_TRAINING_DAYS:
            raise InputError(
                f"{str(target)!r} has values on {days} days; "
                f"a forecaster needs at least {MIN_TRAINING_DAYS} to learn from"
            )
        others = [name for name in frame.columns if name not in (target, time)]
        distinct = np.unique(timeline.positions, return_index=True)[1]
        quantities, flags = learn_columns(frame.iloc[distinct], others)
        scale = TargetScale.learn(values)
        marks = _place_flags([flag.read(frame) for flag in flags], timeline, len(timeline))
        named = [names_holidays(flag.name) for flag in flags]
        offsets = timeline.stamps.offsets if timeline.step < DAY else None
        return cls(
            time=None if time is None else str(time),
            target=str(target),
            step=timeline.step,
            day_start=int(timeline.wall[-1] + timeline.step) % DAY,
            offset=None if offsets is None else int(offsets[timeline.positions.argmax()]),
            n_days=days,
            looks_ahead=horizon >= timeline.period > 1,
            scale=scale,
            quantities=tuple(quantities),
            flags=tuple(flags),
            rest=RestDays.learn(
                scale.forward(values, timeline.period), timeline.wall, timeline.period, marks, named
            ),
        )

    def timeline(self, stamps: Stamps) -> Timeline:
        timeline = Timeline.of(stamps.near(self.offset))
        if timeline.step != self.step:
            raise InputError(
                f"the rows are {spell_step(timeline.step)} apart, but the forecaster was fitted "
                f"on rows {spell_step(self.step)} apart; resample them, or fit again"
            )
        return timeline

    def read_target(self, frame: pd.DataFrame) -> Floats:
        return to_numbers(column_of(frame, self.target)).values

    def series(self, timeline: Timeline, target: Floats, *frames: pd.DataFrame) -> Series:
        """`target` and the `frames`, end to end, have a row for each of the timeline's rows."""
        timeline.check_repeats(target)
        timeline = timeline.on_wall_clock()
        period, length = self.period, len(timeline) + self.period

        def read(column: Quantity | Flag) -> Floats:
            return np.concatenate([column.read(frame) for frame in frames])

        observed = self.scale.forward(timeline.place(target), period)
        wall = np.append(timeline.wall, timeline.wall[-1] + self.step * np.arange(1, period + 1))
        shift = np.zeros(length)
        if self.offset is not None and timeline.stamps.offsets is not None:
            ahead = timeline.place((timeline.stamps.offsets - self.offset) / 60)
            shift = pd.Series(ahead).reindex(range(length)).ffill().to_numpy()
        first_day = (self.day_start - int(wall[0])) // self.step % period
        flags = _place_flags([read(flag) for flag in self.flags], timeline, length)
        quantities = np.empty((len(self.quantities), 3, length))
        for row, quantity in zip(quantities, self.quantities):
            values = fill_known(timeline.place(read(quantity)), period, length)
            row[:] = values, *(_smooth(values, hours * period / 24) for hours in (1.5, 12))
        return Series(
            period=period,
            first_day=first_day,
            observed=observed,
            filled=fill_from_past(np.append(observed, np.zeros(period)), period),
            wall=wall,
            shift=shift,
            weekday=weekday(wall),
            holiday=flags[list(self.rest.holiday_flags)].sum(axis=0) > 0,
            date=month_and_day(wall),
            easter=days_after_easter(wall),
            eve=np.isin(month_and_day(wall + DAY), self.rest.yearly),
            flags=flags,
            quantities=quantities,
        )


def _place_flags(flags: list[Floats], timeline: Timeline, length: int) -> Floats:
    """A step without a row takes the flag of the rest of its date."""
    placed = np.zeros((len(flags), length))
    for row, flag in zip(placed, flags):
        values = pd.Series(timeline.place(flag))
        usual = values.groupby(timeline.wall // DAY).transform("median")
        row[: len(timeline)] = values.fillna(usual).fillna(0)
    return placed


def _smooth(values: Floats, steps: float) -> Floats:
    kept = np.exp(-1 / steps)
    return lfilter([1 - kept], [1, -kept], values - values[0]) + values[0]
