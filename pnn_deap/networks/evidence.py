"""What the training rows alone say about a network's complexity (after MacKay, 1992).

Weight decay is a normal prior on the parameters. Beside the curvature of the loss, it tells how
many parameters the data determine, and how much of the prior's room the fit has used up.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dtrtri

from pnn_deap.checks import Floats


class Posterior(NamedTuple):
    factor: Floats  # Cholesky's, of curvature + prior
    prior: Floats

    def covariance(self) -> Floats:
        lower = dpotri(self.factor, lower=True)[0]
        covariance = lower + lower.T
        np.fill_diagonal(covariance, lower.diagonal())
        return covariance

    def determined(self) -> Floats:
        """Return for each parameter the share, 0 to 1, that the data fix rather than the prior."""
        inverse = dtrtri(self.factor, lower=True)[0]
        return np.clip(1 - self.prior * np.einsum("ij,ij->j", inverse, inverse), 0, 1)

    def occam_cost(self) -> float:
        """Return the log of the ratio between the prior's volume and the posterior's."""
        return float(np.log(self.factor.diagonal() / np.sqrt(self.prior)).sum())


def zeroed(parameters: Floats, covariance: Floats, optional: np.ndarray, limit: float) -> Floats:
    """Set optional parameters to exactly 0, cheapest first, while one costs less than `limit`.

    The cost is twice the rise in the loss once the others have made up for it, as in the optimal
    brain surgeon (Hassibi and Stork, 1993).
    """
    parameters, variances = parameters.copy(), covariance.diagonal().copy()
    barred = np.where(optional, 0.0, np.inf)
    removed = np.empty((int(optional.sum()), len(parameters)))  # what each took from the covariance
    for count in range(len(removed)):
        costs = parameters * parameters / np.maximum(variances, 1e-300) + barred
        place = costs.argmin()
        column = covariance[place] - removed[:count, place] @ removed[:count]
        if not (costs[place] < limit and column[place] > 0):
            break
        parameters -= column * (parameters[place] / column[place])
        removed[count] = column = column / np.sqrt(column[place])
        variances -= column * column
        barred[place] = np.inf
    parameters[optional & (barred > 0)] = 0
    return parameters


def posterior(curvature: Floats, decay: Floats) -> Posterior:
    diagonal = abs(curvature.diagonal())
    for rounding in (1e-6, 1e-4, 1e-2):  # the curvature was summed in float32
        prior = decay + rounding * (diagonal + 1e-3 * diagonal.mean()) + 1e-30
        system = curvature.copy()
        system.reshape(-1)[:: len(system) + 1] += prior
        factor, failed = dpotrf(system.T, lower=True, overwrite_a=True)
        if not failed:
            return Posterior(factor, prior)
    return Posterior(np.diag(np.sqrt(diagonal + prior)), prior)
