"""Far ahead, yesterday says little, and the same weeks of last year say more."""

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.forecasting.recurring import YEAR

_NEAR_DAYS = 2  # these are the day model's alone
_FADING_DAYS = 14  # after them, its share falls by a factor of e in this many days
_OWN_DAY, _PRIOR_DAYS = 0.3, 30  # the weight of last year's own day, and what that guess is worth
_GROWTH_DAYS = 182  # growth since last year is the mean over this many
_ALIKE_DAYS = 10  # days this close have much the same weather, so they count as one
_SAME_LEVEL = 0.1  # of the scaled target
_COMPARED_DAYS = YEAR + 28  # from this many, a change of level can be told from a season


def far_share(days_ahead: Integers) -> Floats:
    """Return the least weight of last year against the day model. The first day ahead is 0."""
    return 1 - np.exp(-np.maximum(days_ahead + 1 - _NEAR_DAYS, 0) / _FADING_DAYS)


def changes_are_seasons(seen: Floats, joined: Floats) -> bool:
    """Return whether last year's changes of level should be expected again.

    They should if they have led back to where the series was a year ago. `seen` holds the
    (days, steps) as they were, and `joined` the same without their changes of level.
    """
    if len(seen) < _COMPARED_DAYS:
        return False
    as_seen, as_joined = (
        np.abs((days[-3:] - days[-3 - YEAR : -YEAR]).mean(axis=1)).mean() for days in (seen, joined)
    )
    return bool(as_seen < max(2 * as_joined, _SAME_LEVEL))


def far_excess(excess: Floats, n_days: int) -> tuple[Floats, Floats]:
    """Return the excess over the profile to expect after these (days, steps), and its weights.

    It is last year's on the same weekday, mixed with the median of the three weeks around that,
    as far as the history has shown each to recur. Without a year, it is the last four weeks'.
    """
    count, shares = len(excess), far_share(np.arange(n_days))
    expected = np.tile(excess[-28:].mean(axis=0), (n_days, 1))
    if count + n_days <= YEAR:
        return expected, shares
    weight, growth = _OWN_DAY, 0.0
    if count > YEAR:
        both = np.arange(max(YEAR, count - YEAR), count)
        own, around = _a_year_before(excess, both)
        growth = _growth((excess[both] - around).mean(axis=1))
        detail, recurred = own - around, excess[both] - around - growth
        measured = np.clip(np.sum(detail * recurred) / (np.sum(detail**2) + 1e-12), 0, 1)
        weight += (measured - weight) * len(both) / (len(both) + _PRIOR_DAYS)
        if count >= _COMPARED_DAYS:
            missed = np.mean((recurred - weight * detail).mean(axis=1) ** 2)
            shares = np.maximum(shares, _earned_shares(excess.mean(axis=1), missed, n_days))
    days = np.arange(max(count, YEAR), count + n_days)
    own, around = _a_year_before(excess, days)
    expected[days - count] = weight * own + (1 - weight) * around + growth
    return expected, shares


def _a_year_before(excess: Floats, days: Integers) -> tuple[Floats, Floats]:
    """Return the excess on each day's twin, and the median of the twin and the weeks beside it."""
    twins = days - YEAR - 7 * (days - YEAR >= len(excess))
    around = [twins - 7 * (twins >= 7), twins, twins + 7 * (twins + 7 < len(excess))]
    return excess[twins], np.median(excess[around], axis=0)


def _growth(changes: Floats) -> float:
    """Return the mean change since last year, shrunk by as much as chance could explain."""
    changes = changes[-_GROWTH_DAYS:]
    mean = changes.mean()
    variance = changes.var() if len(changes) >= 2 * _ALIKE_DAYS else _SAME_LEVEL**2
    return float(mean**3 / (mean**2 + variance / max(len(changes) / _ALIKE_DAYS, 1) + 1e-12))


def _earned_shares(levels: Floats, missed: float, n_days: int) -> Floats:
    """Give last year more weight at each lead where it missed by far less than the past would."""
    leads = range(1, n_days + 1)
    drifts = np.array([np.mean((levels[lead:] - levels[:-lead]) ** 2) for lead in leads])
    return (1 - 2 * missed / (drifts + 1e-12)) * (np.arange(n_days) >= _NEAR_DAYS)
