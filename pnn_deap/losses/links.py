"""Links: the scales on which a network's outputs can stand for predictions."""

import numpy as np

from pnn_deap.checks import Floats

LARGEST_LOG = 300.0  # the exponential of this can still be squared
_LARGEST_EXPONENT = 700.0  # whose exponential is finite


def inverse_link(link: str, outputs: Floats) -> Floats:
    """Map (outputs, rows) to predictions of the same shape. Logits become probabilities."""
    if link == "log":
        return np.exp(np.minimum(outputs, LARGEST_LOG))
    if link == "logit" and len(outputs) == 1:
        return 1 / (1 + np.exp(np.minimum(-outputs, _LARGEST_EXPONENT)))
    if link == "logit":
        odds = np.exp(outputs - outputs.max(axis=0))
        odds /= odds.sum(axis=0)
        return odds
    return outputs


def probabilities(logits: Floats) -> Floats:
    """Map (rows, outputs) logits to (rows, classes). A single logit is the second class's."""
    return np.exp(log_probabilities(logits))


def softplus(x: Floats) -> Floats:
    """Return log(1 + exp(x)), without overflow. `np.logaddexp` takes five times as long."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def log_probabilities(logits: Floats) -> Floats:
    """Return the logarithms of `probabilities`, without overflow."""
    if logits.shape[1] == 1:
        return -softplus(logits * [1.0, -1.0])
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
