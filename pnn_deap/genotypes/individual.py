"""The DEAP individual that all genotypes share."""

import math
from collections.abc import Iterable
from copy import deepcopy
from typing import Any, Self

from deap import base, creator

from pnn_deap.encodings.field import Gene

Node = tuple[Gene, ...]
Genes = tuple[tuple[Node, ...], Node]


def nan_last(values: list[float], worst: float = -math.inf) -> list[float]:
    """Replace NaN, which compares as neither better nor worse and so corrupts any ranking."""
    if not math.isnan(sum(values)):
        return values
    return [worst if math.isnan(value) else value for value in values]


class Fitness(base.Fitness):
    """One value, minimised."""

    __slots__ = ("wvalues",)
    weights: tuple[float, ...] = (-1.0,)

    def __init__(self, values: tuple[float, ...] = ()) -> None:
        self.wvalues: tuple[float, ...] = ()
        if len(values):
            self.setValues(values)

    def _set(self, values: tuple[float, ...]) -> None:
        # DEAP's algorithms set every child's fitness, and its general setter is three times slower.
        if len(values) == 1 == len(weights := self.weights):
            self.wvalues = (values[0] * weights[0],)
        else:
            self.setValues(values)

    values = property(base.Fitness.getValues, _set, base.Fitness.delValues)


class Fitnesses(Fitness):
    """Several values, all minimised."""

    def __init__(self, count: int, values: tuple[float, ...] = ()) -> None:
        self.weights = (-1.0,) * count
        super().__init__(values)

    def __deepcopy__(self, memo: Any) -> Self:
        twin = type(self)(len(self.weights))
        twin.wvalues = self.wvalues
        return twin


class Individual(list[Node]):
    """A list of nodes, each an immutable tuple with one gene for each field, and a DEAP `fitness`.

    `shared` holds the genes of the whole network, and `strategy` the step sizes of self-adaptive
    mutation. Both count in `==`. Any other attribute may be set, and a clone inherits a copy of
    it. Each subclass is also published in `deap.creator`.
    """

    __slots__ = ("__dict__", "fitness", "shared", "strategy")  # slots make a clone quicker
    fitness: Any

    def __init__(
        self, nodes: Iterable[Node] = (), shared: Node = (), strategy: tuple[float, ...] = ()
    ) -> None:
        super().__init__(nodes)
        self.shared = shared
        self.strategy = strategy
        if not hasattr(self, "fitness"):  # a class from `creator.create` has set its own
            self.fitness = Fitness()

    def __init_subclass__(cls) -> None:
        if cls.__module__ != creator.__name__:
            vars(creator).setdefault(cls.__name__, cls)

    @property
    def genes(self) -> Genes:
        """Everything that the fitness depends on, as a hashable value."""
        return tuple(self), self.shared

    @property
    def attributes(self) -> dict[str, Any]:
        """What others have set on it. A class from `creator.create` keeps its fitness there too."""
        return {name: each for name, each in vars(self).items() if name not in Individual.__slots__}

    def __deepcopy__(self, memo: Any = None) -> Self:
        # Genes are immutable, so they need no copy.
        twin = _new_list(self.__class__)
        twin += self
        twin.shared = self.shared
        twin.strategy = self.strategy
        fitness = self.fitness
        if type(fitness) is Fitness:
            twin.fitness = _new_object(Fitness)
            twin.fitness.wvalues = fitness.wvalues
        else:
            twin.fitness = deepcopy(fitness, memo)
            if hasattr(fitness, "constraint_violation"):  # DEAP's own copy drops it
                twin.fitness.constraint_violation = deepcopy(fitness.constraint_violation, memo)
        if self.__dict__:
            memo = {} if memo is None else memo
            memo[id(self)] = twin
            twin.__dict__.update(deepcopy(self.__dict__, memo))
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
