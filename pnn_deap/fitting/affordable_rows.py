"""Finds how many of a large table's rows can be prepared within a time limit."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats, Integers
from pnn_deap.deadlines import GRACE, Deadline
from pnn_deap.errors import InputError

_FEWEST_ROWS = 4000  # these are used however short the time
_WORTH_SAMPLING = 6000  # of fewer rows, a sample would save less than its pilot costs
_FIRST_PILOT = 1000
_GROWTH = 4  # from one pilot to the next
_TRUSTED = 12  # a pilot's pace is trusted for this many times its rows
_SHARE = 0.4  # of the time that is left; the search and the finishing need the rest


def affordable_rows(
    prepare: Callable[[Integers], Any], weights: Floats, strata: Any, deadline: Deadline
) -> Integers | None:
    """Return the positions of a random sample that `prepare` has time for, or None for all rows.

    Its pace is timed on growing pilot samples. Each distinct value in `strata` keeps a row.
    """
    if deadline.seconds is None or np.count_nonzero(weights) <= _WORTH_SAMPLING:
        return None
    order = np.random.default_rng(0).permutation(np.flatnonzero(weights))
    is_repeat = pd.Series(strata[order]).duplicated().to_numpy()
    order = np.concatenate([order[~is_repeat], order[is_repeat]])
    size = _FIRST_PILOT
    while True:
        started = deadline.elapsed
        try:
            prepare(np.sort(order[:size]))
        except InputError:  # the whole table may be usable, and else it names the right cause
            return None
        seconds_a_row = (deadline.elapsed - started) / size
        seconds = _SHARE * max(deadline.left, 0.0) + GRACE
        if seconds_a_row * len(order) <= seconds:
            return None
        count = int(seconds / seconds_a_row)
        if count < _TRUSTED * size:
            return np.sort(order[: max(count, _FEWEST_ROWS)])
        size *= _GROWTH


def sample_weights(weights: Floats, strata: Any, rows: Integers) -> Floats:
    """Return weights for the sampled rows that give each stratum its share of the whole table."""
    codes = pd.factorize(strata)[0]
    in_all, in_sample = np.bincount(codes, weights), np.bincount(codes[rows], weights[rows])
    return weights[rows] * in_all[codes[rows]] / in_sample[codes[rows]]
