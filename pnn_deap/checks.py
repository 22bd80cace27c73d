"""Checks on what users pass in. Each returns the value in the form that the code works with."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np

from pnn_deap.errors import InputError

Floats = np.ndarray[Any, np.dtype[np.float64]]
Integers = np.ndarray[Any, np.dtype[np.int64]]


def whole_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} is {value!r}; pass a whole number{_span(low, high)}")
    return int(value)


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    usable = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not usable or not low <= value <= high:
        raise InputError(f"{name} is {value!r}; pass a finite number{_span(low, high)}")
    return float(value)


def checked_time_limit(value: Any) -> float | None:
    return None if value is None else number("time_limit", value, 0)


def optional_flag(name: str, value: Any) -> bool | None:
    if value not in (True, False, None):
        raise InputError(f"{name} is {value!r}; pass True, False or None")
    return None if value is None else bool(value)


def _span(low: float, high: float) -> str:
    if high < math.inf:
        return f" from {low:,} to {high:,}"
    return f" of at least {low:,}" if low > -math.inf else ""


def finite_array(name: str, values: Any) -> Floats:
    """Return `values` as float64, naming the first cell that is NaN or infinite."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a rectangular array of real numbers: {error}") from None
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0]
        kind = "NaN" if np.isnan(np.atleast_1d(array)[tuple(place)]) else "an infinite value"
        where = ", ".join(f"{axis} {i}" for axis, i in zip(("row", "column"), place))
        raise InputError(f"{name} holds {kind} at {where}; fill it in or drop the row")
    return array


def finite_matrix(name: str, values: Any) -> Floats:
    """Return a non-empty (rows, columns) array. A flat array is one column."""
    array = finite_array(name, values)
    if array.ndim not in (1, 2):
        raise InputError(f"{name} has shape {array.shape}; pass one row for each sample")
    if array.size == 0:
        raise InputError(f"{name} is empty (shape {array.shape}); pass at least one row")
    return array.reshape(len(array), -1)


def expect_shape(name: str, array: np.ndarray, shape: tuple[int, ...]) -> None:
    if array.shape != shape:
        raise InputError(f"{name} has shape {array.shape}, where {shape} is needed")


def unknown(kind: str, name: Any, choices: Iterable[str]) -> InputError:
    """Return the error for a name that does not exist, with the nearest one that does."""
    choices = sorted(set(choices))
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    hint = f"; did you mean {nearest[0]!r}?" if nearest else "."
    listing = f"Choose from: {', '.join(choices)}" if choices else "There are none"
    return InputError(f"unknown {kind} {name!r}{hint} {listing}")
