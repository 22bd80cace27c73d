"""The tasks on which a local learning rule trains a network, and how it is then judged."""

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.errors import InputError
from pnn_deap.genotypes.graph.outputs import learner_for
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.graph.local_rule import apply_rule
from pnn_deap.networks.graph_training import GraphTrainable
from pnn_deap.networks.learner import Score
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem

_TERM_COST = 0.01  # the share by which a term raises the fitness
_SIGMOID_SLOPE = 0.25  # at its steepest
_HIDDEN_GAIN = 2  # fixed nodes must be curved across the data to add anything to the inputs


class Lesson:
    """One task, and the network whose output weights a rule is to train from zero."""

    def __init__(self, problem: Problem, hidden: int) -> None:
        if not isinstance(problem, DataProblem) or problem.feedback:
            raise InputError(
                "the genotype 'rule' learns from a Regression or a Classification, and was given "
                f"{type(problem).__name__}; for Sequences or an Objective, use 'joint'"
            )
        self.data = data = learner_for(problem)
        base, nodes = 1 + problem.n_inputs, hidden + problem.n_outputs
        mask = np.zeros((nodes, base + nodes), bool)
        mask[:, :base] = mask[hidden:, : base + hidden] = True
        transfers = ["tanh"] * hidden + data.output_transfers
        start = GraphNetwork.from_matrix(data.scaling, transfers, mask).randomised(0)
        self.start, self.fixed = start.with_weights(_HIDDEN_GAIN * start.weights), hidden * base
        signals = GraphTrainable(start, data.samples).values(self.start.weights)
        self.inputs = signals[: base + hidden].T.copy()
        self.squashed = np.array([problem.classify or t != "linear" for t in data.output_transfers])
        slope = _SIGMOID_SLOPE if self.squashed.all() else 1
        # In these units one rule suits any number of inputs, and both kinds of output.
        self.unit = 1 / (slope * float((self.inputs**2).sum(axis=1).mean()))
        self.shares = data.samples.weights / data.samples.weights.mean()

    def network(self, theta: Floats, rate: float, updates: int) -> GraphNetwork:
        """Return the network after the rule with these coefficients has trained it."""
        weights = np.zeros((len(self.squashed), self.inputs.shape[1]))
        rows = self.inputs, self.data.samples.targets, self.shares
        apply_rule(theta, rate * self.unit, updates, *rows, self.squashed, weights)
        return self.start.with_weights(np.append(self.start.weights[: self.fixed], weights))


class Examiner:
    """Judges a rule by the networks that it has trained, and by how many terms it pays for."""

    def __init__(self, lessons: list[Lesson]) -> None:
        self._lessons = lessons

    def score(self, model: tuple[list[GraphNetwork], int]) -> Score:
        networks, terms = model
        measures = [each.data.measure(network) for each, network in zip(self._lessons, networks)]
        # Tasks have different units, so each counts by its error in scaled ones.
        mean = sum(each.relative for each in measures) / len(measures)
        return Score(mean * (1 + _TERM_COST * terms), measures[0].error)
