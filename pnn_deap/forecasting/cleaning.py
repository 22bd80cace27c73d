"""Prepares the rows to fit, with a rough first model: odd days are set aside, and levels joined."""

from dataclasses import dataclass, replace

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.errors import InputError
from pnn_deap.forecasting.column_terms import bends
from pnn_deap.forecasting.course import Course, first_followed_day, follow
from pnn_deap.forecasting.day_model import DayModel
from pnn_deap.forecasting.layout import SeriesLayout
from pnn_deap.forecasting.linear import LinearFit
from pnn_deap.forecasting.odd_days import Level, yardstick
from pnn_deap.forecasting.series import MIN_HISTORY_DAYS, Series
from pnn_deap.forecasting.target import fill_from_past, is_wild
from pnn_deap.forecasting.terms import Terms, build_terms
from pnn_deap.forecasting.timeline import spell
from pnn_deap.forecasting.window import past_steps

FEWEST_DAYS = 10
_MOST_IN_DETAIL = 3  # numeric columns that get every term; the others get five
_ROUGH_WAVES, _ROUGH_COEFFICIENTS = 4, 600
_WILD_IN_UNITS = 10  # times the target's mean size


@dataclass(frozen=True)
class SetAside:
    """What the fit did not take at face value."""

    not_positive: int = 0  # values, in a series that is modelled in logarithms
    odd: int = 0  # values that were far from their forecast
    odd_dates: tuple[str, ...] = ()
    changes: tuple[tuple[str, float], ...] = ()  # each new level's date, and its ratio to the last


def fitted_days(layout: SeriesLayout, series: Series) -> tuple[Integers, Terms, Floats]:
    """Return the first step of each day to learn from, its terms, and what they must explain."""
    period = series.period
    starts = np.arange(series.first_day + MIN_HISTORY_DAYS * period, len(series.observed), period)
    actual = series.observed[starts[:, None] + np.arange(period)]
    usable = ~np.isnan(actual).all(axis=1)
    starts, actual = starts[usable], actual[usable]
    if len(starts) < FEWEST_DAYS:
        raise InputError(f"only {len(starts)} days after the first week have a usable target")
    past = series.filled[past_steps(starts, period)]
    terms = build_terms(layout, series, starts, past, starts + period)
    return starts, terms, actual - terms.base


def with_columns_ranked(layout: SeriesLayout, series: Series) -> SeriesLayout:
    """Give every term only to the few columns whose daily changes best explain the target's."""
    if len(layout.quantities) <= _MOST_IN_DETAIL:
        return layout
    period, length = series.period, len(series.observed)
    changes = series.observed[period:] - series.observed[:-period]
    known = ~np.isnan(changes)
    weekly = np.arange(len(changes))[known] % (7 * period)
    changes = changes[known]
    # What every week does is no column's doing, so its mean is taken out.
    changes -= (np.bincount(weekly, changes) / np.maximum(np.bincount(weekly), 1))[weekly]
    changes = np.clip(changes, *np.quantile(changes, [0.01, 0.99]))
    views = []
    for quantity, (_, fast, *_) in zip(layout.quantities, series.quantities):
        curves = np.column_stack(bends(fast[:length], quantity.knots))
        views.append((curves[period:] - curves[:-period])[known])
    chosen: list[int] = []
    for _ in range(_MOST_IN_DETAIL):  # each in turn, so that twins do not crowd out another
        left = [changes - view @ np.linalg.lstsq(view, changes)[0] for view in views]
        best = int(np.argmin([rest @ rest for rest in left]))
        if chosen and left[best] @ left[best] > 0.99 * changes @ changes:
            break
        chosen.append(best)
        changes = left[best]
    ranked = (replace(each, in_detail=i in chosen) for i, each in enumerate(layout.quantities))
    return replace(layout, quantities=tuple(ranked))


def cleaned(layout: SeriesLayout, series: Series) -> tuple[Series, SetAside]:
    """Return the series as if it had always been at its last level, with odd values softened."""
    period, length = series.period, len(series.observed)
    unfitted = replace(layout, last_time=None)
    days = range(first_followed_day(unfitted, series), series.day_of(length))

    def followed(learned_from: Series) -> Course:
        model, usual = _rough_model(layout, learned_from)

        def day_ahead(starts: Integers, past: Floats) -> tuple[Floats, Floats]:
            return model.day_ahead(series, starts, past, starts + period)

        return follow(unfitted, series, day_ahead, usual, days, Level())

    course = followed(series)
    if np.ptp(course.levels, axis=0).any():  # the change misled the model that measured it
        course = followed(_with_target(series, course.cleaned[:length]))
    observed = Level(*course.levels[days.stop]).apply(course.cleaned[:length])
    # The first week has no forecasts, so it is judged backwards, by the fortnight after it.
    opening = slice(series.first_day + days.start * period)
    wild = _unexplained(layout, series, slice(length - 1, None, -1))
    odd = course.odd[:length].copy()
    odd[opening] = wild[::-1][opening]
    observed[opening][odd[opening]] = np.nan

    def date(step: int) -> str:
        return spell(series.wall[step])[:10]

    def size(day: int) -> float:
        typical = np.nanmean(course.cleaned, keepdims=True)
        return float(layout.scale.back(Level(*course.levels[day]).apply(typical))[0])

    moved = np.flatnonzero(np.diff(course.levels[: days.stop + 1], axis=0).any(axis=1)).tolist()
    changes = tuple(
        (date(series.first_day + day * period), size(day + 1) / (size(day) or 1)) for day in moved
    )
    dates = tuple(dict.fromkeys(date(step) for step in np.flatnonzero(odd).tolist()))
    return _with_target(series, observed), SetAside(
        odd=int(odd.sum()), odd_dates=dates, changes=changes
    )


def _rough_model(layout: SeriesLayout, series: Series) -> tuple[DayModel, Floats]:
    """Return a quick model, fitted without the wildest values, and its usual error."""
    wild = _unexplained(layout, series, slice(len(series.observed)))
    _, terms, goal = fitted_days(
        layout, _with_target(series, np.where(wild, np.nan, series.observed))
    )
    names = [name for name in terms.names if name not in terms.groups["nodes"]]
    waves = np.clip(_ROUGH_COEFFICIENTS // len(names), 1, min(_ROUGH_WAVES, series.period))
    fit = LinearFit(names, terms.pick(names), goal, np.full(len(names), waves))
    linear = fit.fitted(fit.waves)
    errors = goal - linear.predict(terms.pick(linear.names))
    usual = yardstick(fit.optimism * errors)
    return DayModel(layout, linear, None, np.zeros(0)), usual


def _unexplained(layout: SeriesLayout, series: Series, order: slice) -> np.ndarray:
    """Mark the values that are wild for the fortnight before them, while no known column is."""
    least = np.log(2.5) if layout.scale.log else _WILD_IN_UNITS
    wild = is_wild(series.observed[order], layout.period, least)
    if wild.any():
        for values in (*series.quantities[:, 0], *series.flags):
            wild &= ~is_wild(values[order], layout.period, 0.5)
    return wild


def _with_target(series: Series, observed: Floats) -> Series:
    filled = fill_from_past(np.append(observed, np.zeros(series.period)), series.period)
    return replace(series, observed=observed, filled=filled)
