"""How a table's columns become a network's inputs and target: learned once, replayed exactly."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple, Self

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pnn_deap.errors import InputError
from pnn_deap.files import tables

MAX_LEVELS = 24  # of one text column; rarer values share an input
MAX_CLASSES = 100
MAX_MATRIX_CELLS = 250_000_000

Task = Literal["regression", "classification"]
_Cycle = Literal["season", "weekday", "time of day"]
_Finite = Annotated[float, msgspec.Meta(ge=-1.7e308, le=1.7e308)]
_Matrix = NDArray[np.float64]

_KEY_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid))|.*[a-z](Id|ID)")
_COUNTER_NAME = re.compile(
    r"(?i)#|unnamed: \d+|index|idx|(row|record|serial|case|sample|s|sr|sl)?[\W_]*"
    r"(no|nr|number|num)\.?|row(name)?s?"
)
_DATE_NAME = re.compile(r"(?i)(.*[\W_])?(date|datetime|timestamp|datum|fecha)")
_MEASURE_NAME = re.compile(
    r"(?i)(.*[\W_])?([txz]\d?|time|year|month|week|day|hour|minute|second|age|step|period|epoch"
    r"|cycle|dose|depth|distance|size|length|temp|temperature|speed)s?([\W_].*)?|.*\(.+\)"
)


_SWEEP_NUMBERS = 41
_SWEEP_DATES = 400


class Sweep(NamedTuple):
    """One column moved over its range: each of `values` gives a row of `rows` in `inputs`."""

    name: str
    inputs: slice
    values: NDArray[Any]  # numbers, labels or times
    rows: _Matrix


def title(name: str) -> str:
    """Return a column's name for use beside numbers, where a bare 3 would confuse."""
    return f"column {name}" if name.isdecimal() else name


class _Column(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind"):
    name: str


class _Unused(_Column, frozen=True, tag="unused"):
    reason: str

    def describe(self) -> str:
        return f"not an input ({self.reason})"


class _Number(_Column, frozen=True, tag="number"):
    median: _Finite
    flag_missing: bool
    decimal: tables.Decimal | None
    unit: str

    def names(self) -> list[str]:
        return [title(self.name), f"{title(self.name)} is missing"][: 1 + self.flag_missing]

    def encode(self, column: pd.Series) -> _Matrix:
        values, _, unit = tables.to_numbers(column, decimal=self.decimal)
        missing = np.isnan(values)
        # A spreadsheet holds 12% as 0.12, so a bare number cannot stand in for a percentage.
        clash = unit != self.unit and ((unit and self.unit) or "%" in (unit, self.unit))
        if clash and not missing.all():
            raise InputError(
                f"{tables.locate(column, int(missing.argmin()))}: the unit is {unit or 'none'}, "
                f"but the model was fitted on {self.unit or 'plain numbers'}; write them alike"
            )
        inputs = [np.where(missing, self.median, values), missing]
        return np.column_stack(inputs[: 1 + self.flag_missing])

    def meanings(self) -> list[str]:
        unit = f" in {self.unit}" if self.unit else ""
        flag = "pass 0; it counts as 1 where the input before it is NaN"
        return [f"the number{unit}", flag][: 1 + self.flag_missing]

    def sweep(self, seen: _Matrix) -> tuple[NDArray[Any], _Matrix]:
        values = np.unique(seen[:, 0])
        if len(values) > _SWEEP_NUMBERS:
            low, high = np.quantile(seen[:, 0], [0.01, 0.99])
            values = np.linspace(low, high, _SWEEP_NUMBERS)
        return values, np.outer(values, [1, 0][: 1 + self.flag_missing])

    def describe(self) -> str:
        unit = f" in {self.unit}" if self.unit else ""
        mark = ", with a decimal comma" if self.decimal == "," else ""
        if not self.flag_missing:
            return f"number{unit}{mark}"
        return f"number{unit}{mark}; missing cells become {self.median:g} and are flagged"


class _Text(_Column, frozen=True, tag="text"):
    levels: list[str]  # "" is the missing cell
    pooled: bool
    unseen: list[_Finite]  # the inputs for any other value

    def __post_init__(self) -> None:
        if not self.levels or len(self.unseen) != len(self.names()):
            raise ValueError(f"the levels of {self.name!r} do not match its inputs")

    def labels(self) -> list[str]:
        return [level or "(missing)" for level in self.levels] + ["(other)"] * self.pooled

    def names(self) -> list[str]:
        labels = self.labels()
        return [
            f"{title(self.name)}={label}" for label in labels[: 1 if len(labels) == 2 else None]
        ]

    def encode(self, column: pd.Series) -> _Matrix:
        codes, spellings = _group(column, markers_missing=True)
        known = {_level_key(level): i for i, level in enumerate(self.levels)}
        rows = np.array([known.get(_level_key(text), -1) for text in spellings], dtype=np.intp)
        return np.vstack([np.eye(len(self.levels), len(self.unseen)), self.unseen])[rows[codes]]

    def meanings(self) -> list[str]:
        return [f"1 for this category, else 0; for a new one, {new!r}" for new in self.unseen]

    def sweep(self, seen: _Matrix) -> tuple[NDArray[Any], _Matrix]:
        return np.array(self.labels()), np.eye(len(self.labels()), len(self.unseen))

    def describe(self) -> str:
        levels = ", ".join(level or "(missing)" for level in self.levels)
        rest = "rarer and new values are pooled" if self.pooled else "a new value counts as average"
        return f"categories ({levels}); {rest}"


class _Date(_Column, frozen=True, tag="date"):
    origin: _Finite  # days from 1970 to the first date
    cycles: list[_Cycle]
    means: list[_Finite]  # the inputs for a missing date
    day_first: bool | None

    def __post_init__(self) -> None:
        if len(self.means) != len(self.names()):
            raise ValueError(f"the cycles of {self.name!r} do not match its inputs")

    def names(self) -> list[str]:
        parts = [f"{cycle} {wave}" for cycle in self.cycles for wave in ("sin", "cos")]
        weekend = ["weekend"] * ("weekday" in self.cycles)
        return [f"{title(self.name)} {part}" for part in ["trend", *parts, *weekend]]

    def encode(self, column: pd.Series) -> _Matrix:
        days = _days(tables.to_times(column, day_first=self.day_first))
        inputs = _calendar(days, self.origin, self.cycles)
        inputs[np.isnan(days)] = self.means
        return inputs

    def meanings(self) -> list[str]:
        terms = {
            "season": "days since 1970-01-01 / 365.2425",
            "weekday": "weekday / 7, with Monday 0",
            "time of day": "hours since midnight / 24",
        }
        waves = [f"{wave}(2 pi * {terms[c]})" for c in self.cycles for wave in ("sin", "cos")]
        weekend = ["1 on Saturday and Sunday, else 0"] * ("weekday" in self.cycles)
        return [f"days since 1970-01-01 (with fractions), minus {self.origin:g}", *waves, *weekend]

    def sweep(self, seen: _Matrix) -> tuple[NDArray[Any], _Matrix]:
        days = np.unique(seen[:, 0]) + self.origin
        days = days[:: -(-len(days) // _SWEEP_DATES)]
        return np.round(days * 86400).astype("M8[s]"), _calendar(days, self.origin, self.cycles)

    def describe(self) -> str:
        order = {None: "", True: ", day first", False: ", month first"}[self.day_first]
        return f"date{order}; gives {', '.join(['trend in days', *self.cycles])}"


_Input = _Number | _Text | _Date


class Features(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The handling of each column of the table that a model was fitted on."""

    target: str
    columns: list[_Number | _Text | _Date | _Unused]

    def __post_init__(self) -> None:
        names = {column.name for column in self.columns}
        if not self._inputs or len(names) < len(self.columns) or self.target not in names:
            raise ValueError("the columns must have distinct names, the target and an input")

    @classmethod
    def learn(
        cls,
        frame: pd.DataFrame,
        target: str | int,
        ignore: Iterable[str | int] = (),
        *,
        as_text: Iterable[str | int] = (),
        keep: Iterable[str | int] = (),
        rows: NDArray[np.bool_] | None = None,
    ) -> Self:
        """Choose each column's handling from the `rows`; by default, all that have a target.

        Columns in `as_text` are categories whatever they hold. Those in `keep` are never taken
        for identifiers.
        """
        if len({str(label) for label in frame.columns}) < frame.shape[1]:
            raise InputError("two columns have the same name; rename one of them")
        target = tables.find_column(frame, target)
        ignore, as_text, keep = (tables.find_columns(frame, n) for n in (ignore, as_text, keep))
        rows = _has_target(frame[target]) if rows is None else rows
        columns: list[_Input | _Unused] = []
        for label, column in frame.items():
            if label == target or label in ignore:
                columns.append(_Unused(str(label), "the target" if label == target else "ignored"))
                continue
            kept = label in keep or frame.shape[1] == 2  # x = 1, 2, 3 beside y is the input
            try:
                columns.append(_learn_column(column, rows, label in as_text, kept))
            except InputError as error:
                raise InputError(f"{error}, or leave the column out with --ignore") from error
        if all(isinstance(column, _Unused) for column in columns):
            reasons = "; ".join(f"{column.name}: {column.describe()}" for column in columns[:20])
            raise InputError(f"no column is left to predict from. {reasons}")
        return cls(str(target), columns)

    @property
    def _inputs(self) -> list[_Input]:
        return [column for column in self.columns if not isinstance(column, _Unused)]

    @property
    def names(self) -> list[str]:
        """The name of each column of `matrix`."""
        return [name for column in self._inputs for name in column.names()]

    @property
    def sources(self) -> list[str]:
        """The table column behind each column of `matrix`."""
        return [column.name for column in self._inputs for _ in column.names()]

    @property
    def meanings(self) -> list[str]:
        """How to work out each column of `matrix` by hand."""
        return [meaning for column in self._inputs for meaning in column.meanings()]

    @property
    def fills(self) -> list[float]:
        """What `fill` puts in place of NaN in each column of `matrix`."""
        empty = pd.Series([None], dtype=object)
        fills = np.hstack([column.encode(empty)[0] for column in self._inputs])
        fills[self.flags] = 0.0
        return fills.tolist()

    @property
    def flags(self) -> list[int]:
        """The columns of `matrix` that say whether the one before them was missing."""
        return [
            inputs.start + 1
            for column, inputs in self._blocks()
            if isinstance(column, _Number) and column.flag_missing
        ]

    @property
    def has_dates(self) -> bool:
        return any(isinstance(column, _Date) for column in self.columns)

    @property
    def slices(self) -> list[slice]:
        """The columns of `matrix` that each table column gives."""
        return [inputs for _, inputs in self._blocks()]

    def _blocks(self) -> Iterator[tuple[_Input, slice]]:
        start = 0
        for column in self._inputs:
            yield column, slice(start, start := start + len(column.names()))

    def fill(self, matrix: _Matrix) -> _Matrix:
        """Return inputs made by hand, with each NaN treated as an empty cell."""
        missing, flags = np.isnan(matrix), np.array(self.flags, dtype=np.intp)
        filled = np.where(missing, self.fills, matrix)
        filled[:, flags] = np.where(missing[:, flags - 1], 1.0, filled[:, flags])
        return filled

    def sweeps(self, matrix: _Matrix) -> list[Sweep]:
        """Return each input column moved over the range that it has in `matrix`."""
        return [
            Sweep(title(c.name), inputs, *c.sweep(matrix[:, inputs]))
            for c, inputs in self._blocks()
        ]

    def matrix(self, frame: pd.DataFrame) -> _Matrix:
        """Return finite inputs of shape (rows of `frame`, `names`), matching columns by name."""
        shape = len(frame), len(self.names)
        if shape[0] * shape[1] > MAX_MATRIX_CELLS:
            raise InputError(
                f"{shape[0]:,} rows of {shape[1]:,} inputs is past the limit of "
                f"{MAX_MATRIX_CELLS:,} values; use fewer rows, or --ignore some columns"
            )
        labels = self._match(list(frame.columns))
        matrix = np.empty(shape)
        for column, inputs in self._blocks():
            matrix[:, inputs] = column.encode(frame[labels[column.name]])
        return matrix

    def _match(self, labels: list[Any]) -> dict[str, Any]:
        """Return the frame's label for each input column."""
        fitted = [column.name for column in self.columns]
        if tables.is_numbered(fitted) and labels == list(
            range(len(labels))
        ):  # pandas counts from 0
            renamed = self._match([str(label + 1) for label in labels])
            return {name: int(label) - 1 for name, label in renamed.items()}
        if tables.is_numbered(fitted) and tables.is_numbered(labels) and len(labels) < len(fitted):
            # Without a header, leaving the target out moves the columns after it.
            if len(labels) < len(fitted) - 1:
                raise InputError(
                    f"the table has no header and {len(labels)} columns; give the {len(fitted)} "
                    "that the model was fitted on, with or without the target"
                )
            return dict(zip([name for name in fitted if name != self.target], labels, strict=True))
        counts, known = Counter(map(str, labels)), set(fitted)
        exact = {str(label): label for label in labels if counts[str(label)] == 1}
        spare = [label for label in labels if str(label) not in known or str(label) not in exact]
        found = {
            name: exact[name] if name in exact else tables.match_name(spare, name)
            for name in (column.name for column in self._inputs)
        }
        if absent := [name for name, label in found.items() if label is None]:
            raise InputError(
                f"the model needs the column{'s' * (len(absent) > 1)} "
                f"{', '.join(map(repr, absent[:30]))}; add or rename to match. "
                f"The table has: {', '.join(repr(str(label)) for label in labels[:30])}"
            )
        return found

    def describe(self) -> list[str]:
        """Return the handling of each column but the target, in words."""
        return [f"{c.name}: {c.describe()}" for c in self.columns if c.name != self.target]

    def outline(self) -> list[str]:
        """Like `describe`, with one line for all the columns that are handled alike."""
        alike: dict[str, list[str]] = {}
        for column in self.columns:
            if column.name != self.target:
                alike.setdefault(column.describe(), []).append(column.name)
        return [f"{', '.join(names)}: {handling}" for handling, names in alike.items()]

    def to_dict(self) -> dict[str, Any]:
        """Return plain data for strict JSON."""
        return msgspec.to_builtins(self)

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """Rebuild what `to_dict` gave."""
        try:
            return msgspec.convert(data, cls)
        except msgspec.ValidationError as error:
            raise InputError(f"the model's column handling is damaged: {error}") from error


@dataclass(frozen=True)
class Target:
    """A table's target. `values` has an entry for each row that is True in `rows`."""

    name: str
    task: Task
    values: NDArray[Any]
    rows: NDArray[np.bool_]
    reason: str

    @property
    def n_dropped(self) -> int:
        """The number of rows without a target."""
        return int((~self.rows).sum())

    def describe(self) -> str:
        """Return the task, why it was chosen, and the rows dropped."""
        dropped = f"; rows dropped for a missing target: {self.n_dropped:,}" * (self.n_dropped > 0)
        return f"{title(self.name)}: {self.task} ({self.reason}){dropped}"


def read_target(frame: pd.DataFrame, target: str | int, task: Task | None = None) -> Target:
    """Return the target: float64 for regression, else labels as the user spelled them.

    A text or two-valued column means classification unless `task` says otherwise. Labels are
    integers if all are written as such, and otherwise text.
    """
    if task not in (None, "regression", "classification"):
        raise InputError(f"task is {task!r}; choose from: regression, classification")
    column = frame[tables.find_column(frame, target)]
    name, kind, rows = str(column.name), tables.column_kind(column), _has_target(column)
    if kind == "date" and task != "classification":
        raise InputError(f"the target {name!r} holds dates; choose a column of numbers or labels")
    if task == "regression" or (task is None and kind == "number"):
        values = tables.to_numbers(column).values[rows]
        n_distinct = len(pd.unique(values))
        if n_distinct == 1:
            raise InputError(f"the target {name!r} is always {values[0]:g}; choose one that varies")
        if task or n_distinct > 2:
            return Target(name, "regression", values, rows, "as asked" if task else "it is numeric")
    codes, labels = _group(column[rows], markers_missing=False)
    if len(labels) == 1:
        raise InputError(f"the target {name!r} is always {labels[0]!r}; choose one that varies")
    if len(labels) > MAX_CLASSES or len(labels) == len(codes) > 10:
        raise InputError(
            f"the target {name!r} has {len(labels):,} different values in {len(codes):,} rows, "
            f"such as {labels[0]!r}; classes must recur, and there can be at most {MAX_CLASSES}. "
            "Choose another column, or pass --task regression"
        )
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", label) for label in labels)
    classes = np.array([int(label) for label in labels] if whole else labels)
    why = "as asked" if task else "it is text" if kind == "text" else "it has two values"
    return Target(name, "classification", classes[codes], rows, f"{why}; {len(labels)} classes")


def _has_target(column: pd.Series) -> NDArray[np.bool_]:
    if column.dtype.kind in "fiu":
        rows = column.notna().to_numpy()
    else:
        text = tables.to_text(column)
        labels = set(text.dropna().unique())
        markers = set(filter(tables.is_missing, labels))
        if tables.column_kind(column) == "text":
            # "None" and "unknown" are classes; so are "-" beside "+", and "NA" beside "EU".
            markers -= {label for label in markers if label.isalpha() and len(label) > 2}
            if "+" in labels:
                markers.discard("-")
            if all(len(label) == 2 and label.isupper() for label in labels):
                markers.discard("NA")
            markers -= {"Na", "Nd"}  # elements
        rows = (text.notna() & ~text.isin(markers)).to_numpy()
    if not rows.any():
        raise InputError(f"the target {str(column.name)!r} is empty; choose a column with values")
    return rows


def _level_key(text: str) -> str:
    """Return what two spellings of one category have in common: 2 is 2.0, and "A b" is "ab"."""
    return re.sub(r"^([-+]?\d+)\.0*$", r"\1", text).casefold().replace(" ", "")


def _group(column: pd.Series, *, markers_missing: bool) -> tuple[NDArray[np.intp], list[str]]:
    """Return each row's category, and the commonest spelling of each; "" is the missing cell."""
    codes, distinct = pd.factorize(tables.to_text(column).fillna(""))
    texts = ["" if markers_missing and tables.is_missing(t) else t for t in distinct.tolist()]
    groups, keys = pd.factorize(np.array([_level_key(text) for text in texts], dtype=object))
    spellings = [""] * len(keys)
    for i in np.argsort(-np.bincount(codes), kind="stable")[::-1]:
        spellings[groups[i]] = texts[i]
    return groups[codes], spellings


def _learn_column(
    column: pd.Series, rows: NDArray[np.bool_], as_text: bool, keep: bool
) -> _Input | _Unused:
    name, kind = str(column.name), tables.column_kind(column)
    if kind == "empty":
        return _Unused(name, "empty")
    if as_text or kind == "text":
        return _learn_text(column[rows], keep or as_text)
    if kind == "date" or _holds_coded_dates(column):
        return _learn_date(name, tables.to_times(column), rows)
    if not keep and _KEY_NAME.fullmatch(name) and column.dtype.kind == "O":
        return _learn_text(column[rows], keep)
    values, decimal, unit = tables.to_numbers(column)
    if not keep and _is_counter(name, values):
        return _Unused(name, "row numbers or identifiers")
    present = values[rows & ~np.isnan(values)]
    if not present.size:
        return _Unused(name, "empty")
    if not keep and _KEY_NAME.fullmatch(name) and (present % 1 == 0).all():
        return _learn_text(column[rows], keep)  # store 7 is not more than store 6
    has_gaps = bool(present.size < rows.sum())
    if present.min() == present.max():
        if has_gaps and min(present.size, rows.sum() - present.size) > max(1, rows.sum() / 20):
            return _learn_text(column[rows], True)  # a tick or nothing
        return _Unused(name, "constant")
    return _Number(name, float(np.median(present)), has_gaps, decimal, unit)


def _holds_coded_dates(column: pd.Series) -> bool:
    """Return whether a column called "date" holds spreadsheet serials or numbers like 20240131."""
    if column.dtype.kind not in "fiu" or not _DATE_NAME.fullmatch(str(column.name)):
        return False
    present = column.dropna()
    return bool(present.between(20_000, 60_000).all() or present.between(19e6, 21e6).all())


def _is_counter(name: str, values: NDArray[np.float64]) -> bool:
    if len(values) < 3 or (values != np.floor(values)).any():
        return False
    if _COUNTER_NAME.fullmatch(name):
        return len(pd.unique(values)) == len(values)
    counts_rows = values[0] in (0, 1) and (np.diff(values) == 1).all()
    long_enough = len(values) >= 20 or name.isdigit()
    return bool(counts_rows and long_enough and not _MEASURE_NAME.fullmatch(name))


def _learn_text(column: pd.Series, keep: bool) -> _Text | _Unused:
    name = str(column.name)
    codes, spellings = _group(column, markers_missing=True)
    counts = np.bincount(codes)
    if len(counts) == 1:
        return _Unused(name, "constant" if spellings[0] else "empty")
    least = 1 if keep and len(counts) <= MAX_LEVELS else np.clip(len(codes) // 200, 2, 20)
    frequent = np.flatnonzero(counts >= least)
    common = sorted(frequent, key=lambda i: (-counts[i], _level_key(spellings[i])))[:MAX_LEVELS]
    filled = counts[[bool(text) for text in spellings]]
    unique = len(filled) > max(10, filled.sum() / 2) and filled.max() < filled.sum() / 10
    if not common or (unique and not keep):
        return _Unused(name, "identifiers or free text: values seldom repeat")
    pooled = len(common) < len(counts)
    unseen = np.eye(len(common) + 1)[-1] if pooled else counts[common] / len(codes)
    width = 1 if len(unseen) == 2 else len(unseen)  # the second of two says nothing new
    return _Text(name, [spellings[i] for i in common], pooled, unseen[:width].tolist())


def _learn_date(name: str, times: tables.Times, rows: NDArray[np.bool_]) -> _Date | _Unused:
    days = _days(times)
    days = days[rows & ~np.isnan(days)]
    if not days.size or days.min() == days.max():
        return _Unused(name, "constant" if days.size else "empty")
    dates = np.unique(np.floor(days))
    span, step = np.ptp(dates), np.diff(dates).min(initial=366)
    supported: dict[_Cycle, bool] = {
        "season": span >= 270 and step < 180,
        "weekday": span >= 13 and step < 7,
        "time of day": bool(np.ptp(days % 1) > 1.5 / 24 and np.ptp(days) > 1),
    }
    cycles = [cycle for cycle, is_supported in supported.items() if is_supported]
    origin = float(dates[0])
    return _Date(
        name, origin, cycles, _calendar(days, origin, cycles).mean(0).tolist(), times.day_first
    )


def _days(times: tables.Times) -> NDArray[np.float64]:
    """Return wall-clock days since 1970, NaN where missing."""
    return (times.local.to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")


def _calendar(days: NDArray[np.float64], origin: float, cycles: list[_Cycle]) -> _Matrix:
    weekday = (np.floor(days) + 3) % 7  # 1970 began on a Thursday; Monday is 0
    turns = {"season": days / 365.2425, "weekday": weekday / 7, "time of day": days % 1}
    waves = [wave(2 * np.pi * turns[cycle]) for cycle in cycles for wave in (np.sin, np.cos)]
    return np.column_stack([days - origin, *waves, *[weekday >= 5] * ("weekday" in cycles)])
