"""Prediction intervals, from cross-validated errors."""

from dataclasses import dataclass

import numpy as np

from pnn_deap.checks import Floats, Integers, expect_shape, number

_SHARES = np.linspace(0, 1, 201)


@dataclass(frozen=True, eq=False)
class Intervals:
    """An error is a draw from `quantiles`, times sizes for its lead and its time of day."""

    by_lead: Floats
    by_step: Floats
    quantiles: Floats

    def __post_init__(self) -> None:
        expect_shape("quantiles", self.quantiles, _SHARES.shape)

    @classmethod
    def learn(cls, errors: Floats, steps: Integers, period: int, n_days: int) -> "Intervals":
        """`errors` and their `steps` of the day are (origins, leads)."""
        known = ~np.isnan(errors)
        leads = np.broadcast_to(np.arange(errors.shape[1]), errors.shape)[known]
        left, sizes = errors[known], []
        for groups, count in (leads, errors.shape[1]), (steps[known], period):
            # One average error is added to each group, so that none is empty or of size zero.
            totals = np.bincount(groups, np.abs(left), count) + np.abs(left).mean() + 1e-12
            sizes.append(totals / (np.bincount(groups, minlength=count) + 1))
            left = left / sizes[-1][groups]
        # The days to come differ from the past more than its folds do from each other. The
        # allowance was set by the coverage on national loads, with eight weeks and with a year.
        allowance = 1 + 16 / n_days
        return cls(sizes[0], sizes[1], allowance * np.quantile(left, _SHARES))

    def margins(self, leads: Integers, steps: Integers, level: float) -> tuple[Floats, Floats]:
        """Return what to add to a forecast for the lower and for the upper end."""
        tail = (1 - check_level(level)) / 2
        low, high = np.interp([tail, 1 - tail], _SHARES, self.quantiles)
        size = self.by_lead[np.minimum(leads, len(self.by_lead) - 1)] * self.by_step[steps]
        return min(low, 0) * size, max(high, 0) * size


def check_level(level: float) -> float:
    return number("level", level, 0.5, 0.99)
