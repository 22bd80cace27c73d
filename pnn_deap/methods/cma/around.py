"""A search by CMA-ES around one individual: its values move, and its structure stays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.context import Context
from pnn_deap.genotypes.individual import Individual
from pnn_deap.methods.cma.attempt import Attempt
from pnn_deap.methods.vector_space import individual_at
from pnn_deap.operators.generation import Generation


def begin_around(
    attempt: Attempt, state: dict[str, Any], origin: Floats, steps: Floats, children: int
) -> None:
    """Start a search whose points count `steps` from the coordinates `origin`."""
    state.update(origin=origin, units=steps)
    attempt.begin(np.zeros(len(origin)), 1.0, children)


def maker(
    state: dict[str, Any], context: Context, like: Individual
) -> Callable[[Floats], Individual]:
    """Return the function from the points of that search to individuals."""
    return lambda point: individual_at(context, state["origin"] + state["units"] * point, like)


def last_child(
    generation: Generation, state: dict[str, Any], context: Context
) -> Individual | None:
    """Return an individual with the structure that is being searched, if the search can go on."""
    if "origin" not in state or state["noisy"] != context.noisy:
        return None
    known = [*(child for _, child in generation.previous), *generation.population]
    size = len(state["origin"])
    return next((each for each in known if len(context.vector_fields(each)) == size), None)
