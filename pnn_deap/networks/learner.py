"""What a learner may offer. A learner trains, grows and prunes one family of networks.

It works on a model of its own choosing and knows nothing of genes: a genotype's `read` and `write`
translate. Every method returns a new model, and the same one for the same arguments. An operator's
`needs` name these methods, so a learner has an ability by having the method.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np

Model = TypeVar("Model")
Judged = TypeVar("Judged", contravariant=True)


class Score(NamedTuple):
    fitness: float  # what selection minimises; it may hold a penalty
    error: float  # the problem's error, or a cheap estimate of it


@runtime_checkable
class Judges(Protocol[Judged]):
    def score(self, model: Judged) -> Score:
        """Return the fitness and the error, both in the units of the problem's error."""


@runtime_checkable
class JudgesMany(Protocol[Judged]):
    def errors(self, individuals: Sequence[Judged]) -> list[float]:
        """Return the errors of a whole generation, which are also its fitnesses."""


@runtime_checkable
class RanksManyNodes(Protocol[Judged]):
    def node_errors_of(self, individuals: Sequence[Judged]) -> list[list[float]]:
        """Return, for each of a whole generation, what `RanksNodes` gives for one."""


@runtime_checkable
class ChargesForSize(Protocol[Judged]):
    def fitness(self, network: Judged, error: float) -> float:
        """Return the fitness of a network for which the problem has given this error."""


@runtime_checkable
class Trains(Protocol[Model]):
    def train(self, model: Model, steps: int, target: float | None) -> Model:
        """Take second-order steps on all the weights. `target` is the error that the run wants."""


@runtime_checkable
class TrainsOnThreads(Protocol[Judged]):
    """A learner whose methods several threads may call at once."""

    def is_heavy(self, model: Judged) -> bool:
        """Return whether work on this model is mostly compiled code, which threads can share."""


@runtime_checkable
class Descends(Protocol[Model]):
    def descend(self, model: Model, epochs: int) -> Model:
        """Train all the weights by backpropagation."""


@runtime_checkable
class SolvesOutputs(Protocol[Model]):
    def solve_outputs(self, model: Model) -> Model:
        """Refit the output weights alone."""


@runtime_checkable
class CutsWeakLinks(Protocol[Model]):
    def cut_weak_links(self, model: Model, limit: float) -> Model:
        """Remove the weights whose square is under `limit` times their variance."""


@runtime_checkable
class Grows(Protocol[Model]):
    def add_fitted_nodes(
        self, model: Model, count: int, generator: np.random.Generator, target: float | None
    ) -> Model:
        """Append up to `count` nodes, each placed where it lowers the loss."""


@runtime_checkable
class ChoosesInputs(Protocol[Model]):
    def add_inputs(self, model: Model, count: int, generator: np.random.Generator) -> Model:
        """Let nodes read up to `count` more inputs, where that lowers the loss."""

    def drop_input(self, model: Model, generator: np.random.Generator) -> Model:
        """Take a doubtful input from a node, and let the other weights make up for it."""


@runtime_checkable
class RanksNodes(Protocol[Judged]):
    def node_errors(self, model: Judged) -> list[float]:
        """Return a number for each hidden node: the lower, the more the model needs that node."""
