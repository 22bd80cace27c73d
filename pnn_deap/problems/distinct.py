"""One canonical form for training rows, so that a fit depends on what they say and nothing else."""

import math
from dataclasses import replace

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.networks.losses import Samples

_GRID = 2.0**24
_CERTAIN = 10_000  # the observations that a complete truth table stands for


def distinct_rows(samples: Samples) -> Samples:
    """Merge repeated rows into weights, and put the rows in a fixed shuffled order.

    Values are rounded to a fine grid, in place. That removes the last-bit traces of a column's
    units, which a search would amplify; and whole weights act exactly like repeated rows.
    """
    key = np.zeros(len(samples), np.uint64)
    for column in (*samples.inputs, *samples.targets):
        cells = np.rint(column * _GRID)
        column[:] = cells / _GRID + 0.0
        key = (key ^ cells.astype(np.int64).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(29)
    _, first, owner = np.unique(key * np.uint64(0xBF58476D1CE4E5B9), True, True)
    merged = samples.take(first)
    weights = np.bincount(owner, samples.weights)
    observations = _observations(merged, float(weights.sum()))
    relative = (weights / weights.mean()).astype(np.float32).astype(np.float64)
    return replace(merged, weights=relative * (observations / len(weights)))


def _observations(rows: Samples, total_weight: float) -> float:
    """Return how many independent observations the distinct rows amount to.

    Among continuous inputs a repeated row is a copy, and counts once. Where the inputs have few
    possible combinations, repeats are separate observations.
    """
    combinations = _combinations(rows.inputs)
    if combinations > 4 * len(rows):
        return len(rows)
    if rows.classify and combinations == len(rows) == np.unique(rows.inputs, axis=1).shape[1]:
        return max(total_weight, _CERTAIN)  # every possible input has one label: nothing is noise
    return max(round(total_weight), len(rows))


def _combinations(inputs: Floats) -> float:
    count, rows = 1.0, inputs.shape[1]
    for column in inputs:
        levels = len(np.unique(column))
        count *= levels
        if levels > max(2, rows / 2) or count > 4 * rows:
            return math.inf
    return count
