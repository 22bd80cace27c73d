"""A network together with the handling of the columns that it was fitted on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats
from pnn_deap.errors import InputError
from pnn_deap.files.features import Features, title
from pnn_deap.files.models import from_record, to_record
from pnn_deap.networks.base import Network
from pnn_deap.networks.scaling import Scaling


@dataclass(frozen=True, eq=False, repr=False)
class TableModel:
    """What `pnn-deap fit` saves.

    X is a DataFrame with the table's own columns (or a dict for one row, or a list of them), or
    else numbers: one for each of `features.names`, NaN where missing.
    """

    kind: ClassVar[str] = "table"
    features: Features
    network: Network

    def __post_init__(self) -> None:
        if not isinstance(self.network, Network):
            raise InputError("a table model must hold a network")
        given, needed = len(self.features.names), self.scaling.n_inputs
        if given != needed:
            raise InputError(f"the columns give {given} inputs, but the network takes {needed}")

    @property
    def scaling(self) -> Scaling:
        return self.network.scaling

    @property
    def n_hidden(self) -> int:
        return self.network.n_hidden

    @property
    def n_parameters(self) -> int:
        return self.network.n_parameters

    def predict(self, X: Any) -> np.ndarray:
        """Return a value or a class label for each row."""
        return self.network.predict(self.inputs(X))

    def predict_proba(self, X: Any) -> Floats:
        """Return (rows, classes) probabilities, in the order of `scaling.classes`."""
        return self.network.predict_proba(self.inputs(X))

    def inputs(self, X: Any) -> Floats:
        """Return the (rows, inputs) that the network is given for X."""
        if isinstance(X, Mapping):
            X = pd.DataFrame(X if any(map(np.ndim, X.values())) else [X])
        elif isinstance(X, pd.Series):
            X = X.to_frame() if X.name in self.features.sources else X.to_frame().T
        elif isinstance(X, list) and X and isinstance(X[0], Mapping):
            X = pd.DataFrame(X)
        if isinstance(X, pd.DataFrame):
            return self.features.matrix(X)
        names = self.features.names
        try:
            rows = np.asarray(X, dtype=np.float64)
        except (TypeError, ValueError):
            rows = np.empty((0, 0))
        if rows.ndim == 1:
            rows = rows[:, None] if len(names) == 1 else rows[None]
        if rows.ndim != 2 or rows.shape[1] != len(names):
            raise InputError(
                f"pass a DataFrame with the table's columns, or rows of {len(names)} numbers: "
                + ", ".join(names[:30])
            )
        return self.features.fill(rows) if np.isnan(rows).any() else rows

    def describe(self) -> str:
        """Return the handling of each column, then the network, in words."""
        columns = [f"  {line}" for line in self.features.outline()]
        heading = f"Predicts {title(self.features.target)} from:"
        return "\n".join([heading, *columns, self.network.describe()])

    def to_dict(self) -> dict[str, Any]:
        return {"features": self.features.to_dict(), "network": to_record(self.network)}

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        if not isinstance(data, dict) or set(data) != {"features", "network"}:
            raise InputError("a table model holds its features and its network")
        return cls(Features.from_dict(data["features"]), from_record(data["network"]))

    def __repr__(self) -> str:
        return f"<TableModel of {self.features.target!r}: {self.network!r}>"
