"""What the regressor and the classifier share."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from pnn_deap.checks import Floats, Integers, checked_time_limit
from pnn_deap.deadlines import GRACE, Deadline
from pnn_deap.errors import InputError
from pnn_deap.estimators.columns import TakesColumns
from pnn_deap.files.features import Features
from pnn_deap.fitting.affordable_rows import affordable_rows, sample_weights
from pnn_deap.fitting.training import Training, is_automatic
from pnn_deap.losses.lookup import make_loss
from pnn_deap.networks.base import Network
from pnn_deap.problems.data import DataProblem
from pnn_deap.problems.weights import relative_weights
from pnn_deap.running.evolve import evolve
from pnn_deap.running.result import Result
from pnn_deap.settings import one_use, use
from pnn_deap.table_models.model import TableModel
from pnn_deap.toolbox import Toolbox, make_toolbox


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(TakesColumns):
    """Most parameters are those of `make_toolbox` and `evolve`; None means the preset's choice."""

    max_nodes: int | None = None
    max_parameters: int | None = None
    inputs_per_node: int | None = None
    monotonic_cst: Any = None
    as_text: Sequence[str | int] | None = None
    keep: Sequence[str | int] | None = None
    generations: int | None = None
    population_size: int | None = None
    target: float | None = None
    patience: int | None = None
    time_limit: float | None = None
    genotype: Any = "pnn"
    preset: Any = "hybrid"
    encoding: Any = None
    mate: Any = None
    mutate: Any = None
    select: Any = None
    survive: Any = None
    warm_start: bool = False
    verbose: int = 0
    random_state: Any = None

    @property
    def network_(self) -> Network:
        """The network that predicts. It takes `model_.inputs(X)`."""
        return self._fitted().network

    @property
    def front_(self) -> list[Network]:
        """The best network of each size, smallest first."""
        check_is_fitted(self)
        return [model.network for model in self._models]

    @property
    def feature_importances_(self) -> Floats:
        """Each column's part in how the training rows' predictions vary. They add up to 1."""
        return self._fitted().feature_importances_

    def predict(self, X: Any) -> np.ndarray:
        """Return a prediction for each row."""
        return self._fitted().predict(self._checked(X, reset=False))

    def explain(self, X: Any, output: Any = None) -> pd.DataFrame:
        """Return each column's share of each prediction; see `TableModel.explain`."""
        return self._fitted().explain(self._checked(X, reset=False), output)

    def gradient(self, X: Any, output: Any = None) -> pd.DataFrame:
        """Return the slope of each prediction by each column; see `TableModel.gradient`."""
        return self._fitted().gradient(self._checked(X, reset=False), output)

    def describe(self) -> str:
        """Return the handling and importance of each column, then each node, in words."""
        return self._fitted().describe()

    def formula(self) -> str:
        """Return the whole model as Python assignments, from the columns to `prediction`."""
        return self._fitted().formula()

    def choose_size(self, n_hidden: int) -> Self:
        """Predict from now on with the network in `front_` that has this many hidden nodes."""
        check_is_fitted(self)
        by_size = {model.n_hidden: model for model in self._models}
        if n_hidden not in by_size:
            raise InputError(f"front_ has no network of {n_hidden} nodes; it has {list(by_size)}")
        self.model_: TableModel = by_size[n_hidden]
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _repr_html_inner(self) -> str:
        fitted = self.model_._repr_html_() if hasattr(self, "model_") else ""
        return super()._repr_html_inner() + fitted

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle = super()._repr_mimebundle_(**options)
        return bundle | {"text/html": self._repr_html_inner()} if "text/html" in bundle else bundle

    def _fitted(self) -> TableModel:
        if not hasattr(self, "model_"):
            check_is_fitted(self)
        return self.model_

    def _begin(self, X: Any, y: Any) -> tuple[Any, Network | None, Deadline]:
        """Return the checked X, the network to start from, if any, and the fit's deadline."""
        # A failed fit must not leave the last model behind.
        earlier = self.__dict__.pop("model_", None)
        deadline = Deadline(checked_time_limit(self.time_limit))
        X = self._checked(X, reset=True)
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        return X, earlier.network if earlier and self.warm_start else None, deadline

    def _fit(
        self,
        X: Any,
        y: Any,
        name: Any,
        sample_weight: Any,
        start: Network | None,
        deadline: Deadline,
        *,
        classify: bool,
        loss: Any = "auto",
    ) -> Self:
        check_consistent_length(X, y)
        weights, seed = relative_weights(sample_weight, len(X)), self._seed()
        training = self._training(X, y, name, weights, deadline, classify, loss)

        def search(problem: DataProblem, suffix: str) -> tuple[Result, Network]:
            result = evolve(
                self._toolbox(problem, training.monotonic, seed),
                population=[start] if start and _suits(start, problem) else None,
                population_size=self.population_size,
                generations=self.generations,
                target=self.target,
                patience=self.patience,
                time_limit=training.search_time,
                progress=bool(self.verbose),
            )
            return result, result.network

        fit = training.fit(search)
        best, models = fit.model, []
        spare = None if deadline.seconds is None else max(deadline.left + GRACE, 0.0) / 2
        for network in fit.result.front_within(spare):
            if network is best.network:
                models.append(best)
            elif not deadline.overdue:
                models.append(fit.model_of(network))
        self._models: list[TableModel] = [self._finished(each, y, weights) for each in models]
        self.logbook_ = fit.result.logbook
        if not classify:
            self.loss_ = training.loss
        self.model_ = self._models[models.index(best)]
        return self

    def _training(
        self,
        X: Any,
        y: Any,
        name: Any,
        weights: Floats,
        deadline: Deadline,
        classify: bool,
        loss: Any,
    ) -> Training:
        """Prepare all the rows, or as many as the deadline leaves time for."""
        keep, as_text = set(self._named(self.keep)), set(self._named(self.as_text))
        if not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(X, columns=self._names(), copy=False)
            keep = set(X.columns)  # a column without a name is never an identifier
        target = name if isinstance(name, str) else "y"
        cells = np.reshape(np.asarray(y), (len(X), -1))
        # No class may be lost from a sample, and counts need one that is not 0.
        strata = y if classify else cells.any(axis=1)

        def prepared(rows: Integers | None, loss: Any) -> Training:
            frame, targets, shares = X, y, weights
            if rows is not None:
                frame, targets = X.take(rows, axis=0), y.take(rows, axis=0)
                shares = sample_weights(weights, strata, rows)
            return Training(
                Features.detect_inputs(frame, target, shares > 0, as_text, keep),
                frame,
                np.ones(len(frame), bool),
                targets,
                classify=classify,
                weights=shares,
                loss=loss,
                monotonic=self._signs(self.monotonic_cst),
                deadline=deadline,
            )

        def pilot(rows: Integers) -> Any:
            # Choosing the loss takes as long on any number of rows, so it says nothing of the pace.
            plain = "squared" if is_automatic(loss) and not classify else loss
            return prepared(rows, plain).problem.samples

        rows = affordable_rows(pilot, weights, strata, deadline)
        if rows is not None:
            if not is_automatic(loss):  # a target that it cannot take may lie outside the sample
                make_loss(loss).check(cells[weights > 0].T.astype(float))
            warnings.warn(
                f"time_limit={self.time_limit} leaves time for a random {len(rows):,} of the "
                f"{len(X):,} rows; raise it to learn from them all",
                stacklevel=4,
            )
        return prepared(rows, loss)

    def _finished(self, model: TableModel, y: Any, weights: Floats) -> TableModel:
        return model

    def _toolbox(self, problem: DataProblem, monotonic: Any, seed: int) -> Toolbox:
        limits = {
            "max_nodes": self.max_nodes,
            "max_parameters": self.max_parameters,
            "inputs_per_node": self.inputs_per_node,
            "monotonic": monotonic,
        }
        given = {name: value for name, value in limits.items() if value is not None}
        return make_toolbox(
            problem,
            use(one_use("genotype", self.genotype), **given),
            preset=self.preset,
            encoding=self.encoding,
            mate=self.mate,
            mutate=self.mutate,
            select=self.select,
            survive=self.survive,
            seed=seed,
        )

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        if isinstance(self.random_state, np.random.Generator):
            return int(self.random_state.integers(2**31))
        return int(check_random_state(self.random_state).randint(2**31 - 1))


def _suits(network: Network, problem: DataProblem) -> bool:
    """Return whether a network has the problem's inputs and outputs, and so can start a search."""
    traits = attrgetter("input_labels", "n_outputs", "classes", "link")
    return traits(network.scaling) == traits(problem.scaling)
