"""Closures, strikes and promotions: large effects of a flag, which multiply an ordinary day.

They are taken out of the target before anything else is learned, so that they spoil no lags.
"""

import warnings
from dataclasses import dataclass

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.errors import InputError

_WEEKS_AROUND = (-4, -3, -2, -1, 1, 2, 3, 4)
_LARGE = 6  # times an ordinary step's median departure; the linear part learns smaller effects
_LEAST = np.log(1.2)  # it also learns any effect below 20%, however steady the series
_SHUT = 1e-6  # a smaller factor is a closure


@dataclass(frozen=True, eq=False)
class Event:
    flag: int  # its place in `SeriesLayout.flags`
    factors: Floats  # (steps of the day,), from midnight

    def __post_init__(self) -> None:
        if (self.factors < 0).any():
            raise InputError("an event's factors must not be negative")


def factors(events: tuple[Event, ...], flags: Floats, slots: Integers) -> Floats:
    """Return what the events multiply each step by. `slots` are the steps of the day."""
    product = np.ones(len(slots))
    for event in events:
        product *= np.where(flags[event.flag] > 0, event.factors[slots], 1)
    return product


def without(values: Floats, factor: Floats) -> Floats:
    """Return the values of ordinary days. A closure says nothing about those, so it is a gap."""
    return values / np.where(factor > 0, factor, np.nan)


def learn_events(
    values: Floats, flags: Floats, slots: Integers, period: int, rest_days: tuple[int, ...]
) -> tuple[Event, ...]:
    """Take out the largest effect, then the next. The `rest_days` flags count only as closures."""
    events: list[Event] = []
    left = set(range(len(flags))) if np.nanmin(values) >= 0 else set()
    while left:
        effects = {index: _effect(values, flags[index] > 0, slots, period) for index in left}
        large = {
            index: effect
            for index, effect in effects.items()
            if effect is not None and (index not in rest_days or (effect[1] == 0).any())
        }
        if not large:
            break
        index = max(large, key=lambda each: large[each][0])
        events.append(Event(index, large[index][1]))
        values = without(values, factors((events[-1],), flags, slots))
        left.remove(index)
    return tuple(events)


def _effect(
    values: Floats, flagged: np.ndarray, slots: Integers, period: int
) -> tuple[float, Floats] | None:
    """Return the size of a flag's effect, and its factors; or None if it is not large."""
    ordinary = np.pad(np.where(flagged, np.nan, values), 28 * period, constant_values=np.nan)
    steps = np.arange(len(values)) + 28 * period
    usual = _median(np.array([ordinary[steps + 7 * period * week] for week in _WEEKS_AROUND]))
    ratios = np.log(np.maximum(values / np.where(usual > 0, usual, np.nan), _SHUT / 2))
    marked = flagged & ~np.isnan(ratios)
    if not marked.any():
        return None
    # A flag may act on a few hours of its days, so each step of the day has its own factor.
    by_slot = np.array([_median(ratios[marked & (slots == slot)]) for slot in range(period)])
    size = float(np.nanquantile(np.abs(by_slot), 0.8))
    if not size > max(_LARGE * _median(np.abs(ratios[~flagged])), _LEAST):
        return None
    found = np.exp(np.where(np.isnan(by_slot), np.median(ratios[marked]), by_slot))
    return size, np.where(found < _SHUT, 0, found)


def _median(values: Floats) -> Floats:
    """Return the median down the first axis, which is NaN where no value is known."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanmedian(values, axis=0)
