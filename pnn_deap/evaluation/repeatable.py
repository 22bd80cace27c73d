"""Makes an objective's value depend on the network alone, even if it draws random numbers."""

from collections.abc import Iterator
from contextlib import contextmanager

from pnn_deap.kernels.threads import one_blas_thread
from pnn_deap.networks.base import Network
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem
from pnn_deap.problems.objective import Objective
from pnn_deap.storage import digest
from pnn_deap.streams import SeededCalls, is_built_in


class RepeatableError:
    """A problem's error, with the global generators seeded from the network for the call."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        own_code = is_built_in(getattr(problem, "fn", problem))
        self._never_draws = own_code or isinstance(problem, DataProblem)
        self._seeded = SeededCalls()

    def __call__(self, network: Network, episode: int | None = None) -> float:
        """Under noise an `episode` is the seed instead, so that all networks meet the same luck."""
        if self._never_draws:
            return self._call(network, episode)
        return self._seeded(
            lambda: int(digest(network), 16) if episode is None else episode,
            lambda: self._error(network, episode),
        )

    @contextmanager
    def many_calls(self, count: int) -> Iterator[None]:
        """Make `count` calls in this block cheaper, by doing once what each would do."""
        if self._never_draws or count < 2:
            yield
            return
        with self._seeded.in_a_row(), one_blas_thread:
            yield

    def _call(self, network: Network, episode: int | None) -> float:
        problem = self._problem
        if episode is not None and isinstance(problem, Objective) and problem.noisy:
            return problem.call(network, episode)
        return problem.error(network)

    def _error(self, network: Network, episode: int | None) -> float:
        try:
            with one_blas_thread:
                return self._call(network, episode)
        except Exception as error:
            error.add_note("raised by the objective")
            raise
