"""Finds a table's time, and joins it into one column where it is spread over several."""

import re
from typing import Any

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats
from pnn_deap.errors import InputError
from pnn_deap.files.tables import (
    column_kind,
    find_columns,
    locate,
    match_name,
    to_numbers,
    to_text,
    to_times,
)
from pnn_deap.forecasting.time_text import plain_clocks, plain_times
from pnn_deap.forecasting.timeline import DAY
from pnn_deap.forecasting.zones import check_zone

_DATE_PARTS = (("year", "yr", "yyyy"), ("month", "mo", "mon", "mm"), ("day", "dy", "dd"))
_NUMBERED = re.compile(r"period|interval|slot|block|^(sp|ptu|isp)$", re.IGNORECASE)
_HOURS = re.compile(r"hour|time|^(hr|he|hh)(?![a-z])|hora|heure|stunde|zeit", re.IGNORECASE)
_MINUTES = re.compile(r"^min(ute)?s?$", re.IGNORECASE)
_REPEATED = 0.4  # with two or more rows for each time, at least half of the rows are repeats
_STEPS = (60, 30, 15, 10, 5)  # the lengths of numbered periods, in minutes
_CHANGE_AT = 120  # without a zone, clocks are taken to change at this minute of the day
_CHANGE_MONTHS = (3, 4, 9, 10)  # in which clocks go forward, north or south of the equator


def find_time(table: pd.DataFrame, target: Any) -> list[Any]:
    """Return the columns that hold the time: a stamp, or a date and the time of day."""
    table = table.drop(columns=[target])
    dates = [name for name in table.columns if column_kind(plain_times(table[name])) == "date"]
    dates = [name for name in dates if not _is_clock(table[name])]
    if len(dates) == 2:
        first, second = (to_times(plain_times(table[name])).local for name in dates)
        lengths = pd.Series(second - first).dropna()
        if (lengths == lengths.median()).mean() > 0.99 and lengths.median() > pd.Timedelta(0):
            dates = dates[:1]  # the start and the end of each period
    parts = [_first_named(table, names) for names in _DATE_PARTS]
    if len(dates) != 1 and (dates or None in parts):
        found = ", ".join(repr(str(name)) for name in dates) or "none"
        raise InputError(f"name the column of times with --time (columns of dates: {found})")
    columns = dates or parts
    days = _dates(table, columns).dropna()
    if (days != days.normalize()).any() or days.duplicated().mean() < _REPEATED:
        return columns
    # While many rows still share a time, add a finer column: the hour, and then the minute.
    for patterns in (_HOURS, _NUMBERED), (_MINUTES, _NUMBERED):
        if table.duplicated(columns).mean() > _REPEATED:
            others = table.columns.drop(columns)
            named = [name for each in patterns for name in others if each.search(str(name))]
            columns = columns + (named or [name for name in others if _is_clock(table[name])])[:1]
    return columns


def with_time(
    table: pd.DataFrame, time: Any, zone: str | None = None, step: int | None = None
) -> tuple[pd.DataFrame, Any]:
    """Return the table with its times in one column, and that column's label.

    `time` is a column, a list of them, or their names with commas between. `step` is the length
    of a numbered period, for a table too short to show it.
    """
    columns = find_columns(table, time if isinstance(time, list | tuple) else [time])
    if len(columns) == 1:
        return table, columns[0]
    in_parts = len(columns) > 2 and _holds_years(table[columns[0]])
    date, clock = (columns[:3], columns[3:]) if in_parts else (columns[:1], columns[1:])
    if len(clock) > 2:
        raise InputError(
            f"the time is {time!r}; name a date, or a year, month and day, "
            "and then the hour or period, and the minute"
        )
    times = _dates(table, date)
    if clock:
        times = _at_clock(times, [table[name] for name in clock], zone, step)
    name = ",".join(map(str, columns))
    return table.drop(columns=columns).assign(**{name: times}), name


def _first_named(table: pd.DataFrame, names: tuple[str, ...]) -> Any:
    labels = (match_name(table.columns, name) for name in names)
    return next((label for label in labels if label is not None), None)


def _is_clock(column: pd.Series) -> bool:
    """01.00.00 is a time of day, since no date has a month 00."""
    text = to_text(column.dropna().head(300))
    dotted = text.str.fullmatch(r"\d\d?\.\d\d\.\d\d").all() and text.str.contains(r"\.00\.").any()
    return bool(dotted or text.str.match(r"\d\d?:\d\d").all())


def _holds_years(column: pd.Series) -> bool:
    return column_kind(column) == "number" and np.nanmax(to_numbers(column).values) < 3000


def _dates(table: pd.DataFrame, columns: list[Any]) -> pd.DatetimeIndex:
    if len(columns) == 1:
        return to_times(plain_times(table[columns[0]])).local
    year, month, day = (to_text(table[name]).str.removesuffix(".0") for name in columns)
    by_number = column_kind(table[columns[1]]) == "number"
    text = year + "-" + month + "-" + day if by_number else day + " " + month + " " + year
    return to_times(text.rename(",".join(map(str, columns)))).local


def _at_clock(
    dates: pd.DatetimeIndex, clock: list[pd.Series], zone: str | None, step: int | None
) -> pd.DatetimeIndex:
    """Add an hour, a time of day or a numbered period to each date, and then any minutes."""
    numbers = to_numbers(plain_clocks(clock[0])).values
    whole = not np.nansum(numbers % 1)
    last = pd.Series(numbers).groupby(dates).transform("max").to_numpy()
    usual_last, from_one = np.nanmedian(last), np.nanmin(numbers) >= 1
    if whole and usual_last >= 1000 and np.nanmax(numbers % 100) < 60:  # 1330 for 13:30
        return dates + _span(60 * (numbers // 100) + numbers % 100)
    if whole and len(clock) == 1 and (usual_last > 25 or _NUMBERED.search(str(clock[0].name))):
        step = step or min(_STEPS, key=lambda size: abs(DAY / size - usual_last))
        _refuse_outside(clock[0], numbers, (DAY + 60) // step, f"a period of {step} minutes")
        return _numbered(dates, step * (numbers - from_one), step * (last + 1 - from_one), zone)
    _refuse_outside(clock[0], numbers, 25, "an hour")
    fractions = np.round(numbers % 1, 6)
    if (fractions == 0.3).any() and np.nanmax(fractions) < 0.6:  # 13.30 for 13:30
        return dates + _span(60 * (numbers // 1) + 100 * fractions)
    minutes = 60 * numbers
    if whole and from_one and usual_last >= 24:  # hours ending, which may run to 23 or 25
        start = _numbered(dates, minutes - 60, 60 * last, None)
        minutes = ((start - dates) / pd.Timedelta("1min")).to_numpy() + 60
    if len(clock) == 2:
        parts = to_numbers(clock[1]).values
        _refuse_outside(clock[1], parts, 60, "a minute")
        if np.nanmin(parts) == 1 and np.nanmax(parts) <= 12:  # numbered parts of the hour
            parts = (parts - 1) * (step or 60 / np.nanmax(parts)) - 60 * from_one
        minutes = minutes + parts
    return dates + _span(minutes)


def _numbered(
    dates: pd.DatetimeIndex, elapsed: Floats, day_length: Floats, zone: str | None
) -> pd.DatetimeIndex:
    """Return the start of periods that are counted from midnight, also when the clocks change."""
    if zone is not None:
        summer = np.ones(len(dates), bool)
        midnights = dates.tz_localize(check_zone(zone), summer, nonexistent="shift_forward")
        return midnights + _span(elapsed)
    may_change = (dates.day_of_week == 6) & dates.month.isin(_CHANGE_MONTHS)
    forward = (day_length == DAY - 60) & may_change & (elapsed >= _CHANGE_AT)
    back = (day_length == DAY + 60) & (elapsed >= _CHANGE_AT)
    return dates + _span(elapsed + 60 * forward - 60 * back)


def _span(minutes: Floats) -> pd.TimedeltaIndex:
    return pd.to_timedelta(np.round(minutes), "min")


def _refuse_outside(column: pd.Series, numbers: Floats, most: int, what: str) -> None:
    if (outside := (numbers < 0) | (numbers > most)).any():
        row = int(outside.argmax())
        raise InputError(f"{locate(column, row)}: {numbers[row]:g} is not {what}")
