"""Makes the model of one day serve any origin and any horizon."""

import math

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.forecasting.adaptation import Coefficients
from pnn_deap.forecasting.course import Course, first_followed_day, follow
from pnn_deap.forecasting.day_model import DayModel
from pnn_deap.forecasting.last_year import changes_are_seasons, far_excess, far_share
from pnn_deap.forecasting.odd_days import ODD, Level, softened
from pnn_deap.forecasting.recurring import YEAR
from pnn_deap.forecasting.series import MIN_HISTORY_DAYS, Series
from pnn_deap.forecasting.window import MEMORY_DAYS, past_steps

_CELLS = 1_000_000  # values of history that one batch of origins may hold in memory


class Rolling:
    """Forecasts of one series, from origins up to `last_origin`, each made from its past alone."""

    def __init__(self, model: DayModel, series: Series, last_origin: int) -> None:
        self._model, self._series, self._filled = model, series, series.filled
        self._course: Course | None = None
        if model.adaptation is None:
            return
        period, first = series.period, first_followed_day(model.layout, series)
        self._usual = model.adaptation.usual
        self._coefficients = Coefficients(model.adaptation, model.linear)
        self._course = follow(
            model.layout,
            series,
            lambda starts, past: model.day_ahead(series, starts, past, starts + period),
            self._usual,
            range(first, series.day_of(last_origin)),
            self._opening_level(min(series.first_day + (first - 1) * period, last_origin)),
            self._coefficients,
        )
        self._filled = self._course.filled

    def forecast(self, origins: Integers, ends: Integers) -> Floats:
        """Return a row of scaled forecasts from each origin to its end.

        The day that holds the origin is forecast from its start, then moved by the errors seen
        so far. Later days take the forecasts as their past.
        """
        series = self._series
        length, cuts = int((ends - origins).max()), first_unknown(series, origins)
        ends = np.minimum(ends, len(series.observed))
        batch = max(_CELLS // (MEMORY_DAYS * series.period + length), 1)
        parts = [slice(first, first + batch) for first in range(0, len(origins), batch)]
        return np.vstack([self._roll(cuts[p], origins[p], ends[p], length) for p in parts])

    def gains(self, origins: Integers) -> Floats:
        """Return how many times its fitted size the series is at each origin."""
        return self._level(first_unknown(self._series, origins))[0][:, 0]

    def _opening_level(self, step: int) -> Level:
        """A history may start at another level than the fit ended on. Its first week shows it."""
        series, adaptation = self._series, self._model.adaptation
        first = max(step - 7 * series.period, series.first_value)
        week = slice(first, first + 7 * series.period)
        known = ~np.isnan(series.observed[week])
        if series.profile is None or adaptation is None or not known.any():
            return Level()
        observed, expected = series.observed[week][known], series.profile[week][known]
        if abs(np.median(observed - expected)) <= adaptation.reach:
            return Level()
        return Level().moved(observed, expected, self._model.layout.scale)

    def _level(self, steps: Integers) -> Floats:
        """Return the gains and the offsets, each as a column."""
        if self._course is None:
            return np.tile(Level(), (len(steps), 1)).T[..., None]
        return self._course.levels[self._series.day_of(steps)].T[..., None]

    def _roll(self, cuts: Integers, origins: Integers, ends: Integers, length: int) -> Floats:
        """Return `length` steps from each origin. The target is known only before its cut."""
        series, period = self._series, self._series.period
        starts = series.first_day + period * series.day_of(cuts)
        n_days = np.ceil((ends - starts) / period).astype(np.int64)
        gain, offset = self._level(starts)
        past = self._filled[past_steps(starts, period)]
        # Origins within one day share that day's forecast, so it is made once.
        _, one, each = np.unique(starts, return_index=True, return_inverse=True)
        today = self._day(starts[one], past[one], ends[one], starts[one])[each]
        steps = starts[:, None] + np.arange(period)
        seen = np.where(steps < cuts[:, None], series.observed.take(steps, mode="clip"), np.nan)
        days = np.full((len(origins), n_days.max() + math.ceil(length / period), period), np.nan)
        believed, lasting = self._believed((seen - offset) / gain - today, starts)
        days[:, 0] = today + self._carried(believed)
        latest = today + self._carried(lasting)  # today, as the days after it see it
        for day in range(1, n_days.max()):
            shut = series.first_seen[steps % (7 * period)] >= cuts[:, None]
            past = np.hstack([past[:, period:], _held(latest, shut, past[:, -1])])
            steps, going = steps + period, n_days > day
            days[going, day] = self._day(steps[going, 0], past[going], ends[going], starts[going])
            latest = days[:, day]
        self._lean_on_last_year(days, starts, n_days)
        wanted = (origins - starts)[:, None] + np.arange(length)
        return gain * np.take_along_axis(days.reshape(len(origins), -1), wanted, axis=1) + offset

    def _day(self, starts: Integers, past: Floats, ends: Integers, known_to: Integers) -> Floats:
        """Return the days that begin at `starts`, by the model as it had adapted at `known_to`."""
        forecast, terms = self._model.day_ahead(self._series, starts, past, ends)
        if self._course is None:
            return forecast
        origins = self._series.day_of(known_to)
        moved = self._coefficients.effect(terms, self._course.states[origins])
        return (
            forecast + moved + self._course.recurring.expected(self._series.day_of(starts), origins)
        )

    def _lean_on_last_year(self, days: Floats, starts: Integers, n_days: Integers) -> None:
        """Move the later of each origin's `days`, in place, towards the profile and last year."""
        series, period = self._series, self._series.period
        if self._course is None or series.profile is None or not self._model.layout.has_a_year:
            return
        for row in np.flatnonzero(far_share(n_days - 1)):
            start, count = starts[row], n_days[row]
            days_back = min((start - series.first_value) // period, 2 * YEAR)
            past = slice(start - period * days_back, start)
            today, level = int(series.day_of(start)), Level()
            seen = self._filled[past].reshape(-1, period)
            unjoined = self._course.at_own_levels(series, past, today)
            changed = np.ptp(self._course.levels[max(today - YEAR, 0) : today + 1], axis=0).any()
            if changed and changes_are_seasons(unjoined, seen):
                seen, level = unjoined, Level(*self._course.levels[today])
            excess, shares = far_excess(seen - series.profile[past].reshape(-1, period), count)
            profile = series.profile[start : start + count * period].reshape(count, period)
            far = level.remove(profile + excess)
            days[row, :count] += shares[:, None] * (far - days[row, :count])

    def _believed(self, errors: Floats, starts: Integers) -> tuple[Floats, Floats]:
        """Return today's errors so far as they bear on the rest of today, and on later days.

        An odd error moves the rest of today only if the step before it was odd in the same way.
        """
        if self._course is None:
            return errors, errors
        limit = ODD * self._usual * self._course.surprises[self._series.day_of(starts), None]
        directions = np.where(np.abs(errors) > limit, np.sign(errors), 0)
        again = directions == np.pad(directions, ((0, 0), (1, 0)))[:, :-1]
        lasting = softened(errors, limit)
        return np.where(again, errors, lasting), lasting

    def _carried(self, errors: Floats) -> Floats:
        """Replace each NaN by the error to expect, given those before it."""
        carry = self._model.carry
        order = len(carry)
        errors = np.pad(errors, ((0, 0), (order, 0)))
        for step in range(order, errors.shape[1]):
            expected = (errors[:, step - order : step] * carry[::-1]).sum(axis=1)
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
    earliest = np.minimum(origins, series.first_value + MIN_HISTORY_DAYS * series.period)
    return np.maximum(cuts, np.maximum(origins - 7 * series.period, earliest))
