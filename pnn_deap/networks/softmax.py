"""The log loss of several classes and its slopes, in one pass and in the precision of training."""

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.kernels.compiled import kernel
from pnn_deap.kernels.exponential import exp
from pnn_deap.networks.precision import TINY

_BLOCK = 256  # rows at a time, so that they stay in the processor's cache


@kernel
def softmax_loss(
    logits: np.ndarray, classes: Integers, weights: Floats, slopes: np.ndarray
) -> float:
    """Return the weighted sum of the loss of (classes, rows) logits, and write its slopes."""
    top, total, loss = np.empty(_BLOCK, np.float32), np.empty(_BLOCK, np.float32), 0.0
    for start in range(0, len(weights), _BLOCK):
        count = min(_BLOCK, len(weights) - start)
        top[:], total[:] = -np.inf, 0
        for k in range(len(logits)):
            logit = logits[k, start:]
            for n in range(count):
                top[n] = logit[n] if logit[n] > top[n] else top[n]
        for k in range(len(logits)):
            logit, slope = logits[k, start:], slopes[k, start:]
            for n in range(count):
                slope[n] = exp(logit[n] - top[n])
                total[n] += slope[n]
        for n in range(count):
            row = start + n
            loss += weights[row] * (np.log(total[n]) + (top[n] - logits[classes[row], row]))
            slopes[classes[row], row] -= total[n]
            total[n] = weights[row] / total[n]
        for k in range(len(logits)):
            slope = slopes[k, start:]
            for n in range(count):
                each = slope[n] * total[n]
                slope[n] = each if abs(each) >= np.float32(TINY) else np.float32(0)
    return loss
