"""What the training rows alone say about a network's complexity (after MacKay, 1992).

Weight decay is a normal prior on the parameters. Beside the curvature of the loss, it tells how
many parameters the data determine, and how much of the prior's room the fit has used up.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from pnn_deap.checks import Floats
from pnn_deap.networks.blocks import Block
from pnn_deap.networks.surgeon import Surgeon


class Posterior:
    """The normal distribution whose precision is the loss's curvature plus the weight decay."""

    def __init__(self, curvature: Iterable[Block], decay: Floats) -> None:
        self._prior = decay.copy()
        self._factors = [Block(span, self._factor(span, matrix)) for span, matrix in curvature]

    @cached_property
    def roots(self) -> list[Block]:
        """Triangular blocks R whose RᵀR is the covariance."""
        return [Block(span, dtrtri(factor, lower=True)[0]) for span, factor in self._factors]

    @cached_property
    def variances(self) -> Floats:
        return np.concatenate([np.einsum("ij,ij->j", root, root) for _, root in self.roots])

    def determined(self) -> Floats:
        """Return for each parameter the share, 0 to 1, that the data fix rather than the prior."""
        return np.clip(1 - self._prior * self.variances, 0, 1)

    def occam_cost(self) -> float:
        """Return the log of the ratio between the prior's volume and the posterior's."""
        diagonal = np.concatenate([factor.diagonal() for _, factor in self._factors])
        return float(np.log(diagonal / np.sqrt(self._prior)).sum())

    def variances_along(self, jacobian: np.ndarray) -> Floats:
        """Return the variance of each column's product with the parameters."""
        total = np.zeros(jacobian.shape[1])
        for span, root in self.roots:
            whitened = root.astype(jacobian.dtype) @ jacobian[span]
            total += np.einsum("ij,ij->j", whitened, whitened)
        return total

    def zeroed(self, parameters: Floats, limits: Floats) -> Floats:
        """Set parameters to exactly 0, cheapest first, while one costs less than its limit.

        The cost is twice the rise in the loss once the others have made up for it.
        """
        parts = [_zeroed(parameters[span], root, limits[span]) for span, root in self.roots]
        return np.concatenate(parts)

    def _factor(self, span: slice, curvature: Floats) -> Floats:
        diagonal, decay = abs(curvature.diagonal()), self._prior[span].copy()
        for rounding in (1e-6, 1e-4, 1e-2):  # the curvature was summed in float32
            self._prior[span] = decay + rounding * diagonal + 1e-30
            system = curvature.copy()
            system.reshape(-1)[:: len(system) + 1] += self._prior[span]
            factor, failed = dpotrf(system.T, lower=True, overwrite_a=True)
            if not failed:
                return factor
        return np.diag(np.sqrt(diagonal + self._prior[span]))


def _zeroed(parameters: Floats, root: Floats, limits: Floats) -> Floats:
    optional = limits > 0
    if not optional.any():
        return parameters
    surgeon, limits = Surgeon(parameters, root.T @ root), np.where(optional, limits, 1.0)
    while True:
        costs = np.where(optional, surgeon.costs() / limits, np.inf)
        if not costs.min() < 1:
            return surgeon.parameters
        surgeon.remove(int(costs.argmin()))
