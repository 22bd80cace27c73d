"""Connectivity and weights, evolved together (Sandoval's section 3.4)."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from random import Random
from typing import Any

import numpy as np

from pnn_deap.checks import Floats, Integers, number, whole_number
from pnn_deap.encodings.field import Encoding, Field, numbered
from pnn_deap.errors import InputError
from pnn_deap.genotypes.graph.base import MOST_MATRIX_NODES, InheritedWeights, has_feedback
from pnn_deap.genotypes.graph.chromosomes import Chromosomes, Expressed, Expresser
from pnn_deap.genotypes.graph.gene_cells import GeneCells
from pnn_deap.genotypes.graph.joint_draws import JointDraws, usual_start
from pnn_deap.genotypes.graph.joint_presets import joint_presets
from pnn_deap.genotypes.graph.stages import joint_stages
from pnn_deap.genotypes.individual import Individual, Node
from pnn_deap.genotypes.stages import Stage
from pnn_deap.networks.base import Network
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.graph.judges import SurveyCosts, SurveyCostsOnRows
from pnn_deap.networks.graph.learner import MOST_CURVED_WEIGHTS
from pnn_deap.networks.graph.transfers import transfer_name
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem
from pnn_deap.streams import numpy_generator

_FREE_OUTPUTS = ("tanh", "linear")  # an Objective does not say what its outputs should be
_USUAL_WEIGHTS = 400  # unless max_nodes is given, the nodes' inputs and outputs have at most these


class Joint(InheritedWeights):
    """Wiring and weights together. The best choice for logic, sequences and control.

    A node is (slot, transfer, links…, weights…): its row of both matrices, and its way out.

    The slot is the node's place in the order of computation and the name by which others link to
    it, so nodes can be added, dropped and exchanged freely. Of two in one slot the later counts.
    `shared` holds the outputs' own rows. With `costs` = (λ, ρ, δ) the fitness is the survey's
    λ·Σ(y - d)² + ρ·hidden nodes + δ·connections.
    """

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        *,
        max_nodes: int | None = None,
        initial_nodes: tuple[int, int] | None = None,
        transfers: Sequence[str] | str = "tanh",
        feedback: bool | None = None,
        costs: tuple[float, float, float] | None = None,
        weight_range: float = 8.0,
    ) -> None:
        self.problem, inputs, outputs = problem, problem.n_inputs, problem.n_outputs
        several = transfers and isinstance(transfers, list | tuple)
        self.transfers = tuple(map(transfer_name, transfers if several else [transfers]))
        self.costs = None if costs is None else _checked_costs(costs)
        if max_nodes is None:
            max_nodes = min(16 if self.data else 8, max(4, _USUAL_WEIGHTS // (inputs + outputs)))
        slots = whole_number("max_nodes", max_nodes, 1, MOST_MATRIX_NODES)
        self.feedback = has_feedback(problem, feedback)
        self._cells = cells = GeneCells(inputs, slots, outputs, self.feedback)
        self._draws = JointDraws(problem, cells)
        limit = number("weight_range", weight_range, 1e-6)

        def chromosomes(count: int) -> list[Field]:
            links = numbered("link", count, choices=2)
            return links + numbered("w", count, -limit, limit, bounded=False)

        super().__init__(
            problem,
            encoding,
            fields=[
                Field("slot", choices=slots, mutation_scale=0),
                Field("transfer", choices=len(self.transfers)),
                *chromosomes(cells.node_cells.shape[1]),
            ],
            shared_fields=[
                *chromosomes(len(cells.shared_cells)),
                *numbered("output", 0 if self.data else outputs, choices=len(_FREE_OUTPUTS)),
            ],
            min_nodes=0,
            max_nodes=slots,
            initial_nodes=initial_nodes or usual_start(problem),
        )

    @classmethod
    def presets(cls, problem: Problem) -> dict[str, Preset]:
        return joint_presets(problem)

    def abilities(self) -> set[str]:
        return super().abilities() | {"connect", "disconnect"}

    @cached_property
    def stages(self) -> list[Stage]:
        """The networks that `growing_cma` climbs through."""
        return joint_stages(self.problem, self.transfers[0], self.max_nodes, self.feedback)

    # From genes to a network

    def chromosomes(self, individual: Individual) -> Chromosomes:
        """Return the connectivity and the weights as matrices. Empty slots have no connections."""
        links, weights = np.zeros(self._cells.shape, bool), np.zeros(self._cells.shape)
        transfers = [self.transfers[0]] * self.max_nodes
        present = np.arange(len(links)) >= self.max_nodes
        for slot, node in {node[0]: node for node in individual}.items():
            cells = self._cells.node_cells[slot]
            links.put(cells, node[2 : 2 + len(cells)])
            weights.put(cells, self.values(node)[2 + len(cells) :])
            present[slot], transfers[slot] = True, self.transfers[node[1]]
        cells, count = self._cells.shared_cells, len(self._cells.shared_cells)
        links.put(cells, individual.shared[:count])
        weights.put(cells, self.shared_values(individual)[count : 2 * count])
        chosen = [_FREE_OUTPUTS[gene] for gene in individual.shared[2 * count :]]
        transfers += chosen or self.output_transfers
        links[:, 0] = True  # every node has a bias
        return Chromosomes(links & self._possible(present, transfers), weights, transfers)

    def _possible(self, present: np.ndarray, transfers: list[str]) -> np.ndarray:
        # Without data to hold it down, a loop through a linear node would overflow.
        remembered = [self.data is not None or transfer != "linear" for transfer in transfers]
        return self._cells.possible(present, np.array(remembered))

    def wiring(self, individual: Individual) -> GraphNetwork:
        network = self._expressed(individual.genes).network
        return network.with_weights(network.weights)  # a copy, with a state of its own

    def size(self, individual: Individual) -> int:
        return self._expressed(individual.genes).network.n_hidden

    @cached_property
    def _expressed(self) -> Callable[[Any], Expressed]:
        """A function of an individual's `genes`, which remembers its recent answers."""
        express = Expresser(self.scaling)
        return lru_cache(256)(
            lambda genes: express(self.chromosomes(self.individual_class(*genes)))
        )

    # From a network to genes

    def write(self, individual: Individual, model: GraphNetwork) -> None:
        edited = Expressed(model, self._expressed(individual.genes).rows)
        self._encode_matrices(individual, *edited.matrices(self._cells.shape))

    def individual_of(self, network: Network) -> Individual:
        graph = self._in_own_units(network)
        hidden, outputs = graph.transfers[: graph.n_hidden], graph.transfers[graph.n_hidden :]
        if len(hidden) > self.max_nodes:
            raise self._misfit(f"it has {len(hidden)} nodes, and max_nodes is {self.max_nodes}")
        if graph.has_feedback and not self.feedback:
            raise self._misfit("it has feedback, which this search does not allow")
        if not set(hidden) <= set(self.transfers):
            raise self._misfit(f"it needs transfers={tuple(sorted(set(hidden)))}")
        if (graph.sources[graph.delays == 0] > self.problem.n_inputs + len(hidden)).any():
            raise self._misfit("one of its outputs feeds another in the same step")
        self._check_outputs(graph, also=() if self.data else _FREE_OUTPUTS)
        heads = [(slot, self.transfers.index(name)) for slot, name in enumerate(hidden)]
        chosen = () if self.data else tuple(map(_FREE_OUTPUTS.index, outputs))
        individual = self.individual_class(heads, (0,) * 2 * len(self._cells.shared_cells) + chosen)
        rows = np.r_[: len(hidden), self.max_nodes : self.max_nodes + len(outputs)]
        links, weights = Expressed(graph, rows).matrices(self._cells.shape)
        links[rows, 0] = True
        self._encode_matrices(individual, links, weights)
        return individual

    def _encode_matrices(self, individual: Individual, links: np.ndarray, weights: Floats) -> None:
        """Replace both chromosomes, and drop the nodes that have no part in them."""
        encode, field = self.encoding.encode, self.fields[-1]
        zero = encode(field, 0.0)

        def genes(cells: Integers) -> Node:
            values = [encode(field, w) if w else zero for w in weights.take(cells).tolist()]
            return *map(int, links.take(cells).tolist()), *values

        heads = {node[0]: node[:2] for node in individual}
        individual[:] = [
            head + genes(self._cells.node_cells[slot])
            for slot, head in sorted(heads.items())
            if links[slot, 0]  # every node that is present has a bias
        ]
        output_transfers = individual.shared[2 * len(self._cells.shared_cells) :]
        individual.shared = genes(self._cells.shared_cells) + output_transfers

    # New genes

    def random_node(self, rng: Random, slot: int | None = None) -> Node:
        slot = rng.randrange(self.max_nodes) if slot is None else slot
        values = self._draws.node(rng)
        return self.node([slot, rng.randrange(len(self.transfers)), *values])

    def new_individual(self, rng: Random) -> Individual:
        slots = sorted(rng.sample(range(self.max_nodes), rng.randint(*self.initial_nodes)))
        values = self._draws.outputs(rng)
        values += [rng.randrange(len(_FREE_OUTPUTS)) for _ in self.shared_fields[len(values) :]]
        nodes = [self.random_node(rng, slot) for slot in slots]
        return self.individual_class(nodes, self.shared_genes(values))

    # What operators call

    def connect(self, individual: Individual, share: float, rng: Random) -> None:
        """Switch on this share of the absent connections, or one, with small weights."""
        links, weights = self._expressed(individual.genes).matrices(self._cells.shape)
        possible = self._possible(links[:, 0], self.chromosomes(individual).transfers)
        absent = np.flatnonzero(possible & ~links).tolist()
        for cell in rng.sample(absent, min(len(absent), int(share * len(absent)) + 1)):
            links.put(cell, True)
            weights.put(cell, self._draws.weight(rng))
        self._encode_matrices(individual, links, weights)

    def disconnect(self, individual: Individual, share: float, rng: Random) -> bool:
        """Cut this share of the connections, or one. Return whether there was any to cut."""
        network = self._expressed(individual.genes).network
        count = min(network.n_connections, int(share * network.n_connections) + 1)
        luck = numpy_generator(rng).lognormal(0, 1, network.n_parameters)  # so that calls differ
        if self.data and not self.costs and network.n_parameters <= MOST_CURVED_WEIGHTS:
            thinner = self.data.thinned(network, count, luck)
        else:
            strength = np.where(network.sources > 0, luck * abs(network.weights), np.inf)
            ranks = strength.argsort().argsort()
            thinner = network.keeping(ranks >= count)
        self.write(individual, thinner)
        return thinner.n_parameters < network.n_parameters

    def remove_node(self, individual: Individual, index: int) -> None:
        network, rows = self._expressed(individual.genes)
        place = self.hidden_places(individual)[index]
        del individual[index]
        if self.data and place is not None:
            without = Expressed(self.data.without_node(network, place), rows)
            self._encode_matrices(individual, *without.matrices(self._cells.shape))

    def hidden_places(self, individual: Individual) -> list[int | None]:
        network, rows = self._expressed(individual.genes)
        places = dict(zip(rows.tolist(), range(network.n_hidden)))
        # Of two nodes in one slot the later counts, so the list is read backwards.
        return [places.pop(node[0], None) for node in individual[::-1]][::-1]

    @cached_property
    def judge(self) -> Any:
        if not self.costs:
            return super().judge
        if self.data and isinstance(self.problem, DataProblem):
            return SurveyCostsOnRows(self.costs, self.data, self.problem.Y.size)
        return SurveyCosts(self.costs)


def _checked_costs(costs: Any) -> tuple[float, ...]:
    if not isinstance(costs, Sequence) or len(costs) != 3:
        raise InputError(f"costs is {costs!r}; pass (of the error, of a node, of a connection)")
    return tuple(number("a cost", cost, 0) for cost in costs)
