"""The one way that kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numba import njit

from pnn_deap.kernels.cache import KernelCache

_CACHE_LINE = 64  # bytes
# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and keep the machine code on disk if possible."""
    compiled: Any = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # numba found no writable folder
        compiled._cache = KernelCache(function, _OPTIONS)
    return compiled


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It becomes part of their machine code."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return njit(**options)(function)


@helper
def aligned(rows: int, columns: int, dtype: Any) -> np.ndarray:
    """Return an empty array that begins on a cache line, so that no vector straddles two."""
    spare = np.empty(rows * columns + _CACHE_LINE, dtype)
    first = -np.int64(spare.ctypes.data) % _CACHE_LINE // spare.itemsize
    return spare[first : first + rows * columns].reshape(rows, columns)
