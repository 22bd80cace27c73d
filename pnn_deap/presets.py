"""A preset: everything that turns a genotype into an algorithm, as data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


class FirstOf(tuple[Any, ...]):
    """Alternative operators. The first that works with the chosen encoding is used."""


@dataclass(frozen=True, kw_only=True)
class Preset:
    """Parts are given as `make_toolbox` takes them: names, callables or `use(...)`."""

    encoding: Any
    mate: Sequence[Any]
    mutate: Sequence[Any]
    select: Any
    survive: Any
    population_size: int
    generations: int
    least_generations: int = (
        0  # a target met sooner waits, so that operators can shrink the network
    )
    offspring: float = 1.0  # children per generation, as a multiple of the population
    target: float | None = None  # for problems that bring no target of their own
    patience: int | None = None
    tolerance: float = 0.0  # patience ignores relative gains smaller than this
    genotype: Any = None  # another class to build, where the preset changes the genes
    genotype_settings: dict[str, Any] = field(default_factory=dict)
    encoding_settings: dict[str, Any] = field(default_factory=dict)  # where the encoding has them
