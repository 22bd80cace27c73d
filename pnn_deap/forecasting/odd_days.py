"""Tells an odd day from a lasting change, by whether it happens again.

A value far from its forecast is set aside: later days see nearly the forecast in its place. If
the next day is off in the same way, the series has moved to a new level.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.forecasting.linear import usual_error
from pnn_deap.forecasting.target import TargetScale

# These three are multiples of the usual error.
ODD = 9.0  # a value this far off is odd
_ODD_DAY = 5.5  # so is one this far off, if its whole day is too
_OFF = 3.5  # two days running that are this far off make a change of level

_SMALLEST_ERROR = 1e-3  # of the scaled target; the usual error is taken to be at least this
_EXPLAINS = 0.5  # a new level must leave less than this share of the error
_RETURN_DAYS = 21  # for this long, one day is enough to return to the level before
_FARTHEST = 50  # a larger ratio between levels is a start or a stop, which no factor describes
_DAYS_TO_TELL = 60  # in fewer, a few odd days are already one in twenty
_RECENT = 0.07  # the weight of each day in the size of recent errors


class Level(NamedTuple):
    """The series is `gain` times the one that was fitted, plus `offset`."""

    gain: float = 1.0
    offset: float = 0.0

    def remove(self, values: Floats) -> Floats:
        return (values - self.offset) / self.gain

    def apply(self, values: Floats) -> Floats:
        return self.gain * values + self.offset

    def moved(self, observed: Floats, forecast: Floats, scale: TargetScale) -> "Level":
        """Return the level at which the `forecast`, made for the fitted level, fits."""
        if scale.non_negative and not scale.log and forecast.sum() > 0:
            ratio = float(observed.sum() / forecast.sum())
            if 1 / _FARTHEST < ratio < _FARTHEST:
                return Level(ratio, 0.0)
        return Level(self.gain, float(np.median(observed - self.gain * forecast)))


def yardstick(errors: Floats) -> Floats:
    """Return the usual size of these (days, steps of the day) errors, at each step of the day.

    What happens on one day in twenty is not odd, so it is larger for a series that comes in bursts.
    """
    usual = np.maximum(usual_error(errors), _SMALLEST_ERROR)
    if len(errors) < _DAYS_TO_TELL:
        return usual
    return usual * max(float(np.nanquantile(np.abs(errors) / usual, 0.95)) / _OFF, 1)


def softened(errors: Floats, limit: Floats) -> Floats:
    """Return errors that fall back towards zero the further they are past the `limit`."""
    return errors / np.maximum(np.abs(errors) / limit, 1) ** 2


class OddDays:
    """Judges each day in turn against its forecast."""

    def __init__(self, scale: TargetScale, usual: Floats, level: Level) -> None:
        self.level, self.surprise = level, 1.0
        self._scale, self._usual, self._size = scale, usual, 1.0
        self._before, self._days_since_change = level, _RETURN_DAYS
        self._directions = deque([np.zeros(len(usual))] * 7, maxlen=7)
        self._suspects = np.empty((2, 0))  # yesterday's values that were off, and their forecasts

    def judge(self, observed: Floats, forecast: Floats) -> tuple[Floats, np.ndarray]:
        """Return the day's values at the fitted level, as later days see them; and the odd ones."""
        known, usual = ~np.isnan(observed), self.surprise * self._usual
        if not known.any():
            self._directions.append(np.zeros(len(usual)))
            return observed, known
        self._days_since_change += 1
        errors = self.level.remove(observed) - forecast
        if np.abs(errors[known]).sum() > _OFF * usual[known].sum():
            self._consider_change(np.array([observed, forecast])[:, known])
        values = self.level.remove(observed)
        errors = values - forecast
        directions = np.where(np.abs(errors) > _OFF * usual, np.sign(errors), 0)
        # What also happened yesterday, or on this day last week, is a new habit.
        again = (directions == self._directions[-1]) | (directions == self._directions[0])
        odd_day = np.abs(errors[known]).sum() > _ODD_DAY * usual[known].sum()
        limit = usual * (_ODD_DAY if odd_day else ODD)
        odd = (np.abs(errors) > limit) & ~again
        self._directions.append(directions)
        self._suspects = np.array([observed, forecast])[:, directions != 0]
        kept = np.where(odd, softened(errors, limit), errors)
        size = np.minimum(np.abs(kept), limit)[known].sum() / self._usual[known].sum()
        self._size += _RECENT * (float(size) - self._size)
        self.surprise = max(self._size, 1.0)
        return np.where(odd, forecast + kept, values), odd

    def _consider_change(self, today: Floats) -> None:
        def explains(level: Level, pairs: Floats) -> bool:
            old, new = (np.abs(pairs[0] - at.apply(pairs[1])).sum() for at in (self.level, level))
            return bool(new < _EXPLAINS * old)

        if self._days_since_change < _RETURN_DAYS and explains(self._before, today):
            self.level, self._days_since_change = self._before, _RETURN_DAYS
            return
        observed, forecast = np.hstack([self._suspects, today])
        level = self.level.moved(observed, forecast, self._scale)
        if explains(level, today) and explains(level, self._suspects):
            self._before, self.level, self._days_since_change = self.level, level, 0
