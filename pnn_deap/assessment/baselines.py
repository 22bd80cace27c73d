"""The simple models that a network is compared with. Each is fitted for the loss that judges it."""

import math
import warnings

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV

from pnn_deap.assessment.held_out import held_out_folds
from pnn_deap.assessment.scores import log_loss
from pnn_deap.checks import Floats, Integers
from pnn_deap.deadlines import Deadline
from pnn_deap.losses.base import Loss

_TUNING_ROWS = 5000
_MOST_STEPS = 40
_LENGTHS = 0.5 ** np.arange(12)


def ridge(X: Floats, y: Floats, weights: Floats, new: Floats, loss: Loss | None = None) -> Floats:
    """Predict `new` by ridge regression, with the penalty of least leave-one-out error.

    Another `loss` than squared error is met by iteratively reweighted least squares.
    """
    unit, weights = np.abs(y).max() or 1.0, weights / weights.mean()
    few = slice(None, None, math.ceil(len(X) / _TUNING_ROWS))
    loss = None if loss is None or loss.is_squared else loss
    # The other losses give little weight to wild targets, so those must not set the penalty.
    tame = y if loss is None else y.clip(*np.quantile(y, [0.05, 0.95]))
    with warnings.catch_warnings(action="ignore", category=LinAlgWarning):  # collinear inputs
        tuned = RidgeCV(np.logspace(-6, 4, 21)).fit(X[few], tame[few] / unit, weights[few])
        if loss is None:
            return unit * Ridge(tuned.alpha_).fit(X, y / unit, weights).predict(new)
        return _reweighted(Ridge(tuned.alpha_), X, y[None], weights, new, loss)


def _reweighted(
    model: Ridge, X: Floats, Y: Floats, weights: Floats, new: Floats, loss: Loss
) -> Floats:
    """Take Newton steps from the mean, each halved until it lowers the loss."""
    mean = np.average(Y[0], weights=weights)
    start = np.log(mean) if loss.link == "log" else mean
    outputs, predicted = np.full(Y.shape, start), np.full(len(new), start)
    for _ in range(_MOST_STEPS):
        fitted = loss.fitted_to(outputs, Y, weights)
        slopes, curvatures = fitted.derivatives(outputs, Y)
        stiffness = weights * curvatures[0]
        # The penalty was tuned for rows of weight 1, and a few rows can be very stiff.
        model.fit(X, (outputs - slopes / curvatures)[0], stiffness / np.median(stiffness))
        step, before = model.predict(X) - outputs, fitted.values(outputs, Y) @ weights
        with np.errstate(over="ignore", invalid="ignore"):
            lengths = (
                n for n in _LENGTHS if fitted.values(outputs + n * step, Y) @ weights < before
            )
            if not (length := next(lengths, 0.0)):
                break
        outputs += length * step
        predicted += length * (model.predict(new) - predicted)
    return loss.mean(predicted)


def constant(y: Floats, weights: Floats, loss: Loss | None = None) -> float:
    """Return the one value that predicts y best: under squared error, the mean."""
    nothing = np.zeros((len(y), 1))
    if loss is None or loss.is_squared:
        return float(np.average(y, weights=weights))
    return float(ridge(nothing, y, weights, nothing[:1], loss)[0])


def logistic(
    X: Floats,
    codes: Integers,
    weights: Floats,
    groups: Integers,
    new: Floats,
    rng: np.random.Generator,
    deadline: Deadline | None = None,
) -> Floats:
    """Return probabilities for `new` by logistic regression, with a cross-validated penalty.

    Once the `deadline` has passed, the folds so far choose the penalty.
    """
    few, weights = rng.permutation(len(X))[:_TUNING_ROWS], weights / weights.mean()
    inner = np.unique(codes[few], return_inverse=True)[1]
    folds = held_out_folds(groups[few], inner, rng) if inner.any() else []
    losses = dict.fromkeys([0.01, 0.1, 1.0, 10.0, 100.0, 1000.0] if folds else [1.0], 0.0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "The number of unique classes")
        for held in folds:
            model = LogisticRegression(max_iter=100, warm_start=True)
            known, scored = few[~held], few[held]
            for strength in losses:
                model.set_params(C=strength).fit(X[known], inner[~held], weights[known])
                chances = model.predict_proba(X[scored])
                losses[strength] += log_loss(inner[held], chances, weights[scored])
            if deadline and deadline.left <= 0:
                break
        best = min(losses, key=losses.__getitem__)
        return LogisticRegression(C=best, max_iter=1000).fit(X, codes, weights).predict_proba(new)
