"""The projection network with everything free to learn: the default genotype."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from random import Random
from typing import Any

import numpy as np

from pnn_deap.checks import Floats, finite_array, whole_number
from pnn_deap.encodings.field import Encoding
from pnn_deap.errors import InputError
from pnn_deap.genotypes.base import Genotype
from pnn_deap.genotypes.individual import Individual, Node
from pnn_deap.genotypes.projection.genes import SPREADS, GeneLayout
from pnn_deap.genotypes.projection.hybrid import HYBRID
from pnn_deap.genotypes.projection.paper import PaperPNN, PNNIndividual
from pnn_deap.genotypes.projection.stages import projection_stages
from pnn_deap.genotypes.stages import Stage, objective_preset
from pnn_deap.limits import MAX_TRAINED_PARAMETERS
from pnn_deap.networks.base import Network
from pnn_deap.networks.projection.conversion import dense_network, model_of
from pnn_deap.networks.projection.learner import FINISHING_ROWS, Learner
from pnn_deap.networks.projection.model import FAINT, Model
from pnn_deap.networks.projection.network import ProjectionNetwork, unit_rows
from pnn_deap.networks.projection.prior import first_spreads
from pnn_deap.networks.projection.rules import Rules
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem
from pnn_deap.settings import Linear, use
from pnn_deap.streams import numpy_generator

_MOST_NODES, _MOST_UNTRAINED_NODES = 48, 8

_UNTRAINED_MUTATIONS = (
    "delete_random",
    "add_random",
    use("gaussian", rate=0.3, sigma=Linear(0.1, 0.002)),
)


class PNN(Genotype):
    """Projection network: bumps and sigmoids from one kind of node. The best choice for data.

    On rows of data, a node reads only the inputs on which its w is not 0. No node reads more than
    `inputs_per_node`, and no network has more than `max_parameters`. `monotonic` has a sign for
    each input: 1 if the outputs may only rise with it, -1 if they may only fall, and else 0.

    An individual always has a node. A linear network has an idle one, which reads nothing.
    """

    individual_class = PNNIndividual

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        *,
        min_nodes: int = 0,
        max_nodes: int | None = None,
        initial_nodes: tuple[int, int] = (0, 8),
        inputs_per_node: int | None = None,
        max_parameters: int | None = None,
        monotonic: Any = None,
    ) -> None:
        inputs, outputs = problem.n_inputs, problem.n_outputs
        self._has_rows = isinstance(problem, DataProblem)
        if not self._has_rows and any(
            rule is not None for rule in (inputs_per_node, max_parameters, monotonic)
        ):
            raise InputError(
                "inputs_per_node, max_parameters and monotonic need rows of data, not an Objective"
            )
        self._layout = GeneLayout(inputs, outputs, encoding, self._has_rows)
        fewest = max(whole_number("min_nodes", min_nodes), 1)
        most = _MOST_NODES if self._has_rows else _MOST_UNTRAINED_NODES
        super().__init__(
            problem,
            encoding,
            fields=self._layout.fields,
            shared_fields=self._layout.shared_fields,
            min_nodes=fewest,
            max_nodes=max(fewest, most) if max_nodes is None else max_nodes,
            initial_nodes=initial_nodes,
        )
        self._may_start_linear = initial_nodes[0] == min_nodes == 0
        if inputs_per_node is not None:
            inputs = min(whole_number("inputs_per_node", inputs_per_node, 1), inputs)
        if max_parameters is not None:
            # The biases; a slope, an offset and heights for each node; one relevance, and h.
            least = outputs + min_nodes * (2 + outputs) + 2 * (min_nodes > 0)
            whole_number("max_parameters", max_parameters, least)
        trends = _checked_trends(monotonic, problem)
        self._rules = Rules(
            inputs, trends, max_parameters, min_nodes, size_is_free=max_nodes is None
        )
        largest = max(self.initial_nodes[0], 2) if max_nodes is None else self.max_nodes
        parameters = largest * (inputs + 3 + outputs) + len(self.shared_fields)
        if self._has_rows and parameters > MAX_TRAINED_PARAMETERS:
            raise InputError(
                f"{problem.n_inputs:,} inputs, {outputs:,} outputs and {largest:,} nodes make "
                f"{parameters:,} parameters, over the limit of {MAX_TRAINED_PARAMETERS:,}; "
                "use fewer inputs or a lower max_nodes"
            )

    @classmethod
    def presets(cls, problem: Problem) -> dict[str, Preset]:
        on_rows = isinstance(problem, DataProblem)
        hybrid = HYBRID if on_rows else objective_preset(problem, _UNTRAINED_MUTATIONS)
        return {"hybrid": hybrid} | PaperPNN.presets(problem)

    @cached_property
    def learner(self) -> Learner | None:
        if not isinstance(self.problem, DataProblem):
            return None
        return Learner.of(self.problem.first_samples(FINISHING_ROWS), self._rules)

    @cached_property
    def stages(self) -> list[Stage]:
        """The networks that `growing_cma` climbs through."""
        return projection_stages(self.problem, self._rules.min_nodes, self.max_nodes)

    def random_node(self, rng: Random) -> Node:
        """Return a node that crosses the data, with an output too weak to wreck a network."""
        w = unit_rows(np.array([[rng.gauss(0, 1) for _ in range(self.problem.n_inputs + 1)]]))[0]
        v = [rng.gauss(0, 0.2) for _ in range(self.problem.n_outputs)]
        mu = rng.uniform(1, 3) if self._has_rows else 30 ** rng.random()
        return self.node([*w, mu, rng.uniform(-0.5, 1) * (0.5 if self._has_rows else 1), *v])

    def new_individual(self, rng: Random) -> Individual:
        """With data, return a trained network, grown from the linear fit or else that fit."""
        if self.learner is None:
            return super().new_individual(rng)
        count = rng.randint(*self.initial_nodes)
        model = self.learner.started(count, numpy_generator(rng))
        return self._individual(self.learner.or_linear(model) if self._may_start_linear else model)

    def individual_of(self, network: Network) -> Individual:
        scaling = self.problem.scaling
        if not isinstance(network, ProjectionNetwork) or network.scaling.link != scaling.link:
            raise InputError(
                f"the genotype pnn can start only from a projection network with the "
                f"{scaling.link} link; use the genotype and the loss that made this one"
            )
        model = model_of(network, scaling)
        return self._individual(self.learner.calibrated(model) if self.learner else model)

    def upgraded(self, nodes: Sequence[Node], shared: Node, version: int) -> Individual:
        """In version 1 all nodes shared one sphere, and the prior's spreads were not genes."""
        if version > 1 or self.learner is None:
            return super().upgraded(nodes, shared, version)
        spreads = zip(self.shared_fields[-len(SPREADS) :], first_spreads(False).tolist())
        model = self._layout.model(nodes, (*shared, *(self.encoding.encode(*s) for s in spreads)))
        slopes, live = model.nodes[:, :-2], model.relevance != 0
        slopes[:] = np.where(slopes == 0, FAINT, slopes) * live
        model = model._replace(relevance=np.where(live, model.relevance, 1.0))
        return self._individual(self.learner.calibrated(model))

    def network(self, individual: Individual) -> ProjectionNetwork:
        return self._network(individual.genes)

    def size(self, individual: Individual) -> int:
        if not self._has_rows:
            return self.network(individual).n_hidden
        return int(self.read(individual).busy.sum())

    @property
    def min_pruned(self) -> int:
        return self._rules.min_nodes if self._has_rows else self.min_nodes

    def remove_node(self, individual: Individual, index: int) -> None:
        if self.learner:
            self.write(individual, self.learner.without_node(self.read(individual), index))
        else:
            super().remove_node(individual, index)

    def read(self, individual: Individual) -> Model:
        return self._model(individual.genes)

    def write(self, individual: Individual, model: Model) -> None:
        individual[:], individual.shared = self._layout.genes(model, self.min_nodes)

    def _individual(self, model: Model) -> Individual:
        return self.individual_class(*self._layout.genes(model, self.min_nodes))

    @cached_property
    def _model(self) -> Callable[[Any], Model]:
        return lru_cache(32)(lambda genes: self._rules.imposed(self._layout.model(*genes)))

    @cached_property
    def _network(self) -> Callable[[Any], ProjectionNetwork]:
        return lru_cache(64)(self._express)  # on large data, expressing takes training

    def _express(self, genes: Any) -> ProjectionNetwork:
        if self.learner is None:
            model = self._layout.model(*genes)
            heard = np.flatnonzero(model.v.any(axis=1))  # an idle node has no way out
            return dense_network(model.only(heard), self.problem.scaling)
        return self.learner.network(self._model(genes), self.problem.scaling)


def _checked_trends(monotonic: Any, problem: Problem) -> Floats:
    if monotonic is None:
        return np.zeros(problem.n_inputs)
    trends = finite_array("monotonic", monotonic)
    if trends.shape != (problem.n_inputs,) or not np.isin(trends, (-1, 0, 1)).all():
        raise InputError(
            f"monotonic is {monotonic!r:.80}; pass 1, 0 or -1 for each of {problem.n_inputs} inputs"
        )
    if trends.any() and problem.scaling.classes and problem.n_outputs > 1:
        raise InputError("monotonic needs numbers or two classes; more classes have no order")
    return trends.copy()
