"""How the estimators take X, and the settings that name its columns."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from pnn_deap.checks import unknown
from pnn_deap.errors import InputError


class TakesColumns(BaseEstimator):
    """Checks arrays and DataFrames as scikit-learn does, and finds columns by name or position."""

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """Return X as floats, or as a DataFrame whose columns have the model's names."""
        plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and len(X)
        # scikit-learn's check takes ten times as long as predicting one row.
        unnamed = not reset and not hasattr(self, "feature_names_in_")
        if plain and unnamed and X.shape[1] == self.n_features_in_:
            return X
        if not isinstance(X, pd.DataFrame) and _holds_text(X):
            X = pd.DataFrame(np.asarray(X, dtype=object)).infer_objects()
        if not isinstance(X, pd.DataFrame) or X.empty:
            options = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
            return validate_data(self, X, reset=reset, **options)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return X.set_axis(self._names(), axis=1)

    def _names(self) -> list[str]:
        numbered = [f"x{i + 1}" for i in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", numbered))

    def _named(self, columns: Any) -> list[str]:
        """Return the names of columns that are given by name, or by position from 0."""
        names = self._names()
        known = dict(enumerate(names)) | {name: name for name in names}
        if columns is None:
            return []
        is_several = isinstance(columns, Iterable) and not isinstance(columns, str)
        columns = list(columns) if is_several else [columns]
        for column in columns:
            # True equals 1, so a mask would pass for positions.
            is_label = isinstance(column, str | Integral) and not isinstance(column, bool)
            if not is_label or column not in known:
                raise unknown("column", column, names)
        return [known[column] for column in columns]

    def _signs(self, signs: Any) -> dict[str, int] | None:
        """Return `monotonic_cst` by the columns' names."""
        if isinstance(signs, Mapping):
            return dict(zip(self._named(signs), signs.values()))
        if signs is not None and np.shape(signs) != (self.n_features_in_,):
            raise InputError(
                f"monotonic_cst has shape {np.shape(signs)}; pass a sign for each of the "
                f"{self.n_features_in_} columns, or a dict by column"
            )
        return None if signs is None else dict(zip(self._names(), signs))


def _holds_text(X: Any) -> bool:
    """Return whether X is rows of cells, some of which are words."""
    if (
        not isinstance(X, np.ndarray | list | tuple)
        or getattr(X, "dtype", np.dtype("O")).kind in "fiubc"
    ):
        return False
    try:
        np.asarray(X, dtype=np.float64)
    except ValueError:
        return np.asarray(X, dtype=object).ndim == 2
    return False
