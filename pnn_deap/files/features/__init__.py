"""How a table's columns become a network's inputs: learned once, and replayed exactly."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any, Self

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pnn_deap.checks import Floats
from pnn_deap.errors import InputError
from pnn_deap.files import tables
from pnn_deap.files.features.detection import Mask, learn_column
from pnn_deap.files.features.kinds import Date, Input, Number, Text, Unused, title
from pnn_deap.files.features.matching import match_columns
from pnn_deap.files.features.target import Target, Task, has_target, read_target

__all__ = ["Features", "Target", "Task", "read_target", "title"]

MAX_MATRIX_CELLS = 250_000_000

Names = Iterable[str | int]
Readings = list[NDArray[Any]]  # for each input column, what its `read` gave


class Features(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The handling of each column of the table that a model was fitted on.

    An estimator's are `by_position`: they lack the target, and an array holds them in order.
    """

    target: str
    columns: list[Number | Text | Date | Unused]
    by_position: bool = False

    def __post_init__(self) -> None:
        names = {column.name for column in self.columns}
        has_target = self.by_position or self.target in names
        if not self.used or len(names) < len(self.columns) or not has_target:
            raise ValueError("the columns must have distinct names, the target and an input")

    @classmethod
    def learn(
        cls,
        frame: pd.DataFrame,
        target: str | int,
        ignore: Names = (),
        *,
        as_text: Names = (),
        keep: Names = (),
        rows: Mask | None = None,
        task: Task | None = None,
    ) -> "Features":
        """Learn each column's handling from the `rows`; by default, all that have a target.

        Columns in `as_text` are categories whatever they hold. Those in `keep` are never taken
        for identifiers. The values of categories are learned for the target, read as for `task`.
        """
        from pnn_deap.fitting.training import Training

        options: dict[str, Any] = {"ignore": ignore, "as_text": as_text, "keep": keep, "rows": rows}
        features = cls.detect(frame, target, **options)
        if not features.learned:
            return features
        return Training.of(frame, read_target(frame, target, task), **options).features

    @classmethod
    def detect(
        cls,
        frame: pd.DataFrame,
        target: str | int,
        ignore: Names = (),
        *,
        as_text: Names = (),
        keep: Names = (),
        rows: Mask | None = None,
    ) -> Self:
        """Like `learn`, but the values of categories are left as zeros."""
        _check_names(frame)
        target = tables.find_column(frame, target)
        ignore, as_text, keep = (tables.find_columns(frame, n) for n in (ignore, as_text, keep))
        rows = has_target(frame[target]) if rows is None else rows
        columns: list[Input | Unused] = []
        for label, column in frame.items():
            if label == target or label in ignore:
                columns.append(Unused(str(label), "the target" if label == target else "ignored"))
                continue
            kept = label in keep or _is_lone_number(column, frame.shape[1] - 1)
            try:
                columns.append(learn_column(column, rows, label in as_text, kept))
            except InputError as error:
                raise InputError(f"{error}, or leave the column out with --ignore") from error
        return cls(str(target), _with_an_input(columns))

    @classmethod
    def detect_inputs(
        cls, X: pd.DataFrame, target: str, rows: Mask, as_text: set[str], keep: set[str]
    ) -> Self:
        """Like `detect`, for an estimator's X. A constant number stays an input."""
        _check_names(X)
        columns: list[Input | Unused] = []
        for name, column in X.items():
            kept = name in keep or _is_lone_number(column, X.shape[1])
            handling = learn_column(column, rows, name in as_text, kept)
            if handling == Unused(name, "constant") and column.dtype.kind in "fiub":
                value = float(column[rows].dropna().iloc[0])
                handling = Number(name, value, False, None, "", column.dtype.kind == "b")
            columns.append(handling)
        return cls(target, _with_an_input(columns), by_position=True)

    @property
    def used(self) -> list[Input]:
        """The handling of each column that gives inputs."""
        return [column for column in self.columns if not isinstance(column, Unused)]

    @property
    def learned(self) -> dict[int, Text]:
        """The categories that have learned values, by their place in `used`."""
        return {i: c for i, c in enumerate(self.used) if isinstance(c, Text) and c.values}

    @property
    def column_names(self) -> list[str]:
        """The name of every column but the target, whether it gives inputs or not."""
        return [c.name for c in self.columns if self.by_position or c.name != self.target]

    @property
    def names(self) -> list[str]:
        """The name of each column of `matrix`."""
        return [name for column in self.used for name in column.names()]

    @property
    def sources(self) -> list[str]:
        """The table column behind each column of `matrix`."""
        return [column.name for column in self.used for _ in column.names()]

    @property
    def meanings(self) -> list[str]:
        """How to work out each column of `matrix` by hand."""
        return [meaning for column in self.used for meaning in column.meanings()]

    @property
    def fills(self) -> list[float]:
        """What `fill` puts in place of NaN in each column of `matrix`."""
        empty = pd.Series([None], dtype=object)
        fills = self.encode([column.read(empty) for column in self.used])[0]
        fills[self.flags] = 0.0
        return fills.tolist()

    @property
    def flags(self) -> list[int]:
        """The columns of `matrix` that say whether the one before them was missing."""
        blocks = self.blocks()
        return [at.start + 1 for c, at in blocks if isinstance(c, Number) and c.flag_missing]

    @property
    def has_dates(self) -> bool:
        """Whether some column is read as dates."""
        return any(isinstance(column, Date) for column in self.columns)

    @property
    def slices(self) -> list[slice]:
        """The columns of `matrix` that each table column gives."""
        return [inputs for _, inputs in self.blocks()]

    def blocks(self) -> Iterator[tuple[Input, slice]]:
        """Yield each of `used` with the columns of `matrix` that it gives."""
        start = 0
        for column in self.used:
            yield column, slice(start, start := start + len(column.names()))

    def with_values(self, values: Sequence[Floats]) -> Self:
        """Return a copy in which each of the `learned` has these (levels, inputs) values."""
        new = {
            column.name: Text(column.name, column.levels, [0.0] * table.shape[1], table.tolist())
            for column, table in zip(self.learned.values(), values, strict=True)
        }
        return msgspec.structs.replace(self, columns=[new.get(c.name, c) for c in self.columns])

    def matrix(self, frame: pd.DataFrame) -> Floats:
        """Return finite inputs of shape (rows of `frame`, `names`), matching columns by name."""
        return self.encode(self.read(frame))

    def find(self, frame: pd.DataFrame) -> list[pd.Series]:
        """Return the frame's column for each of `used`."""
        fitted, needed = [c.name for c in self.columns], [c.name for c in self.used]
        labels = list(frame.columns)
        nameless = tables.is_numbered(labels) or not any(isinstance(each, str) for each in labels)
        if self.by_position and nameless and len(labels) == len(fitted):
            by_name = set(map(str, labels)) == set(fitted)
            found = dict(zip(map(str, labels) if by_name else fitted, labels))
        else:
            found = match_columns(labels, fitted, needed, self.target)
        return [frame[found[name]] for name in needed]

    def read(self, frame: pd.DataFrame) -> Readings:
        """Return the cells of each of `used`: numbers, places among the levels, or days."""
        if len(frame) * len(self.names) > MAX_MATRIX_CELLS:
            raise InputError(
                f"{len(frame):,} rows of {len(self.names):,} inputs is past the limit of "
                f"{MAX_MATRIX_CELLS:,} values; use fewer rows, or --ignore some columns"
            )
        return [column.read(cells) for column, cells in zip(self.used, self.find(frame))]

    def encode(self, readings: Readings) -> Floats:
        """Return the `matrix` of what `read` gave."""
        matrix = np.empty((len(readings[0]), len(self.names)))
        for (column, inputs), values in zip(self.blocks(), readings):
            matrix[:, inputs] = column.encode(values)
        return matrix

    def fill(self, matrix: Floats) -> Floats:
        """Return inputs made by hand, with each NaN treated as an empty cell."""
        missing, flags = np.isnan(matrix), np.array(self.flags, dtype=np.intp)
        filled = np.where(missing, self.fills, matrix)
        filled[:, flags] = np.where(missing[:, flags - 1], 1.0, filled[:, flags])
        return filled

    def describe(self) -> list[str]:
        """Return the handling of each column but the target, in words."""
        return [f"{name}: {handling}" for name, handling in self._handlings()]

    def outline(self, without: Container[str] = ()) -> list[str]:
        """Like `describe`, with one line for columns handled alike. `without` names any to skip."""
        alike: dict[str, list[str]] = {}
        for name, handling in self._handlings():
            if name not in without:
                alike.setdefault(handling, []).append(name)
        return [f"{', '.join(names)}: {handling}" for handling, names in alike.items()]

    def _handlings(self) -> list[tuple[str, str]]:
        shown = set(self.column_names)
        return [(c.name, c.describe()) for c in self.columns if c.name in shown]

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


def _is_lone_number(column: pd.Series, n_columns: int) -> bool:
    """x = 1, 2, 3 with nothing else beside y is the input, and no count of the rows."""
    return n_columns == 1 and column.dtype.kind in "fiu"


def _check_names(frame: pd.DataFrame) -> None:
    if len({str(label) for label in frame.columns}) < frame.shape[1]:
        raise InputError("two columns have the same name; rename one of them")


def _with_an_input(columns: list[Input | Unused]) -> list[Input | Unused]:
    if all(isinstance(column, Unused) for column in columns):
        reasons = "; ".join(f"{column.name}: {column.describe()}" for column in columns[:20])
        raise InputError(f"no column is left to predict from. {reasons}")
    return columns
