"""An architecture as an adjacency matrix (Sandoval's section 3.2, direct encoding)."""

from typing import Any

import numpy as np

from pnn_deap.checks import whole_number
from pnn_deap.encodings.field import Encoding, numbered
from pnn_deap.genotypes.graph.base import MOST_MATRIX_NODES, TrainedWiring, Trainer, has_feedback
from pnn_deap.genotypes.graph.presets import AS_IN_THE_SURVEY, simple_ga, wiring_search
from pnn_deap.genotypes.individual import Individual
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.settings import use

_USUAL_HIDDEN = 6


def from_adjacency(genotype: TrainedWiring, matrix: Any, feedback: bool) -> GraphNetwork:
    """Read a row for each hidden node and output, and a column for each input and node.

    A one below the nodes' diagonal feeds forward. One on or above it is feedback from the step
    before, or nothing if there is to be no feedback. Every node has a bias, so one that reads
    nothing else adds nothing, and is left out.
    """
    matrix = np.asarray(matrix, bool)
    nodes, inputs = len(matrix), genotype.problem.n_inputs
    forward, backward = np.tril(matrix, inputs - 1), np.triu(matrix[:, inputs:]) & feedback
    while True:  # leaving out one idle node can make its readers idle
        idle = ~(forward.any(axis=1) | backward.any(axis=1))
        if not (forward[:, inputs:] | backward)[:, idle].any():
            break
        forward[:, inputs:][:, idle] = backward[:, idle] = False
    mask = np.hstack([np.ones((nodes, 1), bool), forward, backward])
    outputs = genotype.output_transfers
    transfers = [genotype.transfer] * (nodes - len(outputs)) + outputs
    return GraphNetwork.from_matrix(genotype.scaling, transfers, mask).trimmed()


class Direct(TrainedWiring):
    """An architecture as an adjacency matrix, trained to get its fitness.

    Each item of the list is a row of the matrix: the connections into one node.

    The matrix has room for `hidden` nodes. Those that reach no output are left out.
    """

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        *,
        hidden: int = _USUAL_HIDDEN,
        feedback: bool | None = None,
        trainer: Trainer = "levenberg_marquardt",
        steps: int | None = None,
        penalised: bool = True,
    ) -> None:
        nodes = whole_number("hidden", hidden, 0, MOST_MATRIX_NODES) + problem.n_outputs
        fields = numbered("link", problem.n_inputs + nodes, choices=2)
        super().__init__(
            problem, encoding, trainer, steps, penalised, fields=fields, length=(nodes, nodes)
        )
        self.feedback = has_feedback(problem, feedback)

    @classmethod
    def presets(cls, problem: Problem) -> dict[str, Preset]:
        nodes = _USUAL_HIDDEN + problem.n_outputs
        rate = 3 / (nodes * (problem.n_inputs + nodes))  # three cells of the matrix in each child
        flip = use("point_mutation", rate=rate, scales={"seed": 0.2 / rate})
        return {
            "hybrid": wiring_search(problem, [use("uniform_crossover", rate=0.5)], [flip], 50),
            "paper": simple_ga(0.03, 20, 20, **AS_IN_THE_SURVEY),
        }

    def wiring(self, individual: Individual) -> GraphNetwork:
        return from_adjacency(self, individual, self.feedback)
