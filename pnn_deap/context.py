"""What an operator may ask for."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from random import Random
from typing import Any

from pnn_deap.checks import Floats
from pnn_deap.encodings.field import Encoding, Field
from pnn_deap.errors import InputError
from pnn_deap.evaluation.evaluator import Evaluator
from pnn_deap.genotypes.base import Genotype
from pnn_deap.genotypes.individual import Fitnesses, Individual, Node
from pnn_deap.genotypes.vectors import from_vector, to_vector, vector_fields
from pnn_deap.networks.base import Network
from pnn_deap.networks.learner import (
    ChoosesInputs,
    CutsWeakLinks,
    Descends,
    Grows,
    SolvesOutputs,
    Trains,
)
from pnn_deap.problems.data import DataProblem
from pnn_deap.streams import numpy_generator

# The needs that a learner meets by having the method of that name.
_LEARNING = (
    "train",
    "descend",
    "solve_outputs",
    "cut_weak_links",
    "add_fitted_nodes",
    "add_inputs",
    "drop_input",
)


class Context:
    """The genotype, its learner and the evaluator, as operators see them, and the run's progress.

    `progress` goes from 0 to 1 over the run, and `target` is the error at which the run stops, or
    None. `score(individual)` has the `fitness` and `error` of its present genes.
    `node_errors(individual)` has a number for each node, which is lower the more the network needs
    that node, and `node_errors_of(individuals)` has such a list for each individual.

    Any member that is not listed here is that of `genotype`, such as `fields`, `values`, `problem`
    or the `chromosomes` of `joint`.
    """

    progress: float = 0.0  # 0 to 1 over a run's generations, or over its budget
    time_spent: float = 0.0  # the share of a budget of time, which a callback may keep up to date
    target: float | None = None  # the error at which the current run stops
    starters_given: bool = False  # whether the run started from the caller's own individuals

    encoding: Encoding
    encoding_of: Callable[[Field], Encoding]
    values: Callable[[Node], list[float]]
    node: Callable[[Iterable[float]], Node]
    shared_values: Callable[[Individual], list[float]]
    shared_genes: Callable[[Iterable[float]], Node]
    random_node: Callable[[Random], Node]
    remove_node: Callable[[Individual, int], None]
    network: Callable[[Individual], Network]
    fault: Callable[[Any], str | None]
    perturb: Callable[[Individual, float, float, Random], None]
    connect: Callable[[Individual, float, Random], None]
    disconnect: Callable[[Individual, float, Random], bool]

    def __init__(self, genotype: Genotype, evaluator: Evaluator) -> None:
        self.genotype, self.evaluator = genotype, evaluator
        self.fields, self.shared_fields = genotype.fields, genotype.shared_fields
        self.min_nodes, self.max_nodes = genotype.min_nodes, genotype.max_nodes
        self.size: Callable[[Individual], int] = genotype.size
        self.score, self.node_errors = evaluator.score, evaluator.node_errors
        self.node_errors_of = evaluator.node_errors_of
        self.memo: dict[Any, Any] = {}  # tables that operators derive from the layout alone
        self.problem: Any = genotype.problem
        if not evaluator.on_rows:  # an operator's own calls of the objective count too
            self.problem = copy(genotype.problem)
            self.problem.error = evaluator.network_error
        for name in _LEARNING:
            if hasattr(genotype, name):  # a genotype without a learner may do the work itself
                setattr(self, name, getattr(genotype, name))
        self._own_names = {*vars(self), *dir(Context), "_own_names"}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "genotype":
            raise AttributeError(name)
        return getattr(self.genotype, name)

    def __fingerprint__(self) -> dict[str, Any]:
        """Only what others have set on it counts. Its parts identify a run by themselves."""
        return {name: each for name, each in vars(self).items() if name not in self._own_names}

    def abilities(self) -> set[str]:
        """Return the names that an operator's `needs` may list."""
        learner = self.genotype.learner
        return self.genotype.abilities() | {name for name in _LEARNING if hasattr(learner, name)}

    @property
    def learns(self) -> bool:
        """Whether an evaluation or an operator can train on rows, which the count does not show."""
        return self.genotype.trains_to_express or not self.abilities().isdisjoint(_LEARNING)

    @property
    def in_run(self) -> bool:
        """Whether `evolve` is calling, and not one of DEAP's algorithms or a script's own loop."""
        return self.evaluator.in_run

    @property
    def noisy(self) -> bool:
        """Whether fitnesses come from one chance episode, and compare only within a generation."""
        return self.evaluator.episode is not None

    def meets_target(self, error: float) -> bool:
        """Return whether an error ends the run. None does where the target is 0."""
        return error < self.target if self.target else False

    def end_run(self) -> None:
        """Go back to how things stand outside `evolve`."""
        self.progress, self.time_spent, self.target = 0.0, 0.0, None
        self.evaluator.end_run()

    def new_individual(self, rng: Random) -> Individual:
        """Return a random individual, with a fitness for as many objectives as there are."""
        return self.adopt(self.genotype.new_individual(rng))

    def adopt(self, individual: Individual) -> Individual:
        """Give an individual of the genotype's own making the fitness that this search uses."""
        if len(self.evaluator.objectives) > 1:
            individual.fitness = Fitnesses(len(self.evaluator.objectives))
        return individual

    def fitnesses(self, individuals: Sequence[Individual]) -> list[float]:
        """Return each individual's fitness or, of several objectives, its first."""
        return [values[0] for values in self.evaluator.fitnesses(individuals)]

    def residuals(self, individual: Individual) -> Floats:
        """Return target - prediction for each of the problem's rows, as (rows, outputs)."""
        if not isinstance(self.problem, DataProblem):
            raise InputError("an Objective has no rows, and so no residuals")
        return self.problem.residuals(self.genotype.network(individual))

    def vector_fields(self, individual: Individual) -> list[Field]:
        """Return the field of each entry of `to_vector(individual)`."""
        return vector_fields(self.genotype, individual)

    def to_vector(self, individual: Individual) -> Floats:
        """Return the values of the nodes, then the shared ones. Choices are left out."""
        return to_vector(self.genotype, individual)

    def from_vector(self, vector: Any, like: Individual) -> Individual:
        """Return a new individual with the size and choices of `like`, and these values."""
        return from_vector(self.genotype, vector, like)

    # Learning. Each writes what it has learned into the individual's genes.

    def train(self, individual: Individual, steps: int) -> None:
        """Take Levenberg–Marquardt steps on all the weights."""
        learner: Trains[Any] = self.genotype.learner
        self.relearn(individual, learner.train, steps, self.target)

    def descend(self, individual: Individual, epochs: int) -> None:
        """Train all the weights by backpropagation."""
        learner: Descends[Any] = self.genotype.learner
        self.relearn(individual, learner.descend, epochs)

    def solve_outputs(self, individual: Individual) -> None:
        """Refit the output weights alone."""
        learner: SolvesOutputs[Any] = self.genotype.learner
        self.relearn(individual, learner.solve_outputs)

    def cut_weak_links(self, individual: Individual, limit: float) -> None:
        """Remove the weights whose square is under `limit` times their variance."""
        learner: CutsWeakLinks[Any] = self.genotype.learner
        self.relearn(individual, learner.cut_weak_links, limit)

    def add_fitted_nodes(self, individual: Individual, count: int, rng: Random) -> None:
        """Append up to `count` nodes, each placed where it lowers the loss."""
        learner: Grows[Any] = self.genotype.learner
        self.relearn(individual, learner.add_fitted_nodes, count, numpy_generator(rng), self.target)

    def add_inputs(self, individual: Individual, count: int, rng: Random) -> None:
        """Let nodes read up to `count` more inputs, where that lowers the loss."""
        learner: ChoosesInputs[Any] = self.genotype.learner
        self.relearn(individual, learner.add_inputs, count, numpy_generator(rng))

    def drop_input(self, individual: Individual, rng: Random) -> None:
        """Take a doubtful input from a node, and let the other weights make up for it."""
        learner: ChoosesInputs[Any] = self.genotype.learner
        self.relearn(individual, learner.drop_input, numpy_generator(rng))

    def relearn(self, individual: Individual, change: Callable[..., Any], *arguments: Any) -> None:
        """Replace the individual's model by `change(model, *arguments)`."""
        model = self.genotype.read(individual)
        if (changed := change(model, *arguments)) is not model:
            self.genotype.write(individual, changed)
