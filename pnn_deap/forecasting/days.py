"""Which days are days of rest, learned from the series itself."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats, Integers, whole_number
from pnn_deap.forecasting.timeline import DAY

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MOVABLE_FEASTS = (-3, -2, -1, 0, 1, 39, 49, 50, 60)  # days after Easter


def weekday(wall: Integers) -> Integers:
    return (wall // DAY + 3) % 7


def month_and_day(wall: Integers) -> Integers:
    """Return 1224 for 24 December."""
    days = (wall // DAY).astype("M8[D]")
    months = days.astype("M8[M]")
    return 100 * (months.astype(np.int64) % 12 + 1) + (days - months).astype(np.int64) + 1


def days_after_easter(wall: Integers) -> Integers:
    """Return 0 for Western Easter Sunday, and -2 for Good Friday."""
    years, each = np.unique(wall.astype("M8[m]").astype("M8[Y]"), return_inverse=True)
    easters = [(pd.Timestamp(year) + pd.offsets.Easter()).date() for year in years]
    return wall // DAY - np.array(easters, "M8[D]").astype(np.int64)[each]


@dataclass(frozen=True)
class RestDays:
    weekend: tuple[int, int]  # the weekday least like the others, then the next
    holiday_flags: tuple[int, ...]  # the flags that make a working day resemble the weekend
    yearly: tuple[int, ...]  # `month_and_day` of the holidays, once a year has been seen

    def __post_init__(self) -> None:
        for day in self.weekend:
            whole_number("a weekday", day, 0, 6)

    @classmethod
    def learn(
        cls, target: Floats, wall: Integers, period: int, flags: Floats, named: list[bool]
    ) -> "RestDays":
        """`flags` is (flags, steps). One `named` as holidays needs no evidence that it is."""
        series, days, slots = pd.Series(target), weekday(wall), np.arange(len(wall)) % period
        swing = series - series.rolling(7 * period, center=True, min_periods=1).mean()
        profiles = swing.groupby([days, slots]).median().unstack().reindex(range(7))
        profiles = profiles - (usual := profiles.median())
        # A weekday without any rows is as unusual as can be.
        oddness = profiles.abs().mean(axis=1).fillna(np.inf).to_numpy()
        first, second = (6 - np.argsort(-oddness[::-1], kind="stable")[:2]).tolist()
        working = ~np.isin(days, (first, second))
        rest = profiles.loc[[first, second]].mean().fillna(0).to_numpy()[slots]
        unusual = swing.to_numpy() - usual.to_numpy()[slots]
        chosen = []
        for index, flag in enumerate(flags > 0):
            rows = flag & working & ~np.isnan(unusual)
            resembles = unusual[rows] @ rest[rows] > 0.4 * rest[rows] @ rest[rows]
            if rows.sum() < 0.12 * working.sum() and (resembles or named[index]):
                chosen.append(index)
        fixed = ~np.isin(days_after_easter(wall), _MOVABLE_FEASTS)
        holiday = pd.Series(flags[chosen].any(axis=0) & fixed).groupby(month_and_day(wall)).mean()
        yearly = holiday.index[holiday >= 0.45].tolist() if len(holiday) > 350 else []
        return cls((first, second), tuple(chosen), tuple(yearly))
