"""What the genotypes of graph networks share. Weights are inherited, or found by training."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from random import Random
from typing import Any, Literal

import numpy as np

from pnn_deap.checks import optional_flag, whole_number
from pnn_deap.encodings.field import Encoding, Field
from pnn_deap.errors import InputError
from pnn_deap.genotypes.base import Genotype
from pnn_deap.genotypes.graph.outputs import learner_for
from pnn_deap.genotypes.individual import Individual
from pnn_deap.networks.base import Network
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.graph.judges import OnRows, SizeBreaksTies
from pnn_deap.networks.graph.learner import GraphLearner
from pnn_deap.networks.graph.rescaling import rescaled
from pnn_deap.networks.scaling import Scaling
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem
from pnn_deap.problems.memory import runs_in_time
from pnn_deap.streams import numpy_generator

MOST_MATRIX_NODES = 500  # a wiring is built as a dense matrix
_USUAL_EPOCHS, _USUAL_STEPS = 200, 30  # enough to tell a good wiring from a bad one
_LEAST_WEIGHT = 0.1  # noise is relative to the weights, and must still move those near 0
_QUIET_BIAS = 0.03  # the share of the noise that biases get, half of the time
_LARGEST_WEIGHT = 1e6  # relative noise could otherwise grow until it overflows
Trainer = Literal["levenberg_marquardt", "backpropagation"]


class GraphIndividual(Individual):
    """The genes of a graph network. What one item of the list stands for is up to the genotype."""


def has_feedback(problem: Problem, asked: bool | None) -> bool:
    """Return whether networks for the problem may have memory."""
    asked = optional_flag("feedback", asked)
    if asked and isinstance(problem, DataProblem) and not problem.feedback:
        raise InputError(
            "feedback=True would let a network learn the order of independent rows; "
            "pass time steps as Sequences"
        )
    return (problem.feedback or runs_in_time(problem)) if asked is None else asked


class GraphGenotype(Genotype):
    """With `penalised`, the fitness charges for size; otherwise it is the problem's error."""

    individual_class = GraphIndividual
    penalised = True

    @abstractmethod
    def wiring(self, individual: Individual) -> GraphNetwork:
        """Return the network before any training."""

    def network(self, individual: Individual) -> GraphNetwork:
        return self.wiring(individual)

    @cached_property
    def data(self) -> GraphLearner | None:
        """The learner for the problem's rows. An Objective has none."""
        return learner_for(self.problem) if isinstance(self.problem, DataProblem) else None

    @property
    def scaling(self) -> Scaling:
        return self.data.scaling if self.data else self.problem.scaling

    @property
    def output_transfers(self) -> list[str]:
        return self.data.output_transfers if self.data else ["linear"] * self.problem.n_outputs

    def layered(self, sizes: Iterable[int], transfer: str, feedback: bool) -> GraphNetwork:
        network = GraphNetwork.layered(self.scaling, list(sizes), feedback=feedback)
        return network.with_transfers([transfer] * network.n_hidden + self.output_transfers)

    @cached_property
    def judge(self) -> Any:
        if self.data:
            return OnRows(self.data, self.penalised)
        return SizeBreaksTies() if self.penalised else None

    def hidden_places(self, individual: Individual) -> Sequence[int | None] | None:
        return None

    def size(self, individual: Individual) -> int:
        return self._size_of(individual.genes)

    @cached_property
    def _size_of(self) -> Callable[[Any], int]:
        return lru_cache(512)(lambda genes: self.wiring(self.individual_class(*genes)).n_hidden)


class InheritedWeights(GraphGenotype):
    """The weights are genes, and training writes them back."""

    @abstractmethod
    def write(self, individual: Individual, model: GraphNetwork) -> None:
        """Write an edited copy of the individual's own network back into its genes."""

    @cached_property
    def learner(self) -> GraphLearner | None:
        return self.data

    def abilities(self) -> set[str]:
        return super().abilities() | {"perturb"}

    def _in_own_units(self, network: Network) -> GraphNetwork:
        """Return a network to start from, as the same function under this problem's scaling."""
        if not isinstance(network, GraphNetwork):
            raise self._misfit(f"it is a {type(network).__name__}, not a GraphNetwork")
        if network.scaling.link != self.scaling.link:
            raise self._misfit(
                f"it has the {network.scaling.link} link, and this problem the "
                f"{self.scaling.link} link; use the loss that made it"
            )
        return rescaled(network, self.scaling)

    def _check_outputs(self, network: GraphNetwork, also: Sequence[str] = ()) -> None:
        """Refuse a network whose outputs are neither this problem's usual ones nor in `also`."""
        outputs = network.transfers[network.n_hidden :]
        if any(own not in (usual, *also) for own, usual in zip(outputs, self.output_transfers)):
            raise self._misfit(f"its outputs are {', '.join(outputs)}")

    def _misfit(self, cause: str) -> InputError:
        name = type(self).__name__.lower()
        return InputError(f"the genotype {name!r} cannot start from this network: {cause}")

    def perturb(self, individual: Individual, sigma: float, share: float, rng: Random) -> None:
        """Add noise of `sigma` times their node's typical weight to this share of the weights."""
        network, draws = self.wiring(individual), numpy_generator(rng)
        weights, targets = network.weights, network.targets
        typical = np.sqrt(np.bincount(targets, weights**2)[targets] / np.bincount(targets)[targets])
        noise = draws.normal(0, sigma * (typical + _LEAST_WEIGHT))
        # Inputs may be far smaller than the constant 1, and a bias would then drown them.
        noise[network.sources == 0] *= rng.choice((1.0, _QUIET_BIAS))
        chance = draws.random(len(weights))
        noise *= chance <= max(share, chance.min())  # at least one weight moves
        moved = np.clip(weights + noise, -_LARGEST_WEIGHT, _LARGEST_WEIGHT)
        self.write(individual, network.with_weights(moved))


class TrainedWiring(GraphGenotype):
    """The genes give a wiring and the seed of its first weights. Expressing them trains it."""

    trains_to_express = True

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        trainer: Trainer,
        steps: int | None,
        penalised: bool,
        *,
        fields: Iterable[Field],
        length: tuple[int, int],
    ) -> None:
        if not isinstance(problem, DataProblem):
            raise InputError(
                f"the genotype {type(self).__name__.lower()!r} trains its networks on rows of "
                "data, and an Objective has none; use 'joint', 'weights' or 'transfer'"
            )
        self.by_gradient = trainer == "backpropagation"
        usual = _USUAL_EPOCHS if self.by_gradient else _USUAL_STEPS
        self.steps = usual if steps is None else whole_number("steps", steps, 1)
        self.transfer = "sigmoid" if self.by_gradient else "tanh"
        self.penalised = penalised
        super().__init__(
            problem,
            encoding,
            fields=fields,
            shared_fields=[Field("seed", choices=2**16)],
            min_nodes=length[0],
            max_nodes=length[1],
        )

    def network(self, individual: Individual) -> GraphNetwork:
        assert self.data
        start = self.wiring(individual).randomised(individual.shared[0])
        train = self.data.descend if self.by_gradient else self.data.train_afresh
        return train(start, self.steps)
