"""A model of the next day, and how it serves any origin and horizon."""

from dataclasses import dataclass

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.forecasting.correction import Correction
from pnn_deap.forecasting.linear import LinearPart
from pnn_deap.forecasting.series import MIN_HISTORY_DAYS, Layout, Series
from pnn_deap.forecasting.terms import MEMORY_DAYS, build_terms, past_steps

_CELLS = 2_000_000  # of history, held at a time


@dataclass(frozen=True, eq=False)
class DayModel:
    layout: Layout
    linear: LinearPart
    correction: Correction
    carry: Floats  # within a day, an error is these multiples of the errors 1, 2, ... steps before

    def forecast(self, series: Series, origins: Integers, ends: Integers) -> Floats:
        """Return a row of scaled forecasts from each origin to its end, made from the past alone.

        The day that holds the origin is forecast from its start, then moved by the errors seen
        so far. Later days take the forecasts as their past.
        """
        length, cuts = int((ends - origins).max()), first_unknown(series, origins)
        ends = np.minimum(ends, len(series.observed))
        batch = max(_CELLS // (MEMORY_DAYS * series.period + length), 1)
        parts = [slice(first, first + batch) for first in range(0, len(origins), batch)]
        return np.vstack([self._roll(series, cuts[p], origins[p], ends[p], length) for p in parts])

    def _roll(
        self, series: Series, cuts: Integers, origins: Integers, ends: Integers, length: int
    ) -> Floats:
        period = series.period
        starts = cuts - (cuts - series.first_day) % period
        n_days = -((starts - ends) // period)
        past = series.filled[past_steps(starts, period)]
        _, one, each = np.unique(starts, return_index=True, return_inverse=True)
        today = self._day(series, starts[one], past[one], ends[one])[each]
        steps = starts[:, None] + np.arange(period)
        seen = np.where(steps < cuts[:, None], series.observed.take(steps, mode="clip"), np.nan)
        days = np.full((len(origins), n_days.max() + -(-length // period), period), np.nan)
        days[:, 0] = today + self._carried(seen - today)
        for day in range(1, n_days.max()):
            shut = series.first_seen[steps % (7 * period)] >= cuts[:, None]
            past = np.hstack([past[:, period:], _held(days[:, day - 1], shut, past[:, -1])])
            steps, going = steps + period, n_days > day
            days[going, day] = self._day(series, steps[going, 0], past[going], ends[going])
        wanted = (origins - starts)[:, None] + np.arange(length)
        return np.take_along_axis(days.reshape(len(origins), -1), wanted, axis=1)

    def _day(self, series: Series, starts: Integers, past: Floats, ends: Integers) -> Floats:
        terms = build_terms(self.layout, series, starts, past, ends)
        linear = self.linear.predict(terms.pick(self.linear.names))
        return terms.base + linear + self.correction.predict(terms, linear)

    def _carried(self, errors: Floats) -> Floats:
        """Replace each NaN by the error to expect, given those before it."""
        order = len(self.carry)
        errors = np.pad(errors, ((0, 0), (order, 0)))
        for step in range(order, errors.shape[1]):
            expected = (errors[:, step - order : step] * self.carry[::-1]).sum(axis=1)
            errors[:, step] = np.where(np.isnan(errors[:, step]), expected, errors[:, step])
        return errors[:, order:]


def _held(day: Floats, shut: np.ndarray, before: Floats) -> Floats:
    """Keep the last value over the steps that are `shut`, as `fill_from_past` does."""
    sources = np.maximum.accumulate(np.arange(1, day.shape[1] + 1) * ~shut, axis=1)
    return np.take_along_axis(np.column_stack([before, day]), sources, axis=1)


def first_unknown(series: Series, origins: Integers) -> Integers:
    """Move each origin back over the missing values just before it, by a week at most."""
    steps = np.arange(len(series.observed))
    shut = series.first_seen[steps % (7 * series.period)] > steps
    after_known = (steps + 1) * (shut | ~np.isnan(series.observed))
    cuts = np.maximum.accumulate(after_known)[origins - 1]
    first = np.isnan(series.observed).argmin()
    earliest = np.minimum(origins, first + MIN_HISTORY_DAYS * series.period)
    return np.maximum(cuts, np.maximum(origins - 7 * series.period, earliest))


def fit_carry(errors: Floats) -> Floats:
    """Fit an autoregression to the (days, steps of the day) errors."""
    order = min(3, errors.shape[1] - 1)
    padded = np.pad(errors, ((0, 0), (order, 0)))
    rows = np.lib.stride_tricks.sliding_window_view(padded, order + 1, axis=1).reshape(
        -1, order + 1
    )
    rows = rows[~np.isnan(rows).any(axis=1)]
    carry = np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0][::-1]
    growth = np.abs(np.roots([1, *-carry])).max(initial=0)
    return carry / max(growth, 1) ** np.arange(1, order + 1)  # an error must not grow by itself
