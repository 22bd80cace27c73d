"""Balance one or two poles on a cart: the standard benchmark of neuroevolution."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, product

import numpy as np

from pnn_deap.checks import Floats, number, whole_number
from pnn_deap.errors import InputError
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.projection.network import ProjectionNetwork
from pnn_deap.networks.scaling import Scaling
from pnn_deap.problems.control import pole_kernels
from pnn_deap.problems.control.base import Control, Controller, Rollout

_MASSES, _HALF_LENGTHS = (0.1, 0.01), (0.5, 0.05)
_FAILURE_DEGREES = {1: 12.0, 2: 36.0}
# Each observation's name, and the size by which the network divides it.
_CART = (("position", 4.8), ("velocity", 2.0))
_POLE = (("angle", 0.52), ("spin", 2.0))
# Unseen starts: a grid over the cart's position and velocity and the long pole's angle and spin.
_UNSEEN_REACH = (2.16, 1.35, math.radians(3.6), math.radians(8.6))
_UNSEEN_LEVELS = (-0.9, -0.5, 0.0, 0.5, 0.9)
_SHORT_EPISODE = 1000  # steps of a test from an unseen start, and of a rollout


class Poles(Control):
    """Balance poles on a cart for `steps` steps of 0.02 s. Without the velocities, it takes memory.

    The error is the number of steps that are missing. The first pole starts at `angle` degrees,
    and `half_lengths` has one length in metres for each pole. The output is the force in newtons.
    Source: Wieland (1991), as set by Gomez, Schmidhuber and Miikkulainen (2008).
    """

    error_name = "steps short"
    test_name = f"share of 625 unseen starts lost within {_SHORT_EPISODE:,} steps"
    target = 0.5  # not one step is missing

    def __init__(
        self,
        *,
        poles: int = 2,
        velocities: bool = True,
        half_lengths: Sequence[float] | None = None,
        angle: float = 4.0156,
        steps: int = 100_000,
    ) -> None:
        poles = whole_number("poles", poles, 1, 2)
        if not isinstance(velocities, bool):
            raise InputError(f"velocities is {velocities!r}; pass True or False")
        lengths = _HALF_LENGTHS[:poles] if half_lengths is None else half_lengths
        if np.shape(lengths) != (poles,):
            raise InputError(f"half_lengths is {lengths!r}; pass a list of {poles}, in metres")
        checked = [number("a half-length", length, 0.01, 100) for length in lengths]
        self._poles = np.column_stack([_MASSES[:poles], checked])
        failure = _FAILURE_DEGREES[poles]
        self._limit = math.radians(failure)
        self._stride = 1 if velocities else 2
        self.steps = whole_number("steps", steps, 1, 10**9)
        self.start = np.zeros(2 + 2 * poles)
        self.start[2] = math.radians(number("angle", angle, -failure, failure))
        inputs = len(self.start) // self._stride
        super().__init__(self._steps_short, inputs, 1, feedback=not velocities, noisy=False)

    @cached_property
    def scaling(self) -> Scaling:
        numbers = range(1, len(self._poles) + 1)
        state = [*_CART, *((f"{name}{i}", size) for i in numbers for name, size in _POLE)]
        names, sizes = zip(*state[:: self._stride])
        return Scaling.identity(
            self.n_inputs,
            input_names=names,
            input_scale=np.array(sizes),
            input_range=np.outer([-1, 1], sizes),
            output_names=("force",),
            output_scale=np.array([pole_kernels.MOST_FORCE]),
            output_limits=np.outer([-1, 1], pole_kernels.MOST_FORCE),
        )

    def lasts(self, controller: Controller, start: Floats, steps: int) -> int:
        """Return for how many of `steps` steps the controller keeps the poles up from a start."""
        state = np.array(start, float)
        if state.shape != self.start.shape:
            raise InputError(f"start is {start!r}; pass a state of {len(self.start)} numbers")
        task = state, self._poles, self._limit, self._stride, steps
        # The kernels check no index, and know nothing of what a subclass overrides.
        if type(controller) is GraphNetwork and self._fits(controller.scaling):
            runner = controller.runner
            graph = (*runner.arguments, controller.weights, runner.zero_state())
            return pole_kernels.episode(*task, graph, None)
        if type(controller) is ProjectionNetwork and self._fits(controller.scaling):
            return pole_kernels.episode(*task, None, tuple(controller.folded))
        return sum(1 for _ in islice(self._steps(controller, state), steps))

    def test(self, controller: Controller) -> float:
        starts = np.zeros((len(_UNSEEN_LEVELS) ** 4, len(self.start)))
        starts[:, :4] = np.array(list(product(_UNSEEN_LEVELS, repeat=4))) * _UNSEEN_REACH
        lasted = [self.lasts(controller, start, _SHORT_EPISODE) for start in starts]
        return 1 - lasted.count(_SHORT_EPISODE) / len(starts)

    def rollout(self, controller: Controller) -> Rollout:
        shown = min(self.steps, _SHORT_EPISODE)
        record = list(islice(self._steps(controller, self.start.copy()), shown))
        lasted = self.lasts(controller, self.start, self.steps)
        forces = np.array([force for _, force in record]).reshape(-1, 1)
        return Rollout(
            np.array([seen for seen, _ in record]).reshape(-1, self.n_inputs),
            forces.clip(-pole_kernels.MOST_FORCE, pole_kernels.MOST_FORCE),
            f"balanced for {lasted:,} of {self.steps:,} steps",
        )

    def _steps_short(self, controller: Controller) -> float:
        return self.steps - self.lasts(controller, self.start, self.steps)

    def _fits(self, scaling: Scaling) -> bool:
        """Return whether a network gives the kernels the same force as its `step` would."""
        limits = scaling.output_limits
        unlimited = limits is None or min(-limits[0, 0], limits[1, 0]) >= pole_kernels.MOST_FORCE
        shape = scaling.n_inputs, scaling.n_outputs
        return unlimited and scaling.link == "identity" and shape == (self.n_inputs, 1)

    def _steps(self, controller: Controller, state: Floats) -> Iterator[tuple[Floats, float]]:
        """Yield the observation and the force of each step that the poles survive."""
        work = np.empty((pole_kernels.WORK_ROWS, len(state)))
        controller.reset()
        while True:
            seen = state[:: self._stride].copy()
            force = float(controller.step(seen)[0])
            if not pole_kernels.advance(state, force, self._poles, self._limit, work):
                return
            yield seen, force
