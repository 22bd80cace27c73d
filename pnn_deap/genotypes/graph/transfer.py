"""A hidden layer of sigmoid and Gaussian nodes (Sandoval's section 3.3)."""

import math
from dataclasses import replace
from functools import cached_property
from random import Random

import numpy as np

from pnn_deap.checks import number
from pnn_deap.encodings.field import Encoding, Field, numbered
from pnn_deap.errors import InputError
from pnn_deap.genotypes.graph.base import InheritedWeights
from pnn_deap.genotypes.graph.presets import (
    gradient_free,
    is_noisy_table,
    memetic,
    simple_ga,
    without_crossover,
)
from pnn_deap.genotypes.graph.stages import transfer_stages
from pnn_deap.genotypes.individual import Individual, Node
from pnn_deap.genotypes.stages import Stage
from pnn_deap.networks.base import Network
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem
from pnn_deap.settings import Rate, use

_KINDS = ("sigmoid", "gaussian")


class Transfer(InheritedWeights):
    """One hidden layer whose nodes are sigmoid or Gaussian.

    A node is (transfer, bias, w1 … wn, v1 … vm), and `shared` holds the outputs' biases.

    A new node is Gaussian with probability `gaussian_share`. `nodes` fixes their number.
    """

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        *,
        nodes: int | None = None,
        min_nodes: int = 1,
        max_nodes: int | None = None,
        initial_nodes: tuple[int, int] | None = None,
        gaussian_share: Rate = 0.2,
        weight_range: float = 8.0,
        penalised: bool = True,
    ) -> None:
        if problem.feedback:
            raise InputError(
                "the genotype 'transfer' has no feedback, which this problem asks for; "
                "use('joint', transfers=('sigmoid', 'gaussian')) has"
            )
        inputs, outputs = problem.n_inputs, problem.n_outputs
        if nodes is not None:
            min_nodes = max_nodes = nodes
        elif max_nodes is None:
            max_nodes = max(min_nodes, min(20, max(5, 400 // (inputs + outputs))))
        self.gaussian_share, self.penalised = gaussian_share, penalised
        limit = number("weight_range", weight_range, 1e-6)

        def weights(name: str, count: int) -> list[Field]:
            return numbered(name, count, -limit, limit, bounded=False)

        super().__init__(
            problem,
            encoding,
            fields=[
                Field("transfer", choices=len(_KINDS)),
                *weights("bias", 1),
                *weights("w", inputs),
                *weights("v", outputs),
            ],
            shared_fields=weights("offset", outputs),
            min_nodes=min_nodes,
            max_nodes=max_nodes,
            initial_nodes=initial_nodes or (2, 12 if is_noisy_table(problem) else 5),
        )

    @classmethod
    def presets(cls, problem: Problem) -> dict[str, Preset]:
        switch = use("point_mutation", rate=0.02, scales={"bias": 0, "w": 0, "v": 0, "offset": 0})
        add = use("add_random", rate=0.2)
        if isinstance(problem, DataProblem):
            learn, generations = use("backpropagation", epochs=30), 40
            hybrid = memetic(
                problem,
                [
                    use("prune", rate=0.3),
                    switch,
                    use("add_random", rate=0.6),
                    use("perturb_weights", rate=0.1, sigma=1, spread=3),
                    use("levenberg_marquardt", steps=20),
                    use("shrink_to_target", steps=15),
                ],
            )
        else:
            learn, generations = use("perturb_weights"), 300
            hybrid = gradient_free(problem, [use("delete_random", rate=0.1), add, switch])
        fixed = simple_ga(0, generations, 10, nodes=10, penalised=False, weight_range=32.0)
        paper = without_crossover(fixed, [switch, learn], "round_robin")
        growing = replace(
            paper,
            mutate=[use("delete_worst", rate=0.15), add, switch, learn],
            genotype_settings=paper.genotype_settings | {"nodes": None, "initial_nodes": (4, 10)},
        )
        return {"hybrid": hybrid, "paper": paper, "growing": growing}

    @cached_property
    def stages(self) -> list[Stage]:
        """The networks that `growing_cma` climbs through."""
        # The Gaussian nodes are spread evenly: one wherever their share passes a whole number.
        gaussians = np.diff(np.floor(self.gaussian_share * np.arange(self.max_nodes + 1)))
        kinds = [_KINDS[int(each)] for each in gaussians]
        return transfer_stages(self.scaling, kinds, self.min_nodes)

    def random_node(self, rng: Random) -> Node:
        inputs, outputs = self.problem.n_inputs, self.problem.n_outputs
        gaussian = rng.random() < self.gaussian_share
        size = rng.uniform(1, 4) / math.sqrt(inputs) / (1 + gaussian)  # a Gaussian is the steeper
        ways_in = [rng.gauss(0, 1), *(rng.gauss(0, size) for _ in range(inputs))]
        ways_out = [rng.gauss(0, 0.1 if self.data else 1) for _ in range(outputs)]
        return self.node([gaussian, *ways_in, *ways_out])

    def new_individual(self, rng: Random) -> Individual:
        individual = super().new_individual(rng)
        individual.shared = self.shared_genes([0.0] * self.problem.n_outputs)
        return individual

    def wiring(self, individual: Individual) -> GraphNetwork:
        hidden, base = len(individual), 1 + self.problem.n_inputs
        table = np.reshape([self.values(node) for node in individual], (hidden, len(self.fields)))
        nodes = hidden + self.problem.n_outputs
        matrix = np.full((nodes, base + nodes), np.nan)  # NaN where there is no connection
        matrix[:hidden, :base] = table[:, 1 : 1 + base]
        matrix[hidden:, 0] = self.shared_values(individual)
        matrix[hidden:, base : base + hidden] = table[:, 1 + base :].T
        transfers = [_KINDS[node[0]] for node in individual] + self.output_transfers
        return GraphNetwork.from_matrix(self.scaling, transfers, matrix, ~np.isnan(matrix))

    def write(self, individual: Individual, model: GraphNetwork) -> None:
        hidden, base = len(individual), 1 + self.problem.n_inputs
        matrix = np.zeros((len(model.transfers), base + hidden))
        matrix[model.targets, model.sources] = model.weights
        table = np.hstack([matrix[:hidden, :base], matrix[hidden:, base:].T]).tolist()
        individual[:] = [self.node([node[0], *row]) for node, row in zip(individual, table)]
        individual.shared = self.shared_genes(matrix[hidden:, 0].tolist())

    def individual_of(self, network: Network) -> Individual:
        graph = self._in_own_units(network)
        kinds = graph.transfers[: graph.n_hidden]
        from_node, to_output = graph.sources > self.problem.n_inputs, graph.targets >= len(kinds)
        from_output = graph.sources > self.problem.n_inputs + len(kinds)
        layered = ((from_node == to_output) | (graph.sources == 0)).all() and not from_output.any()
        if graph.has_feedback or not layered or not set(kinds) <= set(_KINDS):
            raise self._misfit("it is not one layer of sigmoid and Gaussian nodes")
        self._check_outputs(graph)
        individual = self.individual_class([(_KINDS.index(kind),) for kind in kinds])
        self.write(individual, graph)
        return individual

    def size(self, individual: Individual) -> int:
        return len(individual)

    def hidden_places(self, individual: Individual) -> range:
        return range(len(individual))

    def remove_node(self, individual: Individual, index: int) -> None:
        if self.data:
            self.write(individual, self.data.without_node(self.wiring(individual), index))
        del individual[index]
