"""A problem given as a function of the network."""

import inspect
from collections.abc import Callable
from functools import cached_property

from pnn_deap.checks import optional_flag, whole_number
from pnn_deap.errors import InputError
from pnn_deap.limits import MAX_INPUTS, MAX_OUTPUTS
from pnn_deap.networks.base import Network
from pnn_deap.networks.scaling import Scaling
from pnn_deap.problems.base import Problem

SEEDS = 2**31  # a run draws a noisy objective's seeds below this; those above are left for tests
RETEST_EPISODES = 20  # a noisy error is the mean over the first this many seeds


class Objective(Problem):
    """Minimise `fn(network)`: control, simulation, anything without a gradient.

    Inputs and outputs are not scaled, so keep both near -1 to 1. With `feedback`, genotypes
    that can build networks with memory do so. With `noisy=True` it is `fn(network, seed)`, and
    draws all that is random in it from that seed. Left as None, each is found out by a few calls.
    """

    error_name = "objective"

    def __init__(
        self,
        fn: Callable[..., float],
        n_inputs: int,
        n_outputs: int,
        *,
        feedback: bool | None = None,
        noisy: bool | None = None,
    ) -> None:
        if not callable(fn):
            raise InputError(f"fn is {fn!r}; pass a function that takes a network")
        feedback, noisy = optional_flag("feedback", feedback), optional_flag("noisy", noisy)
        if noisy and not _takes_a_seed(fn):
            raise InputError("with noisy=True, fn must take a network and a seed")
        self.fn = fn
        self.n_inputs = whole_number("n_inputs", n_inputs, 1, MAX_INPUTS)
        self.n_outputs = whole_number("n_outputs", n_outputs, 1, MAX_OUTPUTS)
        self.feedback, self.forbids_feedback = bool(feedback), feedback is False
        self.noisy = noisy

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling.identity(self.n_inputs, self.n_outputs)

    def error(self, network: Network) -> float:
        """Return the objective; for a noisy one, its mean over 20 fixed seeds."""
        if self.noisy:
            seeds = range(RETEST_EPISODES)
            return sum(self.call(network, seed) for seed in seeds) / len(seeds)
        return self.call(network)

    def call(self, network: Network, *seed: int) -> float:
        """Call the objective once, on a network that starts and ends without memories."""
        network.reset()
        value = self.fn(network, *seed)
        network.reset()
        try:
            return float(value)
        except (TypeError, ValueError):
            raise InputError(f"the objective returned {value!r}; return one number") from None


def _takes_a_seed(fn: Callable[..., float]) -> bool:
    try:
        inspect.signature(fn).bind(None, 0)
    except TypeError:
        return False
    return True
