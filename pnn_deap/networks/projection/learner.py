"""Fits projection networks to one set of rows: training, scoring, growth and pruning."""

import math
from functools import cached_property

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.kernels.threads import one_blas_thread
from pnn_deap.networks.learner import Score
from pnn_deap.networks.projection import links, tuning
from pnn_deap.networks.projection.conversion import local_network
from pnn_deap.networks.projection.fit import ProjectionFit
from pnn_deap.networks.projection.growth import binned, grown, linear_start
from pnn_deap.networks.projection.model import Model, Rows
from pnn_deap.networks.projection.network import ProjectionNetwork
from pnn_deap.networks.projection.readout import Readout
from pnn_deap.networks.projection.rules import Rules
from pnn_deap.networks.projection.scoring import EXACT, score, sharpened
from pnn_deap.networks.projection.tails import tail_bends
from pnn_deap.networks.samples import Samples
from pnn_deap.networks.scaling import Scaling

_SEARCH_ROWS = 10_240  # past this many rows, more hardly change which network is best
FINISHING_ROWS = 131_072  # and past this many, hardly its weights
_CURVATURE_ROWS = 2048  # enough for the direction of a step, and for choosing a new node or link
_COUPLED_OUTPUTS = 4  # with more, one matrix of curvature for all the weights costs too much
# Growth stops at this many weights in the nodes, unless the user has set max_nodes. A coupled step
# costs their square.
_NODE_WEIGHTS = {True: 400, False: 1500}
_HEAVY = 200_000  # rows × parameters; below it, threads mostly wait for the interpreter
_FEW_ROWS = 10  # for each weight of the linear model
_CLEAR_LEAD = 0.5  # on so few rows, a smaller lead in fitness is often luck
_FIRST_CUT = 1.0  # the limit for weak links in a starting network
_NODE_LIMIT = 3.0  # a node holds several weights, so it must be surer than a link to stay
_WELL_EXACT = 0.7  # of EXACT: a network that is shrunk to this stays clear of the fitness's floor


class Learner:
    """Every method returns a new model, and the same one for the same arguments."""

    def __init__(self, samples: Samples, rules: Rules, bend: Floats, bent_linear: bool) -> None:
        self._samples, self._rules = samples, rules
        self._seeing = bend, rules.trends, bent_linear
        self._rows = self._first(_SEARCH_ROWS)
        self._few = self._first(_CURVATURE_ROWS) if len(samples) > _CURVATURE_ROWS else self._rows
        self._coupled = len(samples.targets) <= _COUPLED_OUTPUTS or bool(rules.trends.any())

    @classmethod
    def of(cls, samples: Samples, rules: Rules) -> "Learner":
        """Return the learner whose linear term fits better: on plain inputs, or on bent ones.

        Under the log link it is always the bent ones, so that a far input cannot explode.
        """
        bend = tail_bends(samples)
        if samples.loss.link == "log" or not bend.any():
            return cls(samples, rules, bend, bool(bend.any()))
        both = cls(samples, rules, bend, False), cls(samples, rules, bend, True)
        return min(both, key=lambda learner: learner._linear_fitness)

    @cached_property
    def exact_error(self) -> float | None:
        """The error that counts as none, so that only a smaller size is left to gain."""
        samples = self._rows.samples
        return samples.in_error_units(_WELL_EXACT * EXACT) if samples.loss.has_noise_scale else None

    @cached_property
    @one_blas_thread
    def linear(self) -> Model:
        """The trained model without nodes.

        A few rows can be read as mostly noise or as mostly signal, and training drifts to the
        first reading. So a fit under the second is tried too, and taken if it is clearly fitter.
        """
        start, samples = linear_start(self._rows), self._rows.samples
        model = self._thinned(tuning.settled(self._fit(start)))
        rows_a_weight = len(samples) / (len(samples.inputs) + 1)
        if not (samples.loss.has_noise_scale and 1 < rows_a_weight < _FEW_ROWS):
            return model
        other = self._rules.imposed(tuning.trusting(self._fit(start._replace(noise=EXACT))))
        usual, trusting = (score(self._fit(each)).fitness for each in (model, other))
        return other if trusting < _CLEAR_LEAD * usual else model

    @one_blas_thread
    def started(self, count: int, generator: np.random.Generator) -> Model:
        """Return a trained model of `count` nodes, grown from the linear one."""
        return self._thinned(self.train(self._grown(self.linear, count, generator), 8, None))

    def or_linear(self, model: Model) -> Model:
        """Return the model, or the linear one if that is at least as fit."""
        return model if self.score(model).fitness < self._linear_fitness else self.linear

    @one_blas_thread
    def calibrated(self, model: Model) -> Model:
        """Return a model from elsewhere, with the noise and the spreads that its weights show."""
        return tuning.calibrated(self._fit(model))

    @one_blas_thread
    def network(self, model: Model, scaling: Scaling) -> ProjectionNetwork:
        """Return the network in the user's units, after a few steps on rows the search skipped."""
        model = model.without_idle()
        if len(self._samples) > len(self._rows):
            model = tuning.finished(ProjectionFit(model, self._most, self._coupled, _SEARCH_ROWS))
        share = len(self._rows) / min(len(self._samples), FINISHING_ROWS)
        model = sharpened(self._fit(model), share)
        return local_network(model, scaling, *self._seeing)

    # The protocols of `networks.learner`

    @one_blas_thread
    def score(self, model: Model) -> Score:
        fit = self._fit(model)
        found = score(fit, self._linear_losses)
        too_small = len(fit.model.nodes) < self._rules.min_nodes
        return found._replace(fitness=math.inf) if too_small else found

    @one_blas_thread
    def train(self, model: Model, steps: int, target: float | None) -> Model:
        return tuning.trained(self._fit(model), steps)

    def is_heavy(self, model: Model) -> bool:
        return len(self._rows) * model.n_parameters > _HEAVY

    @one_blas_thread
    def solve_outputs(self, model: Model) -> Model:
        return self._readout(model, self._rows).solved()

    @one_blas_thread
    def cut_weak_links(self, model: Model, limit: float) -> Model:
        model = links.without_weak_links(self._fit(model), limit)
        readout = self._readout(model, self._rows)
        return readout.without_weak(_NODE_LIMIT * limit, self._rules.min_nodes)

    @one_blas_thread
    def add_inputs(self, model: Model, count: int, generator: np.random.Generator) -> Model:
        readout = self._readout(model, self._few)
        return links.with_more_links(readout, count, self._rules.inputs_per_node, generator)

    @one_blas_thread
    def drop_input(self, model: Model, generator: np.random.Generator) -> Model:
        return links.without_link(self._fit(model), generator)

    @one_blas_thread
    def add_fitted_nodes(
        self, model: Model, count: int, generator: np.random.Generator, target: float | None
    ) -> Model:
        if model.noise < EXACT and not target:  # only a smaller size is left to gain
            return model
        return self._grown(model, count, generator)

    @one_blas_thread
    def node_errors(self, model: Model) -> list[float]:
        errors = np.zeros(len(model.nodes))
        errors[model.busy] = -self._readout(model, self._few).saliencies()
        return errors.tolist()

    @one_blas_thread
    def without_node(self, model: Model, node: int) -> Model:
        busy = model.busy
        if not busy[node]:
            return model.only(np.arange(len(busy)) != node)
        return self._readout(model, self._few).without(int(busy[:node].sum()))

    def _grown(self, model: Model, count: int, generator: np.random.Generator) -> Model:
        rules, room = self._rules, math.inf
        if rules.size_is_free and len(model.nodes) >= rules.min_nodes:
            room = (
                _NODE_WEIGHTS[self._coupled] - int(np.count_nonzero(model.nodes)) - len(model.nodes)
            )
        if room <= 0:
            return model
        readout = self._readout(model, self._few)
        return grown(readout, self._bins, count, rules.widest_new_node, room, generator)

    def _thinned(self, model: Model) -> Model:
        model = links.without_weak_links(self._fit(self._rules.imposed(model)), _FIRST_CUT)
        return self.train(model, 4, None)

    def _fit(self, model: Model) -> ProjectionFit:
        return ProjectionFit(model.without_idle(), self._rows, self._coupled, _CURVATURE_ROWS)

    def _readout(self, model: Model, rows: Rows) -> Readout:
        share = rows.samples.weights.sum() / self._rows.samples.weights.sum()
        return Readout(ProjectionFit(model.without_idle(), rows, False, len(rows)), share)

    def _first(self, count: int) -> Rows:
        return Rows.of(self._samples.take(slice(count)), *self._seeing)

    @cached_property
    @one_blas_thread
    def _linear_fitness(self) -> float:
        return score(self._fit(self.linear)).fitness

    @cached_property
    def _linear_losses(self) -> Floats:
        fit = self._fit(self.linear)
        return self._rows.samples.row_losses(fit.run(fit.start).outputs)

    @cached_property
    def _most(self) -> Rows:
        return self._first(FINISHING_ROWS)

    @cached_property
    def _bins(self) -> np.ndarray:
        return binned(self._few)
