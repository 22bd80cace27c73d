"""The loss for classes."""

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.losses.base import Loss
from pnn_deap.losses.links import log_probabilities, softplus

_LEAST_CURVATURE = 1e-300


class LogLoss(Loss):
    """Minus the log of the right class's probability: the loss of `Classification`.

    Targets are 0 or 1 for each logit. Several logits go through a softmax, whose whole curvature
    is diag(p) - p pᵀ for the probabilities p; `derivatives` gives its diagonal.
    """

    link = "logit"
    error_name = "log loss"
    has_noise_scale = False

    def values(self, outputs: Floats, targets: Floats) -> Floats:
        if len(outputs) == 1:
            return softplus(outputs * (1 - 2 * targets))
        return -log_probabilities(outputs.T).T * targets

    def derivatives(self, outputs: Floats, targets: Floats) -> tuple[Floats, Floats]:
        shares = self.mean(outputs)
        return shares - targets, shares * (1 - shares) + _LEAST_CURVATURE

    def error(self, outputs: Floats, targets: Floats, weights: Floats) -> float:
        return float(np.average(self.values(outputs, targets).sum(axis=0), weights=weights))
