"""The part under test."""

from typing import Any, NamedTuple

from pnn_deap.settings import Use


class Subject(NamedTuple):
    kind: str
    use: Use  # as `make_toolbox` takes it
    part: Any  # the function, class or object itself
    genotype: Any  # the one that the caller wants it tried on, or None
