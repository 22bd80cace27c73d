"""What a method is given for one run, and how its spending is counted."""

import math
import random
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np

from pnn_deap.deadlines import timed_by
from pnn_deap.errors import InputError
from pnn_deap.problems.objective import SEEDS
from pnn_deap.running.arguments import checked_callbacks
from pnn_deap.running.evolve import evolve
from pnn_deap.running.result import Result
from pnn_deap.studies.clock import Clock
from pnn_deap.studies.scoring import error_of
from pnn_deap.studies.tasks import Task
from pnn_deap.toolbox import Toolbox

_ENDLESS = 10**9  # generations, where only the budget should end a run


class TrialOver(BaseException):
    """Ends a method's function. A rival library's `except Exception` must not swallow it."""


class Point(NamedTuple):
    """The error of a run's best model, and what had been spent when it was found."""

    evaluations: int | None
    seconds: float
    error: float


class Trial:
    """One run of a method that is written as a function.

    It holds the `problem` and the `seed`, the budget in `evaluations` and CPU `seconds`, and the
    `target`. Each of the last three may be None.
    """

    def __init__(self, task: Task, seed: int, clock: Clock) -> None:
        self.problem, self.seed, self.target = task.problem, seed, task.target
        self.evaluations, self.seconds = task.evaluations, task.seconds
        self.spent = 0  # evaluations
        self.best: Any = None
        self.curve: list[Point] = []
        self.hit: Point | None = None  # where the target was first met
        self.notes: dict[str, Any] = {}
        self.trains = False  # whether it could learn from the rows beyond what is counted
        self.noisy: bool = getattr(self.problem, "noisy", False)
        self._clock, self._noise = clock, random.Random(seed)

    @property
    def X(self) -> np.ndarray:
        """The rows to learn from, where the problem has data."""
        return self.problem.X

    @property
    def y(self) -> np.ndarray:
        """Their labels or values, as scikit-learn's `fit` takes them."""
        if self.problem.classify:
            return np.array(self.problem.classes)[self.problem.codes]
        return self.problem.Y[:, 0] if self.problem.n_outputs == 1 else self.problem.Y

    @property
    def _lowest(self) -> float:
        return self.curve[-1].error if self.curve else math.inf

    def error(self, model: Any, seed: int | None = None) -> float:
        """Return a model's error, and count one evaluation.

        Once the trial is `over`, it ends the method's function instead. The best model so far is
        then the result, so pass a new object each time. A noisy objective is called once, with
        `seed` or a fresh one.
        """
        self._end_if_over()
        if self.noisy:
            seed = self._noise.randrange(SEEDS) if seed is None else seed
            error = self.problem.call(model, seed)
        else:
            error = error_of(self.problem, model)
        self.spent += 1
        if not self.curve or error < self._lowest:
            self.best = model
            self.curve.append(Point(self.spent, self._clock.seconds(), error))
            # One lucky call of a noisy objective proves nothing.
            if self.hit is None and self.meets_target(error) and not self.noisy:
                self.hit = self.curve[-1]
        return error

    def evolve(self, toolbox: Toolbox, **options: Any) -> Result:
        """Call `evolve` with the target and what is left of the budget, and keep its curve."""
        self._end_if_over()
        spent_before, earlier = self.spent, self._lowest
        callbacks = checked_callbacks(options.pop("callbacks", None))
        left = None if self.evaluations is None else self.evaluations - spent_before
        if self.seconds is not None and left is None and options.get("generations") is None:
            options["generations"] = _ENDLESS
        if self.seconds is not None:
            limits = max(0.0, self.seconds - self._clock.seconds()), options.get("time_limit")
            options["time_limit"] = min(limit for limit in limits if limit is not None)

        def follow(result: Result) -> None:
            error = min(result.logbook[-1]["error"], earlier)
            hit = self.hit is None and result.target_met
            if hit or not self.curve or error != self.curve[-1].error:
                spent = spent_before + result.evaluations
                self.curve.append(Point(spent, self._clock.seconds(), error))
                self.hit = self.curve[-1] if hit else self.hit
            if self.seconds is not None:
                toolbox.context.time_spent = self._clock.seconds() / self.seconds

        # Naming a target would switch the preset's patience off, so the usual one goes unnamed.
        usual = toolbox.preset.target if toolbox.problem.target is None else toolbox.problem.target
        with nullcontext() if self.seconds is None else timed_by(self._clock.seconds):
            result = evolve(
                toolbox,
                evaluations=left,
                target=None if self.target == usual else self.target or 0,
                callbacks=[follow, *callbacks],
                **options,
            )
        self.spent += result.evaluations
        self.trains |= toolbox.context.learns
        if self.best is None or result.error < earlier:
            self.best = result.network
            # The log may hold an estimate, such as the error on a sample of the rows.
            self.curve[-1] = self.curve[-1]._replace(error=result.error)
        return result

    def note(self, **columns: Any) -> None:
        """Add numbers or words of your own to this run's row of `study.runs`."""
        for name, value in columns.items():
            value = value.item() if isinstance(value, np.generic) else value
            if not isinstance(value, int | float | str | None):
                raise InputError(f"the note {name} is {value!r:.60}; pass a number or a string")
            self.notes[name] = value

    def over(self) -> bool:
        """Return whether the target is met or the budget is spent."""
        return (
            self.hit is not None
            or (self.evaluations is not None and self.spent >= self.evaluations)
            or (self.seconds is not None and self._clock.seconds() >= self.seconds)
        )

    def meets_target(self, error: float) -> bool:
        """Return whether there is a target, and the error is below it."""
        return self.target is not None and error < self.target

    def _end_if_over(self) -> None:
        if self.curve and self.over():  # even the smallest budget allows a first model
            raise TrialOver
