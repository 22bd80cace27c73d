"""Tries a loss with a short search, and estimates how far its network would miss new rows."""

import math
from dataclasses import replace

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.fitting.families import Family
from pnn_deap.fitting.level_values import learn_level_values
from pnn_deap.fitting.rows import Rows
from pnn_deap.networks.projection.fit import ProjectionFit
from pnn_deap.networks.projection.left_out import left_out_outputs
from pnn_deap.networks.projection.model import Rows as SeenRows
from pnn_deap.networks.projection.network import ProjectionNetwork
from pnn_deap.networks.projection.tuning import posterior
from pnn_deap.problems.data import Regression
from pnn_deap.running.evolve import evolve
from pnn_deap.toolbox import make_toolbox

# Where a log link helps, it does so at once. A plain network needs a while to catch up.
_PLAIN_GENERATIONS, _LINKED_GENERATIONS = 4, 1
_MOST_TARGETS = 4  # the estimate needs one matrix for all the weights, which grows with them


def left_out_error(rows: Rows, loss: str, family: Family, time_limit: float | None) -> float:
    """Return the leave-one-out RMSE of a default network, with each target's mean as its unit.

    A search can fit even that estimate. So it is raised by what the fitness charges for size.
    """
    step = math.ceil(rows.Y.shape[1] / _MOST_TARGETS)
    rows = replace(rows, Y=rows.Y[:, ::step])
    values = learn_level_values(rows, family).cross_fitted if rows.codes else []
    X = np.hstack([rows.numbers, *values])
    problem = Regression(X, rows.Y, loss=loss, sample_weight=rows.weights)
    toolbox = make_toolbox(problem, seed=0)
    generations = _LINKED_GENERATIONS if problem.loss.link == "log" else _PLAIN_GENERATIONS
    result = evolve(toolbox, generations=generations, time_limit=time_limit)
    network, samples, scaling = result.network, problem.samples, problem.scaling
    assert isinstance(network, ProjectionNetwork) and network.bend is not None
    seen = SeenRows.of(samples, network.bend, np.zeros(problem.n_inputs), network.bent_linear)
    model = toolbox.context.genotype.read(result.individual).without_idle()
    fit = ProjectionFit(model, seen, True, len(samples))
    outputs = left_out_outputs(fit, posterior(fit))
    misses = samples.targets - samples.expected(outputs)
    units: Floats = np.exp(scaling.output_offset) if scaling.link == "log" else scaling.output_scale
    misses *= (units / rows.Y.mean(axis=0))[:, None]
    rmse = math.sqrt(np.average((misses**2).mean(axis=0), weights=samples.weights))
    uncharged = samples.error(outputs)
    charge = result.individual.fitness.values[0] / uncharged if uncharged else 1.0
    # A deviance is in squared units, and the RMSE is not.
    return rmse * (charge if problem.loss.is_squared else math.sqrt(charge))
