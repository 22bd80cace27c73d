"""Shares one time limit between the fit on all the rows and the trial fits that follow it."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from pnn_deap.deadlines import Deadline
from pnn_deap.running.arguments import checked_callbacks

_BASELINES = "pnn_deap.assessment.baselines"
_WORTH_A_TRIAL = 1.3  # times its unavoidable work: one trial is worth most of the time


def _loading_seconds() -> float:
    """Return about how long the baselines will take to load scikit-learn."""
    return 0.0 if "sklearn" in sys.modules else 0.8


class Schedule:
    """Gives each fit an equal time to search, after setting aside the work that cannot be cut.

    That work is a fit's preparation, its first generation and its baselines. It is guessed from the
    `preparation` of the first fit, in seconds, and then measured. Trials are given up where it
    would leave the searches less than half of the time.
    """

    def __init__(self, deadline: Deadline, n_trials: int, preparation: float) -> None:
        self.deadline, self._n_trials = deadline, n_trials
        self._unavoidable = 2 * preparation  # seconds, for each trial
        # The first fit is prepared already, and has no baselines.
        self._unmeasured = self._unavoidable
        self._began, self._searched = deadline.elapsed, 0.0
        self._share = self._equal_share(own=1)
        self._searches: Deadline | None = None

    def begin_trial(self) -> bool:
        """End the last fit, and return whether there is time for another."""
        unavoidable = self.deadline.elapsed - self._began - self._searched + self._unmeasured
        if not self.deadline.allows(unavoidable + _loading_seconds()):
            return False
        self._unavoidable, self._unmeasured = unavoidable, 0.0
        import_module(_BASELINES)  # now, so that it does not count as every trial's work
        self._share = self._equal_share(own=0)
        self._n_trials -= 1
        self._began, self._searched, self._searches = self.deadline.elapsed, 0.0, None
        return True

    def search(self, evolve: Callable[..., Any], options: dict[str, Any]) -> Any:
        """Return `evolve(**options)`, within what is left of this fit's share."""
        if self.deadline.seconds is None:
            return evolve(**options)
        self._searches = self._searches or Deadline(self._share)
        moments: list[float] = []  # at which the generations ended
        callbacks = [lambda _: moments.append(self.deadline.elapsed)]
        callbacks += checked_callbacks(options.get("callbacks"))
        limit = max(0.0, self._searches.left)
        result = evolve(**options | {"time_limit": limit, "callbacks": callbacks})
        self._searched += moments[-1] - moments[0] if moments else 0.0
        return result

    def _equal_share(self, own: int) -> float:
        """Return a fit's seconds of search. `own` is 1 if it is not among the trials."""
        left = max(0.0, self.deadline.left - _loading_seconds())
        affordable = left / 2 / self._unavoidable if self._unavoidable else self._n_trials
        fewest = 1 if not own or left > _WORTH_A_TRIAL * self._unavoidable else 0
        n_trials = int(min(self._n_trials, max(fewest, affordable)))
        return (left - n_trials * self._unavoidable) / (n_trials + own)
