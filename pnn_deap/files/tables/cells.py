"""A column's cells as they were written: tidied, counted, and named in messages."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from pnn_deap.errors import InputError
from pnn_deap.files.tables.spelling import NO_VALUE, clean, is_missing, spell

Decimal = Literal[".", ","]


@dataclass
class Style:
    """How a typed column was written."""

    decimal: Decimal | None = None
    unit: str = ""
    day_first: bool | None = None
    proven: bool = True  # False if its own cells allow another reading
    spellings: dict[Any, Any] = field(default_factory=dict)  # the text of each value
    codes: tuple[float, ...] = ()  # numbers that stood for a missing value


@dataclass(eq=False)
class Source:
    """What the file showed beyond its values. It travels in `frame.attrs`."""

    notes: list[str] = field(default_factory=list)
    styles: dict[Any, Style] = field(default_factory=dict)
    stated_codes: list[float] | None = None  # for a missing value, if the user named them

    def __deepcopy__(self, memo: object) -> "Source":
        return self  # pandas copies attrs at every step


def source_of(data: pd.DataFrame | pd.Series) -> Source:
    source = data.attrs.get("source")
    return source if isinstance(source, Source) else Source()


def style_of(column: pd.Series) -> Style:
    return source_of(column).styles.get(column.name, Style())


def locate(column: pd.Series, position: int) -> str:
    """Return "line 7, column 'x'" for a message about the cell at a position from 0."""
    line = column.index.name == "line"
    place = f"line {column.index[position]}" if line else f"row {position + 1}"
    return place if column.name is None else f"{place}, column {str(column.name)!r}"


def to_text(column: pd.Series) -> pd.Series:
    """Return a column's cells as the user spelled them, whatever its type; NaN where empty."""
    spellings = style_of(column).spellings
    codes, distinct = pd.factorize(column)
    texts = [spell(clean(spellings.get(cell, cell))) for cell in distinct.tolist()]
    kept = np.array([np.nan if NO_VALUE.fullmatch(t) else t for t in [*texts, ""]], object)
    return pd.Series(kept[codes], index=column.index, name=column.name)


class Cells:
    """A column as its distinct cells, so that each is parsed once."""

    def __init__(self, column: pd.Series) -> None:
        self.column = column
        codes, distinct = pd.factorize(column)
        self.distinct = [clean(cell) for cell in distinct.tolist()] + [""]
        self.codes = np.where(codes < 0, len(distinct), codes)
        self.counts = np.bincount(self.codes, minlength=len(self.distinct))
        self.present = np.array([not is_missing(cell) for cell in self.distinct])

    def refuse(self, bad: np.ndarray, problem: str) -> None:
        """Raise at the first row that is not missing and whose distinct cell is in `bad`."""
        rows = np.flatnonzero((bad & self.present)[self.codes])
        if rows.size:
            cell = spell(self.distinct[self.codes[rows[0]]])[:60]
            more = f" ({rows.size:,} such cells)" if rows.size > 1 else ""
            raise InputError(f"{locate(self.column, int(rows[0]))}: {cell!r} {problem}{more}")
