"""People's tables: where the header is, and what each column means.

Libraries decode the bytes (chardet), find the separator (CleverCSV) and open workbooks (calamine).
A column that cannot be typed safely stays text; `to_numbers` and `to_times` refuse it when it is
used, so a column that nobody needs never stops a run.
"""

import csv
import datetime as dt
import difflib
import io
import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress, islice, pairwise
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

import chardet
import clevercsv
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from pnn_deap.errors import InputError

MAX_TEXT_BYTES = 1_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_COLUMNS = 10_000
MAX_LINE_LENGTH = 1_000_000

Decimal = Literal[".", ","]
Kind = Literal["number", "date", "text", "empty"]

_HEAD_ROWS = 300  # the header and each column's style are looked for in these
_HEAD_CELLS = 30_000  # ... or in fewer, if they are wide
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# With more candidates, a few accents in a table of digits are taken for Chinese or Cyrillic.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]

_NO_VALUE = re.compile(r"|\?+|n/a|#n/a|nan|nat|null|<na>|\\n|#[a-z/0]+[!?]", re.IGNORECASE)
# Among numbers these mean "missing" too, but among words each can be a real label.
_NO_NUMBER = re.compile(r"n\.?[ad]\.?|none|nil|missing|unknown|[-\u2013\u2014.*]+", re.IGNORECASE)
MISSING = re.compile(f"{_NO_VALUE.pattern}|{_NO_NUMBER.pattern}", re.IGNORECASE)
_COMMON_MARKERS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "#N/A", "-"]
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\u200e\u200f\ufeff]")


class Numbers(NamedTuple):
    """A column as float64, NaN where missing, with the decimal mark and unit that it showed."""

    values: NDArray[np.float64]
    decimal: Decimal | None = None
    unit: str = ""


class Times(NamedTuple):
    """A column of times, NaT where missing.

    `local` is the wall clock, without a zone. `utc` is the instant, or None if the column has no
    offsets. `day_first` is the order of dates like 31/01/2024, or None if it did not matter.
    """

    local: pd.DatetimeIndex
    utc: pd.DatetimeIndex | None = None
    day_first: bool | None = None


@dataclass
class _Style:
    """How a typed column was written."""

    decimal: Decimal | None = None
    unit: str = ""
    day_first: bool | None = None
    proven: bool = True  # False if its own cells allow another reading
    spellings: dict[Any, Any] = field(default_factory=dict)


@dataclass(eq=False)
class _Source:
    """What the file showed beyond its values. It travels in `frame.attrs`."""

    notes: list[str] = field(default_factory=list)
    styles: dict[Any, _Style] = field(default_factory=dict)

    def __deepcopy__(self, memo: object) -> "_Source":
        return self  # pandas copies attrs at every step


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | int | None = None,
    decimal: Decimal | None = None,
    day_first: bool | None = None,
    header: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    typed: bool = True,
) -> pd.DataFrame:
    """Return a text table or a workbook's sheet with typed columns, indexed by line number.

    `sheet` is a name or a number from 1. `header` is the line of the column names, or 0 for none;
    columns without a name are called "1", "2", ... Times whose UTC offset changes are Timestamps
    that each keep their own offset. With `typed=False`, cells stay as they were written.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal is {decimal!r}; pass '.' or ','")
    path, source = Path(path), _Source()
    is_workbook = path.suffix.lower() in _WORKBOOKS
    try:
        size, limit = path.stat().st_size, MAX_WORKBOOK_BYTES if is_workbook else MAX_TEXT_BYTES
        if size > limit:
            raise InputError(f"{size:,} bytes is past the limit of {limit:,}; use fewer rows")
        if is_workbook:
            cells, layout = _read_workbook(path, sheet, header, source)
        else:
            data = _as_utf8(path, encoding)
            separator = _find_separator(data) if separator is None else separator
            separator = separator.replace("\\t", "\t")
            cells, layout = _read_text(data, separator, header, decimal, typed)
        cells = _drop_footer(cells, layout, source)
        if cells.empty:
            raise InputError("there are no rows of data")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (InputError, CalamineError, csv.Error) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    source.notes[:0] = layout.notes
    frame = _name_columns(cells, layout)
    if typed:
        frame = _drop_total(_type_columns(frame, layout, source, decimal, day_first), source)
    frame.index.name = "line"
    frame.attrs["source"] = source
    return frame


def table_notes(frame: pd.DataFrame) -> list[str]:
    """Return, in words, which sheet `read_table` chose and which lines it left out."""
    return list(_source_of(frame).notes)


def find_column(frame: pd.DataFrame, name_or_number: str | int) -> Any:
    """Return a column's label: by exact name, then ignoring case and spaces, then number from 1."""
    labels, wanted = list(frame.columns), str(name_or_number).strip()
    label = match_name(labels, str(name_or_number))
    if label is not None:
        return label
    if re.fullmatch(r"\d{1,9}", wanted) and 1 <= int(wanted) <= len(labels):
        return labels[int(wanted) - 1]
    raise InputError(f"there is no column {wanted!r}; {suggest_name(labels, wanted)}")


def find_columns(frame: pd.DataFrame, names: Iterable[str | int]) -> list[Any]:
    """Return the labels of several columns. "a,b" is two of them, unless a column has that name."""
    labels = []
    for name in map(str, [names] if isinstance(names, str) else names):
        parts = name.split(",") if match_name(frame.columns, name) is None else [name]
        labels += [find_column(frame, part) for part in parts]
    return labels


def match_name(labels: Iterable[Any], name: str) -> Any:
    """Return the label that is `name`, exactly or else but for case and spaces, or None."""
    labels, key = list(labels), _name_key(name)
    found = [label for label in labels if str(label) == name]
    found = found or [label for label in labels if _name_key(label) == key]
    if len(found) > 1:
        raise InputError(f"{name!r} could be any of the columns {found}; rename one of them")
    return found[0] if found else None


def is_numbered(labels: list[Any]) -> bool:
    """Return whether these are the labels of a table without a header."""
    return labels == [str(number + 1) for number in range(len(labels))]


def suggest_name(labels: Iterable[Any], name: str) -> str:
    """Return the end of a message about an unknown name: the nearest label, and the choices."""
    names = {_name_key(label): repr(str(label)) for label in labels}
    nearest = difflib.get_close_matches(_name_key(name), names, n=1)
    choices = ", ".join(islice(names.values(), 30)) + (", ..." if len(names) > 30 else "")
    return (f"did you mean {names[nearest[0]]}? " if nearest else "") + f"choose from: {choices}"


def write_table(frame: pd.DataFrame, file: str | PathLike[str] | IO[str]) -> None:
    """Write UTF-8 CSV without the index. Text that a spreadsheet would run gets a leading '."""
    columns = {}
    for position, (_, column) in enumerate(frame.items()):
        if pd.api.types.is_float_dtype(column):
            present = column.dropna()
            if ((present % 1 == 0) & (present.abs() < 2**53)).all():
                column = column.astype("Int64")
        elif column.dtype.kind == "O":
            column = column.astype(object).map(_defuse)
        columns[position] = column.reset_index(drop=True)
    names = [_defuse(str(name)) for name in frame.columns]
    pd.DataFrame(columns).to_csv(file, header=names, index=False, lineterminator="\n")


def _defuse(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    cell = re.sub(r"\r\n?", "\n", cell)  # a bare CR is not quoted, and would start a row
    if _PLAIN["."].fullmatch(cell) or cell in ("+", "-"):
        return cell
    # A spreadsheet that splits at semicolons or tabs starts a cell after those, too.
    return re.sub(r"(^|[;\t\n])(?=[ \"]*[-=+@])", r"\1'", cell)


# Cells


def is_missing(cell: Any) -> bool:
    """Return whether a cell is empty or holds a marker such as NA, ? or ***."""
    return isinstance(cell, str) and bool(MISSING.fullmatch(cell))


def locate(column: pd.Series, position: int) -> str:
    """Return "line 7, column 'x'" for a message about the cell at a position from 0."""
    line = column.index.name == "line"
    place = f"line {column.index[position]}" if line else f"row {position + 1}"
    return place if column.name is None else f"{place}, column {str(column.name)!r}"


def _name_key(name: Any) -> str:
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", str(name)).casefold())


def _clean(cell: Any) -> Any:
    """Return a real number as a float, and anything else as tidy text."""
    if not isinstance(cell, str | bool) and isinstance(cell, Real):
        return float(cell)
    text = str(cell)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def _spell(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _source_of(data: pd.DataFrame | pd.Series) -> _Source:
    source = data.attrs.get("source")
    return source if isinstance(source, _Source) else _Source()


def _style_of(column: pd.Series) -> _Style:
    return _source_of(column).styles.get(column.name, _Style())


class _Cells:
    """A column as its distinct cells, so that each is parsed once."""

    def __init__(self, column: pd.Series) -> None:
        self.column = column
        codes, distinct = pd.factorize(column)
        self.distinct = [_clean(cell) for cell in distinct.tolist()] + [""]
        self.codes = np.where(codes < 0, len(distinct), codes)
        self.counts = np.bincount(self.codes, minlength=len(self.distinct))
        self.present = np.array([not is_missing(cell) for cell in self.distinct])

    def refuse(self, bad: NDArray[np.bool_], problem: str) -> None:
        """Raise at the first row whose distinct cell is marked in `bad`, if there is one."""
        rows = np.flatnonzero(bad[self.codes])
        if rows.size:
            cell = _spell(self.distinct[self.codes[rows[0]]])[:60]
            more = f" ({rows.size:,} such cells)" if rows.size > 1 else ""
            raise InputError(f"{locate(self.column, int(rows[0]))}: {cell!r} {problem}{more}")

    def mostly(self, valid: NDArray[np.bool_]) -> bool:
        """Return whether the cells not in `valid` are slips, rather than labels like 3 and 4+."""
        stray = self.present & ~valid
        n_valid, n_stray = self.counts[valid].sum(), self.counts[stray].sum()
        if n_stray <= max(1, n_valid / 20):
            return bool(n_valid > n_stray)
        return bool(stray.sum() <= 10 and valid.sum() > max(10, 2 * stray.sum()))


def column_kind(column: pd.Series) -> Kind:
    """Return what a column is meant to hold, though some of its cells may be unreadable."""
    if column.isna().all():
        return "empty"
    if column.dtype.kind in "fiu":
        return "number"
    return "date" if _holds_datetimes(column) else _kind_of(_Cells(column))


def _holds_datetimes(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in ("datetime", "datetime64")


def _kind_of(cells: _Cells) -> Kind:
    if not cells.present.any():
        return "empty"
    if cells.counts.size > 2000:  # an even sample says as much, far sooner
        filled = cells.column[cells.present[cells.codes]]
        cells = _Cells(filled.iloc[:: len(filled) // 1000])
    dated = np.array([_is_date(cell) for cell in cells.distinct])
    if cells.mostly(dated):
        return "date"
    numbers = _NumberCells(cells)
    lettered = np.array([unit[:1].isalpha() for unit in numbers.units])
    if cells.mostly(numbers.valid & ~lettered):
        return "number"
    # "12 kg" and "3.5kg" are amounts, but "1A" and "2nd" are labels.
    labels = all(re.fullmatch(r"\d+\w+", str(cell)) for cell in compress(cells.distinct, lettered))
    n_units = len(set(numbers.units) - {""})
    amounts = (n_units == 1 and not labels) or (n_units <= 3 and numbers.valid.sum() > 20)
    return "number" if amounts and cells.mostly(numbers.valid) else "text"


def to_text(column: pd.Series) -> pd.Series:
    """Return a column's cells as the user spelled them, whatever its type; NaN where empty."""
    spellings = _style_of(column).spellings
    codes, distinct = pd.factorize(column)
    texts = [_spell(_clean(spellings.get(cell, cell))) for cell in distinct.tolist()]
    kept = np.array([None if _NO_VALUE.fullmatch(text) else text for text in [*texts, ""]], object)
    return pd.Series(kept[codes], index=column.index, name=column.name, dtype="str")


# Numbers

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺]|(?:USD|EUR|GBP|CHF) )"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{_CURRENCY}?) ?(?P<inner_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,]|[ '](?=\d{3}))*)(?P<exponent>(?:[eE][-+]?\d+)?)(?P<minus>-?)"
    rf" ?(?P<unit>(?:[%‰]|{_CURRENCY}|°[CF]?|[^\W\d_]{{1,8}}(?:/[^\W\d_]{{1,4}})?[23]?)?)"
)
_DIGITS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:[,']\d{3})+)(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.']\d{3})+)(?:,\d*)?"),
}
_PLAIN = {
    mark: re.compile(rf"[-+]?(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?") for mark in ".,"
}
_POINT_ONLY = re.compile(r"-?(?:\d+\.(?:\d\d?|\d{4,})|0\.\d{3})")  # the common case, met early
_CLOCK = re.compile(r"(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?(?:([AaPp])\.?[Mm]\.?)?")
_SIGNS = str.maketrans("\u2212\u2013\u2019", "--'")
_NOT_A_NUMBER = (math.nan, math.nan, "")


def _parse_number(cell: Any) -> tuple[float, float, str]:
    """Return a cell's value with a decimal point, its value with a decimal comma, and its unit."""
    if isinstance(cell, float):
        return cell, cell, ""
    if _POINT_ONLY.fullmatch(cell):
        return float(cell), math.nan, ""
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_SIGNS)
    if len(text) > 60:
        return _NOT_A_NUMBER
    if ":" in text:
        hours = _seconds(text) / 3600
        return hours, hours, ""
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    match = _NUMBER.fullmatch(text)
    if not match:
        return _NOT_A_NUMBER
    sign, currency, inner_sign, digits, exponent, minus, unit = match.groups()
    signs = sign + inner_sign + minus
    if len(signs) > 1 or (currency and unit):
        return _NOT_A_NUMBER
    point = comma = math.nan
    digits = digits.replace(" ", "'")
    if _DIGITS["."].fullmatch(digits):
        point = float(signs + digits.replace("'", "").replace(",", "") + exponent)
    if _DIGITS[","].fullmatch(digits):
        comma = float(signs + digits.replace("'", "").replace(".", "").replace(",", ".") + exponent)
    if exponent and not math.isnan(point + comma):  # 1.234e5 has no thousands
        comma = math.nan if "." in digits else comma
        point = math.nan if "," in digits else point
    return point, comma, currency.strip() + unit


def _seconds(clock: str) -> float:
    match = _CLOCK.fullmatch(clock)
    if not match:
        return math.nan
    hours, minutes, seconds, half = match.groups()
    hour = int(hours) % 12 + 12 * (half in "Pp") if half else int(hours)
    return 3600 * hour + 60 * int(minutes) + float((seconds or "0").replace(",", "."))


class _NumberCells:
    """Both readings of a column's cells, and the decimal mark that the cells themselves show."""

    def __init__(self, cells: _Cells) -> None:
        self.cells = cells
        point, comma, self.units = zip(*map(_parse_number, cells.distinct), strict=True)
        self.values = {".": np.array(point), ",": np.array(comma)}
        by_point, by_comma = np.isfinite(point), np.isfinite(comma)
        self.valid = by_point | by_comma
        self.ambiguous = by_point & by_comma & (self.values["."] != self.values[","])
        lead = cells.counts[by_point].sum() - cells.counts[by_comma].sum()
        self.shown: Decimal | None = None
        if (by_point != by_comma).any():
            self.shown = "." if lead >= 0 else ","

    def read(self, decimal: Decimal | None) -> Numbers:
        """Return the numbers; `decimal` settles what the cells leave open."""
        cells, fix = self.cells, "correct or empty the cell"
        cells.refuse(cells.present & ~self.valid, f"is not a number; {fix}")
        units = np.array(self.units)
        unit = max(sorted(set(self.units)), key=lambda each: cells.counts[units == each].sum())
        unit = unit or next((each for each in self.units if each and not each[0].isalpha()), "")
        alike = (units == unit) | ((units == "") & (not unit[:1].isalpha()))
        problem = f"is not in {unit}, like the rest" if unit else "is not a plain number"
        cells.refuse(cells.present & ~alike, f"{problem}; {fix}")
        mark = self.shown or decimal
        if mark is None:
            problem = "could have a decimal mark or a thousands separator"
            cells.refuse(self.ambiguous, f"{problem}; pass --decimal . or --decimal ,")
        values = self.values[mark or "."]
        problem = f"does not have the column's decimal mark, {mark!r}; {fix}"
        cells.refuse(cells.present & ~np.isfinite(values), problem)
        return Numbers(values[cells.codes], mark, unit)


def to_numbers(column: pd.Series, *, decimal: Decimal | None = None) -> Numbers:
    """Return any column as numbers, or name the cell that is not one.

    `decimal` settles cells like 1,234 where the column itself does not.
    """
    style = _style_of(column)
    if column.dtype.kind not in "fiu":
        return _NumberCells(_Cells(column)).read(decimal or style.decimal)
    if not style.proven and decimal not in (None, style.decimal):
        return _NumberCells(_Cells(_as_written(column))).read(decimal)
    values = column.to_numpy(dtype=np.float64, na_value=np.nan)
    if np.isinf(values).any():
        return _NumberCells(_Cells(column)).read(decimal)
    return Numbers(values, style.decimal, style.unit)


def _as_written(column: pd.Series) -> pd.Series:
    spellings = _style_of(column).spellings
    return column.astype(object).map(lambda cell: spellings.get(cell, cell))


# Dates

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-zé]{{0,6}}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_TIME = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(?:\d\d)?|\d\d?\. ?\d\d?\. ?\d\d(?:\d\d)?"
    rf"|{_DAY}[- /]?{_MONTH}[- /,]*\d\d(?:\d\d)?|{_MONTH}[- ](?:{_DAY},? )?\d{{4}}"
    r"|(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])|\d\d?/\d{4}|(?:19|20)\d{6}(?=[T ]))"
    r"(?:(?:T|,? )(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?)"
    r" ?(Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d?(?::?[0-5]\d)?)?)?",
    re.IGNORECASE,
)


def _is_date(cell: Any) -> bool:
    return isinstance(cell, str) and _TIME.fullmatch(cell) is not None


def _parse_day(text: str, day_first: bool) -> dt.date | None:
    fields = re.findall(r"\d+", text)
    if name := re.search(_MONTH, text, re.IGNORECASE):
        day, year = ["1", *fields][-2:]
        month = str(_MONTHS.index(name[0][:3].lower()) + 1)
    elif len(text) == 8 and text.isdigit():
        year, month, day = text[:4], text[4:6], text[6:]
    elif not fields:
        return None
    elif len(fields[0]) == 4:
        year, month, day = [*fields, "1"][:3]
    elif len(fields) == 2:
        month, year, day = *fields, "1"
    else:
        day, month, year = fields if day_first else (fields[1], fields[0], fields[2])
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # as POSIX does
    try:
        return dt.date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _offset_seconds(text: str) -> float:
    match = re.search(r"([-+])(\d\d?):?(\d\d)?$", text)
    if not match:
        return 0 if text else math.nan
    seconds = 3600 * int(match[2]) + 60 * int(match[3] or 0)
    return math.nan if seconds >= 86400 else -seconds if match[1] == "-" else seconds


def _parse_each(texts: Iterable[str], parse: Callable[[str], Any], dtype: str) -> NDArray[Any]:
    codes, distinct = pd.factorize(np.array(texts, dtype=object))
    return np.array([parse(text) for text in distinct], dtype=dtype)[codes]


def _is_regular(days: NDArray[Any], several_a_day: bool) -> bool:
    """Return whether dates follow each other day by day, or month by month on one day."""
    distinct = np.unique(days[~np.isnat(days)])
    months = distinct.astype("M8[M]")
    if len(distinct) < (2 if several_a_day else 3):
        return False
    same_day = len(np.unique(distinct - months)) == 1
    monthly = same_day and np.ptp(np.diff(months).astype(int)) == 0
    return bool((np.diff(distinct).astype(int) == 1).all() or (monthly and not several_a_day))


def _read_times(cells: _Cells, day_first: bool | None) -> tuple[Times, bool]:
    """Return the times, and whether the cells allow no other order of day and month."""
    matches = (_TIME.fullmatch(str(cell)) for cell in cells.distinct)
    dates, clocks, zones = zip(*(m.groups("") if m else ("", "", "") for m in matches), strict=True)
    by_day = _parse_each(dates, lambda text: _parse_day(text, True), "M8[D]")
    by_month = _parse_each(dates, lambda text: _parse_day(text, False), "M8[D]")
    seconds = _parse_each(clocks, lambda text: _seconds(text or "0:00"), "f8")
    offsets = _parse_each(zones, _offset_seconds, "f8")
    bad = np.isnat(by_day) & np.isnat(by_month) | ~(seconds <= 86400)
    cells.refuse(cells.present & bad, "is not a date; write it like 2024-01-31 or 2024-01-31 14:00")

    differ = cells.present & (by_day != by_month)
    proven = bool((np.isnat(by_day) != np.isnat(by_month)).any())
    if proven:
        day_first = bool(np.isnat(by_day).sum() <= np.isnat(by_month).sum())
    elif day_first is None and differ.any():
        several_a_day = len(set(seconds[cells.present])) > 1
        regular = _is_regular(by_day, several_a_day), _is_regular(by_month, several_a_day)
        if "." in dates[differ.argmax()]:
            day_first = True  # no country writes month.day.year
        elif regular[0] != regular[1]:
            day_first = regular[0]
        else:
            problem = "could have the day or the month first; pass --day-first or --month-first"
            cells.refuse(differ, problem)
    days = by_day if day_first else by_month
    problem = "has its day and month in another order than the rest; correct the cell"
    cells.refuse(cells.present & np.isnat(days), problem)

    local = days + np.round(seconds * 1e6).astype("m8[us]")
    utc = None
    if not np.isnan(offsets).all():
        cells.refuse(cells.present & np.isnan(offsets), "lacks the UTC offset that others have")
        instants = local - np.nan_to_num(offsets).astype("m8[s]")
        utc = pd.DatetimeIndex(instants[cells.codes], tz="UTC")
    return Times(pd.DatetimeIndex(local[cells.codes]), utc, day_first), proven or not differ.any()


def to_times(column: pd.Series | pd.Index, *, day_first: bool | None = None) -> Times:
    """Return any column as times, or name the cell that is not one.

    `day_first` settles dates like 01/02/2024 where the column itself does not. Numbers are read
    as years, spreadsheet serials, yyyymmdd or Unix seconds, by their size.
    """
    column = column if isinstance(column, pd.Series) else pd.Series(column)
    style = _style_of(column)
    if column.dtype.kind in "fiu":
        return _times_from_numbers(column)
    if not style.proven and day_first not in (None, style.day_first):
        column = _as_written(column)
    if column.dtype.kind == "M":
        index = pd.DatetimeIndex(column).rename(None).as_unit("us")
        utc = None if index.tz is None else index.tz_convert("UTC")
        return Times(index.tz_localize(None), utc, style.day_first)
    if _holds_datetimes(column):  # each with its own offset
        offsets = pd.to_timedelta([None if pd.isna(t) else t.utcoffset() for t in column])
        if (offsets.notna() == column.notna()).all():
            utc = pd.DatetimeIndex(pd.to_datetime(column.to_numpy(), utc=True)).as_unit("us")
            return Times((utc.tz_localize(None) + offsets).as_unit("us"), utc, style.day_first)
    # As text, equal instants with different offsets stay apart.
    cells = _Cells(column.astype("str"))
    return _read_times(cells, style.day_first if day_first is None else day_first)[0]


def _times_from_numbers(column: pd.Series) -> Times:
    present = column.dropna()
    if present.between(10_000, 80_000).all():
        days = pd.to_datetime(column.to_numpy(float), unit="D", origin="1899-12-30")
        return Times(days.round("s").as_unit("us"))
    if present.between(1e8, 5e9).all():
        utc = pd.to_datetime(column.to_numpy(float), unit="s", utc=True).as_unit("us")
        return Times(utc.tz_localize(None), utc)
    text = to_text(column).str.replace(r"^((?:19|20)\d\d)$", r"\1-01-01", regex=True)
    return to_times(text.str.replace(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", regex=True))


def _time_column(times: Times) -> Any:
    if times.utc is None:
        return times.local
    offsets = times.local - times.utc.tz_localize(None)
    zones = {offset: dt.timezone(offset) for offset in offsets.dropna().unique()}
    if len(zones) == 1:
        return times.utc.tz_convert(*zones.values())
    stamps = np.full(len(offsets), pd.NaT, dtype=object)
    for offset, zone in zones.items():
        stamps[offsets == offset] = times.utc[offsets == offset].tz_convert(zone).astype(object)
    return pd.Index(stamps, dtype=object)


# The header


@dataclass
class _Layout:
    """Where a table starts, and what its first rows hold."""

    names: list[Any]  # empty without a header
    start: int  # position in the head of the first row of data
    valued: set[int]  # columns of numbers or dates
    rows: list[list[Any]]  # the first rows of data, as written
    notes: list[str]
    separator: str = ""


def _is_value(cell: Any) -> bool:
    point, comma, _ = _parse_number(cell)
    return not (math.isnan(point) and math.isnan(comma)) or _is_date(cell)


def _is_word(cell: Any) -> bool:
    return not is_missing(cell) and not _is_value(cell)


def _filled(row: Iterable[Any]) -> list[Any]:
    return [cell for cell in row if cell != ""]


def _find_layout(head: list[list[Any]], lines: list[int], header: int | None) -> _Layout:
    width = max(map(len, head), default=0)
    if width > MAX_COLUMNS:
        raise InputError(f"{width:,} columns is past the limit of {MAX_COLUMNS:,}; remove some")
    rows = [[_clean(cell) for cell in row] + [""] * (width - len(row)) for row in head]
    used = [i for i, row in enumerate(rows) if _filled(row)]
    if not used:
        raise InputError("there are no rows of data")
    typical = [rows[i] for i in used[len(used) // 2 :]][-30:]
    n_filled = int(np.median([len(_filled(row)) for row in typical]) + 0.5)
    typical = [row for row in typical if 2 * len(_filled(row)) >= n_filled]
    valued = {
        j
        for j, cells in enumerate(zip(*typical, strict=True))
        if sum(map(_is_value, cells)) >= max(1, sum(map(_is_word, cells)))
    }
    at: int | None
    if header is None:
        at, start = _find_header(rows, used, valued, n_filled)
    elif header == 0:
        at, start = None, used[0]
    elif header in lines:
        at = lines.index(header)
        start = at + 1
    else:
        raise InputError(f"header is {header}; pass a line from 1 to {lines[-1]}, or 0 for none")
    notes = [_left_out(lines[i], rows[i]) for i in used if i < start and i != at]
    if at is None:
        notes.append("there is no header: columns are named by number")
    return _Layout(
        [] if at is None else rows[at][: len(head[at])], start, valued, rows[start:], notes
    )


def _find_header(
    rows: list[list[Any]], used: list[int], valued: set[int], n_filled: int
) -> tuple[int | None, int]:
    """Return the positions of the header, if there is one, and of the first row of data."""
    full = [
        i
        for i in used
        if len(_filled(rows[i])) > n_filled / 2 or (rows[i][0] == "" and rows[i][-1] != "")
    ] or used
    if not valued:
        top, below = rows[full[0]], rows[full[0] + 1 :]
        recur = [any(row[j] == cell for row in below) for j, cell in enumerate(top) if cell]
        return (None, full[0]) if np.mean(recur) > 0.5 else (full[0], full[0] + 1)

    def is_heading(i: int) -> bool:
        cells = [rows[i][j] for j in sorted(valued)]
        n_words, values = sum(map(_is_word, cells)), [c for c in cells if _is_value(c)]
        if n_words >= max(1, len(values)):
            return True
        # Names can be numbers: 0, 1, 2, or years, or wavelengths.
        if i != full[0] or len(values) < 2 or not all(_spell(c).isdecimal() for c in values):
            return False
        steps = {float(b) - float(a) for a, b in pairwise(values)}
        if n_words or (steps == {1} and 1900 <= float(values[0]) <= 2100):
            return min(steps) > 0
        below = [row[j] for row in rows[i + 1 : i + 6] for j in valued if row[j] != ""]
        fractions = not all(_spell(cell).isdecimal() for cell in below)
        return steps == {1} and float(values[0]) == 0 and (len(values) > 4 or fractions)

    # Details of an export can look like data, but then an empty row parts them from the header.
    first = full[0]
    for previous, i in pairwise(full[:40]):
        parted = any(not _filled(row) for row in rows[previous:i])
        if parted and i != full[-1] and is_heading(i):
            kinds = [is_heading(k) for k in full if k < i]
            if kinds[-3:] == [False] * 3 or kinds == [True, False, False]:
                break  # the table has begun
            first = i
    headings = []
    for i in full[full.index(first) : -1]:
        if not is_heading(i):
            break
        headings.append(i)
    if not headings:
        # Sparse rows at the top are data too, unless they are words where values belong.
        above = [i for i in used if i < first]
        titles = [i for i in above if is_heading(i) or not any(map(_is_value, rows[i]))]
        return None, titles[-1] + 1 if titles else used[0]

    def merit(i: int) -> int:
        if re.fullmatch(r"#.+|.+:", str(rows[i][0])):  # a comment, or "Station:"
            return 0
        return len({cell for cell in _filled(rows[i]) if not _is_value(cell) or i == headings[0]})

    at = max(headings, key=merit)
    after = next(i for i in used if i > at)
    return at, after + 1 if _is_units(rows, after, valued) and after != used[-1] else at + 1


def _is_units(rows: list[list[Any]], i: int, valued: set[int]) -> bool:
    row = rows[i]
    if set(_filled(row)) == {"-"} and not any("-" in other for other in rows[i + 1 :]):
        return True
    recurs = any(
        not is_missing(cell) and any(other[j] == cell for other in rows[i + 1 :])
        for j, cell in enumerate(row)
    )
    amounts = any(re.search(r"(?<![a-zA-Z^-])\d(?!/[a-zA-Z])", str(row[j])) for j in valued)
    return any(_is_word(row[j]) for j in valued) and not recurs and not amounts


def _left_out(line: Any, row: Iterable[Any]) -> str:
    text = " ".join(_spell(cell) for cell in _filled(row) if not pd.isna(cell))
    return f"line {line} is not data: {text[:50]!r}"


_TOTAL = re.compile(r"(grand )?(totals?|totaal|totale|sum|summe|gesamt):?", re.IGNORECASE)
_SUMMARY = re.compile(rf"{_TOTAL.pattern}|(average|mean|median|min|max):?", re.IGNORECASE)


def _drop_footer(cells: pd.DataFrame, layout: _Layout, source: _Source) -> pd.DataFrame:
    """Drop totals and footnotes below the data, and repeats of the header within it."""
    end, notes = len(cells), []
    while end > max(1, len(cells) - 20) and layout.valued:
        row = ["" if pd.isna(cell) else _clean(cell) for cell in cells.iloc[end - 1]]
        first = next((j for j, cell in enumerate(row) if cell != ""), 0)
        misplaced = first in layout.valued and _is_word(row[first])
        apart = cells.index[end - 1] - cells.index[end - 2] > 1
        remark = re.match(r"```|#|\*|(source|note)s?\b.*:", str(row[first]), re.IGNORECASE)
        sparse = len(row) > 1 and (apart or "" in row)  # a full row is data, with a slip
        prose = misplaced and sparse and not re.match(r"\W?\d", row[first])
        footnote = not any(map(_is_value, row)) and (
            prose
            or (_is_word(row[first]) and (remark or (apart and len(_filled(row)) == 1 < len(row))))
        )
        if not (footnote or (misplaced and _SUMMARY.fullmatch(row[first]))):
            break
        end -= 1
        notes.append(_left_out(cells.index[end], row))
    source.notes += reversed(notes)
    cells = cells.iloc[:end]
    named = [j for j, name in enumerate(layout.names) if j in layout.valued and _is_word(name)]
    if named and all(cells[j].dtype.kind == "O" for j in named):
        repeats = np.logical_and.reduce([cells[j] == layout.names[j] for j in named])
        source.notes += [f"line {line} repeats the header" for line in cells.index[repeats][:5]]
        cells = cells[~repeats]
    return cells


def _drop_total(frame: pd.DataFrame, source: _Source) -> pd.DataFrame:
    """Drop a last row labelled "Total" in a text column, if it does hold a column's sum."""
    last = frame.iloc[-1]
    if len(frame) > 2 and any(isinstance(c, str) and _TOTAL.fullmatch(c) for c in last):
        numbers = frame.select_dtypes("float")
        sums = numbers.iloc[:-1].sum()
        if (np.isclose(sums, numbers.iloc[-1], rtol=1e-3) & (sums != 0)).any():
            source.notes.append(_left_out(frame.index[-1], last))
            return frame.iloc[:-1]
    return frame


def _name_columns(cells: pd.DataFrame, layout: _Layout) -> pd.DataFrame:
    """Name the columns, and drop those at the edges that have neither a name nor a value."""
    names = [_spell(name) for name in layout.names] + [""] * cells.shape[1]
    used = [j for j in range(cells.shape[1]) if names[j] or cells[j].notna().any()]
    labels: dict[str, int] = {}
    for number, j in enumerate(range(used[0], used[-1] + 1), 1):
        name = names[j] or str(number)
        while name in labels:
            name = f"{name} ({number})"
        labels[name] = j
    layout.rows = [row[used[0] : used[-1] + 1] for row in layout.rows]
    return cells.iloc[:, used[0] : used[-1] + 1].set_axis(list(labels), axis=1)


# Column types


def _type_columns(
    cells: pd.DataFrame,
    layout: _Layout,
    source: _Source,
    decimal: Decimal | None,
    day_first: bool | None,
) -> pd.DataFrame:
    typed: dict[Any, Any] = {}
    pending: dict[Any, _NumberCells] = {}
    for j, (name, column) in enumerate(cells.items()):
        style = source.styles[name] = _Style()
        if column.dtype.kind in "fiu":
            typed[name] = column.astype(np.float64)
            written = _head_numbers(layout, j)
            style.decimal = written.shown
            style.spellings = _spellings(
                written.values[written.shown or "."], written.cells.distinct
            )
            continue
        distinct = _Cells(column)
        kind = _kind_of(distinct)
        typed[name] = np.full(len(column), np.nan) if kind == "empty" else None
        if kind == "number":
            pending[name] = _NumberCells(distinct)
            style.decimal = pending[name].shown
        elif kind == "date":
            style.day_first = day_first
            with suppress(InputError):  # raised again if the column is used
                times, style.proven = _read_times(distinct, day_first)
                style.proven |= day_first is not None
                typed[name], style.day_first = _time_column(times), times.day_first
                if not style.proven or distinct.counts.size <= _HEAD_ROWS:
                    style.spellings = _spellings(typed[name], column)

    marks = {style.decimal for style in source.styles.values()} - {None}
    settled = decimal or (next(iter(marks)) if len(marks) == 1 else None)
    assumed = "." if not marks and _has_only_points(pending.values(), layout.separator) else None
    for name, style in source.styles.items():
        style.decimal = style.decimal or settled
        if name in pending:
            numbers = pending[name]
            with suppress(InputError):
                mark = style.decimal or (assumed if numbers.ambiguous.any() else None)
                typed[name], style.decimal, style.unit = numbers.read(mark)  # type: ignore[arg-type]
                style.proven = bool(numbers.shown or settled or not numbers.ambiguous.any())
                if not style.proven or numbers.valid.size <= _HEAD_ROWS:
                    values = numbers.values[style.decimal or "."]
                    style.spellings = _spellings(values, numbers.cells.distinct)
        if typed[name] is None:
            typed[name] = to_text(cells[name])
    return pd.DataFrame(
        {name: pd.Series(values, index=cells.index) for name, values in typed.items()}, copy=False
    )


def _head_numbers(layout: _Layout, j: int) -> _NumberCells:
    cells = [row[j] for row in layout.rows if j < len(row)]
    return _NumberCells(_Cells(pd.Series(cells, dtype=object)))


def _spellings(values: Iterable[Any], texts: Iterable[Any]) -> dict[Any, Any]:
    pairs = [(value, text) for value, text in zip(values, texts, strict=True) if not pd.isna(value)]
    return dict(reversed(pairs))  # the first spelling wins


def _has_only_points(columns: Iterable[_NumberCells], separator: str) -> bool:
    """Return whether 1.234 is a plain decimal in a file where no cell proves the mark."""
    for numbers in columns:
        if numbers.ambiguous.any():
            has_comma = any("," in str(cell) for cell in numbers.cells.distinct)
            # 987 beside 1.234 looks like grouped thousands, and semicolons go with decimal commas.
            mixed = (numbers.valid & ~numbers.ambiguous).any()
            if has_comma or separator == ";" or (mixed and separator != ","):
                return False
    return True


# Files


def _as_utf8(path: Path, encoding: str | None) -> bytes:
    data = path.read_bytes()
    if encoding is None:
        found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
        encoding = found["encoding"]
    if encoding is None:
        raise InputError("it is not text; save it as CSV, or as a workbook named .xlsx")
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{error}; pass the file's --encoding, or save it as UTF-8") from error
    del data
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "").encode()


def _find_separator(data: bytes) -> str:
    sample: list[str] = []
    for raw in islice(io.BytesIO(data), 100):
        if len(raw) > MAX_LINE_LENGTH:
            raise InputError(f"a line is longer than the limit of {MAX_LINE_LENGTH:,} bytes")
        # Blanks that only line the columns up count as one.
        line = raw.decode().strip(" \n")
        line = " ".join(line.split()) if re.search(r"\S  +\S", line) else line
        if line.strip() and not line.startswith(("#", "```")):
            sample.append(line)
        if len(sample) >= 2 and sum(map(len, sample)) > 10_000:
            break
    lone_name = len(sample) > 1 and not re.search(r"[,;\t|]", sample[0]) and _is_word(sample[0])
    if lone_name and all(is_missing(line) or _PLAIN[","].fullmatch(line) for line in sample[1:]):
        return ""  # one column, whose commas are decimal marks
    # Neither the comma of "1,5;" nor the blank in a lone column's name is a separator.
    text = re.sub(r"(?m)(;-?\d+),(?=\d+(?:;|$))", r"\1.", "\n".join(sample))
    candidates = ",;\t|" + " " * all(" " in line for line in sample[len(sample) // 2 :])
    dialect = clevercsv.Detector().detect(text, candidates, method="consistency")
    if dialect is None:
        raise InputError("its columns could be split in several ways; pass --separator")
    return dialect.delimiter or ""


def _read_text(
    data: bytes, separator: str, header: int | None, decimal: Decimal | None, typed: bool
) -> tuple[pd.DataFrame, _Layout]:
    if len(separator) > 1 or not separator.isascii() or separator in ('"', "\n", "\r"):
        raise InputError(f"separator is {separator!r}; pass one character, such as ';'")
    spaced = separator == " "
    delimiter = separator or "\x1f"  # one column: split at a character that text never holds
    texts = (line.decode() for line in io.BytesIO(data))
    if spaced:
        texts = (line.replace("\t", " ").strip().removeprefix("# ") + "\n" for line in texts)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    head, lines = [], [1]
    for row in islice(reader, _HEAD_ROWS):
        head.append(row)
        lines.append(reader.line_num + 1)
        if len(head) >= 40 and len(head) * len(row) > _HEAD_CELLS:
            break
    layout = _find_layout(head, lines[:-1], header)
    layout.separator = separator
    _check_widths(head[layout.start :], lines[layout.start :], layout)
    width, first_line = max(map(len, head)), lines[layout.start]
    if not any(map(_filled, layout.rows)):
        raise InputError("there are no rows of data")

    # pandas converts plainly written numbers itself, many times faster than `_parse_number`.
    written = {j: _head_numbers(layout, j) for j in layout.valued if typed}
    marks = Counter(numbers.shown for numbers in written.values() if numbers.shown)
    mark = decimal or max(marks, key=marks.__getitem__, default=".")
    settled = decimal is not None or len(marks) == 1
    plain = {
        j
        for j, numbers in written.items()
        if (settled or numbers.shown or not numbers.ambiguous.any())
        and all(is_missing(c) or _PLAIN[mark].fullmatch(c) for c in numbers.cells.distinct)
    }
    offset = sum(map(len, islice(io.BytesIO(data), first_line - 1)))

    def parse(numeric: set[int]) -> pd.DataFrame:
        stream = io.BytesIO(data)
        stream.seek(offset)
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                stream,
                sep=r"\s+" if spaced else delimiter,
                names=range(width),
                dtype={j: object for j in range(width) if j not in numeric},
                na_values={j: _COMMON_MARKERS if j in numeric else [""] for j in range(width)},
                keep_default_na=False,
                decimal=mark,
                skipinitialspace=True,
                skip_blank_lines=False,
            )

    try:
        cells = parse(plain)
        spoiled = {j for j in plain if cells[j].dtype.kind not in "fi" or np.isinf(cells[j]).any()}
        if not settled:  # a late 1.234 below whole numbers may be a thousand
            spoiled |= {j for j in plain - spoiled if not written[j].shown and (cells[j] % 1).any()}
        if spoiled:
            del cells
            cells = parse(plain - spoiled)
    except pd.errors.ParserError as error:
        raise InputError(_explain(error, first_line)) from error
    cells.index = first_line + _line_offsets(cells, data.count(b"\n", offset, len(data) - 1) + 1)
    return _drop_blank_lines(cells, data, layout), layout


def _check_widths(rows: list[list[str]], lines: list[int], layout: _Layout) -> None:
    """Refuse rows whose cells would land under the wrong names."""
    numbered = [(line, row) for line, row in zip(lines, rows, strict=False) if _filled(row)]
    if not numbered:
        return
    usual = Counter(len(row) for _, row in numbered).most_common(1)[0][0]
    counted = [row[0] for _, row in numbered] == [str(n + 1) for n in range(len(numbered))]
    if layout.names and counted and all(len(_filled(r)) > len(layout.names) for _, r in numbered):
        layout.names.insert(0, "")  # R writes no name above its row numbers
    expected = len(layout.names) or usual
    for line, row in numbered:
        if _filled(map(_clean, row[expected:])) and any(map(_is_value, map(_clean, row))):
            raise InputError(_wrong_width(line, len(row), expected))


def _wrong_width(line: Any, found: Any, expected: Any) -> str:
    return (
        f"line {line} has {found} cells, not {expected}; put quotes around cells that hold the "
        "separator, or pass --separator or --header"
    )


def _explain(error: Exception, first_line: int) -> str:
    if match := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
        return _wrong_width(first_line + int(match[2]) - 1, match[3], match[1])
    if match := re.search(r"EOF inside string starting at row (\d+)", str(error)):
        return f"a quote opened on line {first_line + int(match[1])} is never closed; close it"
    return str(error)


def _line_offsets(cells: pd.DataFrame, n_lines: int) -> pd.Index:
    heights = np.ones(len(cells), dtype=np.int64)
    if n_lines != len(cells):  # some quoted cells hold line breaks
        for j in cells.select_dtypes(object):
            heights += [cell.count("\n") if isinstance(cell, str) else 0 for cell in cells[j]]
    return pd.Index(np.cumsum(heights) - heights)


def _drop_blank_lines(cells: pd.DataFrame, data: bytes, layout: _Layout) -> pd.DataFrame:
    """Drop lines of bare separators. A row of missing markers is still a row."""
    empty = cells.isna().to_numpy()
    suspects = set(cells.index[empty.all(axis=1)])
    expected = len(layout.names) or int(np.median((~empty).sum(axis=1)))
    if layout.separator == " " and layout.valued:
        # With blanks as the separator, nothing says which of a short row's cells is missing.
        suspects |= set(cells.index[empty[:, min(expected, empty.shape[1]) - 1]])
    blank = []
    for line, text in enumerate(islice(io.BytesIO(data), max(suspects, default=0)), 1):
        if line not in suspects:
            continue
        fields = text.decode().split()
        # A lone column's empty cell is written "", to tell it from a blank line.
        if not text.strip(b" \t\n" + (layout.separator and f'"{layout.separator}').encode()):
            blank.append(line)
        elif layout.separator == " " and len(fields) < expected and any(map(_is_value, fields)):
            raise InputError(
                f"line {line} has {len(fields)} cells, not {expected}; write NA in gaps"
            )
    return _drop_empty_rows(cells, blank, layout)


def _drop_empty_rows(cells: pd.DataFrame, lines: Iterable[int], layout: _Layout) -> pd.DataFrame:
    """Drop the lines, noting any amid the data: they shift predictions against the file's rows."""
    if not (lines := list(lines)):
        return cells
    cells = cells.drop(index=lines)
    if len(cells) and (amid := [n for n in lines if cells.index[0] < n < cells.index[-1]]):
        layout.notes.append(f"empty lines skipped: {len(amid):,}, from line {amid[0]}")
    return cells


def _read_workbook(
    path: Path, sheet: str | int | None, header: int | None, source: _Source
) -> tuple[pd.DataFrame, _Layout]:
    with CalamineWorkbook.from_path(path) as book:
        if sheet is None:
            sheets = book.sheets_metadata
            names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        else:
            names = [_find_sheet(book.sheet_names, str(sheet))]
        tables = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
            for name in names
        }
    tables = {name: rows for name, rows in tables.items() if rows}
    if not tables:
        raise InputError("there are no rows of data")
    # The first sheet with data, as against a cover or notes.
    counts = {
        name: sum(_is_value(_clean(cell)) for row in rows[:100] for cell in row[:100])
        for name, rows in tables.items()
    }
    name = next(name for name in tables if counts[name] >= max(counts.values()) / 10)
    if len(tables) > 1:
        source.notes.append(f"read sheet {name!r} of {list(tables)}; --sheet picks another")
    rows = tables[name]
    head = rows[:_HEAD_ROWS]
    layout = _find_layout(head, list(range(1, len(head) + 1)), header)
    lines = range(layout.start + 1, len(rows) + 1)
    cells = pd.DataFrame(rows[layout.start :], index=lines, dtype=object)
    cells = cells.mask(cells == "")
    cells = _drop_empty_rows(cells, cells.index[cells.isna().all(axis=1)], layout)
    for j, column in cells.items():
        if pd.api.types.infer_dtype(column) in ("floating", "integer", "mixed-integer-float"):
            cells[j] = column.astype(np.float64)
    return cells, layout


def _find_sheet(names: list[str], wanted: str) -> str:
    try:
        return find_column(pd.DataFrame(columns=names), wanted)
    except InputError:
        raise InputError(f"there is no sheet {wanted!r}; {suggest_name(names, wanted)}") from None
