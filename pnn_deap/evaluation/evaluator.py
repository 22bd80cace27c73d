"""The evaluator: which scores it remembers, how many it has made, and how many it still may."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from pnn_deap.evaluation.measurer import Measurer
from pnn_deap.evaluation.objectives import Objectives
from pnn_deap.evaluation.rating import Rating, Ratings, is_full
from pnn_deap.evaluation.repeatable import RepeatableError
from pnn_deap.genotypes.base import Genotype, without_cached
from pnn_deap.genotypes.individual import Genes, Individual
from pnn_deap.networks.base import Network
from pnn_deap.networks.learner import Score
from pnn_deap.problems.data import DataProblem

Measure = Callable[[Sequence[Individual]], Iterable[Rating]]


class BudgetSpent(BaseException):
    """Ends a generation at once. Like an interrupt, it passes an operator's `except Exception`."""


class Evaluator:
    """Scores individuals. Each scoring of genes that it does not remember is one evaluation.

    In a run it remembers this generation and what the run hands it from the last. The count
    therefore follows from the run's state, and is the same after a resume or on a worker.
    """

    def __init__(self, genotype: Genotype, objectives: Objectives = ()) -> None:
        self.genotype, self.objectives = genotype, objectives
        self.on_rows = isinstance(genotype.problem, DataProblem)
        self.count = 0
        self.requests = 0  # of scores, remembered ones included
        self._limit = math.inf
        self.in_run = False
        self.episode: int | None = None  # the seed of a noisy objective's calls
        self._error = RepeatableError(genotype.problem)
        self._elsewhere: Measure | None = None

    # Scores

    def evaluate(self, individual: Individual) -> tuple[float, ...]:
        """Return the individual's fitness: a value to minimise for each objective, never NaN."""
        return self.fitnesses([individual])[0]

    def fitnesses(self, individuals: Sequence[Individual]) -> list[tuple[float, ...]]:
        """Return each individual's objectives, as DEAP wants them."""
        if self.in_batches:
            return [(error,) for error in self.batch_errors(individuals)]
        return [rating.values for rating in self._all_rated(individuals)]

    def score(self, individual: Individual) -> Score:
        """Return the fitness and the error of the individual's present genes."""
        if self.in_batches:
            (error,) = self.batch_errors([individual])
            return Score(error, error)
        return self._all_rated([individual])[0].score

    def batch_errors(self, individuals: Sequence[Individual]) -> list[float]:
        """Score by a judge that is quicker than remembering would be."""
        self.requests += 1
        if self.count + len(individuals) > self._limit:  # spend the rest, so that the run ends
            self.batch_errors(individuals[: self.affordable(len(individuals))])
        self.spend(len(individuals))
        return self._measurer.errors(individuals)

    def rate(self, individuals: Sequence[Individual], enough: float = -math.inf) -> list[Rating]:
        """Rate individuals in order, until the budget ends or an error is below `enough`."""
        self.requests += 1
        keys, recent, earlier = [each.genes for each in individuals], self._recent, self._earlier
        known = {key: found for key in keys if (found := recent.get(key) or earlier.get(key))}
        new = list({key: each for key, each in zip(keys, individuals) if key not in known}.values())
        ratings = []
        with self._error.many_calls(len(new)):
            measured = iter(self._measured(new[: self.affordable(len(new))]))
            for key in keys:
                is_new = key not in known
                if (rating := next(measured, None) if is_new else known[key]) is None:
                    break
                known[key] = rating
                self._remember(key, rating, is_new)
                ratings.append(rating)
                if rating.score.error < enough:
                    break
        return ratings

    def known(self, individual: Individual) -> Rating | None:
        """Return the individual's rating if that costs no evaluation. On rows it never does."""
        key = individual.genes
        rating = self._recent.get(key) or self._earlier.get(key)
        if rating is None and self.on_rows:
            (rating,) = self._measured([individual])
        return rating

    def network_error(self, network: Network) -> float:
        """Return the problem's error for any network, as one evaluation."""
        self.spend(1)
        return self._error(network, self.episode)

    def node_errors(self, individual: Individual) -> list[float]:
        """Return a number for each node: the lower, the more the network needs that node."""
        if (errors := self._measurer.node_errors(individual)) is not None:
            return errors
        genotype = self.genotype
        rests = [
            genotype.individual_class(individual[:i] + individual[i + 1 :], individual.shared)
            for i in range(len(individual))
        ]
        return [-rating.score.fitness for rating in self._all_rated(rests)]

    def node_errors_of(self, individuals: Sequence[Individual]) -> list[list[float]]:
        """Return `node_errors` for several individuals."""
        if self._measurer.ranks_many:
            return self._measurer.node_errors_of(individuals)
        return list(map(self.node_errors, individuals))

    def measure(self, individual: Individual) -> Rating:
        """Compute the rating, from the genes and the data alone, without counting."""
        return self._measurer.rating(individual, self.episode)

    # Noise

    def use_episode(self, episode: int | None) -> None:
        """Score on another episode from now on, and forget the scores from the last."""
        self.episode, self._recent, self._earlier = episode, {}, {}

    def second_opinion(self, individual: Individual) -> Rating:
        """Rate it again on another episode, as one evaluation that is not remembered."""
        self.spend(1)
        usual, self.episode = self.episode, 0
        try:
            (rating,) = self._measured([individual])
        finally:
            self.episode = usual
        return rating

    def believe(self, ratings: Ratings) -> None:
        """Remember these ratings, which are means over many episodes, and no others."""
        self._recent, self._earlier = ratings, {}

    # The count

    def affordable(self, wanted: int) -> int:
        """Return how many of `wanted` evaluations the budget still allows."""
        return int(max(0, min(wanted, self._limit - self.count)))

    def spend(self, evaluations: int) -> None:
        with self._counting:
            if self.count + evaluations > self._limit:
                raise BudgetSpent
            self.count += evaluations

    def begin_generation(
        self, count: int, limit: float, remembered: Ratings, episode: int | None = None
    ) -> None:
        self.count, self._limit, self.in_run = count, limit, True
        self._recent, self._earlier, self.episode = {}, remembered, episode

    def end_generation(self) -> None:
        """What callbacks and statistics ask between generations is no part of the budget."""
        self._limit = math.inf

    def to_remember(self, population: Sequence[Individual]) -> Ratings:
        """Return the ratings that spare the next generation some calls of an objective."""
        if self.on_rows:
            return {}
        keys = (each.genes for each in population)
        return {key: self._earlier[key] for key in keys if key in self._earlier} | self._recent

    def learn(self, ratings: Ratings) -> None:
        """Take in, and count, what another process has measured."""
        for key, rating in ratings.items():
            if self.in_batches or (key not in self._recent and key not in self._earlier):
                self.spend(1)
            self._recent[key] = rating

    def end_run(self) -> None:
        self._limit, self.in_run, self._earlier = math.inf, False, {}
        if self.episode is not None:
            self.use_episode(None)

    @contextmanager
    def measuring(self, elsewhere: Measure) -> Iterator[None]:
        """Have the measuring done by workers. Memory and count stay here."""
        self._elsewhere = elsewhere
        try:
            yield
        finally:
            self._elsewhere = None

    # What does the work

    @cached_property
    def in_batches(self) -> bool:
        return self._measurer.judges_many and not self.objectives

    @property
    def allows_threads(self) -> bool:
        """Whether several threads may score at once. A budget or workers need an order."""
        return self._limit == math.inf and self._elsewhere is None

    @cached_property
    def _measurer(self) -> Measurer:
        return Measurer(self.genotype, self.objectives, self._error)

    def _all_rated(self, individuals: Sequence[Individual]) -> list[Rating]:
        ratings = self.rate(individuals)
        if len(ratings) < len(individuals):
            raise BudgetSpent
        return ratings

    def _measured(self, individuals: Sequence[Individual]) -> Iterable[Rating]:
        measure = self._elsewhere or (lambda some: map(self.measure, some))
        if not self.on_rows:
            return measure(individuals) if individuals else ()
        # Nobody sees a scoring on rows, so a longer memory can save the work behind the count.
        saved = self._saved_work
        found = [saved.get(each.genes) for each in individuals]
        new = [each for each, rating in zip(individuals, found) if rating is None]
        fresh = iter(measure(new) if new else ())
        ratings = [rating or next(fresh) for rating in found]
        if new and is_full(saved, new[0].genes):
            saved.clear()
        saved.update(zip((each.genes for each in individuals), ratings))
        return ratings

    def _remember(self, key: Genes, rating: Rating, is_new: bool) -> None:
        with self._counting:
            if is_new and key not in self._recent:  # else another thread has just counted it
                self.spend(1)
            if not self.in_run and is_full(self._recent, key):
                self._recent = {}
            self._recent[key] = rating

    @cached_property
    def _recent(self) -> Ratings:
        return {}

    @cached_property
    def _earlier(self) -> Ratings:
        return {}

    @cached_property
    def _saved_work(self) -> Ratings:
        return {}

    @cached_property
    def _counting(self) -> Any:
        return threading.RLock()

    def __fingerprint__(self) -> None:
        """What it has counted and remembered says nothing about a function that calls it."""

    def __getstate__(self) -> dict[str, Any]:
        return without_cached(self) | {"_elsewhere": None, "_limit": math.inf, "in_run": False}
