"""A table as the model sees it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.forecasting.target import first_seen

MIN_TRAINING_DAYS = 21
MIN_HISTORY_DAYS = 7
SMOOTHING_HOURS = (1.5, 12, 4.5)  # the fast, the slow and the middle smoothing of a known column


@dataclass(frozen=True, eq=False)
class Series:
    """Arrays along the wall clock. All but `observed` run on for a day past the last row."""

    period: int
    first_day: int  # a step at which one of the model's days starts
    observed: Floats  # the scaled target without its events, NaN where it is missing
    filled: Floats  # the same, with its gaps filled from the past
    factor: Floats  # what the events multiply the target by
    wall: Integers  # minutes since 1970
    shift: Floats  # hours by which the clocks are ahead of `SeriesLayout.offset`
    weekday: Integers
    holiday: np.ndarray
    date: Integers  # `month_and_day`
    easter: Integers  # `days_after_easter`
    eve: np.ndarray  # tomorrow's date was a holiday in the training years
    flags: Floats  # (flags, steps)
    quantities: Floats  # (quantities, 4, steps): as given, then for each of `SMOOTHING_HOURS`
    profile: Floats | None = None  # what the calendar and the known columns alone would forecast

    @cached_property
    def first_value(self) -> int:
        """The first step at which the target is known."""
        return int(np.isnan(self.observed).argmin())

    @cached_property
    def first_seen(self) -> Floats:
        """The same for each step of the week. It is infinite where a shop, say, is always shut."""
        return first_seen(self.observed, self.period)

    def day_of(self, steps: Any) -> Any:
        """Return the number of the model's day that holds each step. Day 0 is at `first_day`."""
        return (steps - self.first_day) // self.period

    @classmethod
    def blank(cls, period: int, n_flags: int, n_quantities: int, with_profile: bool) -> "Series":
        """Return eight days of zeros."""
        length = 8 * period
        real, whole, no = np.zeros(length), np.zeros(length, np.int64), np.zeros(length, bool)
        return cls(
            period=period,
            first_day=0,
            observed=real,
            filled=real,
            factor=real,
            wall=whole,
            shift=real,
            weekday=whole,
            holiday=no,
            date=whole,
            easter=whole,
            eve=no,
            flags=np.zeros((n_flags, length)),
            quantities=np.zeros((n_quantities, 1 + len(SMOOTHING_HOURS), length)),
            profile=real if with_profile else None,
        )
