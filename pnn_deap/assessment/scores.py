"""How good predictions are. Every score is over weighted rows."""

import math
from typing import NamedTuple

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.losses.base import Loss

_MOST_BINS = 10
_ROWS_IN_A_BIN = 20


class ClassScore(NamedTuple):
    """Of its `rows`, `recall` were caught. Of the rows given its label, `precision` had it."""

    rows: int
    recall: float
    precision: float


def value_scores(
    actual: Floats, predicted: Floats, weights: Floats, loss: Loss | None = None
) -> dict[str, float]:
    """Return `error`, which is that of the `loss` or else the RMSE, with `r2` and `mae`."""
    unit = np.abs(actual).max() or 1.0  # squares of the raw values could overflow
    misses, centred = (
        (predicted - actual) / unit,
        (actual - np.average(actual, None, weights)) / unit,
    )
    square, spread, distance = np.average([misses**2, centred**2, np.abs(misses)], 1, weights)
    error = unit * np.sqrt(square)
    if loss is not None and not loss.is_squared:
        outputs = np.log(predicted.clip(1e-300)) if loss.link == "log" else predicted
        error = loss.error(outputs[None], actual[None], weights)
    r2 = 1 - square / spread if spread else math.nan
    return {"error": float(error), "r2": float(r2), "mae": float(unit * distance)}


def class_scores(codes: Integers, chances: Floats, weights: Floats) -> dict[str, float]:
    """Score (rows, classes) probabilities. `error` is the log loss.

    `auc` is the mean over classes, each against the rest. `calibration_error` is the mean gap
    between a stated probability and how often it came true.
    """
    from sklearn.metrics import roc_auc_score  # scikit-learn is slow to load

    present = np.unique(codes)
    judged = present if len(present) > 2 else present[1:]
    areas = [roc_auc_score(codes == k, chances[:, k], sample_weight=weights) for k in judged]
    stated, seen, shares = calibration_curve(codes, chances, weights)
    return {
        "error": log_loss(codes, chances, weights),
        "accuracy": float(np.average(chances.argmax(axis=1) == codes, weights=weights)),
        "auc": float(np.mean(areas)) if areas else math.nan,
        "calibration_error": float(shares @ np.abs(stated - seen)),
    }


def log_loss(codes: Integers, chances: Floats, weights: Floats) -> float:
    """Return the mean of minus the logarithm of the probability given to the true class."""
    given = chances[np.arange(len(codes)), codes].clip(1e-300)
    return -float(np.average(np.log(given), weights=weights))


def by_class(codes: Integers, chances: Floats, weights: Floats) -> list[ClassScore]:
    """Return the score of each class. A share of no rows is NaN."""
    n, chosen = chances.shape[1], chances.argmax(axis=1)
    right = np.bincount(codes, weights * (chosen == codes), n)
    with np.errstate(invalid="ignore"):
        recall, precision = (right / np.bincount(each, weights, n) for each in (codes, chosen))
    rows = np.bincount(codes, minlength=n)
    return list(map(ClassScore, rows.tolist(), recall.tolist(), precision.tolist()))


def calibration_curve(
    codes: Integers, chances: Floats, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return, for bins of rows, the stated probability, how often it came true, and their share.

    The probability is that of the second of two classes, or else that of the likeliest.
    """
    named = np.ones_like(codes) if chances.shape[1] == 2 else chances.argmax(axis=1)
    stated = chances[np.arange(len(codes)), named]
    n_bins = np.clip(len(codes) // _ROWS_IN_A_BIN, 1, _MOST_BINS)
    edges = np.quantile(stated, np.linspace(0, 1, n_bins + 1)[1:-1])
    bins = np.unique(np.searchsorted(edges, stated), return_inverse=True)[1]
    totals = np.bincount(bins, weights)
    said, seen = (np.bincount(bins, weights * each) / totals for each in (stated, codes == named))
    return said, seen, totals / totals.sum()
