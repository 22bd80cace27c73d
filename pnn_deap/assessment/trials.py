"""Trial fits: each learns everything again without some rows, and is scored on those."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from pnn_deap.assessment import scores
from pnn_deap.assessment.held_out import Fold, Split
from pnn_deap.assessment.scores import ClassScore
from pnn_deap.checks import Floats, Integers
from pnn_deap.deadlines import Deadline
from pnn_deap.fitting.training import Fit
from pnn_deap.kernels.threads import one_blas_thread
from pnn_deap.losses.base import Loss
from pnn_deap.networks.base import Network

INTERVAL = 0.9
METHODS = ("network", "linear", "constant")
_FRONT_SHARE = 0.3  # of the time that is left; the other sizes serve only a figure


@dataclass(frozen=True)
class Judge:
    """Scores predictions of a table's rows. `actual` holds numbers, or places among `classes`.

    With `balanced`, every class counts the same, and probabilities are given as if it were so.
    """

    actual: np.ndarray
    weights: Floats
    classes: list[Any]
    loss: Loss | None = None  # the one asked for
    balanced: bool = False

    @property
    def error_name(self) -> str:
        """What `error` is called."""
        return "log loss" if self.classes else self.loss.error_name if self.loss else "RMSE"

    @property
    def shifts(self) -> Floats:
        """What is added to each class's logit."""
        totals = np.bincount(self.actual, self.weights, len(self.classes))
        return -np.log(totals / totals.mean()) * self.balanced

    @property
    def row_weights(self) -> Floats:
        """How much each row counts in a score."""
        return self.weights * np.exp(self.shifts)[self.actual] if self.balanced else self.weights

    def predict(self, network: Network, X: Floats) -> Floats:
        """Return values, or the probability of each of `classes`."""
        if not self.classes:
            return network.predict(X)
        seen = [self.classes.index(label) for label in network.scaling.classes or ()]
        return self.chances(network.predict_proba(X), seen)

    def chances(self, chances: Floats, seen: Any) -> Floats:
        """Complete the probabilities of the classes `seen`. Any other counts as half a row."""
        every = np.full((len(chances), len(self.classes)), 0.5 / len(self.actual))
        every[:, seen] = chances
        return softmax(np.log(every.clip(1e-300)) + self.shifts, axis=1)

    def error(self, predicted: Floats, rows: Any = slice(None)) -> float:
        """Return the `error` of `score` alone, which for classes is much quicker."""
        if self.classes:
            return scores.log_loss(self.actual[rows], predicted, self.row_weights[rows])
        return self.score(predicted, rows)["error"]

    def score(self, predicted: Floats, rows: Any = slice(None)) -> dict[str, float]:
        """Return the scores of predictions for these rows, with `error` first."""
        actual, weights = self.actual[rows], self.row_weights[rows]
        if self.classes:
            return scores.class_scores(actual, predicted, weights)
        return scores.value_scores(actual, predicted, weights, self.loss)


@dataclass(frozen=True)
class Trials:
    """Predictions for rows that their makers never saw: values, or probabilities of classes."""

    split: Split
    rows: np.ndarray  # positions among the rows that were fitted
    predicted: Floats  # by the networks
    scores: dict[str, dict[str, float]]  # of "network", "linear" and "constant"
    error_by_size: dict[int, float]
    by_class: dict[Any, ClassScore]
    coverage: float | None  # the share of the rows inside their 90% intervals

    @property
    def n_fits(self) -> int:
        """The number of trial fits."""
        return len(self.split.folds)

    def summary(self) -> dict[str, Any]:
        """Return the entries of `held_out` in summary.json."""
        split, classes = self.split, {str(k): v._asdict() for k, v in self.by_class.items()}
        about = {"split": split.kind, "column": split.column, "rows": len(self.rows)}
        more = {"classes": classes} if classes else {"coverage": self.coverage}
        return {**about, "fits": self.n_fits, **self.scores, **more}


class Trial(NamedTuple):
    """One fold's predictions, by method and by number of nodes, and their intervals."""

    predicted: dict[str | int, Floats]
    bounds: Floats | None = None


def run_trial(
    judge: Judge,
    fold: Fold,
    fit: Fit | None,
    new: pd.DataFrame,
    copies: Integers,
    rng: np.random.Generator,
    deadline: Deadline,
) -> Trial:
    """Predict the fold's `new` rows. Without a `fit`, its known rows had nothing to learn from."""
    from pnn_deap.assessment import baselines  # scikit-learn is slow to load

    y, weights = judge.actual[fold.known], judge.weights[fold.known]
    usual: Any
    if judge.classes:
        seen = np.unique(y)
        usual = judge.chances(np.bincount(y, weights)[None, seen] / weights.sum(), seen)[0]
    else:
        usual = baselines.constant(y, weights, judge.loss)
    constant = np.repeat([usual], len(new), axis=0)
    if fit is None:
        return Trial(dict.fromkeys(METHODS, constant))
    model = fit.model
    inputs, scaling = model.inputs(new), fit.problem.scaling
    X, scaled = scaling.scale_inputs(fit.problem.X), scaling.scale_inputs(inputs)
    with one_blas_thread:
        if judge.classes:
            chances = baselines.logistic(X, y, weights, copies[fold.known], scaled, rng, deadline)
            linear = judge.chances(chances, seen)
        else:
            linear = baselines.ridge(X, y, weights, scaled, judge.loss)
    front = fit.result.front_within(deadline.left * _FRONT_SHARE)
    sized = {each.n_hidden: judge.predict(each, inputs) for each in [*front, model.network]}
    predicted = dict(zip(METHODS, (sized[model.n_hidden], linear, constant))) | sized
    return Trial(predicted, None if judge.classes else model.predict_interval(new, INTERVAL))


def pool(judge: Judge, split: Split, trials: list[Trial]) -> Trials:
    """Score the predictions of all the split's folds together."""
    rows = np.concatenate([np.flatnonzero(fold.held) for fold in split.folds])
    shared = [key for key in trials[0].predicted if all(key in t.predicted for t in trials)]
    pooled = {key: np.concatenate([t.predicted[key] for t in trials]) for key in shared}
    scored = {method: judge.score(pooled[method], rows) for method in METHODS}
    actual, weights = judge.actual[rows], judge.weights[rows]
    by_class, coverage = {}, None
    if judge.classes:
        by_class = dict(zip(judge.classes, scores.by_class(actual, pooled["network"], weights)))
        scored["constant"]["auc"] = 0.5  # the folds' shares differ, which ranks no row
    elif len(bounds := [t.bounds for t in trials if t.bounds is not None]) == len(trials):
        low, high = np.concatenate(bounds).T
        coverage = float(np.average((low <= actual) & (actual <= high), weights=weights))
    sizes = sorted(key for key in pooled if isinstance(key, int))
    by_size = {size: judge.error(pooled[size], rows) for size in sizes}
    return Trials(split, rows, pooled["network"], scored, by_size, by_class, coverage)
