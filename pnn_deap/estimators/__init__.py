"""scikit-learn estimators."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from pnn_deap.checks import Floats
from pnn_deap.errors import InputError
from pnn_deap.estimators.base import Estimator
from pnn_deap.fitting.class_weights import with_shifted_odds
from pnn_deap.fitting.training import is_automatic
from pnn_deap.settings import one_use
from pnn_deap.table_models.model import TableModel


@dataclass(kw_only=True, eq=False, repr=False)
class PNNRegressor(RegressorMixin, Estimator):
    """A small evolved network for one or several numeric targets, from a table as it is.

    `loss` is any that `Regression` takes, or "auto": squared error, unless the rows favour a log
    link and a short search confirms it. After `fit`, `loss_` is the choice, `model_` is the whole
    `TableModel`, and `logbook_` has a row for each generation.
    """

    loss: Any = "auto"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from X, which may hold text, categories, gaps and dates."""
        X, start, deadline = self._begin(X, y)
        values = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y", estimator=self)
        name = getattr(y, "name", None)
        if isinstance(y, pd.DataFrame):
            values, name = pd.DataFrame(values, columns=y.columns), ", ".join(map(str, y.columns))
        elif values.ndim == 1:
            values = pd.Series(values, name=name)
        loss = self.loss
        if is_automatic(loss):
            if start:
                loss = self.loss_
            elif self.target is not None or one_use("preset", self.preset).name == "paper":
                loss = "squared"  # both stop at an RMSE
        return self._fit(X, values, name, sample_weight, start, deadline, classify=False, loss=loss)

    def predict_interval(self, X: Any, level: float = 0.9) -> Floats:
        """Return (rows, 2) bounds that hold this share of new targets, or (rows, outputs, 2)."""
        return self._fitted().predict_interval(self._checked(X, reset=False), level)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class PNNClassifier(ClassifierMixin, Estimator):
    """A small evolved network for two or more classes, from a table as it is.

    `class_weight` is "balanced" or a dict by class. It multiplies each class's odds after the fit,
    which is what weighted rows would give in the limit, and leaves the ranking of rows as it was.
    After `fit`, `model_` is the whole `TableModel`, and `logbook_` has a row for each generation.
    There is no `loss_`, since classes are always fitted by their log loss.
    """

    class_weight: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from X, which may hold text, categories, gaps and dates."""
        X, start, deadline = self._begin(X, y)
        labels = check_array(y, ensure_2d=False, dtype=None, input_name="y", estimator=self)
        labels = column_or_1d(labels, warn=True)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        self._log_weights(labels, np.ones(len(labels)))  # refuses bad ones before the long work
        name = getattr(y, "name", None)
        return self._fit(X, labels, name, sample_weight, start, deadline, classify=True)

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest class of each row."""
        return super().predict(X).astype(self.classes_.dtype, copy=False)

    def predict_proba(self, X: Any) -> Floats:
        """Return (rows, classes) probabilities, in the order of `classes_`."""
        return self._fitted().predict_proba(self._checked(X, reset=False))

    def _log_weights(self, y: np.ndarray, weights: Floats) -> Floats:
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            totals = np.bincount(np.searchsorted(self.classes_, y), weights)
            return -np.log(np.where(totals > 0, totals / totals.mean(), 1.0))
        factors = compute_class_weight(self.class_weight, classes=self.classes_, y=y)
        if not (np.isfinite(factors).all() and factors.min() >= 0 and factors.any()):
            raise InputError(f"class_weight is {self.class_weight!r}; pass weights of 0 or more")
        return np.log(np.maximum(factors, 1e-300))

    def _finished(self, model: TableModel, y: Any, weights: Floats) -> TableModel:
        if self.class_weight is None:
            return model
        return with_shifted_odds(model, self._log_weights(y, weights))
