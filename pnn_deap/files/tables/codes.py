"""Numbers such as -200 and 9999 that an instrument or a survey writes for a missing value."""

import math
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from pnn_deap.files.tables.cells import Source, source_of, style_of
from pnn_deap.files.tables.spelling import spell

# Runs of nines, the ends of machine integers and floats, and a few that are customary.
_CUSTOMARY = re.compile(
    r"-?9{2,}[0-9]?(\.9+)?|-(1|9|200|7{2,}|8{2,}|999\.25|3276[78])|32767|65535|-?[\d.]+e\+[23]\d"
)
_FAR = 3  # times the range of the other values


def missing_codes(column: pd.Series) -> tuple[float, ...]:
    """Return the numbers that `read_table` took for missing values in this column."""
    return style_of(column).codes


def stated_codes(frame: pd.DataFrame) -> list[float] | None:
    """Return the `missing` that `read_table` was given, or None if it looked for codes itself."""
    return source_of(frame).stated_codes


def blank_codes(frame: pd.DataFrame, source: Source, given: Collection[float] | None) -> None:
    """Empty the cells that hold the `given` codes, or else those found, and note each column."""
    if given is not None:
        source.stated_codes = [float(code) for code in given if math.isfinite(code)]
    floats = frame.select_dtypes("float")
    numeric = dict(zip(floats.columns, floats.to_numpy().T))
    found = {name: _find(each) if given is None else given for name, each in numeric.items()}
    # What stands apart in one column is a code in its neighbours too, however seldom it occurs.
    shared = {code for codes in found.values() for code in codes if code <= -99}
    for name, values in numeric.items():
        lowest = np.fmin.reduce(values)
        codes = {*found[name], *shared & {lowest}}
        if codes and (rows := np.isin(values, list(codes))).any():
            frame[name] = np.where(rows, np.nan, values)
            lines = ", ".join(map(str, frame.index[rows][:20])) + ", ..." * int(rows.sum() > 20)
            listed = " and ".join(map(spell, np.unique(values[rows]).tolist()))
            source.notes.append(
                f"column {name!r}: {listed} is read as missing in {rows.sum():,} of its cells "
                f"(lines {lines})" + ("; --missing none keeps it" if given is None else "")
            )
        source.styles[name].codes = tuple(sorted(map(float, codes)))


def _find(values: np.ndarray) -> list[float]:
    """Return a column's outermost values that look like codes and stand apart from the rest."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ends = (i for i in (0, 1, len(distinct) - 2, len(distinct) - 1) if 0 <= i < len(distinct))
    levels = {i: float(distinct[i]) for i in ends}
    suspects = {i for i in levels if _CUSTOMARY.fullmatch(spell(levels[i]))}
    if levels and levels[0] <= -99 and levels[0] % 1 == 0 and counts[0] > 2:
        suspects.add(0)
    if not suspects or len(rest := np.delete(distinct, list(suspects))) < 3:
        return []
    span = rest[-1] - rest[0]
    foot = rest[min(max(4, len(rest) // 10), len(rest) - 1)] - rest[0]  # of the lowest tenth
    prices = np.mean([spell(each).endswith("9") for each in rest[-20:].tolist()]) > 0.5
    codes = []
    for i in sorted(suspects):
        code = levels[i]
        gap = max(rest[0] - code, code - rest[-1])
        if not _CUSTOMARY.fullmatch(spell(code)):
            apart = gap > _FAR * span and len(rest) >= 10
        elif counts[i] == 1:
            apart = gap > _FAR * span and (code <= -99 or code > 999)
        elif code < 0:
            apart = code < rest[0] and gap > 2 * foot and (code <= -99 or rest[0] >= 0)
        else:
            apart = gap > span
        if apart and not (prices and code > 0):
            codes.append(code)
    return codes
