"""Checks on the arrays and tables that users hand to a plot."""

from collections.abc import Sized
from typing import Any

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats
from pnn_deap.errors import InputError


def one_column(name: str, values: Any) -> np.ndarray:
    """Return a flat array, from one that is flat or from a table of one column."""
    array = np.asarray(values)
    if array.ndim == 0 or array.size != len(array):
        raise InputError(f"{name} has shape {array.shape}; pass one value for each row")
    return array.ravel()


def number_rows(name: str, values: Any) -> Floats:
    """Return (rows, columns) numbers. A flat array is one column, and NaN may stand for a gap."""
    try:
        array = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}") from None
    if array.ndim == 0 or array.size == 0:
        raise InputError(f"{name} has shape {array.shape}; pass at least one row")
    return array.reshape(len(array), -1)


def check_same_rows(**named: Sized) -> None:
    """Refuse arguments that differ in length, or are empty."""
    lengths = {name: len(rows) for name, rows in named.items()}
    if len(set(lengths.values())) > 1 or 0 in lengths.values():
        counts = " and ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"{counts} rows; they must match, and not be empty")


def check_table(table: Any, columns: list[str], source: str) -> None:
    """Refuse all but a DataFrame with these columns, which the method `source` returns."""
    if not isinstance(table, pd.DataFrame) or not set(columns) <= set(table.columns):
        raise InputError(f"table must have the columns {', '.join(columns)}; take it from {source}")
    if not len(table):
        raise InputError("table has no rows")
