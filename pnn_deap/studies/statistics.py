"""The estimates and tests of a study, on plain arrays. Lower values are better throughout."""

import math
from typing import NamedTuple

import numpy as np
from scipy import stats

from pnn_deap.checks import Floats

CONFIDENCE = 0.95
LEVEL = 0.05  # the chance of calling any two equal methods different
_RESAMPLES = 2000
_MOST_FOR_EXACT = 50  # pairs; with more, the normal approximation is as good


class Estimate(NamedTuple):
    """A value with its confidence interval. What cannot be estimated is NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


class Difference(NamedTuple):
    """How the first of two methods fares against the second, seed by seed."""

    wins: int
    ties: int
    losses: int
    effect: float  # Vargha and Delaney's A: the chance that a run of the first beats the other's
    rank_biserial: (
        float  # the test's own direction: 1 if the first always wins, -1 if it never does
    )
    p: float


def median(values: Floats) -> Estimate:
    """The interval lies between order statistics, so it assumes no distribution; it needs six."""
    values = values[~np.isnan(values)]
    if not values.size:
        return Estimate()
    interval = stats.quantile_test(values).confidence_interval(CONFIDENCE)
    return Estimate(float(np.median(values)), float(interval.low), float(interval.high))


def share(successes: np.ndarray) -> Estimate:
    """The share of successes, with Wilson's interval."""
    test = stats.binomtest(int(successes.sum()), len(successes))
    interval = test.proportion_ci(CONFIDENCE, method="wilson")
    return Estimate(float(test.statistic), float(interval.low), float(interval.high))


def expected_running_time(costs: Floats, solved: np.ndarray) -> Estimate:
    """The cost of all runs for each success: what restarting until one succeeds would cost.

    Source: Hansen et al. (2021), COCO. The interval is a percentile bootstrap over runs.
    """
    if np.isnan(costs).any():
        return Estimate()
    if not solved.any():
        return Estimate(math.inf)
    value = float(costs.sum() / solved.sum())
    if len(costs) < 2:
        return Estimate(value)
    # The reciprocal stays finite where a resample holds no success.
    rates = stats.bootstrap(
        (solved.astype(float), np.maximum(costs, np.finfo(float).eps)),
        lambda solved, costs, axis: solved.sum(axis) / costs.sum(axis),
        paired=True,
        n_resamples=_RESAMPLES,
        confidence_level=CONFIDENCE,
        method="percentile",
        rng=0,
    ).confidence_interval
    low, high = (1 / float(rate) if rate else math.inf for rate in (rates.high, rates.low))
    return Estimate(value, low, high)


def standings(first: Floats, then: Floats) -> Floats:
    """Rank runs by one array, and those that are infinite in it by another of the same shape."""
    keys = np.column_stack([first.ravel(), np.where(np.isinf(first), then, 0).ravel()])
    order = np.unique(keys, axis=0, return_inverse=True)[1]
    return stats.rankdata(order).reshape(first.shape)


def difference(first: Floats, second: Floats) -> Difference:
    """Wilcoxon's signed-rank test on runs that are paired by seed."""
    if not (np.isfinite(first).all() and np.isfinite(second).all()):
        # A failure has no distance from the other runs, but it has a rank.
        first, second = stats.rankdata([first, second]).reshape(2, -1)
    gaps = (second - first)[first != second]
    # Where gaps tie, the exact distribution errs towards caution; SciPy's own choice is then slow.
    method = "exact" if len(gaps) <= _MOST_FOR_EXACT else "asymptotic"
    p = float(stats.wilcoxon(gaps, method=method).pvalue) if len(gaps) > 1 else 1.0
    beaten = stats.mannwhitneyu(second, first, method="asymptotic").statistic
    wins, losses = int((gaps > 0).sum()), int((gaps < 0).sum())
    ranks = stats.rankdata(np.abs(gaps))
    direction = float(np.sign(gaps) @ ranks / ranks.sum()) if len(gaps) else 0.0
    effect = float(beaten) / len(first) ** 2
    return Difference(wins, len(first) - len(gaps), losses, effect, direction, p)


def holm(p: Floats) -> Floats:
    """Adjust p-values for their number, by Holm's (1979) step-down rule, which SciPy lacks."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def seeds_needed(tests: int) -> int:
    """The fewest seeds at which winning every one of them passes Holm's correction."""
    return math.floor(math.log2(2 * tests / LEVEL)) + 1


def friedman(ranks: Floats) -> float:
    """The p-value for all methods ranking alike, from (problems, methods) ranks; or NaN."""
    problems, methods = ranks.shape
    if problems < 2 or methods < 3 or not np.ptp(ranks, axis=1).any():
        return math.nan
    return float(stats.friedmanchisquare(*ranks.T).pvalue)
