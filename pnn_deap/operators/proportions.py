"""The compiled arithmetic of proportionate selection."""

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.kernels.compiled import kernel


@kernel
def wheel_shares(merits: Floats, truncate: bool, alpha: float) -> Floats:
    """Return each individual's unnormalised share of the wheel: its worth above a cutoff.

    The worth F is 1 / error where all errors are positive, and else the merit itself. To
    `truncate`, the cutoff is mean F - α·σ (the paper's eq. 8), with the population's σ. Otherwise
    it is 0, or the lowest F if that is negative. A merit of minus infinity gets no share.
    """
    best = -np.inf
    for merit in merits:
        best = max(best, merit)
    shares, count, total, cutoff = np.empty(len(merits)), 0, 0.0, 0.0
    for i, merit in enumerate(merits):
        shares[i] = merit
        if merit > -np.inf:
            shares[i] = best / merit if best < 0 else min(merit, 1e300)
            count, total, cutoff = count + 1, total + shares[i], min(cutoff, shares[i])
    if truncate:
        mean, squares = total / count, 0.0
        for worth in shares:
            squares += (worth - mean) ** 2 if worth > -np.inf else 0.0
        cutoff = mean - alpha * np.sqrt(squares / count)
    total = 0.0
    for i, worth in enumerate(shares):
        shares[i] = worth - cutoff if worth > cutoff else 0.0
        total += shares[i]
    if not 0 < total < np.inf:  # a converged or failed population must still breed
        for i, merit in enumerate(merits):
            shares[i] = merit == best
    return shares
