"""Gymnasium's CartPole: keep a pole upright by pushing its cart left or right."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from pnn_deap.checks import whole_number
from pnn_deap.errors import InputError
from pnn_deap.problems.objective import Objective

STEPS = 500


@dataclass(frozen=True)
class Shortfall:
    """The mean number of steps by which a controller falls short of 500, over seeded starts."""

    velocities: bool
    starts: Sequence[int]

    def __call__(self, controller: Any) -> float:
        from gymnasium.envs.classic_control import CartPoleEnv

        environment = CartPoleEnv()  # one for each call, so that threads share nothing
        lasted = [self._episode(environment, controller, start) for start in self.starts]
        return STEPS - sum(lasted) / len(lasted)

    def _episode(self, environment: Any, controller: Any, start: int) -> int:
        seen = slice(0, 4, 1 if self.velocities else 2)
        controller.reset()
        observation, _ = environment.reset(seed=start)
        for step in range(STEPS):
            push_right = controller.step(observation[seen])[0] > 0
            observation, _, fallen, _, _ = environment.step(int(push_right))
            if fallen:
                return step
        return STEPS


def cartpole(*, velocities: bool = True, episodes: int = 5) -> Objective:
    """Balance for 500 steps in every episode. Without the velocities, that takes memory."""
    if find_spec("gymnasium") is None:
        raise InputError(
            "the problem 'cartpole' needs Gymnasium; install it: pip install gymnasium"
        )
    shortfall = Shortfall(velocities, range(whole_number("episodes", episodes, 1, 10_000)))
    problem = Objective(shortfall, 4 if velocities else 2, 1, feedback=not velocities)
    problem.target = 0.5 / episodes  # not one step is missing
    return problem
