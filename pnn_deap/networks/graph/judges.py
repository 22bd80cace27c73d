"""The ways in which a graph network's error and size become its fitness."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pnn_deap.networks.graph.learner import GraphLearner
from pnn_deap.networks.graph.network import GraphNetwork
from pnn_deap.networks.graph.openings import Openings
from pnn_deap.networks.graph.prior import needless_loops
from pnn_deap.networks.learner import Score

_TIE_BREAK = 1e-12  # of the error, for a connection: far below any real difference
_CONNECTIONS_A_NODE = 10
# Errors well below these count as exact, so that the smaller of two exact networks wins.
_EXACT, _EXACT_YES_OR_NO = 1e-3, 0.03
_OPTIMISM = 1.5  # Akaike's criterion has 1; choosing among many networks fits more noise
_LEAST_SPARE = 0.1  # the share of observations that counts as left over, however many weights
# The shares by which these raise the fitness, on any number of rows.
_NODE_COST, _WEIGHT_COST, _LOOP_COST, _FALSE_ALARM_COST = 0.01, 0.001, 0.03, 0.15
_COMMON_ALARMS = 0.05  # for each restart. More add no cost, since some tasks cannot avoid them


@dataclass(frozen=True)
class OnRows:
    """An estimate of the error on new rows, like Akaike's; or, unpenalised, the plain error."""

    learner: GraphLearner
    penalised: bool
    input_cost: float = 0.0  # the share by which each input in use raises the fitness

    def score(self, network: GraphNetwork) -> Score:
        error, relative, square, tame_share = self.learner.measure(network)
        if not self.penalised or error == math.inf:
            return Score(error, error)
        # Only the share of the loss that is not due to wild targets can be traded for size.
        charges = _NODE_COST * network.n_hidden + _WEIGHT_COST * network.n_parameters
        if self.learner.yes_or_no and network.has_feedback:
            alarms = min(self._openings.false_alarms(network) / _COMMON_ALARMS, 1)
            charges += _LOOP_COST * int(needless_loops(network, square).sum())
            charges += _FALSE_ALARM_COST * math.sqrt(alarms)
        fitness = self._on_new_rows(relative, tame_share * network.n_parameters)
        fitness *= 1 + tame_share * charges
        if self.input_cost:
            fitness *= 1 + self.input_cost * len(network.used_inputs)
        return Score(fitness, error)

    def _on_new_rows(self, relative_error: float, n_weights: float) -> float:
        samples, observations = self.learner.samples, self.learner.observations
        floored = math.hypot(relative_error, _EXACT_YES_OR_NO if self.learner.yes_or_no else _EXACT)
        if not samples.loss.has_noise_scale:
            return floored + n_weights / observations
        spare = max(observations - n_weights, _LEAST_SPARE * observations)
        return samples.in_error_units(floored * math.exp(min(_OPTIMISM * n_weights / spare, 100)))

    @cached_property
    def _openings(self) -> Openings:
        return Openings(self.learner.samples)


class SizeBreaksTies:
    """An objective's units are unknown, so size can do no more than break ties."""

    def fitness(self, network: GraphNetwork, error: float) -> float:
        size = _CONNECTIONS_A_NODE * network.n_hidden + network.n_connections
        return error + _TIE_BREAK * size * (abs(error) or 1e-100)


@dataclass(frozen=True)
class SurveyCosts:
    """Sandoval's λ·error + ρ·hidden nodes + δ·connections."""

    costs: Sequence[float]

    def fitness(self, network: GraphNetwork, error: float) -> float:
        amounts = error, network.n_hidden, network.n_connections
        return sum(cost * amount for cost, amount in zip(self.costs, amounts))


@dataclass(frozen=True)
class SurveyCostsOnRows(SurveyCosts):
    """The survey's fitness, whose error is Σ(y - d)² over `targets` values."""

    learner: GraphLearner
    targets: int

    def score(self, network: GraphNetwork) -> Score:
        error, relative, square, _ = self.learner.measure(network)
        loss = self.learner.samples.loss
        if not (loss.is_squared or loss.link == "logit"):
            square = relative**2
        # Yes-or-no targets count as ±1, or an empty network would rank too close to a solution.
        total = (4 if self.learner.yes_or_no else 1) * square * self.targets
        return Score(self.fitness(network, total), error)
