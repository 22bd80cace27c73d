"""Training a model of fixed structure: its weights, and in turn the noise and the prior."""

import math

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.networks.evidence import Posterior
from pnn_deap.networks.projection.fit import ProjectionFit
from pnn_deap.networks.projection.model import Model
from pnn_deap.networks.projection.prior import Prior
from pnn_deap.networks.training import Trained, levenberg_marquardt, quasi_newton

_DAMPING = 1e-3  # at the first step; most models that are trained are near a minimum already
_LEAST_GAIN = 0.1  # in nats: a round ends when a step gains less
_QUASI_STEPS = 4  # a step without the whole curvature does about a quarter as much
_STILL_FALLING = 0.9  # a round that gains a tenth of the loss is worth another
_MOST_ROUNDS = 10
_SETTLED = 0.05  # the relative change in the noise and the spreads that no longer matters
_OPTIMISM = 1.4  # cross-validation by formula underrates the noise of a model that was searched for


def trained(fit: ProjectionFit, steps: int) -> Model:
    """Train in two rounds of half the steps, and learn the noise and the spreads in between.

    More rounds follow while the loss still falls fast, but not for classes: there it would go on
    falling as the logits grow.
    """
    beliefs, reached = fit.model, Trained(fit.start, math.inf, _DAMPING)
    for turn in range(2 if fit.rows.samples.classify else _MOST_ROUNDS):
        if turn:
            beliefs = _learned(fit, reached.parameters, beliefs)
        before, reached = reached, _descended(fit, reached, beliefs, (steps + 1) // 2)
        if not reached.loss < _STILL_FALLING * before.loss:
            break
    return fit.model_at(reached.parameters)._replace(noise=beliefs.noise, spreads=beliefs.spreads)


def settled(fit: ProjectionFit) -> Model:
    """Train until the noise and the spreads stop changing."""
    beliefs, reached = fit.model, Trained(fit.start, math.inf, _DAMPING)
    for _ in range(2 * _MOST_ROUNDS):
        reached = _descended(fit, reached, beliefs, 4)
        before, beliefs = beliefs, _learned(fit, reached.parameters, beliefs)
        changes = np.append(beliefs.spreads / before.spreads, beliefs.noise / before.noise)
        if abs(np.log(changes)).max() < _SETTLED:
            break
    return fit.model_at(reached.parameters)._replace(noise=beliefs.noise, spreads=beliefs.spreads)


def trusting(fit: ProjectionFit) -> Model:
    """Train a linear model under the noise that its all but unshrunk fit leaves."""
    model, samples = fit.model, fit.rows.samples
    plain = _descended(fit, Trained(fit.start, math.inf, _DAMPING), model, 8)
    unused = 1 - (len(fit.direct) + 1) / len(samples)
    noise = math.sqrt(samples.dispersion(fit.run(plain.parameters).outputs) / unused) + 1e-6
    beliefs = _learned(fit, plain.parameters, model)._replace(noise=noise)
    reached = _descended(fit, plain, beliefs, 4)
    return fit.model_at(reached.parameters)._replace(noise=noise, spreads=beliefs.spreads)


def calibrated(fit: ProjectionFit) -> Model:
    """Learn the noise and the spreads alone."""
    model = fit.model
    for _ in range(4):
        model = _learned(fit, fit.start, model)
    return model


def finished(fit: ProjectionFit) -> Model:
    """Take a few bold steps on the weights alone."""
    start = Trained(fit.start, math.inf, _DAMPING / 10)
    return fit.model_at(_descended(fit, start, fit.model, 4).parameters)


def posterior(fit: ProjectionFit) -> Posterior:
    """Return what the rows and the prior say of the weights, around the fit's start."""
    prior = Prior(fit, fit.start, fit.model.spreads)
    return Posterior(fit.curvature(fit.start), fit.model.noise**2 / prior.variances)


def _descended(fit: ProjectionFit, start: Trained, beliefs: Model, steps: int) -> Trained:
    prior = Prior(fit, start.parameters, beliefs.spreads)
    decay = beliefs.noise**2 / prior.variances
    if not fit.coupled:
        roots = Posterior(fit.curvature(start.parameters), decay).roots
        return quasi_newton(fit, start.parameters, roots, _QUASI_STEPS * steps, decay, prior.centre)
    return levenberg_marquardt(
        fit,
        start.parameters,
        steps=steps,
        decay=decay,
        centre=prior.centre,
        damping=start.damping,
        least_gain=_LEAST_GAIN * beliefs.noise**2,
        bounds=fit.bounds,
    )


def _learned(fit: ProjectionFit, parameters: Floats, beliefs: Model) -> Model:
    """Return `beliefs` with the noise and the spreads that these parameters suggest."""
    prior, samples, noise = Prior(fit, parameters, beliefs.spreads), fit.rows.samples, beliefs.noise
    determined = Posterior(fit.curvature(parameters), noise**2 / prior.variances).determined()
    if samples.loss.has_noise_scale:  # generalised cross-validation
        unused = 1 - _OPTIMISM * determined.sum() / (samples.weights.sum() * len(samples.targets))
        noise = math.sqrt(samples.dispersion(fit.run(parameters).outputs)) / max(unused, 0.1) + 1e-6
    return beliefs._replace(noise=noise, spreads=prior.learned_spreads(determined))
