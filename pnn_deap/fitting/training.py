"""From a table's rows to a problem, and from the network that solves it to a whole model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats, unknown
from pnn_deap.deadlines import Deadline
from pnn_deap.errors import InputError
from pnn_deap.files.features import Features, Names, Target, title
from pnn_deap.files.features.cells import flag
from pnn_deap.files.features.detection import Mask
from pnn_deap.files.features.kinds import Input, Number, Text
from pnn_deap.fitting.calibration import Calibration
from pnn_deap.fitting.families import BERNOULLI, GAMMA, NORMAL, POISSON, Family
from pnn_deap.fitting.level_values import LevelValues, learn_level_values
from pnn_deap.fitting.link_choice import choose_loss
from pnn_deap.fitting.refinement import refine
from pnn_deap.fitting.rows import Rows
from pnn_deap.kernels.threads import one_blas_thread
from pnn_deap.losses.deviance import Gamma
from pnn_deap.networks.base import Network
from pnn_deap.problems.data import Classification, DataProblem, Regression
from pnn_deap.problems.weights import relative_weights
from pnn_deap.running.result import Result
from pnn_deap.table_models.model import TableModel

Search = Callable[[DataProblem, str], tuple[Result, Network]]

_WORTH_ANOTHER_SEARCH = 0.9  # refined values leave less than this share of the error
_FINISHING_SHARE = 0.4  # the work after a search takes about this share of the work before it
_CUT_SHORT = ("interrupted", "time_limit")
_NOISE_POWERS = {POISSON: 0.5, GAMMA: 1.0}


@dataclass(frozen=True)
class Fit:
    """`problem` has the inputs that the `model` gives its training rows, cross-fitted."""

    model: TableModel
    result: Result
    problem: DataProblem
    model_of: Callable[[Network], TableModel]  # makes a whole model of another of `result.front`


class Training:
    """The `rows` of a frame, ready for a search. y and `weights` have an entry for each of them.

    `problem` is what a network must solve; its categories have cross-fitted values. `features` give
    the inputs of new rows. `monotonic` has a sign for each input, or is None.
    Optional work is left out where it would pass the `deadline`.
    """

    def __init__(
        self,
        features: Features,
        frame: pd.DataFrame,
        rows: Mask,
        y: Any,
        *,
        classify: bool,
        weights: Any = None,
        loss: Any = "auto",
        monotonic: Mapping[str, int] | None = None,
        deadline: Deadline | None = None,
    ) -> None:
        self._deadline, stopwatch = deadline or Deadline(None), Deadline(None)
        automatic = is_automatic(loss)
        if classify and not automatic:
            raise InputError(f"loss is {loss!r}, but classes are always fitted by their log loss")
        self.features, self.loss = features, "squared" if automatic else loss
        self._y, self._classify = y, classify
        self._weights = relative_weights(weights, len(y))
        self._readings = [each if rows.all() else each[rows] for each in features.read(frame)]
        X = _own_cells(features, frame) if rows.all() else None
        X = features.encode(self._readings) if X is None else X
        self.problem = self._problem_of(X)
        self._rows = self._as_rows()
        self.loss_reason = f"{self.problem.error_name}{'' if automatic else ', as asked'}"
        with one_blas_thread:
            if automatic and not classify:
                self.loss, self.loss_reason = choose_loss(self._rows, self._deadline)
                if self.loss != "squared":
                    self.problem = self._problem_of(X)
            if features.learned:
                self._use(learn_level_values(self._rows, self._family))
        self.monotonic = _signs(self.features, monotonic)
        self._finishing_seconds = _FINISHING_SHARE * stopwatch.elapsed

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        target: Target,
        *,
        rows: Mask | None = None,
        ignore: Names = (),
        as_text: Names = (),
        keep: Names = (),
        weights: Any = None,
        loss: Any = "auto",
        monotonic: Mapping[str, int] | None = None,
    ) -> Self:
        """Prepare a table that holds its target. `rows` and `weights` cover the whole frame."""
        rows = target.rows if rows is None else rows & target.rows
        weights = None if weights is None else np.asarray(weights)[rows]
        features = Features.detect(
            frame, target.name, ignore, as_text=as_text, keep=keep, rows=rows
        )
        classify = target.task == "classification"
        y = target.values[rows[target.rows]]
        return cls(
            features,
            frame,
            rows,
            y if classify else pd.Series(y, name=title(target.name)),
            classify=classify,
            weights=weights,
            loss=loss,
            monotonic=monotonic,
        )

    @property
    def search_time(self) -> float | None:
        """The seconds that a search may take from now on, if there is a `deadline`."""
        if self._deadline.seconds is None:
            return None
        return max(self._deadline.left - self._finishing_seconds, 0.0)

    def fit(self, search: Search) -> Fit:
        """Run `search(problem, "")`, and make a whole model of the network that it returns.

        If that network shows much better values for the categories, `search(problem, "-refined")`
        follows. `features` and `problem` then hold those values.
        """
        result, network = search(self.problem, "")
        is_promising = self._refine(network) < _WORTH_ANOTHER_SEARCH
        if is_promising and result.stop_reason not in _CUT_SHORT and self.search_time != 0:
            again, better = search(self.problem, "-refined")
            if again.stop_reason not in _CUT_SHORT:
                result, network = again, better
                self._refine(network)
        power = _NOISE_POWERS.get(self._family, 0.0)
        calibration = Calibration(self.features, self._rows, self.problem.X, power, self._deadline)
        with one_blas_thread:
            return Fit(calibration.model(network), result, self.problem, calibration.other_model)

    @property
    def _family(self) -> Family:
        if self._classify:
            return BERNOULLI
        if self.problem.loss.link == "log":
            return GAMMA if isinstance(self.problem.loss, Gamma) else POISSON
        return NORMAL

    @property
    def _learned_inputs(self) -> list[int]:
        learned = {column.name for column in self.features.learned.values()}
        return [i for i, source in enumerate(self.features.sources) if source in learned]

    def _problem_of(self, X: Floats) -> DataProblem:
        shared: dict[str, Any] = {
            "sample_weight": self._weights,
            "input_names": self.features.names,
        }
        if self._classify:
            return Classification(X, self._y, **shared)
        return Regression(X, self._y, loss=self.loss, **shared)

    def _as_rows(self) -> Rows:
        problem, learned, places = self.problem, self.features.learned, self._learned_inputs
        return Rows(
            np.delete(problem.X, places, axis=1) if places else problem.X,
            [self._readings[place][self._weights > 0] for place in learned],
            [len(column.levels) for column in learned.values()],
            problem.Y,
            problem.weights,
        )

    def _use(self, values: LevelValues) -> None:
        self._values = values
        self.features = self.features.with_values(values.tables)
        X, weighted = self.features.encode(self._readings), np.flatnonzero(self._weights)
        X[weighted[:, None], self._learned_inputs] = np.hstack(values.cross_fitted)
        self.problem = self._problem_of(X)

    def _refine(self, network: Network) -> float:
        """Take refined values if they serve the network better. Return the share of error left."""
        problem, places = self.problem, self._learned_inputs
        if not places or problem.n_outputs > 1 or self._deadline.left <= 0:
            return 1.0
        with one_blas_thread:
            values = refine(self._values, self._rows, self._family, network, problem.X, places)
        X = problem.X.copy()
        X[:, places] = np.hstack(values.cross_fitted)
        before, after = problem.error(network), problem.error_of(network.forward(X))
        if not after < before:
            return 1.0
        self._use(values)
        return after / before


def is_automatic(loss: Any) -> bool:
    """Return whether the choice of the loss is left to the rows."""
    return loss is None or (isinstance(loss, str) and loss == "auto")


def _own_cells(features: Features, frame: pd.DataFrame) -> Floats | None:
    """Return the frame's cells if they are the inputs as they stand. That spares a large copy."""
    is_plain = all(isinstance(column, Number) and not column.codes for column in features.used)
    if not is_plain or [title(str(label)) for label in frame.columns] != features.names:
        return None
    if not (frame.dtypes == np.float64).all() or np.isnan(cells := frame.to_numpy()).any():
        return None
    return cells


def _signs(features: Features, monotonic: Mapping[str, int] | None) -> tuple[int, ...] | None:
    """Turn signs by column into a sign for each input."""
    wanted = dict(monotonic or {})
    for name, sign in wanted.items():
        if name not in features.column_names:
            raise unknown("monotonic column", name, features.column_names)
        if sign not in (-1, 0, 1):
            raise InputError(f"the monotonic sign of {name!r} is {sign!r}; pass 1, -1 or 0")
    signs = [0] * len(features.names)
    for column, inputs in features.blocks():
        if wanted.get(column.name) and not _has_order(column):
            raise InputError(
                f"{column.name!r} cannot be monotonic: only numbers and yes-or-no columns can"
            )
        signs[inputs.start] = int(wanted.get(column.name, 0))
    return tuple(signs) if any(signs) else None


def _has_order(column: Input) -> bool:
    if isinstance(column, Text):
        return column.values is None and flag(column.levels[0]) is True
    return isinstance(column, Number)
