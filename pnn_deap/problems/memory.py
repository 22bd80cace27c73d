"""Finds out whether an objective runs its network through time."""

from functools import cached_property
from typing import Any

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.problems.base import Problem
from pnn_deap.problems.objective import Objective

_STEPS_COMPARED = 1000


class _Watched(GraphNetwork):
    @cached_property
    def calls(self) -> list[bytes | None]:
        """An observation for each step, and None for each reset."""
        return []

    def step(self, observation: Any) -> Floats:
        outputs = super().step(observation)
        if len(self.calls) < _STEPS_COMPARED:
            self.calls.append(np.asarray(observation, float).tobytes())
        return outputs

    def reset(self) -> None:
        self.calls.append(None)


def runs_in_time(problem: Problem) -> bool:
    """Try an objective on up to two networks, to see whether memory would be legitimate.

    It is if the objective calls `step`, and either calls `reset` or shows the two networks
    different observations. Otherwise a network could merely learn the order of fixed cases.
    """
    if not isinstance(problem, Objective) or problem.forbids_feedback:
        return False
    seen = []
    for sign in (1, -1):
        network = _Watched.layered(problem.scaling, [])
        network = network.with_weights(sign * (network.weights + 0.5))
        problem.fn(network, *([0] if problem.noisy else []))
        assert isinstance(network, _Watched)
        steps = any(call is not None for call in network.calls)
        if not steps or None in network.calls:
            return steps
        seen.append(network.calls)
    return seen[0] != seen[1]
