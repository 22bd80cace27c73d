"""Finds the row of names, and the first row of data, among a table's first rows."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from pnn_deap.errors import InputError
from pnn_deap.files.tables.dates import is_date
from pnn_deap.files.tables.spelling import clean, is_missing, is_number, parse_number, spell

HEAD_ROWS = 300  # the header is looked for in these
MAX_COLUMNS = 10_000
_SAMPLE_CELLS = 30_000  # enough to tell which columns hold values
_GLANCED_ROWS = 5

Row = list[Any]


@dataclass
class Header:
    """Where a table starts, and what lies above it."""

    names: Row  # empty without a header
    width: int
    start: int  # the position of the first row of data
    above: list[Row]  # titles, names and units, which each block of the file may repeat
    rows: list[Row]  # the first rows below it
    valued: set[int]  # the columns of numbers or dates
    notes: list[str]


def is_value(cell: Any) -> bool:
    return is_number(cell) or is_date(cell)


def is_word(cell: Any) -> bool:
    return not is_missing(cell) and not is_value(cell)


def filled(row: Row) -> Row:
    return [cell for cell in row if cell != ""]


def left_out(line: Any, row: Row) -> str:
    return f"line {line} is not data: {' '.join(map(spell, filled(row)))[:50]!r}"


def count_varying(rows: list[Row]) -> int:
    """Return a lower bound on the columns that hold different numbers, from a few of the rows."""
    widest = max(map(len, rows), default=0)
    _check_columns(widest)
    sample = [row for row in rows if len(row) == widest][-_GLANCED_ROWS:]
    readings = np.array([[parse_number(clean(cell))[:2] for cell in row] for row in sample])
    if not readings.size:
        return 0
    varies = np.fmax.reduce(readings) > np.fmin.reduce(readings)  # by either decimal mark
    return int(varies.any(axis=1).sum())


def _check_columns(width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{width:,} columns is past the limit of {MAX_COLUMNS:,}; remove some")


def find_header(head: list[tuple[int, Row]], line: int | None, notes: list[str]) -> Header:
    """Return the header of rows with their lines. `line` is the user's choice, with 0 for none."""
    lines, sizes = [line for line, _ in head], [len(row) for _, row in head]
    _check_columns(width := max(sizes, default=0))
    rows = [[clean(cell) for cell in row] + [""] * (width - len(row)) for _, row in head]
    used = [i for i, row in enumerate(rows) if any(cell != "" for cell in row)]
    if not used:
        raise InputError("there are no rows of data")
    enough = max(5, _SAMPLE_CELLS // width)
    bare = [i for i in used if not str(rows[i][0]).startswith("#")]
    late = bare[len(bare) // 2 :] if len(bare) > 1 else used[len(used) // 2 :]
    late = late[-min(enough, 30) :]
    n_filled = int(np.median([len(filled(rows[i])) for i in late]) + 0.5)
    columns = zip(*(rows[i] for i in late if 2 * len(filled(rows[i])) >= n_filled))
    valued = {
        j
        for j, cells in enumerate(columns)
        if 2 * sum(map(is_value, cells)) >= max(1, len(cells) - sum(map(is_missing, cells)))
    }
    usual = int(np.median([sizes[i] for i in late]) + 0.5)
    if line is None:
        at = _names_row(rows, used, valued, n_filled, [max(0, size - usual) for size in sizes])
    elif line == 0 or line in lines:
        at = lines.index(line) if line else None
    else:
        raise InputError(f"header is {line}; pass a line from 1 to {lines[-1]}, or 0 for none")
    start = 0 if at is None else at + 1
    for i in used[:-1]:
        if i >= start and line != 0:
            if not (_is_title(rows[i], valued) if at is None else _is_units(rows, i, valued)):
                break
            start = i + 1
    notes += [left_out(lines[i], rows[i]) for i in used if i < start and i != at]
    notes += ["there is no header: columns are named by number"] * (at is None)
    names = [] if at is None else rows[at][: sizes[at]]
    data = [rows[i] for i in used if i >= start][:enough]
    labelled = 0 not in valued or all(spell(row[0]).isdecimal() for row in data)
    if names and labelled and all(len(filled(row)) == len(names) + 1 for row in data):
        names.insert(0, "")  # R writes no name above its row names
    above = [rows[i] for i in used if i < start]
    width = len(names) or usual
    return Header(names, width, start, above, data, {j for j in valued if j < width}, notes)


def _names_row(
    rows: list[Row], used: list[int], valued: set[int], n_filled: int, spare: list[int]
) -> int | None:
    """Return the position of the names, or None. `spare` is each row's cells beyond the usual."""
    full = [
        i for i in used if len(filled(rows[i])) > n_filled / 2 or rows[i][0] == "" != rows[i][-1]
    ]
    full = full or used
    if not valued:  # among words alone, names are those that do not come again
        top, below = rows[full[0]], rows[full[0] + 1 :]
        recur = [any(row[j] == cell and row != top for row in below) for j, cell in enumerate(top)]
        return None if np.mean(recur) > 0.5 else full[0]

    def is_heading(i: int) -> bool:
        cells = [spell(rows[i][j]).removeprefix("#") for j in sorted(valued)]
        n_words, values = sum(map(is_word, cells)), [cell for cell in cells if is_value(cell)]
        if n_words >= max(1, len(values)) or (spare[i] and n_words):
            return True
        # Names can be numbers: 0, 1, 2, or years, or wavelengths.
        if i != full[0] or len(values) < 2 or not all(map(str.isdecimal, values)):
            return False
        steps = {float(b) - float(a) for a, b in pairwise(values)}
        if n_words or (steps == {1} and 1900 <= float(values[0]) <= 2100):
            return min(steps) > 0
        below = (row[j] for row in rows[i + 1 : i + 6] for j in valued if row[j] != "")
        fractions = not all(spell(cell).isdecimal() for cell in below)
        return steps == {1} and float(values[0]) == 0 and (len(values) > 4 or fractions)

    # Details of an export can look like data, but then an empty row parts them from the header.
    headings: list[int] = []
    n_data = 0
    for previous, i in pairwise([full[0], *full[:-1]]):
        heading = is_heading(i)
        if heading and not all(map(filled, rows[previous:i])):
            headings, n_data = [], 0
        if heading and not n_data:
            headings.append(i)
        n_data += not heading
        if n_data >= (2 if headings else 10):
            break

    def merit(i: int) -> tuple[int, ...]:
        remark = bool(re.fullmatch(r"#.+|.+:", str(rows[i][0])))  # a comment, or "Station:"
        cells = rows[i][: len(rows[i]) - max(spare)]
        names = {cell for cell in filled(cells) if not is_value(cell) or i == headings[0]}
        return not remark, len(names), -spare[i], i if remark else -i

    return max(headings, key=merit, default=None)


def _is_title(row: Row, valued: set[int]) -> bool:
    return bool(valued) and is_word(filled(row)[0]) and not any(is_value(row[j]) for j in valued)


def _is_units(rows: list[Row], i: int, valued: set[int]) -> bool:
    """Return whether a row under the names holds units, rather than data with a slip."""
    row, below = rows[i], [other for other in rows[i + 1 :] if other != rows[i]]
    if all(re.fullmatch(r"[-=:+]+", str(cell)) for cell in filled(row)):  # a rule, or no units
        return not any(filled(row)[0] in other for other in below)
    labels = (j for j, cell in enumerate(row) if j not in valued and not is_missing(cell))
    recurs = any(other[j] == row[j] for j in labels for other in below)
    # A digit makes an amount, except in a unit such as m2, s^-1 or 1/min.
    amounts = any(re.search(r"^[^(\[]*?(?<![\w^-])-?\d(?!/[a-zA-Z])", str(row[j])) for j in valued)
    return any(is_word(row[j]) for j in valued) and not recurs and not amounts
