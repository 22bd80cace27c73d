"""Where each input's values lie, and which far values the rest of the data contradicts.

A value far from a column's others may be real, like a bulk order, or wild, like a typing error.
Distance alone cannot tell, so the targets decide: a real one continues the trend of the others.
"""

from typing import NamedTuple

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.kernels.threads import one_blas_thread

_TAIL = 0.02  # the share of distinct values at each end that could be far
_FENCE = 4.0  # a far value lies this many times the range of the rest beyond them
_MOST_FAR = 0.07  # values that are more common than this are not put to the test
_MARGIN = 0.5  # wild values count as lying this share of the ordinary range beyond it
_TREND_ROWS = 2000  # enough to fit a linear trend
_TREND_DECAY = 1e-3  # of one row's weight: it only keeps the trend's equations solvable


class InputUnits(NamedTuple):
    """The fields of a `Scaling` that describe its inputs."""

    input_range: Floats
    input_limits: Floats | None
    input_offset: Floats
    input_scale: Floats


def input_units(X: Floats, Y: Floats, weights: Floats) -> InputUnits:
    """Standardise each input. It has a limit only on a side where it holds wild values."""
    whole = np.array([X.min(axis=0), X.max(axis=0)])
    ranges = np.array([_ordinary_range(column, weights) for column in _columns(X)]).T
    fences = ranges + np.outer([-_MARGIN, _MARGIN], ranges[1] - ranges[0])
    wild = np.array([whole[0] < fences[0], whole[1] > fences[1]])
    if wild.any():
        wild &= ~_follow_the_trend(X, Y, fences)
    limits = np.where(wild, fences, [[-np.inf], [np.inf]])
    moments = [
        centre_and_scale(np.clip(column, *each), weights)
        for column, each in zip(_columns(X), limits.T)
    ]
    offset, scale = np.array(moments).T.copy()
    return InputUnits(np.where(wild, ranges, whole), limits if wild.any() else None, offset, scale)


def _columns(X: Floats) -> "map[Floats]":
    return map(np.ascontiguousarray, X.T)


def _ordinary_range(column: Floats, weights: Floats) -> tuple[float, float]:
    """Return the lowest and highest values that are not far from the others."""
    values = np.unique(column)
    tail = max(1, int(_TAIL * len(values)))
    other_tail = tail if len(values) >= 5 else 0

    def highest(sign: int) -> float:
        """Return the highest ordinary value of the column times `sign`."""
        ordered = (sign * values)[::sign]
        inner = ordered[other_tail:-tail]
        if len(inner) < 2:
            return float(ordered[-1])
        fence = inner[-1] + _FENCE * (inner[-1] - inner[0])
        common = weights[sign * column > fence].sum() > _MOST_FAR * weights.sum()
        return float(ordered[-1] if common else ordered[ordered <= fence][-1])

    return -highest(-1), highest(1)


@one_blas_thread
def _follow_the_trend(X: Floats, Y: Floats, fences: Floats) -> np.ndarray:
    """Return for each side of each input whether the values beyond its fence are real.

    They are if a linear fit to the other rows predicts their targets better from the values as
    they stand than from the fence.
    """
    beyond = np.array([fences[0] > X, fences[1] < X])
    is_far = beyond.any(axis=(0, 2))
    ordinary = np.flatnonzero(~is_far)
    if len(ordinary) < len(X) / 2:  # with very many long-tailed inputs, few rows are ordinary
        ordinary = np.arange(len(X))
    ordinary = ordinary[:: 1 + len(ordinary) // _TREND_ROWS]
    known, ones = np.clip(X[ordinary], *fences), np.ones(len(ordinary))
    centre, scale = np.array([centre_and_scale(column, ones) for column in known.T]).T
    middle, unit = np.array([centre_and_scale(column, ones) for column in Y[ordinary].T]).T
    known = (known - centre) / scale
    gram = known.T @ known + _TREND_DECAY * np.eye(len(scale))
    slopes = np.linalg.solve(gram, known.T @ ((Y[ordinary] - middle) / unit))
    real = np.zeros(fences.shape, bool)
    for side, column in np.argwhere(beyond.any(axis=1)):
        rows = np.flatnonzero(beyond[side, :, column])[:_TREND_ROWS]
        misses = (np.clip(X[rows], *fences) - centre) / scale @ slopes - (Y[rows] - middle) / unit
        with np.errstate(all="ignore"):  # a wild value may overflow
            excess = (X[rows, column] - fences[side, column]) / scale[column]
            unclipped = misses + np.outer(excess, slopes[column])
            real[side, column] = np.abs(unclipped).sum() < np.abs(misses).sum()
    return real


def centre_and_scale(column: Floats, weights: Floats) -> tuple[float, float]:
    """Return the weighted mean and standard deviation. A constant column has scale 1."""
    low, high = column.min(), column.max()
    if high - low <= 1e-14 * max(abs(low), abs(high)):
        return float(low), max(1.0, float(abs(low)))
    unit = (column - low) / (high - low)  # squares of the raw values could overflow
    mean = np.average(unit, weights=weights)
    deviation = np.sqrt(np.average((unit - mean) ** 2, weights=weights))
    return float(low + mean * (high - low)), float(deviation * (high - low))
