"""What the training rows alone say about a network's complexity (after MacKay, 1992).

Weight decay is a normal prior on the parameters. Beside the curvature of the loss, it tells how
many parameters the data determine, and how much of the prior's room the fit has used up.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from pnn_deap.checks import Floats


class Posterior(NamedTuple):
    factor: Floats  # Cholesky's, of curvature + prior
    prior: Floats

    def determined(self) -> Floats:
        """Return for each parameter the share, 0 to 1, that the data fix rather than the prior."""
        inverse = dtrtri(self.factor, lower=True)[0]
        return np.clip(1 - self.prior * np.einsum("ij,ij->j", inverse, inverse), 0, 1)

    def occam_cost(self) -> float:
        """Return the log of the ratio between the prior's volume and the posterior's."""
        return float(np.log(self.factor.diagonal() / np.sqrt(self.prior)).sum())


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
