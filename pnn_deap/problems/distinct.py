"""One canonical form for training rows, so that a fit depends on what they say and nothing else."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.networks.samples import Samples
from pnn_deap.networks.scaling import Scaling

_GRID = 2.0**24
_EXACT_OBSERVATIONS = 10_000  # what rows without noise stand for: enough to outweigh any prior
_BLOCK_CELLS = 100_000  # scaled at a time: they stay in the cache, and no second table is made


def distinct_rows(X: Floats, scaling: Scaling, samples: Samples, most: int | None) -> Samples:
    """Merge repeated rows into weights, shuffle them in a fixed order, and keep the first `most`.

    `samples` has all but the inputs, which are X under `scaling`. Values are rounded to a fine
    grid. That removes the last-bit traces of a column's units, which a search would amplify.
    """
    if samples.loss.link == "log":  # a small positive target must not become 0
        digits, exponents = np.frexp(samples.targets)
        targets = np.ldexp(_on_grid(digits), exponents)
    else:
        targets = _on_grid(samples.targets)
    first, repeats, weights = _merged(_hashes(X, scaling, targets), samples.weights)
    columns = chain(_columns(X, scaling, first), (each[first] for each in targets))
    total = weights.sum() * _independent_rows(columns, repeats) / len(samples)
    if samples.exact:
        total = max(total, _EXACT_OBSERVATIONS)
    kept = first[:most]
    inputs = np.empty((X.shape[1], len(kept)))
    for block in row_blocks(len(kept), X.shape[1]):
        inputs[:, block] = _on_grid(scaling.scale_inputs(X[kept[block]])).T
    weights = weights[:most] * (total / weights.sum())
    return replace(samples, inputs=inputs, targets=targets.take(kept, axis=1), weights=weights)


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    """Yield slices that cover the rows, a few thousand at a time."""
    step = max(_BLOCK_CELLS // n_columns, 1024)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def _on_grid(values: Floats) -> Floats:
    return np.rint(values * _GRID) / _GRID + 0.0  # this turns -0.0, which hashes otherwise, into 0


def _hashes(X: Floats, scaling: Scaling, targets: Floats) -> np.ndarray:
    """Return a well-mixed number for each row, so that sorting by it is a shuffle."""
    keys = np.zeros(len(X), np.uint64)
    for block in row_blocks(*X.shape):
        key = keys[block]
        for column in (*_on_grid(scaling.scale_inputs(X[block])).T, *targets[:, block]):
            key ^= column.view(np.uint64)
            key *= np.uint64(0x9E3779B97F4A7C15)
            key ^= key >> np.uint64(29)
        key *= np.uint64(0xBF58476D1CE4E5B9)
    return keys


def _merged(keys: np.ndarray, weights: Floats) -> tuple[Integers, Integers, Floats]:
    """Return for each distinct key, in order: a row that has it, its count, and its weight."""
    order = np.argsort(keys)
    keys = keys[order]
    is_new = np.append(True, keys[1:] != keys[:-1])
    if is_new.all():
        return order, np.ones(len(order), np.int64), weights[order]
    owners = np.empty_like(order)
    owners[order] = np.cumsum(is_new) - 1
    totals = np.bincount(owners, weights).astype(np.float64, copy=False)
    return order[is_new], np.bincount(owners), totals


def _columns(X: Floats, scaling: Scaling, rows: Integers) -> Iterator[Floats]:
    """Yield these rows of each scaled input."""
    limits = scaling.input_limits
    for i, (offset, scale) in enumerate(zip(scaling.input_offset, scaling.input_scale)):
        column = X[rows, i] if limits is None else np.clip(X[rows, i], *limits[:, i])
        yield _on_grid((column - offset) / scale)


def _independent_rows(columns: Iterable[Floats], repeats: Integers) -> float:
    """Return how many separate observations the distinct rows and their repeats amount to.

    A repeat is a new observation or a mere copy. It counts by the chance that some other row
    would have had the very same values: near 1 among a few categories, near 0 among measurements.
    """
    repeated, rows = repeats > 1, repeats.sum()
    if not repeated.any():
        return len(repeats)
    chance = np.ones(repeated.sum())
    for column in columns:
        chance *= _share_elsewhere(column, repeats)[repeated]
    return len(repeats) + float((repeats[repeated] - 1) @ -np.expm1(-rows * chance))


def _share_elsewhere(column: Floats, repeats: Integers) -> Floats:
    """Return how common each row's value is in the other rows. Among few values none is rare."""
    levels, level = np.unique(column, return_inverse=True)
    others = np.bincount(level, repeats)[level] - repeats
    return np.maximum(others / np.maximum(repeats.sum() - repeats, 1), 1 / len(levels) ** 2)
