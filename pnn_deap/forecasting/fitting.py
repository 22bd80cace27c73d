"""Fits the day model and its intervals to a series."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.forecasting.adaptation import Adaptation
from pnn_deap.forecasting.cleaning import fitted_days
from pnn_deap.forecasting.correction import Evolver, evolve_correction, input_names
from pnn_deap.forecasting.day_model import DayModel, fit_carry, with_profile
from pnn_deap.forecasting.days import WEEKDAYS
from pnn_deap.forecasting.intervals import Intervals
from pnn_deap.forecasting.layout import SeriesLayout
from pnn_deap.forecasting.linear import LinearFit, LinearPart, blended
from pnn_deap.forecasting.load_terms import PROFILE_CHANGE
from pnn_deap.forecasting.odd_days import yardstick
from pnn_deap.forecasting.rolling import Rolling
from pnn_deap.forecasting.series import Series
from pnn_deap.forecasting.terms import Terms, profile_terms
from pnn_deap.running.result import Result

_FOLDS = 5
_WAVES = 12  # the most that a term may have
_COLUMN_WAVES = 400  # shared by the terms of all known columns
_EXCESS_SHARE = 0.3  # of the forecast; the rest is the direct model's
_CALIBRATION_DAYS = 1500  # about so many days are forecast, to measure the errors at each lead
_LEAST_REACH = 0.15  # a few weeks do not show how far the level wanders by itself


class _TwoModels:
    """Two regressions whose errors differ, so that their weighted mean beats each.

    The direct one reads the target's lags. The other takes the profile as given, and forecasts
    the excess over it. Both are linear in the terms, and so is their mean.
    """

    def __init__(self, terms: Terms, goal: Floats) -> None:
        groups = terms.groups
        names = groups["load"] + groups["calendar"] + groups["columns"]
        self.direct = _fit(terms, names, goal)
        recent = [name for name in groups["columns"] if name.endswith((": now", ": 1 day before"))]
        change = terms.pick([PROFILE_CHANGE])
        self._excess = _fit(terms, [*groups["excess"], *WEEKDAYS, *recent], goal - change[..., 0])
        self._profile = LinearPart(
            names=(PROFILE_CHANGE,),
            waves=np.ones(1, np.int64),
            coefficients=np.ones(1),
            intercepts=np.zeros(goal.shape[1]),
            lowest=np.array([2 * change.min()]),
            highest=np.array([2 * change.max()]),
        )

    def fitted(self, waves: Integers) -> LinearPart:
        return self._mean(self.direct.fitted(waves), self._excess.fitted(self._excess.waves))

    def fitted_on(self, days: np.ndarray) -> LinearPart:
        return self._mean(self.direct.fitted_on(days), self._excess.fitted_on(days))

    def precisions(self, names: tuple[str, ...]) -> Floats:
        known = self._excess.precisions() | self.direct.precisions()
        return np.array([known.get(name, 1.0) for name in names])

    def _mean(self, direct: LinearPart, excess: LinearPart) -> LinearPart:
        share = _EXCESS_SHARE
        return blended([(1 - share, direct), (share, excess), (share, self._profile)])


def fit_day_model(
    layout: SeriesLayout,
    series: Series,
    horizon: int,
    choose_waves: Callable[[LinearFit], Integers],
    evolver: Evolver,
    feedback: bool,
) -> tuple[DayModel, Intervals, Result]:
    """Return the model of a cleaned `series`, its intervals, and the search for its network."""
    profile = _fit_profile(layout, series)
    series = with_profile(series, layout, profile)
    starts, terms, goal = fitted_days(layout, series)
    models = _TwoModels(terms, goal)
    linear = models.fitted(choose_waves(models.direct))

    # Runs of up to four weeks are held out, because neighbouring days have similar errors.
    folds = _folds(len(starts), longest_run=28)[::-1]
    parts = [models.fitted_on(folds != fold) for fold in range(_FOLDS)]
    values, unseen = terms.pick(parts[0].names), np.empty_like(goal)
    for fold, part in enumerate(parts):
        unseen[folds == fold] = part.predict(values[folds == fold])
    values, errors = terms.pick(linear.names), goal - unseen
    effects = np.abs(linear.curves()).mean(axis=0) * values.std(axis=(0, 1))
    names = input_names(layout, terms, dict(zip(linear.names, effects)))
    # The network's held-out days are shorter runs, so that they come from every season.
    held_out = _folds(len(starts), longest_run=7) == _FOLDS - 1
    correction, result = evolve_correction(
        terms, names, unseen, errors, held_out, evolver, feedback
    )
    model = DayModel(layout, linear, correction, fit_carry(errors), profile)
    intervals = _intervals(model, parts, series, starts, folds, horizon)
    usual = yardstick(errors)
    excess = np.abs(terms.pick(["excess: past week"]).mean(axis=1)).max()
    reach = max(2 * float(excess), _LEAST_REACH)
    adaptation = Adaptation.learn(values, models.precisions(linear.names), usual, reach)
    return replace(model, adaptation=adaptation), intervals, result


def _folds(n_days: int, longest_run: int) -> Integers:
    """Return each day's fold. Runs of neighbouring days are dealt out to the folds in turn."""
    return np.arange(n_days) // min(longest_run, n_days // _FOLDS) % _FOLDS


def _fit_profile(layout: SeriesLayout, series: Series) -> LinearPart:
    period = series.period
    starts = np.arange(series.first_day, len(series.observed), period)
    terms = profile_terms(layout, series, starts)
    fit = _fit(terms, terms.names, series.observed[starts[:, None] + np.arange(period)])
    return fit.fitted(fit.waves)


def _fit(terms: Terms, names: list[str], goal: Floats) -> LinearFit:
    columns = set(names).intersection(terms.groups["columns"])
    shared = np.clip(_COLUMN_WAVES // max(len(columns), 1), 1, _WAVES if len(columns) < 9 else 6)
    waves = [shared if name in columns else _WAVES for name in names]
    return LinearFit(names, terms.pick(names), goal, np.minimum(waves, goal.shape[1]))


def _intervals(
    model: DayModel,
    parts: list[LinearPart],
    series: Series,
    starts: Integers,
    folds: Integers,
    horizon: int,
) -> Intervals:
    """Forecast from origins in each fold with the linear part that was fitted without it."""
    period, length = series.period, len(series.observed)
    origins = starts[:, None] + np.arange(0, period, horizon)
    days_to_forecast = len(starts) * math.ceil(horizon / period)
    stride = math.ceil(days_to_forecast / _CALIBRATION_DAYS)
    observed = np.append(series.observed, np.full(horizon, np.nan))
    errors, steps = [], []
    for fold, part in enumerate(parts):
        chosen = origins[folds == fold][::stride].ravel()
        chosen = chosen[chosen < length]
        steps.append(chosen[:, None] + np.arange(horizon))
        rolling = Rolling(replace(model, linear=part), series, length)
        errors.append(observed[steps[-1]] - rolling.forecast(chosen, chosen + horizon))
    steps_of_day = (np.vstack(steps) - series.first_day) % period
    return Intervals.learn(np.vstack(errors), steps_of_day, period, len(starts))
