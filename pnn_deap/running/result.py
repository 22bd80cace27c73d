"""What `evolve` returns, and what its callbacks see."""

import math
from copy import copy
from dataclasses import asdict
from functools import cached_property
from typing import Any

from pnn_deap.deadlines import Deadline
from pnn_deap.evolution.log import Log
from pnn_deap.evolution.run import Run
from pnn_deap.evolution.state import State
from pnn_deap.genotypes.individual import Individual
from pnn_deap.networks.base import Network
from pnn_deap.problems.data import DataProblem


class Result:
    """What `evolve` returns, and its callbacks get: the run as it stood after one generation.

    `individual` holds the genes of `network`, and `logbook` has a row for each generation.
    `generations` and `evaluations` say how far the run went, and `stop_reason` why it ended; it is
    None while the run goes on. `problem`, `seed` and `plugins` are what it ran on and with.
    Networks are built when they are first asked for.
    """

    def __init__(self, run: Run, state: State, log: Log, stop_reason: str | None) -> None:
        toolbox = run.toolbox
        self._genotype, self._state, self._plan = toolbox.context.genotype, state, run.islands
        self._stops, self._parts = run.stops, dict(toolbox.recipe.settings)
        self._express = toolbox.express
        self._built: dict[int, Network] = {}  # of the front, by size
        self.individual = state.champion
        self.logbook = log
        self.generations = state.generation
        self.evaluations = state.evaluations
        self.stop_reason = stop_reason  # None while the run goes on
        self.problem = toolbox.problem
        self.seed = toolbox.seed
        self.plugins = toolbox.recipe.plugins

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The parts that ran, as text, and the sizes and stops."""
        return self._parts | asdict(self._plan) | asdict(self._stops)

    @cached_property
    def population(self) -> list[Individual]:
        """The last generation, as separate copies: in the loop, equal children share an object."""
        return [copy(individual) for individual in self._state.population]

    @cached_property
    def pareto(self) -> list[Individual]:
        """The individuals that none has beaten in every objective, best first in the first."""
        assert self._state.best is not None
        return [copy(individual) for individual in self._state.pareto or [self._state.best]]

    @cached_property
    def network(self) -> Network:
        """The smallest that meets the target; else the best in validation; else the fittest."""
        return self._express(self.individual)

    @cached_property
    def error(self) -> float:
        """The network's unpenalised error over all the given rows."""
        logged = float(self._state.row["error"])
        # It is NaN if the caller's own `evaluate` found the network with the last of the budget.
        if isinstance(self.problem, DataProblem) or math.isnan(logged):
            return self.problem.error(self.network)
        return logged  # an objective may be costly or noisy

    @property
    def target_met(self) -> bool:
        """Whether the run had a target, and the network's error is below it."""
        return self._state.winner is not None

    @cached_property
    def front(self) -> list[Network]:
        """The best network of each size, smallest first."""
        return self.front_within(None)

    def front_within(self, seconds: float | None) -> list[Network]:
        """Return `network`, and as much more of `front` as can be built in this time.

        On many rows that takes a while, since each network is finished on all of them.
        """
        deadline, chosen = Deadline(seconds), self._genotype.size(self.individual)
        built = self._built | {chosen: self.network}
        for size, individual in sorted(self._state.front.items()):
            is_usable = individual.fitness.wvalues[0] > -math.inf
            if size not in built and is_usable and deadline.left > 0:
                built[size] = self._express(individual)
        self._built = built
        return [built[size] for size in sorted(self._state.front) if size in built]

    def __repr__(self) -> str:
        front = f", {len(self._state.pareto):,} on the Pareto front" if self._state.pareto else ""
        return (
            f"<Result: {self.problem.error_name} {self.error:.4g}, "
            f"n_hidden={self.network.n_hidden}, generations={self.generations}, "
            f"stopped by {self.stop_reason}{front}>"
        )


def objective_names(result: Result) -> list[str]:
    """Return a name for each value of a fitness. Those of a caller's own fitness are numbered."""
    count = len(result.individual.fitness.values)
    names = str(result.settings.get("objectives", "")).split(", ")
    return names if len(names) == count else [f"objective {n + 1}" for n in range(count)]
