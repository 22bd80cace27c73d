"""Finds columns that give the target away, and so make any error look too good."""

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats
from pnn_deap.files.features import Features, title
from pnn_deap.files.features.kinds import Date, Number

_FEWEST_ROWS, _MOST_ROWS = 20, 5000
_MOST_UNEXPLAINED = 0.02  # by one column, of the target's variation; real causes seldom do so well
_ROUNDING = 1e-4  # the share of the variance that an exact formula leaves, in rounded numbers
_MOST_TERMS = 6  # a longer formula is a model, rather than the definition of a column
_MOST_COLUMNS = 200  # that are searched for a formula


def giveaways(
    features: Features, readings: list[np.ndarray], y: np.ndarray, classify: bool
) -> dict[str, str]:
    """Return a reason for each suspect column. `readings` are those of `features.read`.

    y holds numbers, or the numbers of classes. A model's only column is no suspect.
    """
    if len(y) < _FEWEST_ROWS or len(readings) < 2:
        return {}
    rows = np.random.default_rng(0).permutation(len(y))[:_MOST_ROWS]
    y, found, numbers = y[rows], {}, {}
    outcome = y if classify else pd.Series(y).rank().to_numpy()
    for column, values in zip(features.used, readings):
        if isinstance(column, Date):  # a smooth series follows its dates, and rightly
            continue
        in_order = outcome[np.argsort(values[rows], kind="stable")]
        if (left := _unexplained(in_order, classify)) < _MOST_UNEXPLAINED:
            found[column.name] = f"by itself it accounts for {1 - left:.1%} of the variation"
        if isinstance(column, Number) and not np.isnan(values[rows]).any():
            numbers[column.name] = values[rows]
    if found or classify or len(numbers) > _MOST_COLUMNS:
        return found
    logs = {name: np.log(values) for name, values in numbers.items() if values.min() > 0}
    terms, word = _formula(numbers, y), "sum"
    if not terms and y.min() > 0:
        terms, word = _formula(logs, np.log(y)), "product"
    reason = f"the target is exactly a weighted {word} of {', '.join(map(title, terms))}"
    return dict.fromkeys(terms, reason)


def _unexplained(outcomes: np.ndarray, classify: bool) -> float:
    """Compare how much neighbours in a column's order differ with how much any two rows do."""
    if not classify:
        return float(np.mean(np.diff(outcomes) ** 2) / (2 * outcomes.var() or np.nan))
    counts = np.unique(outcomes, return_counts=True)[1]
    by_chance = len(outcomes) * (1 - np.sum((counts / len(outcomes)) ** 2))
    changes = np.count_nonzero(np.diff(outcomes)) - (len(counts) - 1)  # so many are unavoidable
    return changes / by_chance if by_chance >= _FEWEST_ROWS / 2 else 1.0


def _formula(columns: dict[str, Floats], y: Floats) -> list[str]:
    """Return a few columns of which y is a linear function, or none."""
    if not columns or len(y) < 2 * len(columns) + _FEWEST_ROWS:
        return []
    table = np.column_stack([*columns.values(), y])
    table = table / np.abs(table).max(axis=0).clip(1e-300)
    table = (table - table.mean(axis=0)) / table.std(axis=0).clip(1e-300)
    X, y = table[:, :-1], table[:, -1]
    slopes = np.linalg.lstsq(X, y)[0]
    needed = slopes**2 > _ROUNDING
    exact = np.mean((X @ slopes - y) ** 2) < _ROUNDING and needed.sum() <= _MOST_TERMS
    return [name for name, is_needed in zip(columns, needed) if is_needed and exact]
