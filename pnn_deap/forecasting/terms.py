"""The candidate inputs for one day, from the four weeks before it.

Stored models name their terms, so a term's meaning never changes once it is released.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.forecasting.columns import Quantity
from pnn_deap.forecasting.days import WEEKDAYS
from pnn_deap.forecasting.series import Layout, Series
from pnn_deap.forecasting.timeline import DAY

MEMORY_DAYS = 28
_AGES = np.arange(MEMORY_DAYS + 1)
_BENDS = ("", " when low", " when high", " when very high")
_Term = tuple[str, Any]  # values that broadcast to (days, steps of the day)


class Terms(NamedTuple):
    names: list[str]
    values: Floats  # (days, steps of the day, terms)
    base: Floats  # (days, steps of the day): the past week's mean, which the terms correct
    n_general: int  # the terms after these come from the known columns

    def pick(self, names: tuple[str, ...] | list[str]) -> Floats:
        places = {name: place for place, name in enumerate(self.names)}
        return self.values[..., [places[name] for name in names]]


def past_steps(starts: Integers, period: int) -> Integers:
    """Return the (days, steps) remembered at each start. The first week stands in for earlier."""
    return _inside(starts[:, None] + np.arange(-MEMORY_DAYS * period, 0), period)


def build_terms(
    layout: Layout, series: Series, starts: Integers, past: Floats, ends: Integers
) -> Terms:
    """Return the terms of the days that begin at `starts`.

    The target is read from `past` alone, which holds its values at `past_steps`. Known columns
    are read up to `ends`.
    """
    days = _Days(layout, series, starts, past)
    general = dict([*days.load_terms(), *days.calendar_terms()])
    known = dict([*days.flag_terms(), *days.quantity_terms(ends)])
    values = np.empty((len(general) + len(known), *days.base.shape))
    for row, term in zip(values, [*general.values(), *known.values()]):
        row[:] = term
    return Terms([*general, *known], np.moveaxis(values, 0, -1), days.base, len(general))


def term_names(layout: Layout) -> list[str]:
    """Return the names of all the candidates, by building them for a blank series."""
    period, start = layout.period, np.array([7 * layout.period])
    series = Series.blank(period, len(layout.flags), len(layout.quantities), 8 * period)
    return build_terms(layout, series, start, np.zeros((1, MEMORY_DAYS * period)), start).names


def _inside(steps: Integers, period: int) -> Integers:
    return np.where(steps < 0, steps % (7 * period), steps)


def _week(history: np.ndarray, first: int = 1) -> Floats:
    return history[first : first + 7].mean(axis=0)


def _mean(day: Floats) -> Floats:
    return day.mean(axis=1, keepdims=True)


def _bends(values: Floats, knots: tuple[float, float, float]) -> list[Floats]:
    distances = knots[0] - values, values - knots[1], values - knots[2]
    return [values, *(np.logaddexp(0, 4 * distance) / 4 for distance in distances)]


class _Days:
    """A history here is (age in days, days, steps of the day). Age 0 is the day to forecast."""

    def __init__(self, layout: Layout, series: Series, starts: Integers, past: Floats) -> None:
        self.layout, self.series = layout, series
        # What drifts with the season cannot be told from chance in a few weeks.
        self.slow_terms = layout.n_days >= 180
        period = self.period = series.period
        self.now = starts[:, None] + np.arange(period)
        self.steps = _inside(self.now - period * _AGES[:, None, None], period)
        days = past.reshape(len(starts), MEMORY_DAYS, period).swapaxes(0, 1)
        self.load = np.concatenate([np.full((1, *self.now.shape), np.nan), days[::-1]])
        self.base = _week(self.load)
        self.weekday, self.holiday = series.weekday[self.steps], series.holiday[self.steps]
        self.weekend = np.isin(self.weekday, layout.rest.weekend)
        self.rest = self.weekend | self.holiday
        self.kind = np.where(self.holiday, layout.rest.weekend[0], self.weekday)

    def _likeness(self, age: int) -> Floats:
        """Weights on the 21 days before `age`: recent days of its own kind count most."""
        earlier, gap = slice(age + 1, age + 22), _AGES[1:22, None, None]
        restful = np.exp(-gap / 10) * (0.3 + (self.kind[earlier] == self.kind[age]))
        weights = np.where(self.rest[age], restful, np.exp(-gap / 4))
        weights = weights * (self.rest[earlier] == self.rest[age]) + 1e-9
        return weights / weights.sum(axis=0)

    @cached_property
    def _weights(self) -> list[Floats]:
        return [self._likeness(age) for age in (0, 1)]

    def like(self, history: Floats, age: int = 0) -> Floats:
        return np.einsum("adp,adp->dp", self._weights[age], history[age + 1 : age + 22])

    def load_terms(self) -> Iterator[_Term]:
        load, base, rest = self.load, self.base, self.rest
        yesterday, like = load[1] - base, self.like(load) - base
        surprise = load[1] - self.like(load, 1)
        if self.slow_terms:
            yield "level of the past week", _mean(base)
        yield "1 day before", yesterday
        yield "1 day before, both working days", yesterday * ~(rest[0] | rest[1])
        yield "2 days before", load[2] - base
        yield "7 days before", load[7] - base
        yield "this weekday in 3 weeks", sum(load[k] - _week(load, k + 1) for k in (7, 14, 21)) / 3
        yield "similar days", like
        yield "similar days, on a rest day", like * rest[0]
        yield "yesterday's surprise", surprise
        daytime = surprise[:, self.period * 7 // 24 : self.period * 19 // 24 + 1]
        # An unflagged holiday says little about the next day.
        yield "yesterday's shortfall", np.minimum(_mean(daytime) + 0.025, 0)
        if self.period == 1:
            return
        hour = max(self.period // 24, 1)
        latest = yesterday[:, -1:]
        yield "yesterday's mean", _mean(yesterday)
        yield "mean of similar days", _mean(like)
        yield "yesterday's mean surprise", _mean(surprise)
        for name, part in zip(("first", "second", "third"), np.array_split(surprise, 4, axis=1)):
            if part.size:
                yield f"surprise in yesterday's {name} quarter", _mean(part)
        rises = load[:-1] - load[1:, :, -1:]
        yield "latest value, moved as on similar days", load[1, :, -1:] + self.like(rises) - base
        yield "latest value", latest
        yield "latest value, on a rest day", latest * rest[0]
        yield "latest surprise", surprise[:, -1:]
        yield "latest value 7 days before", (load[8] - base)[:, -1:]
        yield "latest change", latest - yesterday[:, -2:-1]
        yield "change in 6 hours", latest - _mean(yesterday[:, -6 * hour : -1])
        if self.slow_terms:
            yield "usual latest value", base[:, -1:] - _mean(base)
            yield "usual latest change", base[:, -1:] - base[:, -2:-1]

    def calendar_terms(self) -> Iterator[_Term]:
        series, rest, weekend = self.series, self.rest, self.weekend
        for day, name in enumerate(WEEKDAYS):
            yield name, self.kind[0] == day
        yield "rest day", rest[0]
        yield "after a rest day", rest[1]
        if self.layout.rest.holiday_flags:
            day_off = self.holiday & ~weekend
            before_weekend = weekend[6] & ~rest[0]  # tomorrow has the weekday of 6 days ago
            yield "holiday", day_off[0]
            yield "holiday at the weekend", self.holiday[0] & weekend[0]
            yield "holiday after the weekend", day_off[0] & weekend[1]
            yield "holiday 1 day before", day_off[1]
            yield "holiday 2 days before", day_off[2]
            yield "holiday 7 days before", day_off[7]
            yield "holidays in the past week", _week(day_off)
            yield "bridge to the weekend", day_off[1] & before_weekend
            yield "after a weekend holiday", self.holiday[1] & weekend[1] & ~rest[0]
            eve = series.eve[self.now] & ~rest[0] & ~before_weekend
            yield "eve of a yearly holiday", eve
            yield "bridge from the weekend", eve & weekend[1]
        if self.layout.offset is not None and self.slow_terms:
            yield "clocks changed", series.shift[self.now]
            yield "clocks changed, on a rest day", series.shift[self.now] * rest[0]
            yield "clocks changed, after a rest day", series.shift[self.now] * rest[1]
        if self.layout.n_days > 350:
            angle = 2 * np.pi * series.wall[self.now] / (365.2425 * DAY)
            yield "spring, on a rest day", np.sin(angle) * rest[0]
            yield "winter, on a rest day", np.cos(angle) * rest[0]
            date = series.date[self.steps[:8]]
            year_end = ((date >= 1224) | (date <= 102)) & ~rest[:8]
            yield "year's end", year_end[0]
            yield "year's end 1 day before", year_end[1]
            yield "year's end in the past week", _week(year_end)
            yield "24 or 31 December", np.isin(date[0], (1224, 1231))
            yield "24 or 31 December, a working day", np.isin(date[0], (1224, 1231)) & ~rest[0]
            yield "25 December or 1 January", np.isin(date[0], (1225, 101))
            yield "26 to 30 December", (date[0] >= 1226) & (date[0] <= 1230) & ~rest[0]
            easter = series.easter[self.steps[:8]]
            yield "Maundy Thursday", (easter[0] == -3) & ~rest[0]
            yield "Good Friday", easter[0] == -2
            yield "Easter weekend", np.isin(easter[0], (-1, 0))
            yield "Easter Monday", (easter[0] == 1) & ~rest[0]
            yield "Tuesday after Easter", easter[0] == 2
            yield "Easter in the past week", _week(np.isin(easter, (-3, 1)) & ~rest[:8])

    def flag_terms(self) -> Iterator[_Term]:
        for index, (flag, values) in enumerate(zip(self.layout.flags, self.series.flags)):
            if index not in self.layout.rest.holiday_flags:
                yield from self._echoes(flag.title, values[self.steps])

    def quantity_terms(self, ends: Integers) -> Iterator[_Term]:
        first = self.steps.min()
        span, steps = slice(first, self.steps.max() + 1), self.steps[:22] - first
        seen = np.where(self.now < ends[:, None], self.now, self.now - self.period)
        for quantity, (given, fast, slow) in zip(self.layout.quantities, self.series.quantities):
            name, knots = quantity.name, quantity.knots
            histories = [curve[steps] for curve in _bends(fast[span], knots)]
            for bend, history in zip(_BENDS, histories):
                yield from self._echoes(name + bend, history)
            if self.slow_terms:  # a warm day lowers the load in winter, and raises it in summer
                history, week = histories[0], _week(histories[0])
                yield f"{name}: now, times the past week", (history[0] - week) * week
                yield f"{name}: 1 day before, times the past week", (history[1] - week) * week
            if self.period > 1:
                yield f"{name}: rise", given[self.now] - fast[self.now]
                for bend, curve in zip(_BENDS[:3], _bends(slow[span], knots)):
                    history = curve[steps[:8]]
                    yield f"{name}{bend}: smoothed", history[0] - _week(history)
                    yield f"{name}{bend}: smoothed, 1 day before", history[1] - _week(history)
            if self.layout.looks_ahead:
                yield from self._ahead(quantity, given[seen], given[self.steps[:8]], histories)

    def _ahead(
        self, quantity: Quantity, today: Floats, given: Floats, histories: list[Floats]
    ) -> Iterator[_Term]:
        """Terms that read a column later in the day than the step that they serve."""
        name, week = quantity.name, _week(given)
        for bend, curve, history in zip(_BENDS, _bends(today, quantity.knots), histories):
            yield f"{name}{bend}: mean of the day", _mean(curve - _week(history))
        later = np.minimum(np.arange(self.period) + max(self.period // 12, 1), self.period - 1)
        yield f"{name}: change in the next 2 hours", (today - week)[:, later] - (today - week)
        yield f"{name}: daily change, times the day's mean", (today - given[1]) * _mean(today)

    def _echoes(self, name: str, history: Floats) -> Iterator[_Term]:
        """A column now, and on the days that the load terms read: its effect is in those too."""
        week = _week(history)
        yield f"{name}: now", history[0] - week
        yield f"{name}: 1 day before", history[1] - week
        if self.slow_terms:
            yield f"{name}: past week", week
        yield f"{name}: similar days", self.like(history) - week
        if self.period > 1:
            yield f"{name}: latest", (history[1] - week)[:, -1:]
