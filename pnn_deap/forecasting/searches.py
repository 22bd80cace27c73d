"""The two searches of a fit, for terms and for a network, which share the caller's options."""

import inspect
import math
from pathlib import Path
from typing import Any

import numpy as np

from pnn_deap.binding.aliases import Toolbox
from pnn_deap.checks import Integers, checked_time_limit, unknown, whole_number
from pnn_deap.deadlines import Deadline
from pnn_deap.forecasting.linear import LinearFit
from pnn_deap.forecasting.selection import evolve_waves
from pnn_deap.problems.data import Regression, Sequences
from pnn_deap.running.evolve import evolve
from pnn_deap.running.result import Result
from pnn_deap.safe_files import PathLike
from pnn_deap.settings import use
from pnn_deap.toolbox import make_toolbox

_SMALL = {"pnn": use("pnn", max_nodes=6, inputs_per_node=2), "joint": use("joint", max_nodes=6)}
_OPTIONS = set(inspect.signature(evolve).parameters) - {"toolbox"}
_TERMS_SHARE = 0.3  # of the time that is left when their search starts
_MOMENT = 1e-3  # seconds; with the time used up, a search still gives its first generation


def terms_checkpoint(checkpoint: PathLike) -> Path:
    """Return where the search for terms is kept, given where the network's is."""
    return Path(checkpoint).with_stem(f"{Path(checkpoint).stem}-terms")


class Searches:
    """One `time_limit` covers both."""

    def __init__(
        self,
        seed: int,
        genotype: Any,
        feedback: bool,
        parts: dict[str, Any],
        options: dict[str, Any],
    ) -> None:
        if strange := sorted(set(options) - _OPTIONS):
            raise unknown("option", strange[0], _OPTIONS)
        genotype = genotype or ("joint" if feedback else "pnn")
        self._genotype = _SMALL.get(genotype, genotype) if isinstance(genotype, str) else genotype
        self._seed, self._parts, self._options = seed, parts, options
        # A misspelt part is refused now, and not after the linear part has been fitted.
        rows = np.arange(24.0).reshape(3, 4, 2)
        self._toolbox(
            Sequences(rows, rows[..., 0]) if feedback else Regression(rows[0], rows[0, :, 0])
        )
        self._deadline = Deadline(checked_time_limit(options.get("time_limit")))

    def terms(self, fit: LinearFit) -> Integers:
        checkpoint, generations = self._options.get("checkpoint"), self._options.get("generations")
        most = math.inf if generations is None else whole_number("generations", generations)
        if checkpoint is not None:
            # A network that has begun was given these terms' errors, so they must not change.
            most = 0 if Path(checkpoint).exists() else most
            checkpoint = terms_checkpoint(checkpoint)
        self.term_result = evolve_waves(
            fit,
            self._seed,
            callbacks=lambda so_far: so_far.generations >= most,
            time_limit=self._time_left(_TERMS_SHARE),
            checkpoint=checkpoint,
            on_interrupt=self._options.get("on_interrupt", "raise"),
        )
        waves: Any = self.term_result.network
        return waves

    def network(self, problem: Regression) -> Result:
        options: dict[str, Any] = self._options | {"time_limit": self._time_left(1)}
        return evolve(self._toolbox(problem), **options)

    def _toolbox(self, problem: Regression) -> Toolbox:
        return make_toolbox(problem, self._genotype, seed=self._seed, **self._parts)

    def _time_left(self, share: float) -> float | None:
        return None if self._deadline.seconds is None else max(share * self._deadline.left, _MOMENT)
