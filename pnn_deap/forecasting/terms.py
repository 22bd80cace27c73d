"""The terms: the candidate inputs for one day, from the four weeks before it.

The *profile* is a regression of the target on the calendar and the known columns alone, and the
*excess* is the target less the profile. An *echo* is a column or a holiday on an earlier day,
which lets the model take its effect out of that day's target.

Stored models name their terms, so a term's meaning never changes once it is released.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.forecasting.calendar_terms import calendar_terms
from pnn_deap.forecasting.column_terms import column_terms, present_terms
from pnn_deap.forecasting.layout import SeriesLayout
from pnn_deap.forecasting.load_terms import excess_terms, load_terms
from pnn_deap.forecasting.series import Series
from pnn_deap.forecasting.window import MEMORY_DAYS, Term, Window

_ECHOES = ("past week", "days before")  # the endings of the calendar's echoes


class Terms(NamedTuple):
    names: list[str]
    values: Floats  # (days, steps of the day, terms)
    base: Floats  # (days, steps of the day): the past week's mean, which the terms correct
    groups: dict[str, list[str]]  # the names, by their source

    def pick(self, names: Iterable[str]) -> Floats:
        places = {name: place for place, name in enumerate(self.names)}
        return self.values[..., [places[name] for name in names]]


def build_terms(
    layout: SeriesLayout, series: Series, starts: Integers, past: Floats, ends: Integers
) -> Terms:
    """Return the terms of the days that begin at `starts`.

    The target is read from `past` alone, which holds its values at `past_steps`. Known columns
    are read up to `ends`.
    """
    days = Window(layout, series, starts, past)
    return _stacked(
        days,
        load=load_terms(days),
        calendar=calendar_terms(days),
        columns=column_terms(days, ends),
        excess=() if series.profile is None else excess_terms(days, series.profile),
        nodes=_node_terms(days),
    )


def profile_terms(layout: SeriesLayout, series: Series, starts: Integers) -> Terms:
    """Return the terms that need no past target: the calendar's and the known columns'."""
    days = Window(layout, series, starts, np.zeros((len(starts), MEMORY_DAYS * series.period)))
    calendar = [term for term in calendar_terms(days) if not term[0].endswith(_ECHOES)]
    if days.yearly_terms:
        calendar += days.seasons.items()
    return _stacked(days, calendar=calendar, columns=present_terms(days))


def blank_terms(layout: SeriesLayout, with_profile: bool) -> tuple[Terms, Terms]:
    """Return a day's terms and the profile's for a blank series, which gives their names."""
    period, start = layout.period, np.array([7 * layout.period])
    series = Series.blank(period, len(layout.flags), len(layout.quantities), with_profile)
    past = np.zeros((1, MEMORY_DAYS * period))
    return build_terms(layout, series, start, past, start), profile_terms(layout, series, start)


def _node_terms(days: Window) -> Iterator[Term]:
    """Plain values for the network, so that a node of two inputs can be temperature by hour."""
    yield "time of day", (np.arange(days.period) + 0.5) / days.period
    if days.yearly_terms:
        yield from days.seasons.items()
    for quantity, (_, fast, *_) in zip(days.layout.quantities, days.series.quantities):
        if quantity.in_detail:
            yield f"{quantity.name}: value", fast[days.now]


def _stacked(days: Window, **sources: Iterable[Term]) -> Terms:
    groups = {group: dict(terms) for group, terms in sources.items()}
    terms = {name: term for group in groups.values() for name, term in group.items()}
    values = np.empty((len(terms), *days.base.shape))
    for row, term in zip(values, terms.values()):
        row[:] = term
    names = {group: list(each) for group, each in groups.items()}
    return Terms(list(terms), np.moveaxis(values, 0, -1), days.base, names)
