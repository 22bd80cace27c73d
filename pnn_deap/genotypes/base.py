"""The base of all genotypes: the layout of the genes, and the way to a network and back."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar

from pnn_deap.checks import whole_number
from pnn_deap.encodings.choice import Choice
from pnn_deap.encodings.field import Encoding, Field, Gene, gene_fault
from pnn_deap.errors import InputError
from pnn_deap.genotypes.individual import Individual, Node
from pnn_deap.limits import MAX_NODES
from pnn_deap.networks.base import Network
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem

_DECODED_GENES = 512  # kept for each field: all that 8 bits can spell, or a generation's worth
_CHOICE = Choice()


def without_cached(owner: Any) -> dict[str, Any]:
    """Return an object's attributes but its cached properties, which another process rebuilds."""
    return {
        name: value
        for name, value in vars(owner).items()
        if not isinstance(getattr(type(owner), name, None), cached_property)
    }


class Genotype(ABC):
    """A layout of genes for one problem under one encoding, and the way from genes to a network.

    A subclass gives `presets` and `network`. Its constructor takes (problem, encoding), then its
    settings as keywords. The other methods have working defaults that it may improve on.

    A node has a gene for each of `fields`, and `individual.shared` one for each of `shared_fields`.
    An individual has from `min_nodes` to `max_nodes` nodes.
    """

    individual_class: ClassVar[type[Individual]] = Individual
    trains_to_express: ClassVar[bool] = False  # whether `network` trains on the rows

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        *,
        fields: Iterable[Field],
        shared_fields: Iterable[Field] = (),
        min_nodes: int,
        max_nodes: int,
        initial_nodes: tuple[int, int] | None = None,
    ) -> None:
        self.problem = problem
        self.encoding = encoding
        self.fields = tuple(fields)
        self.shared_fields = tuple(shared_fields)
        self.min_nodes = whole_number("min_nodes", min_nodes, 0, MAX_NODES)
        self.max_nodes = whole_number("max_nodes", max_nodes, self.min_nodes, MAX_NODES)
        bounds = initial_nodes or (min_nodes, max_nodes)
        if not isinstance(bounds, Sequence) or len(bounds) != 2:
            raise InputError(f"initial_nodes is {bounds!r}; pass (fewest, most)")
        self.initial_nodes = sorted(
            min(max(whole_number("initial_nodes", n), min_nodes), max_nodes) for n in bounds
        )

    @classmethod
    @abstractmethod
    def presets(cls, problem: Problem) -> dict[str, Preset]:
        """Return this genotype's algorithms for the problem. "hybrid" is the default."""

    @abstractmethod
    def network(self, individual: Individual) -> Network:
        """Return the network that the genes stand for: the same one on every call."""

    # Genes and values

    def encoding_of(self, field: Field) -> Encoding:
        """Return the encoding of one field's genes."""
        return _CHOICE if field.choices else self.encoding

    def values(self, node: Node) -> list[float]:
        """Return one value for each of `fields`."""
        values: list[Any] = list(map(dict.get, self._decoded, node))
        if None in values:
            for place, (field, known, gene) in enumerate(zip(self.fields, self._decoded, node)):
                if values[place] is None:
                    if len(known) >= _DECODED_GENES:
                        known.clear()
                    values[place] = known[gene] = self.encoding_of(field).decode(field, gene)
        return values

    def node(self, values: Iterable[float]) -> Node:
        """Return the node whose values are nearest to these."""
        return self._encode(self.fields, values)

    def shared_values(self, individual: Individual) -> list[float]:
        """Return one value for each of `shared_fields`."""
        pairs = zip(self.shared_fields, individual.shared)
        return [self.encoding_of(field).decode(field, gene) for field, gene in pairs]

    def shared_genes(self, values: Iterable[float]) -> Node:
        """Return genes to assign to `individual.shared`."""
        return self._encode(self.shared_fields, values)

    def random_node(self, rng: random.Random) -> Node:
        """Return a node of random genes."""
        return self._draw(self.fields, rng)

    def new_individual(self, rng: random.Random) -> Individual:
        """Return a random individual with a number of nodes in `initial_nodes`."""
        nodes = [self.random_node(rng) for _ in range(rng.randint(*self.initial_nodes))]
        return self.individual_class(nodes, self._draw(self.shared_fields, rng))

    def _encode(self, fields: Sequence[Field], values: Iterable[float]) -> Node:
        pairs = zip(fields, values, strict=True)
        return tuple([self.encoding_of(field).encode(field, value) for field, value in pairs])

    def _draw(self, fields: Sequence[Field], rng: random.Random) -> Node:
        return tuple([self.encoding_of(field).draw(field, rng) for field in fields])

    @cached_property
    def _decoded(self) -> list[dict[Gene, float]]:
        """Each field's values by gene. Most genes of a new node are its parent's, and are here."""
        return [{} for _ in self.fields]

    # Genes and networks

    def size(self, individual: Individual) -> int:
        """Return the number of hidden nodes in the individual's network."""
        return len(individual)

    @property
    def min_pruned(self) -> int:
        """The fewest items that `remove_node` may leave; it fills up to `min_nodes` by itself."""
        return self.min_nodes

    def hidden_places(self, individual: Individual) -> Sequence[int | None] | None:
        """Return the hidden node that each item stands for, or None if items are not nodes."""
        return range(len(individual))

    def remove_node(self, individual: Individual, index: int) -> None:
        """Delete a node in place. A genotype may adjust the other genes to make up for it."""
        del individual[index]

    def biases(self, individual: Individual) -> list[bool]:
        """Return, for each entry of the individual's vector, whether it is a bias."""
        fields = self.fields * len(individual) + self.shared_fields
        return [field.name.startswith(("bias", "offset")) for field in fields if not field.choices]

    def individual_of(self, network: Network) -> Individual:
        """Return the individual whose network is nearest to this one, to start a run from."""
        raise InputError(
            f"the genotype {type(self).__name__} cannot turn a network into genes; "
            "start from the individuals in an earlier result.population"
        )

    def upgraded(self, nodes: Sequence[Node], shared: Node, version: int) -> Individual:
        """Return the individual for genes from a checkpoint of an older format."""
        return self.individual_class(nodes, shared)

    # Genes and learners

    @cached_property
    def learner(self) -> Any:
        """What trains, grows and prunes the models that `read` gives (`networks.learner`)."""
        return None

    @cached_property
    def judge(self) -> Any:
        """What turns a model into a fitness. Without one, the fitness is the problem's error."""
        return self.learner

    def read(self, individual: Individual) -> Any:
        """Return the model that the learner and the judge work on."""
        return self.network(individual)

    def write(self, individual: Individual, model: Any) -> None:
        """Write a changed copy of the individual's own model back into its genes."""
        raise NotImplementedError(f"{type(self).__name__} has a learner, and so needs `write`")

    # What operators can rely on

    def abilities(self) -> set[str]:
        """Return the operators' `needs` that the genes and the problem meet.

        "bits": genes are bit strings. "values": some genes are numbers, not choices. "data": the
        problem has rows. Any other name is a method that the genotype offers to operators.
        """
        fields = self.fields + self.shared_fields
        values = not all(field.choices for field in fields)
        met = {
            "bits": hasattr(self.encoding, "bits") or not values,
            "values": values,
            "data": isinstance(self.problem, DataProblem),
            "stages": hasattr(type(self), "stages") and not isinstance(self.problem, DataProblem),
        }
        return {name for name, has in met.items() if has}

    def fault(self, individual: Any) -> str | None:
        """Return what makes this an invalid individual, or None."""
        if not isinstance(individual, self.individual_class):
            return f"it is a {type(individual).__name__}, not a {self.individual_class.__name__}"
        if not self.min_nodes <= len(individual) <= self.max_nodes:
            return f"it has {len(individual)} nodes, outside {self.min_nodes} to {self.max_nodes}"
        parts = [(f"node {i}", node, self.fields) for i, node in enumerate(individual)]
        for name, genes, fields in [*parts, ("`shared`", individual.shared, self.shared_fields)]:
            if not isinstance(genes, tuple) or len(genes) != len(fields):
                return f"{name} is {genes!r:.80}, not a tuple of {len(fields)} genes"
            for field, gene in zip(fields, genes):
                if not self._is_gene(field, gene):
                    return f"{name} has {gene!r:.80} for {field.name}, which is not a valid gene"
        return None

    def _is_gene(self, field: Field, gene: Gene) -> bool:
        if field.choices:
            return isinstance(gene, int) and 0 <= gene < field.choices
        try:
            return gene_fault(self.encoding, field, gene) is None
        except (TypeError, ValueError, LookupError, ArithmeticError):
            return False

    def __getstate__(self) -> dict[str, Any]:
        return without_cached(self)
