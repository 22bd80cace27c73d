"""The columns that are known ahead, as numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats, whole_number
from pnn_deap.errors import InputError
from pnn_deap.files.features.cells import flag, level_key
from pnn_deap.files.tables import column_kind, match_name, missing_codes, to_numbers, to_text

MAX_COLUMNS = 64
_MOST_LABELS = 12
_RECURS = 3  # times that a label must come to get a flag of its own
_WILD = 10  # times the ordinary range


@dataclass(frozen=True)
class Quantity:
    """A number such as the temperature. Its effect may bend at the knots."""

    name: str
    mean: float
    spread: float
    knots: tuple[float, float, float]  # in spreads from the mean
    limits: tuple[float, float]  # a value beyond them, such as -999, is missing
    in_detail: bool = True  # it gets bends and smoothings, and not only its lags
    codes: tuple[float, ...] = ()  # that the fitted file used for a missing value

    def __post_init__(self) -> None:
        if not self.spread > 0:
            raise InputError(f"the spread of {self.name!r} must be positive")

    def read(self, frame: pd.DataFrame) -> Floats:
        values = to_numbers(column_of(frame, self.name)).values
        wild = (values < self.limits[0]) | (values > self.limits[1]) | np.isin(values, self.codes)
        return (np.where(wild, np.nan, values) - self.mean) / self.spread


@dataclass(frozen=True)
class Flag:
    """1 where a column holds the `label` or, if `inverted`, any other."""

    name: str
    label: str
    inverted: bool
    blank_is_no: bool  # otherwise an empty cell is missing

    @property
    def title(self) -> str:
        if self.inverted and self.label == "0":
            return self.name
        return f"{self.name} {'is not' if self.inverted else 'is'} {self.label}"

    def read(self, frame: pd.DataFrame) -> Floats:
        labels = _labels(column_of(frame, self.name), self.blank_is_no)
        return np.where(labels.isna(), np.nan, (labels == _spelled(self.label)) != self.inverted)


def column_of(frame: pd.DataFrame, name: str) -> pd.Series:
    label = match_name(frame.columns, name)
    if label is None:
        raise InputError(f"the table lacks the column {name!r}, which the forecaster needs")
    return frame[label]


def learn_columns(frame: pd.DataFrame, names: list[Any]) -> tuple[list[Quantity], list[Flag]]:
    """Decide how to read each column. Dates, counters, free text and constants give nothing.

    The rows must be in order of time.
    """
    quantities, flags = [], []
    for name in names:
        column = column_of(frame, str(name))
        kind = column_kind(column)
        if kind == "number" and column.nunique() > 2:
            quantities += _quantities(str(name), column)
        elif kind != "date":
            flags += _flags(str(name), column)
    whole_number("the number of known columns", len(quantities) + len(flags), 0, MAX_COLUMNS)
    return quantities, flags


def _quantities(name: str, column: pd.Series) -> list[Quantity]:
    values = pd.Series(to_numbers(column).values).dropna()
    # A row number only counts the time. A price that rises now and then is no such counter.
    steps = np.diff(values)
    if values.nunique() < 2:
        return []
    if np.median(steps) and np.isclose(steps, np.median(steps)).mean() > 0.99:
        return []
    low, high = values.quantile([0.02, 0.98])
    if low == high:
        low, high = values.min(), values.max()
    limits = float(low - _WILD * (high - low)), float(high + _WILD * (high - low))
    values = values[values.between(*limits)]
    mean, spread = float(values.mean()), float(values.std())
    first, second, third = (values.quantile([0.25, 0.6, 0.88]) - mean) / spread
    return [
        Quantity(name, mean, spread, (first, second, third), limits, codes=missing_codes(column))
    ]


def mostly_blank(column: pd.Series) -> bool:
    """Such a column marks some rows, as with the names of holidays, and is blank on the rest."""
    return bool(column.isna().mean() > 0.5)


def _labels(column: pd.Series, blank_is_no: bool) -> pd.Series:
    """Return the cells as text, with one spelling for every way to write yes, and no."""
    text = to_text(column)
    labels = text.map({label: _spelled(label) for label in text.dropna().unique()}).astype(object)
    return labels.fillna("0") if blank_is_no else labels


def _spelled(label: str) -> str:
    truth = False if label.casefold() == "none" else flag(label.replace(",", "."))
    return level_key(label) if truth is None else str(int(truth))


def _flags(name: str, column: pd.Series) -> list[Flag]:
    blank_is_no = mostly_blank(column) or column.nunique() == 1
    labels = _labels(column, blank_is_no)
    shares = labels.value_counts(normalize=True).sort_index()
    usual, *others = shares.sort_values(ascending=False, kind="stable").index
    # A few weeks may hold no holiday, and the next one is still a day off.
    if not others and not (usual == "0" and names_holidays(name)):
        return []
    # Holidays' names, and other labels that hardly recur, all mean the same: not a usual day.
    runs = labels[labels != labels.shift()].value_counts()
    alike = names_holidays(name) or len(shares) > _MOST_LABELS or runs[others].median() < _RECURS
    if len(others) <= 1 or (shares[usual] > 0.8 and alike):
        return [Flag(name, usual, True, blank_is_no)]
    if len(shares) > _MOST_LABELS:
        return []
    return [Flag(name, label, False, blank_is_no) for label in others]


def names_holidays(name: str) -> bool:
    return "holiday" in name.casefold()


def fill_known(values: Floats, period: int, length: int) -> Floats:
    """Return `length` values: gaps of up to 3 hours bridged, and others from the day before."""
    if not np.isnan(values).any() and len(values) >= period >= length - len(values):
        return np.append(values, values[-period:])[:length]
    series = pd.Series(values).reindex(range(length))
    missing = series.isna()
    short = missing.groupby((~missing).cumsum()).transform("sum") <= max(period // 8, 1)
    series = series.mask(short, series.interpolate(limit_area="inside"))
    return series.groupby(series.index % period).ffill().bfill().ffill().fillna(0.0).to_numpy()
