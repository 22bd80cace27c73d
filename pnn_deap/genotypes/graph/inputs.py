"""A choice among the inputs (Sandoval's section 3.6)."""

from functools import cached_property

import numpy as np

from pnn_deap.checks import number, whole_number
from pnn_deap.encodings.field import Encoding, Field
from pnn_deap.genotypes.graph.base import MOST_MATRIX_NODES, TrainedWiring, Trainer, has_feedback
from pnn_deap.genotypes.graph.presets import AS_IN_THE_SURVEY, simple_ga, wiring_search
from pnn_deap.genotypes.individual import Individual
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.graph.judges import OnRows
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.settings import use


class Inputs(TrainedWiring):
    """A choice among the inputs, scored by training a network on them.

    Each item of the list says whether one input reaches a network of `hidden` nodes.

    The network still takes every column; `network.used_inputs` lists those that it reads.
    If the fitness is penalised, each input in use raises it by the share `input_cost`.
    """

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        *,
        hidden: int = 5,
        input_cost: float = 0.02,
        feedback: bool | None = None,
        trainer: Trainer = "levenberg_marquardt",
        steps: int | None = None,
        penalised: bool = True,
    ) -> None:
        fields, length = [Field("used", choices=2)], (problem.n_inputs, problem.n_inputs)
        super().__init__(problem, encoding, trainer, steps, penalised, fields=fields, length=length)
        self.input_cost = number("input_cost", input_cost, 0)
        sizes = [hidden] if whole_number("hidden", hidden, 0, MOST_MATRIX_NODES) else []
        self._whole = self.layered(sizes, self.transfer, has_feedback(problem, feedback))

    @classmethod
    def presets(cls, problem: Problem) -> dict[str, Preset]:
        rate = min(0.3, 1 / problem.n_inputs)
        flip = use("point_mutation", rate=rate, scales={"seed": 0.2 / rate})
        return {
            "hybrid": wiring_search(problem, [use("uniform_crossover", rate=0.7)], [flip], 75),
            "paper": simple_ga(0.03, 20, 20, **AS_IN_THE_SURVEY),
        }

    def wiring(self, individual: Individual) -> GraphNetwork:
        used = np.ones(len(self._whole.signal_labels), bool)
        used[1 : 1 + len(individual)] = np.ravel(individual)
        return self._whole.keeping(used[self._whole.sources])

    def size(self, individual: Individual) -> int:
        return self._whole.n_hidden

    @cached_property
    def judge(self) -> OnRows:
        assert self.data
        return OnRows(self.data, self.penalised, self.input_cost)
