"""A problem given as a function of the network."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from pnn_deap.checks import whole_number
from pnn_deap.errors import InputError
from pnn_deap.limits import MAX_INPUTS, MAX_OUTPUTS
from pnn_deap.networks.base import Network
from pnn_deap.networks.scaling import Scaling
from pnn_deap.problems.base import Problem


class Objective(Problem):
    """Minimise `fn(network)`: control, simulation, anything without a gradient.

    Inputs and outputs are not scaled, so keep both near -1 to 1. With `feedback`, genotypes
    that can build networks with memory do so.
    """

    error_name = "objective"

    def __init__(
        self, fn: Callable[[Any], float], n_inputs: int, n_outputs: int, *, feedback: bool = False
    ) -> None:
        if not callable(fn):
            raise InputError(f"fn is {fn!r}; pass a function that takes a network")
        self.fn = fn
        self.n_inputs = whole_number("n_inputs", n_inputs, 1, MAX_INPUTS)
        self.n_outputs = whole_number("n_outputs", n_outputs, 1, MAX_OUTPUTS)
        self.feedback = feedback

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling.identity(self.n_inputs, self.n_outputs)

    def error(self, network: Network) -> float:
        network.reset()
        value = self.fn(network)
        network.reset()
        try:
            return float(value)
        except (TypeError, ValueError):
            raise InputError(f"the objective returned {value!r}; return one number") from None
