"""How graph networks are trained, pruned and measured on a set of rows."""

import math
from typing import NamedTuple

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.kernels.threads import one_blas_thread
from pnn_deap.networks.graph.network import GraphNetwork
from pnn_deap.networks.graph.prior import weight_decay
from pnn_deap.networks.graph_training import RUNAWAY, GraphTrainable
from pnn_deap.networks.samples import Samples
from pnn_deap.networks.scaling import Scaling
from pnn_deap.networks.surgeon import Surgeon
from pnn_deap.networks.training import backpropagation, levenberg_marquardt

MOST_CURVED_WEIGHTS = 1500  # with more, a matrix of second derivatives costs more than it gains
_EPOCHS_A_STEP = 5  # backpropagation then stands in for each step
_SEARCH_ROWS = 10_000
_DRAFT_ROWS, _DRAFT_ROWS_A_WEIGHT = 500, 6  # random weights find their rough place on so few
_FINAL_SHARE = 0.2  # of the steps: those that then use all the rows
_ROUND = 10  # steps between updates of the weight decay
# The decay follows the loss. If a round leaves less than this share of the loss, the next round
# has a clearly weaker decay, so training goes on even though it has converged under the old one.
_STILL_FALLING = 0.8
_FIRST_DAMPING = 0.1
_ADAM_RATE = 0.1
# Training ends when a step gains less than this share of the loss. On noisy rows it ends sooner,
# since smaller gains only fit the noise.
_TOLERANCE, _NOISY_TOLERANCE = 1e-4, 2e-3
_ROUGH_ABOVE = 1e-4  # a mean loss; closer fits need their curvature in double precision


class Measure(NamedTuple):
    error: float  # the problem's
    relative: float  # the same, as a share of the best constant's; for classes, the log loss
    square: float  # the mean of (prediction - target)², as training sees them
    tame_share: float = 1.0  # of the loss: the part that is not due to wild targets


class GraphLearner:
    """Trains, prunes and measures the networks that have this `scaling` and `output_transfers`."""

    def __init__(self, samples: Samples, scaling: Scaling, output_transfers: list[str]) -> None:
        independent = samples.starts is None
        self.samples = samples.take(slice(_SEARCH_ROWS)) if independent else samples
        self.scaling, self.output_transfers = scaling, output_transfers
        self.yes_or_no = samples.classify or set(output_transfers) == {"sigmoid"}
        self._noisy = independent and not samples.exact
        self._rows = float(self.samples.weights.sum())
        self.observations = self._rows * (1 if samples.classify else scaling.n_outputs)

    def descend(self, network: GraphNetwork, epochs: int) -> GraphNetwork:
        model = GraphTrainable(network, self.samples)
        with np.errstate(all="ignore"):
            trained = backpropagation(model, network.weights, epochs=epochs, rate=_ADAM_RATE)
        return network.with_weights(trained.parameters)

    def train(self, network: GraphNetwork, steps: int, target: float | None = None) -> GraphNetwork:
        """Train with weight decay, which is eased where it would keep `target` out of reach."""
        return self._trained(network, self.samples, steps, target)

    def train_afresh(self, network: GraphNetwork, steps: int) -> GraphNetwork:
        """Train random weights: most of the way on some of the rows, and then on all."""
        rows = max(_DRAFT_ROWS, _DRAFT_ROWS_A_WEIGHT * network.n_parameters)
        if not self._noisy or len(self.samples) < 2 * rows:
            return self.train(network, steps)
        final = math.ceil(_FINAL_SHARE * steps)
        draft = self._trained(network, self.samples.take(slice(rows)), steps - final, None)
        return self.train(draft, final)

    @np.errstate(all="ignore")
    def _trained(
        self, network: GraphNetwork, samples: Samples, steps: int, target: float | None
    ) -> GraphNetwork:
        if network.n_parameters > MOST_CURVED_WEIGHTS:
            return self.descend(network, _EPOCHS_A_STEP * steps)
        model, weights, damping = GraphTrainable(network, samples), network.weights, _FIRST_DAMPING
        if not math.isfinite(loss := model.loss(weights)):  # linear feedback has run away
            weights = weights * (1 - network.delays)
            loss = model.loss(weights)
        for done in range(0, steps, _ROUND):
            model.rough = self._noisy and loss > _ROUGH_ABOVE * samples.weights.sum()
            before, outputs = loss, model.outputs(weights)
            weights, loss, damping, converged = levenberg_marquardt(
                model,
                weights,
                steps=min(_ROUND, steps - done),
                decay=weight_decay(network, samples, outputs, target, self.yes_or_no),
                damping=damping,
                tolerance=_NOISY_TOLERANCE if model.rough and not target else _TOLERANCE,
            )
            if converged and loss > _STILL_FALLING * before:
                break
        return network.with_weights(weights)

    @one_blas_thread
    @np.errstate(all="ignore")
    def thinned(self, network: GraphNetwork, count: int, cost_factors: Floats) -> GraphNetwork:
        """Cut `count` connections by the optimal brain surgeon.

        The cost of each cut is multiplied by that weight's factor, so that calls can differ.
        """
        model, weights = GraphTrainable(network, self.samples), network.weights
        curvature = model.normal_equations(weights)[1]
        if not np.abs(curvature).max() < RUNAWAY:
            return network
        decay = weight_decay(network, self.samples, model.outputs(weights), None, self.yes_or_no)
        rounding = 1e-10 * curvature.trace()
        surgeon = Surgeon(weights, np.linalg.inv(curvature + np.diag(decay + rounding)))
        for _ in range(count):
            standing = np.flatnonzero(surgeon.kept & (network.sources > 0))
            surgeon.remove(standing[(cost_factors * surgeon.costs())[standing].argmin()])
        return network.with_weights(surgeon.parameters).keeping(surgeon.kept)

    def without_node(self, network: GraphNetwork, node: int) -> GraphNetwork:
        """Cut a hidden node's outgoing connections. Its mean value moves into the biases."""
        signal = 1 + self.scaling.n_inputs + node
        values = GraphTrainable(network, self.samples).values(network.weights)
        silenced = _silenced(network, signal, values[signal])
        return network.with_weights(silenced).keeping(network.sources != signal)

    def node_errors(self, network: GraphNetwork) -> list[float]:
        """Return minus the error of the network without each hidden node."""
        model, first = GraphTrainable(network, self.samples), 1 + self.scaling.n_inputs
        values, signals = model.values(network.weights), range(first, first + network.n_hidden)
        silenced = [_silenced(network, signal, values[signal]) for signal in signals]
        return [-self._error(model.outputs(weights)) for weights in silenced]

    def measure(self, network: GraphNetwork) -> Measure:
        samples = self.samples
        outputs = GraphTrainable(network, samples).outputs(network.weights)
        if not np.abs(outputs).max() < RUNAWAY:
            return Measure(math.inf, math.inf, math.inf)
        misses = samples.expected(outputs) - samples.targets
        square = float(np.einsum("kn,kn,n->", misses, misses, samples.weights))
        square /= self._rows * len(outputs)
        if samples.loss.is_squared and len(outputs) == 1:  # the usual case needs no second pass
            return Measure(samples.in_error_units(math.sqrt(square)), math.sqrt(square), square)
        error = samples.error(outputs)
        if samples.loss.is_squared:
            return Measure(error, math.sqrt(square), square)
        if not samples.loss.has_noise_scale:
            return Measure(error, error, square)
        relative = samples.relative_error(samples.total_loss(outputs))
        return Measure(error, relative, square, samples.tame_share(outputs))

    def _error(self, outputs: Floats) -> float:
        return self.samples.error(outputs) if np.abs(outputs).max() < RUNAWAY else math.inf


def _silenced(network: GraphNetwork, signal: int, values: Floats) -> Floats:
    """Return weights in which nothing reads the signal, and its readers' biases hold its mean."""
    reading, biases = network.sources == signal, network.sources == 0
    lost = np.bincount(network.targets, network.weights * reading, len(network.transfers))
    weights = np.where(reading, 0.0, network.weights)
    if np.abs(values).max() < RUNAWAY:
        weights[biases] += values.mean() * lost[network.targets[biases]]
    return weights
