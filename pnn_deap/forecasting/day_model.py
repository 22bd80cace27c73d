"""A model of the next day."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pnn_deap.checks import Floats, Integers
from pnn_deap.forecasting.adaptation import Adaptation
from pnn_deap.forecasting.correction import Correction
from pnn_deap.forecasting.layout import SeriesLayout
from pnn_deap.forecasting.linear import LinearPart
from pnn_deap.forecasting.series import Series
from pnn_deap.forecasting.terms import build_terms, profile_terms

_STEPS_AT_A_TIME = 20_000


@dataclass(frozen=True, eq=False)
class DayModel:
    """Forecasters stored by 0.1.0 have no profile, and do not adapt."""

    layout: SeriesLayout
    linear: LinearPart
    correction: Correction | None
    carry: Floats  # within a day, an error is these multiples of the errors 1, 2, ... steps before
    profile: LinearPart | None = None
    adaptation: Adaptation | None = None

    def day_ahead(
        self, series: Series, starts: Integers, past: Floats, ends: Integers
    ) -> tuple[Floats, Floats]:
        """Return the fitted model's forecasts of these days, and its linear part's terms."""
        terms = build_terms(self.layout, series, starts, past, ends)
        values = terms.pick(self.linear.names)
        linear = self.linear.predict(values)
        correction = self.correction.predict(terms, linear) if self.correction else 0
        return terms.base + linear + correction, values


def with_profile(series: Series, layout: SeriesLayout, profile: LinearPart | None) -> Series:
    """Add what the calendar and the known columns alone say that each step should be."""
    if profile is None:
        return series
    period, length = series.period, len(series.wall)
    starts = np.arange(series.first_day, length - period + 1, period)
    days = [
        profile.predict(profile_terms(layout, series, some).pick(profile.names))
        for some in np.array_split(starts, length // _STEPS_AT_A_TIME + 1)
    ]
    expected = np.concatenate(days).ravel()
    # The steps before the first whole day take their values from a week later.
    opening = expected[7 * period - series.first_day : 7 * period]
    expected = np.append(opening, expected)
    return replace(series, profile=np.pad(expected, (0, length - len(expected)), "edge"))


def fit_carry(errors: Floats) -> Floats:
    """Fit an autoregression to the (days, steps of the day) errors."""
    order = min(3, errors.shape[1] - 1)
    padded = np.pad(errors, ((0, 0), (order, 0)))
    rows = sliding_window_view(padded, order + 1, axis=1).reshape(-1, order + 1)
    rows = rows[~np.isnan(rows).any(axis=1)]
    carry = np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0][::-1]
    growth = np.abs(np.roots([1, *-carry])).max(initial=0)
    return carry / max(growth, 1) ** np.arange(1, order + 1)  # an error must not grow by itself
