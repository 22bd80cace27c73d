"""A network together with the handling of the columns that it was fitted on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats, number
from pnn_deap.errors import InputError
from pnn_deap.files.features import Features, Readings
from pnn_deap.files.features.guesses import column_guesses
from pnn_deap.files.features.kinds import Finite, Number
from pnn_deap.files.models import from_record, to_record
from pnn_deap.networks.base import Network
from pnn_deap.networks.scaling import Scaling
from pnn_deap.storage import from_plain, to_plain
from pnn_deap.table_models import text as model_text
from pnn_deap.table_models.explanations import share_table, slope_table
from pnn_deap.table_models.formula import formula
from pnn_deap.table_models.intervals import intervals
from pnn_deap.table_models.noise import Noise


@dataclass(frozen=True, eq=False, repr=False)
class TableModel:
    """What `pnn-deap fit` saves, and what an estimator holds as `model_`.

    X is a DataFrame with the table's own columns, a dict for one row, or a list of dicts. An array
    holds an estimator's columns in order or, for a model from `pnn-deap fit`, a number for each of
    `features.names`. NaN is an empty cell.
    """

    kind: ClassVar[str] = "table"
    features: Features
    network: Network
    importances: list[float] | None = None  # for each of `features.column_names`
    noise: list[Noise] | None = None  # for each numeric output
    missing: list[float] | None = None  # for `read_table`, if the fitted table was read with it

    def __post_init__(self) -> None:
        if not isinstance(self.network, Network):
            raise InputError("a table model must hold a network")
        given, needed = len(self.features.names), self.scaling.n_inputs
        if given != needed:
            raise InputError(f"the columns give {given} inputs, but the network takes {needed}")
        if self.importances and len(self.importances) != len(self.features.column_names):
            raise InputError("the importances do not match the columns")
        if self.noise and not (
            len(self.noise) == self.scaling.n_outputs and all(map(self._suits, self.noise))
        ):
            raise InputError("the model of the noise does not match the columns")

    @property
    def scaling(self) -> Scaling:
        """The network's offsets, scales, names and classes."""
        return self.network.scaling

    @property
    def n_hidden(self) -> int:
        """The network's hidden nodes."""
        return self.network.n_hidden

    @property
    def n_parameters(self) -> int:
        """The network's parameters. The values of categories are not among them."""
        return self.network.n_parameters

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of `predict_proba`."""
        if self.scaling.classes is None:
            raise AttributeError("this model predicts numbers, and has no classes_")
        return np.asarray(self.scaling.classes)

    @property
    def feature_importances_(self) -> Floats:
        """Each of `features.column_names`' part in how the training rows' predictions vary."""
        if self.importances is None:
            raise AttributeError("this model was stored without importances; fit it again")
        return np.array(self.importances)

    def predict(self, X: Any) -> np.ndarray:
        """Return a value or a class label for each row."""
        return self.network.predict(self.inputs(X))

    def predict_proba(self, X: Any) -> Floats:
        """Return (rows, classes) probabilities, in the order of `scaling.classes`."""
        return self.network.predict_proba(self.inputs(X))

    def predict_interval(self, X: Any, level: float = 0.9) -> Floats:
        """Return (rows, 2) bounds that hold this share of new targets, or (rows, outputs, 2)."""
        if not 0 < number("level", level) < 1:
            raise InputError(f"level is {level!r}; pass a share between 0 and 1, such as 0.9")
        if self.scaling.classes:
            raise InputError("this model predicts classes; predict_proba says how sure it is")
        if not self.noise:
            raise InputError("this model was stored without intervals; fit it again")
        return intervals(self, *self._read(X), level)

    def explain(self, X: Any, output: Any = None) -> pd.DataFrame:
        """Return each column's share of each prediction, and the `baseline`.

        A row adds up to the prediction on the link's scale: the value, its logarithm or a logit.
        `output` names a class or a target. Without it, three or more classes give each row's
        likeliest, and several targets give a level of columns for each.
        """
        return share_table(self, X, output)

    def gradient(self, X: Any, output: Any = None) -> pd.DataFrame:
        """Return the slope of the prediction, or of a class's logit, by each column of numbers.

        `output` is as in `explain`.
        """
        return slope_table(self, X, output)

    def guesses(self, frame: pd.DataFrame) -> list[str]:
        """Count and name the cells that are empty, new, or beyond what the model learned from."""
        ranges = self.scaling.input_range
        return [
            note
            for (handling, at), column in zip(self.features.blocks(), self.features.find(frame))
            for note in column_guesses(handling, column, ranges[:, at.start])
        ]

    def inputs(self, X: Any) -> Floats:
        """Return the (rows, inputs) that the network is given for X."""
        return self._read(X)[0]

    def describe(self) -> str:
        """Return the handling and importance of each column, then each node, in words."""
        return model_text.describe(self)

    def formula(self) -> str:
        """Return the whole model as Python assignments, from the columns to `prediction`.

        They read categories, yes or no, and empty cells as `predict` does. Numbers must be
        numbers and not text, and dates must be date objects or ISO text.
        """
        return formula(self)

    def to_dict(self) -> dict[str, Any]:
        """Return plain data for strict JSON."""
        data = {
            "features": self.features.to_dict(),
            "network": to_record(self.network),
            "importances": self.importances,
            "noise": to_plain(self.noise),
        }
        return data if self.missing is None else data | {"missing": self.missing}

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """Rebuild what `to_dict` gave."""
        optional = ("importances", "noise", "missing")
        if not isinstance(data, dict) or set(data) - {*optional} != {"features", "network"}:
            raise InputError("a table model holds its features and its network")
        measures: Any = tuple[list[Finite] | None, list[Noise] | None, list[Finite] | None]
        return cls(
            Features.from_dict(data["features"]),
            from_record(data["network"]),
            *from_plain([data.get(name) for name in optional], measures),
        )

    def __repr__(self) -> str:
        return f"<TableModel of {self.features.target!r}: {self.network!r}>"

    def _repr_html_(self) -> str:
        return model_text.html(self)

    @cached_property
    def _arrays_are_inputs(self) -> bool:
        return not self.features.by_position or all(
            isinstance(column, Number) and len(column.names()) == 1
            for column in self.features.columns
        )

    def _read(self, X: Any) -> tuple[Floats, Readings]:
        """Return the inputs and, if X has the table's own cells, what each column read."""
        features = self.features
        if isinstance(X, Mapping):
            X = pd.DataFrame(X if any(map(np.ndim, X.values())) else [X])
        elif isinstance(X, pd.Series):
            X = X.to_frame() if X.name in features.sources else X.to_frame().T
        elif isinstance(X, list) and X and isinstance(X[0], Mapping):
            X = pd.DataFrame(X)
        if not isinstance(X, pd.DataFrame):
            if self._arrays_are_inputs:
                rows = _as_rows(X, self._names, np.float64)
                return features.fill(rows) if np.isnan(rows).any() else rows, []
            X = pd.DataFrame(_as_rows(X, features.column_names, object)).infer_objects()
        readings = features.read(X)
        return features.encode(readings), readings

    @cached_property
    def _names(self) -> list[str]:
        return self.features.names

    def _suits(self, noise: Noise) -> bool:
        learned = self.features.learned.values()
        return (
            len(noise.reach) == len(self.features.used)
            and all(curve.input < self.scaling.n_inputs for curve in noise.curves)
            and len(noise.levels) == len(learned)
            and all(len(each) in (0, len(c.levels)) for each, c in zip(noise.levels, learned))
        )


def _as_rows(X: Any, names: list[str], dtype: Any) -> np.ndarray:
    try:
        rows = np.asarray(X, dtype=dtype)
    except (TypeError, ValueError):
        rows = np.empty((0, 0))
    if rows.ndim == 1:
        rows = rows[:, None] if len(names) == 1 else rows[None]
    if rows.ndim != 2 or rows.shape[1] != len(names):
        raise InputError(
            f"pass a DataFrame with the table's columns, or rows of {len(names)} "
            f"{'cells' if dtype is object else 'numbers'}: " + ", ".join(names[:30])
        )
    return rows
