"""The scale on which the target is modelled, and what stands in for its missing values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats, number

_DROPOUTS = 0.05  # a larger share of zeros is how the series behaves, not a meter's fault


@dataclass(frozen=True)
class TargetScale:
    """Logarithms for a series that stays well above zero; otherwise its own units, rescaled."""

    log: bool
    unit: float
    non_negative: bool
    drops_wild: bool = True  # as in 0.1.0, which had no better way to find odd values

    def __post_init__(self) -> None:
        number("unit", self.unit, 1e-300)

    @classmethod
    def learn(cls, values: Floats) -> "TargetScale":
        values = values[~np.isnan(values)]
        positive = values[values > 0]
        if len(positive) >= (1 - _DROPOUTS) * len(values):
            low, middle = np.quantile(positive, [0.01, 0.5])
            if low > 0.15 * middle:
                return cls(True, float(middle), True, False)
        return cls(False, float(np.abs(values).mean()) or 1.0, bool(values.min() >= 0), False)

    def forward(self, values: Floats, period: int) -> Floats:
        """In logarithms, a value is missing if it is zero or less."""
        if not self.log:
            return values / self.unit
        logs = np.log(np.where(values > 0, values, np.nan) / self.unit)
        if self.drops_wild:
            logs[is_wild(logs, period, np.log(2.5))] = np.nan
        return logs

    def back(self, scaled: Floats) -> Floats:
        if self.log:
            return self.unit * np.exp(np.minimum(scaled, 100))
        return self.unit * (np.maximum(scaled, 0) if self.non_negative else scaled)


def is_wild(values: Floats, period: int, least: float) -> np.ndarray:
    """Mark the values far outside the range of the fortnight before, and by at least `least`."""
    before = pd.Series(values).rolling(14 * period, min_periods=3 * period, closed="left")
    low, high = before.quantile(0.05).to_numpy(), before.quantile(0.95).to_numpy()
    margin = np.maximum(1.5 * (high - low), least)
    return (values < low - margin) | (values > high + margin)


def first_seen(values: Floats, period: int) -> Floats:
    """Return, for each step of the week, the first step with a value there; or infinity."""
    first, known = np.full(7 * period, np.inf), np.flatnonzero(~np.isnan(values))
    np.minimum.at(first, known % (7 * period), known)
    return first


def fill_from_past(values: Floats, period: int) -> Floats:
    """Fill each gap with the week before, shifted to meet the last value.

    A time of the week that has never had a value, as when a shop is shut, keeps the last one.
    Nothing later is read, but for a gap at the very start, which copies the first week.
    """
    first, week = int(np.isnan(values).argmin()), 7 * period
    values = values[first:]
    filled = np.empty_like(values)
    refill(filled, values, first_seen(values, period), slice(0, len(values)))
    return np.append(filled.take(np.arange(-first, 0) % week, mode="clip"), filled)


def refill(filled: Floats, values: Floats, opened: Floats, span: slice) -> None:
    """Fill one `span` in place, as `fill_from_past` does. `opened` is the values' `first_seen`."""
    week, period = len(opened), len(opened) // 7
    filled[span], fading = values[span], 0.5 ** (1 / period)
    for t in (span.start + np.flatnonzero(np.isnan(values[span]))).tolist():
        lag = week if t > week else period
        if t > lag and (t < week or opened[t % week] < t):
            filled[t] = filled[t - lag] + fading * (filled[t - 1] - filled[t - 1 - lag])
        else:
            filled[t] = filled[t - 1]
