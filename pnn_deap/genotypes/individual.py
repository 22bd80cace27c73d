"""The DEAP individual that all genotypes share."""

from collections.abc import Iterable
from typing import Any, Self

from deap import base, creator

from pnn_deap.encodings.field import Gene

Node = tuple[Gene, ...]


class Fitness(base.Fitness):
    """One value, minimised."""

    __slots__ = ("wvalues",)
    weights = (-1.0,)

    def __init__(self, values: tuple[float, ...] = ()) -> None:
        self.wvalues: tuple[float, ...] = ()
        super().__init__(values)


class Individual(list[Node]):
    """A list of nodes, each an immutable tuple with one gene for each field.

    `shared` holds the genes of the whole network, and `strategy` the step sizes of self-adaptive
    mutation. Both count in `==`. Each subclass is also published in `deap.creator`.
    """

    __slots__ = ("__dict__", "fitness", "shared", "strategy")  # slots make a clone quicker

    def __init__(
        self, nodes: Iterable[Node] = (), shared: Node = (), strategy: tuple[float, ...] = ()
    ) -> None:
        super().__init__(nodes)
        self.shared = shared
        self.strategy = strategy
        self.fitness = Fitness()

    def __init_subclass__(cls) -> None:
        vars(creator).setdefault(cls.__name__, cls)

    @property
    def genes(self) -> tuple[tuple[Node, ...], Node]:
        """Everything that the fitness depends on, as a hashable value."""
        return tuple(self), self.shared

    def __deepcopy__(self, memo: Any = None) -> Self:
        # Genes are immutable, so a shallow copy is a whole one.
        twin = _new_list(self.__class__)
        twin += self
        twin.shared = self.shared
        twin.strategy = self.strategy
        twin.fitness = fitness = _new_object(self.fitness.__class__)
        fitness.wvalues = self.fitness.wvalues
        return twin

    __copy__ = __deepcopy__

    def __eq__(self, other: Any) -> bool:
        return (
            list.__eq__(self, other) is True
            and self.shared == getattr(other, "shared", ())
            and self.strategy == getattr(other, "strategy", ())
        )

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __repr__(self) -> str:
        shared = f", shared={self.shared!r}" if self.shared else ""
        return f"{type(self).__name__}({list(self)!r}{shared})"


_new_list: Any = list.__new__
_new_object: Any = object.__new__
