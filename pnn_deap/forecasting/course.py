"""Walks through a history day by day, and records what the model knew at the start of each."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.forecasting.adaptation import Coefficients
from pnn_deap.forecasting.layout import SeriesLayout
from pnn_deap.forecasting.odd_days import Level, OddDays
from pnn_deap.forecasting.recurring import YEAR, RecurringErrors
from pnn_deap.forecasting.series import MIN_HISTORY_DAYS, Series
from pnn_deap.forecasting.target import refill
from pnn_deap.forecasting.window import past_steps

# Maps days' first steps and their pasts to the fitted model's forecasts and its linear terms.
DayAhead = Callable[[Integers, Floats], tuple[Floats, Floats]]
_CHUNK_DAYS = 24  # forecast together, and again from any day that changes the past


@dataclass(frozen=True, eq=False)
class Course:
    """Nothing recorded for a day, or for a step, depends on a later day."""

    cleaned: Floats  # (steps,): the target at the fitted level, with odd values softened
    filled: Floats  # the same without gaps
    odd: np.ndarray  # (steps,)
    levels: Floats  # (days, 2): the `Level` before each day
    surprises: Floats  # (days,): the size of recent errors, over the usual size
    states: Floats  # (days, state): how far the coefficients had moved
    recurring: RecurringErrors

    def at_own_levels(self, series: Series, past: slice, today: int) -> Floats:
        """Return the (days, steps) up to `today`, with their changes of level left in.

        An odd value is softened, unless the next day confirmed it as the start of a new level.
        """
        shape = -1, series.period
        seen = series.filled[past].reshape(shape)
        after = self.levels[today + 1 - len(seen) : today + 1]
        passed = np.append(~np.diff(after, axis=0).any(axis=1), True)[:, None]
        softened = after[:, :1] * self.filled[past].reshape(shape) + after[:, 1:]
        return np.where(self.odd[past].reshape(shape) & passed, softened, seen)


def first_followed_day(layout: SeriesLayout, series: Series) -> int:
    """Return the first day to follow: a year before the fit's end, if it has a week before it."""
    first_whole_day = math.ceil((series.first_value - series.first_day) / series.period)
    return max(first_whole_day + MIN_HISTORY_DAYS, _first_new_day(layout, series) - YEAR - 2)


def follow(
    layout: SeriesLayout,
    series: Series,
    day_ahead: DayAhead,
    usual: Floats,
    days: range,
    level: Level,
    coefficients: Coefficients | None = None,
) -> Course:
    """Follow the series through the `days`, from this `level`. Only new days move coefficients."""
    period, first_new = series.period, _first_new_day(layout, series)
    starts = np.arange(series.first_day, len(series.observed) + period, period)
    observed = np.append(series.observed, np.full(2 * period, np.nan))
    judge = OddDays(layout.scale, usual, level)
    course = Course(
        cleaned=level.remove(observed),
        filled=level.remove(np.append(series.filled, np.zeros(period))),
        odd=np.zeros(len(observed), bool),
        levels=np.tile(level, (len(starts) + 1, 1)),
        surprises=np.ones(len(starts) + 1),
        states=np.zeros((len(starts) + 1, len(coefficients.state) if coefficients else 0)),
        recurring=RecurringErrors(series.date.take(starts + period // 2, mode="clip"), usual),
    )

    def take_in(day: int, forecast: Floats, terms: Floats) -> bool:
        """Learn from one day. Return whether that changed the past of the days after it."""
        steps, level = slice(starts[day], starts[day] + period), judge.level
        if coefficients and day >= first_new:
            design = coefficients.design(terms)
            forecast = forecast + design @ coefficients.state
        course.cleaned[steps], course.odd[steps] = judge.judge(observed[steps], forecast)
        errors = course.cleaned[steps] - forecast
        course.recurring.record(day, errors)
        if coefficients and day >= first_new:
            coefficients.learn(design, errors, judge.surprise)
            course.states[day + 1] = coefficients.state
        course.levels[day + 1], course.surprises[day + 1] = judge.level, judge.surprise
        return bool(course.odd[steps].any()) or judge.level != level

    day = days.start
    while day < days.stop:
        chunk = starts[day : day + _CHUNK_DAYS]
        chunk = chunk[chunk < len(series.observed)]
        ahead = slice(chunk[0], chunk[-1] + period)
        course.cleaned[ahead] = judge.level.remove(observed[ahead])
        refill(course.filled, course.cleaned, series.first_seen, ahead)
        for forecast, terms in zip(*day_ahead(chunk, course.filled[past_steps(chunk, period)])):
            changed = take_in(day, forecast, terms)
            day += 1
            if changed or day == days.stop:
                today = slice(starts[day - 1], starts[day])
                refill(course.filled, course.cleaned, series.first_seen, today)
                break
    return course


def _first_new_day(layout: SeriesLayout, series: Series) -> int:
    """Return the first day that starts after the fitted rows. It may be outside the series."""
    if layout.last_time is None:
        return 0
    last_step = (layout.last_time - int(series.wall[0])) // layout.step
    return series.day_of(last_step) + 1
