"""Training runs over the rows in float32. This keeps its numbers in a safe range."""

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.kernels.compiled import kernel

TINY = 1e-12  # smaller slopes and curvatures would make subnormal products, which are very slow
_HUGE = 1e12  # and larger ones, which only a wild trial step gives, would overflow


def single(values: Floats) -> np.ndarray:
    """Return the values as float32, with tiny ones set to 0 and huge ones held in."""
    result = np.empty(values.shape, np.float32)
    _convert(np.ravel(values.astype(np.float64, copy=False)), result.reshape(-1))
    return result


@kernel
def _convert(values: Floats, result: np.ndarray) -> None:
    for i in range(len(values)):
        value = values[i]
        value = _HUGE if value > _HUGE else -_HUGE if value < -_HUGE else value
        result[i] = 0 if abs(value) < TINY else value
