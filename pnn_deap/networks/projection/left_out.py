"""What a model would have made of each training row, had it been trained without that row."""

import math
from dataclasses import replace

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.networks.evidence import Posterior
from pnn_deap.networks.projection import tuning
from pnn_deap.networks.projection.fit import ProjectionFit
from pnn_deap.networks.samples import Samples

_MOST_LEVERAGE = 0.999
_UNCOUPLED_REACH = 2.0  # a plain Newton step under separate blocks goes about half of the way
_LOG_SHARPNESS = 0.25  # the standard deviation of its prior
_WILD_GAIN = 15  # times the mean loss: more than normal noise gives to any one row
_LARGE_SHARE = 0.05  # of the whole gain


def left_out_outputs(fit: ProjectionFit, posterior: Posterior, share: float = 1.0) -> Floats:
    """Return each row's outputs as they would be had the row been left out of training.

    This is one Newton step away from the row, along the slope of its loss. For a linear model
    under squared error it is exact. The fit's rows are this `share` of those that trained it.
    """
    samples, now = fit.rows.samples, fit.run(fit.start)
    slopes, bends = samples.derivatives(now.outputs)
    directions = slopes / (np.sqrt((slopes * slopes).sum(axis=0)) + 1e-300)
    variances = share * posterior.variances_along(fit.jacobian(now, directions))
    # Where rows stand for many observations each, only one of those is left out.
    variances /= max(float(samples.weights.mean()), 1)
    if not fit.coupled:  # each block would claim the whole of a row, so leverages could exceed 1
        return now.outputs + slopes * (_UNCOUPLED_REACH * variances)
    if samples.classify and len(slopes) > 1:
        shares = samples.expected(now.outputs)
        spread = (shares * directions**2).sum(axis=0) - (shares * directions).sum(axis=0) ** 2
        leverages = variances * samples.weights * spread
    else:
        leverages = variances * (bends * directions**2).sum(axis=0)
    return now.outputs + slopes * (variances / (1 - np.minimum(leverages, _MOST_LEVERAGE)))


def best_sharpness(samples: Samples, logits: Floats) -> tuple[float, float]:
    """Return the factor on left-out logits that suits their rows best, and the loss that it leaves.

    Among many classes, training alone leaves the probabilities too sure or too timid.
    """
    from scipy.optimize import minimize_scalar

    single = logits.astype(np.float32)

    def cost(log_factor: float) -> float:
        loss, _ = samples.loss_and_slopes(single * np.float32(math.exp(log_factor)))
        return loss + 0.5 * (log_factor / _LOG_SHARPNESS) ** 2

    found = minimize_scalar(cost, bounds=(-1, 1), options={"xatol": 0.01})
    return math.exp(found.x), float(found.fun)


def luck(fit: ProjectionFit, losses: Floats, linear_losses: Floats) -> float:
    """Return how much the loss rises on the rows that gain most, when trained without them.

    A node that passes through a wild target looks like a discovery, and one Newton step does not
    undo it. So a row that holds much of the gain over the linear model is really left out.
    """
    gains = linear_losses - losses
    suspect = gains > max(_WILD_GAIN * linear_losses.mean(), _LARGE_SHARE * gains.clip(0).sum())
    if not suspect.any():
        return 0.0
    samples = fit.rows.samples
    others = replace(samples, weights=samples.weights * np.where(suspect, 1e-12, 1))
    blind = ProjectionFit(fit.model, replace(fit.rows, samples=others), fit.coupled, len(samples))
    blind = ProjectionFit(tuning.trained(blind, 8), fit.rows, fit.coupled, len(samples))
    return float((samples.row_losses(blind.run(blind.start).outputs) - losses)[suspect].sum())
