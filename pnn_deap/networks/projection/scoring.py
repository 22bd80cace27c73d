"""A model's fitness: an estimate of its error on new rows, made from the training rows alone.

It starts from the loss that each row would have had if it had been left out of training. The search
tries many structures and so can fit even that; a share of the Bayesian cost of the weights and
of the wiring is therefore added. Costs are in nats, the units of a log likelihood.
"""

import math

from pnn_deap.checks import Floats
from pnn_deap.networks.evidence import Posterior
from pnn_deap.networks.learner import Score
from pnn_deap.networks.projection.fit import ProjectionFit
from pnn_deap.networks.projection.left_out import best_sharpness, left_out_outputs, luck
from pnn_deap.networks.projection.model import Model
from pnn_deap.networks.projection.prior import Prior, wiring_cost

EXACT = 2e-3  # smaller errors, relative to the target's spread, are not worth a node
_TYPICAL_SIZE = 25  # parameters: a larger network must beat a somewhat higher floor than EXACT
# The share of the Bayesian cost that is charged. The whole of it favours networks too small to
# predict best.
_SHARE = 0.2
# The same for classes, by whether the fit is coupled. Separate blocks of curvature overstate the
# cost by far among many classes that are nearly separable.
_CLASS_SHARES = {True: 0.35, False: 0.02}
_WIRING = 1.8  # the search also picks where each node lies, which the wiring's cost leaves out
_NODE_COST = 1.0  # so that a node which the data hardly notice still has a price
_PARSIMONY = 0.003  # twice the parameters must bring 0.2% less error, however many the rows


def score(fit: ProjectionFit, linear_losses: Floats | None = None) -> Score:
    """Return the fitness and the plain error, both in the units of the problem's error.

    `linear_losses` are the `row_losses` of the model without nodes.
    """
    model, samples = fit.model, fit.rows.samples
    outputs = fit.run(fit.start).outputs
    loss = samples.total_loss(outputs)
    if not math.isfinite(loss):
        return Score(math.inf, math.inf)
    prior, posterior = _beliefs(fit)
    left_out = left_out_outputs(fit, posterior)
    if _needs_sharpening(fit):
        factor, loss = best_sharpness(samples, left_out)
        outputs = factor * outputs
    else:
        loss = max(samples.total_loss(left_out), loss)
    cost = posterior.occam_cost() + prior.cost() + _WIRING * wiring_cost(model)
    share = _CLASS_SHARES[fit.coupled] if samples.classify else _SHARE
    cost = share * cost + _NODE_COST * len(model.nodes)
    bulk, count = (1 + model.n_parameters) ** _PARSIMONY, float(samples.weights.sum())
    if not samples.loss.has_noise_scale:
        return Score(bulk * (loss + cost) / count, samples.error(outputs))

    if linear_losses is not None:
        loss += luck(fit, samples.row_losses(outputs), linear_losses)
    tame = samples.tame_share(outputs)
    charge = math.exp(min(cost / (count * len(outputs)), 100) * tame)
    # Below the floor a smaller error hardly counts, and the size decides.
    floor = EXACT * (model.n_parameters / _TYPICAL_SIZE) ** 0.25
    relative = math.sqrt(math.hypot((samples.relative_error(loss) * charge) ** 2, floor**2))
    return Score(samples.in_error_units(relative * bulk**tame), samples.error(outputs))


def sharpened(fit: ProjectionFit, share: float) -> Model:
    """Return the model as `score` judges it. The fit's rows are this `share` of its training."""
    if not _needs_sharpening(fit):
        return fit.model
    model, logits = fit.model, left_out_outputs(fit, _beliefs(fit)[1], share)
    factor, _ = best_sharpness(fit.rows.samples, logits)
    return model._replace(
        v=factor * model.v, linear=factor * model.linear, bias=factor * model.bias
    )


def _needs_sharpening(fit: ProjectionFit) -> bool:
    return fit.rows.samples.classify and not fit.coupled


def _beliefs(fit: ProjectionFit) -> tuple[Prior, Posterior]:
    prior, dispersion = Prior(fit, fit.start, fit.model.spreads), max(fit.model.noise, EXACT) ** 2
    return prior, Posterior(fit.curvature(fit.start, all_rows=True), dispersion / prior.variances)
