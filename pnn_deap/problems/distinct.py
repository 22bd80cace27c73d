"""One canonical form for training rows, so that a fit depends on what they say and nothing else."""

from dataclasses import replace

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.networks.samples import Samples

_GRID = 2.0**24
_EXACT_OBSERVATIONS = 10_000  # what rows without noise stand for: enough to outweigh any prior


def distinct_rows(samples: Samples) -> Samples:
    """Merge repeated rows into weights, and put the rows in a fixed shuffled order.

    Values are rounded to a fine grid. That removes the last-bit traces of a column's units, which
    a search would amplify. The given samples are overwritten.
    """
    for column in samples.inputs:  # adding 0.0 turns -0.0, which hashes otherwise, into 0.0
        column[:] = np.rint(column * _GRID) / _GRID + 0.0
    if samples.loss.link == "log":  # a small positive target must not become 0
        digits, exponents = np.frexp(samples.targets)
        samples.targets[:] = np.ldexp(np.rint(digits * _GRID) / _GRID, exponents) + 0.0
    else:
        samples.targets[:] = np.rint(samples.targets * _GRID) / _GRID + 0.0
    _, first, owner, repeats = np.unique(
        _hashes(samples), return_index=True, return_inverse=True, return_counts=True
    )
    for column in (*samples.inputs, *samples.targets):  # one at a time, to spare a second table
        column[: len(first)] = column[first]
    merged, weights = samples.take(slice(len(first))), np.bincount(owner, samples.weights)
    total = weights.sum() * _independent_rows(merged, repeats) / len(samples)
    if samples.exact:
        total = max(total, _EXACT_OBSERVATIONS)
    return replace(merged, weights=weights * (total / weights.sum()))


def _hashes(samples: Samples) -> np.ndarray:
    """Return a well-mixed number for each row, so that sorting by it is a shuffle."""
    key = np.zeros(len(samples), np.uint64)
    for column in (*samples.inputs, *samples.targets):
        key = (key ^ column.view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(29)
    return key * np.uint64(0xBF58476D1CE4E5B9)


def _independent_rows(distinct: Samples, repeats: Integers) -> float:
    """Return how many separate observations the distinct rows and their repeats amount to.

    A repeat is a new observation or a mere copy. It counts by the chance that some other row
    would have had the very same values: near 1 among a few categories, near 0 among measurements.
    """
    repeated, rows = repeats > 1, repeats.sum()
    if not repeated.any():
        return len(distinct)
    chance = np.ones(repeated.sum())
    for column in (*distinct.inputs, *distinct.targets):
        chance *= _share_elsewhere(column, repeats)[repeated]
    return len(distinct) + float((repeats[repeated] - 1) @ -np.expm1(-rows * chance))


def _share_elsewhere(column: Floats, repeats: Integers) -> Floats:
    """Return how common each row's value is in the other rows. Among few values none is rare."""
    levels, level = np.unique(column, return_inverse=True)
    others = np.bincount(level, repeats)[level] - repeats
    return np.maximum(others / np.maximum(repeats.sum() - repeats, 1), 1 / len(levels) ** 2)
