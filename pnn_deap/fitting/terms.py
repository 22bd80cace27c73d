"""The terms of an additive model, each a block of sparse columns that share one prior."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from pnn_deap.checks import Floats, Integers

_MOST_KNOTS = 9
_ROWS_A_KNOT = 20
_TAIL = 0.005  # a curve is level beyond this share of the rows at each end


class Term(NamedTuple):
    """`sums_to_one` says that the columns add up to 1 in each row, and so hold the intercept."""

    matrix: sparse.csr_array
    sums_to_one: bool = False


def level_term(codes: Integers, n_levels: int, times: Floats | None = None) -> Term:
    """Return a value for each level or, with `times`, a slope on those numbers for each level."""
    entries = np.ones(len(codes)) if times is None else times
    return Term(_matrix(entries[:, None], codes[:, None], n_levels), times is None)


def choose_knots(values: Floats) -> Floats:
    """Return rising quantiles of the values. A constant has one."""
    count = int(np.clip(len(values) // _ROWS_A_KNOT, 2, _MOST_KNOTS))
    knots = np.unique(np.quantile(values, np.linspace(_TAIL, 1 - _TAIL, count), method="nearest"))
    return knots if len(knots) > 1 else np.unique([values.min(), values.max()])


def standardised(values: Floats, knots: Floats) -> Floats:
    """Return the values, held within the knots, with mean 0 and variance 1."""
    shares = np.interp(values, knots[[0, -1]], [0.0, 1.0])
    return (shares - shares.mean()) / (shares.std() or 1.0)


def curve_terms(values: Floats, knots: Floats) -> list[Term]:
    """Return a straight line and, with enough knots, a broken line through them."""
    if len(knots) < 2:
        return []
    line = Term(sparse.csr_array(standardised(values, knots)[:, None]))
    if len(knots) == 2:
        return [line]
    position = np.interp(values, knots, np.arange(len(knots)))
    left = np.minimum(position.astype(np.int64), len(knots) - 2)
    share = position - left
    entries, places = np.column_stack([1 - share, share]), np.column_stack([left, left + 1])
    return [line, Term(_matrix(entries, places, len(knots)), True)]


def all_curve_terms(numbers: Floats) -> list[Term]:
    """Return the `curve_terms` of every column of (rows, numbers)."""
    return [term for column in numbers.T for term in curve_terms(column, choose_knots(column))]


def _matrix(entries: Floats, places: Integers, n_columns: int) -> sparse.csr_array:
    """Return the matrix that has each row's entries in its places. 32-bit indices save memory."""
    starts = np.arange(0, entries.size + 1, entries.shape[1], dtype=np.int32)
    parts = entries.ravel(), places.ravel().astype(np.int32), starts
    return sparse.csr_array(parts, (len(entries), n_columns))
