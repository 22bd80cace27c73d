"""The weights of a fixed architecture (Sandoval's section 3.1)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from random import Random

import numpy as np

from pnn_deap.checks import number, whole_number
from pnn_deap.encodings.field import Encoding, Field
from pnn_deap.genotypes.graph.base import InheritedWeights, has_feedback
from pnn_deap.genotypes.graph.presets import gradient_free, memetic, simple_ga, without_crossover
from pnn_deap.genotypes.graph.stages import weights_stages
from pnn_deap.genotypes.individual import Individual
from pnn_deap.genotypes.stages import Stage
from pnn_deap.limits import MAX_NODES
from pnn_deap.networks.base import Network
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem
from pnn_deap.settings import use


class Weights(InheritedWeights):
    """The weights of a fixed architecture.

    Each item of the list is one weight, in the order of `network.weights`.

    `hidden` is the size of the hidden layer, or a size for each of several. With feedback, each
    hidden layer also reads its own last values.
    """

    penalised = False

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        *,
        hidden: int | Sequence[int] = 4,
        transfer: str = "tanh",
        feedback: bool | None = None,
        weight_range: float = 8.0,
    ) -> None:
        self.problem = problem
        if not isinstance(hidden, Sequence):
            hidden = [] if hidden == 0 else [hidden]
        self._architecture = self.layered(hidden, transfer, has_feedback(problem, feedback))
        count = whole_number("the number of weights", self._architecture.n_parameters, 1, MAX_NODES)
        limit = number("weight_range", weight_range, 1e-6)
        fields = [Field("w", -limit, limit, bounded=False)]
        super().__init__(problem, encoding, fields=fields, min_nodes=count, max_nodes=count)

    @classmethod
    def presets(cls, problem: Problem) -> dict[str, Preset]:
        paper = simple_ga(0.005, 300)
        step = [use("self_adaptive", sigma=0.02)]
        presets = {
            "hybrid": gradient_free(problem),
            "paper": paper,
            "es_comma": without_crossover(paper, step, "comma", population_size=10, offspring=5),
            "es_plus": without_crossover(paper, step, "plus", population_size=10, offspring=5),
            "ep": without_crossover(paper, step, "round_robin"),
        }
        if isinstance(problem, DataProblem):
            shake = use("perturb_weights", rate=0.7, sigma=2, spread=10)
            presets["hybrid"] = memetic(
                problem, [shake, use("levenberg_marquardt", steps=20)], "plus"
            )
            descent = use("backpropagation", rate=0.1, epochs=200, after=0.95)
            presets["ga_then_backpropagation"] = replace(
                paper, mutate=[*paper.mutate, descent], encoding_settings={"bits": 12}
            )
        return presets

    @cached_property
    def stages(self) -> list[Stage]:
        """The networks that `growing_cma` climbs through."""
        return weights_stages(self._architecture)

    def new_individual(self, rng: Random) -> Individual:
        individual = self.individual_class()
        start = self._architecture.randomised(rng.getrandbits(64))
        self.write(individual, start.with_weights(1.5 * start.weights))
        return individual

    def wiring(self, individual: Individual) -> GraphNetwork:
        decode, field = self.encoding.decode, self.fields[0]
        return self._architecture.with_weights([decode(field, gene) for (gene,) in individual])

    def write(self, individual: Individual, model: GraphNetwork) -> None:
        encode, field = self.encoding.encode, self.fields[0]
        individual[:] = [(encode(field, weight),) for weight in model.weights.tolist()]

    def individual_of(self, network: Network) -> Individual:
        graph, own = self._in_own_units(network), self._architecture
        if graph.transfers != own.transfers or not all(
            np.array_equal(getattr(graph, name), getattr(own, name))
            for name in ("sources", "targets", "delays")
        ):
            raise self._misfit("its wiring differs; give the same hidden, transfer and feedback")
        individual = self.individual_class()
        self.write(individual, graph)
        return individual

    def biases(self, individual: Individual) -> list[bool]:
        return (self._architecture.sources == 0).tolist()

    def size(self, individual: Individual) -> int:
        return self._architecture.n_hidden
