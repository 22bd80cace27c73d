"""Operators: plain functions of DEAP's shape that edit individuals in place.

Keyword-only `rng` and `context` are supplied by the toolbox; other keywords are settings.
An attribute `needs` lists the abilities that the operator requires of its context.
"""

from collections.abc import Callable
from typing import TypeVar

Function = TypeVar("Function", bound=Callable[..., object])


def needs(*abilities: str) -> Callable[[Function], Function]:
    def mark(function: Function) -> Function:
        function.needs = abilities  # type: ignore[attr-defined]
        return function

    return mark
