"""Weight decay and model size from the training rows alone (MacKay, 1992).

Parameters fall into groups, each with a normal prior. The curvature of the loss says how many of
them the data determine; that count sets each group's decay, and prices the network's complexity.
"""

import math

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from pnn_deap.checks import Floats, Integers
from pnn_deap.networks.losses import Samples

T = dict(price=1.3, cprice=1.0, node=0.002, belief=2.0, cbelief=2.0, cnode=0.002)


def determined(curvature: Floats, decay: Floats) -> Floats:
    """Return for each parameter the share, 0 to 1, that the data fix rather than the prior."""
    diagonal = curvature.diagonal()
    for rounding in (1e-6, 1e-4, 1e-2):  # the curvature was summed in float32
        prior = decay + rounding * (abs(diagonal) + 1e-3 * abs(diagonal).mean()) + 1e-30
        system = curvature.copy()
        system.reshape(-1)[:: len(system) + 1] += prior
        factor, failed = dpotrf(system.T, lower=True, overwrite_a=True)
        if not failed:
            inverse = dtrtri(factor, lower=True, overwrite_c=True)[0]
            return np.clip(1 - prior * np.einsum("ij,ij->j", inverse, inverse), 0, 1)
    return np.ones(len(decay))


def observations(samples: Samples) -> float:
    return float(samples.weights.sum()) * (1 if samples.classify else len(samples.targets))


def noise_variance(samples: Samples, loss: float, shares: Floats) -> float:
    if samples.classify:
        return 1.0
    count = observations(samples)
    return max(2 * loss / max(count - shares.sum(), 0.1 * count), 1e-14)


def precisions(
    parameters: Floats, shares: Floats, groups: Integers, typical: Floats, belief: float
) -> Floats:
    """Return each group's prior precision, as if it also held `belief` `typical` parameters."""
    count = np.bincount(groups, shares, len(typical))
    size = np.bincount(groups, parameters * parameters, len(typical))
    return (count + belief) / (size + belief * typical**2)


def expected_error(samples: Samples, loss: float, shares: Floats) -> float:
    """Estimate the error on new rows: the RMSE by generalised cross-validation, or the log loss."""
    count = observations(samples)
    if samples.classify:
        return (loss + T["cprice"] * shares.sum()) / count
    used = T["price"] * shares.sum() / count
    # Past 80% of the rows the formula would divide by zero; it goes on rising smoothly instead.
    inflation = 1 / (1 - used) if used < 0.8 else 5 * math.exp(min(5 * (used - 0.8), 50))
    return (math.sqrt(2 * loss / count) + 1e-6) * inflation
