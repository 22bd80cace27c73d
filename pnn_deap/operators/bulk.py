"""Operators written for a whole generation at once.

At the paper's rates most calls of an operator do nothing. Written in bulk, it costs one random
number for each child that it leaves alone, and that child need not even be cloned.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from pnn_deap.genotypes.individual import Individual

Children = list[Individual]  # to read; neighbours are mates
Edit = Callable[[int], Individual]  # returns that child in a form that may be changed


def in_bulk(*names: str) -> Callable[[Callable[..., None]], Callable[..., Any]]:
    """Turn `function(children, edit, **settings)` into a DEAP operator on the named individuals.

    The function itself stays on as the attribute `bulk`, which toolboxes prefer.
    """

    def decorate(bulk: Callable[..., None]) -> Callable[..., Any]:
        @wraps(bulk)
        def operator(*individuals: Individual, **settings: Any) -> tuple[Individual, ...]:
            bulk(individuals, individuals.__getitem__, **settings)
            return individuals

        shown = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        shown += list(inspect.signature(bulk).parameters.values())[2:]
        vars(operator).update(bulk=bulk, __signature__=inspect.Signature(shown))
        return operator

    return decorate
