"""Computes ratings from the genes and the data alone. It neither counts nor remembers them."""

import math
from collections.abc import Sequence
from typing import Any

from pnn_deap.errors import InputError
from pnn_deap.evaluation.objectives import Objectives, objective_value
from pnn_deap.evaluation.rating import Rating
from pnn_deap.evaluation.repeatable import RepeatableError
from pnn_deap.genotypes.base import Genotype
from pnn_deap.genotypes.individual import Individual, nan_last
from pnn_deap.networks.learner import (
    ChargesForSize,
    Judges,
    JudgesMany,
    RanksManyNodes,
    RanksNodes,
    Score,
)


class Measurer:
    """Asks the genotype's judge if it has one, and otherwise the problem."""

    def __init__(self, genotype: Genotype, objectives: Objectives, error: RepeatableError) -> None:
        self._genotype, self._objectives, self._error = genotype, objectives, error
        self._judge: Any = None if _has_own_network(genotype) else genotype.judge
        # Checking a protocol takes as long as a short episode, so it is done once.
        self.judges_many = isinstance(self._judge, JudgesMany)
        self._judges_one = isinstance(self._judge, Judges)
        self._charges_for_size = isinstance(self._judge, ChargesForSize)
        self.ranks_many = isinstance(self._judge, RanksManyNodes)
        self._learner_ranks = self._judge is not None and isinstance(genotype.learner, RanksNodes)

    def rating(self, individual: Individual, episode: int | None) -> Rating:
        genotype, judge, network = self._genotype, self._judge, None
        if self.judges_many:
            fitness = error = judge.errors([individual])[0]
        elif self._judges_one:
            fitness, error = judge.score(genotype.read(individual))
        else:
            network = genotype.network(individual)
            fitness = error = self._error(network, episode)
            if self._charges_for_size:
                fitness = judge.fitness(network, error)
        values = [fitness]
        if self._objectives:
            network = network or genotype.network(individual)
            values = [objective_value(each, error, network) for each in self._objectives]
        fitness, *values = nan_last([fitness, *values], math.inf)
        return Rating(Score(fitness, error), tuple(values))

    def errors(self, individuals: Sequence[Individual]) -> list[float]:
        """Only for a judge that `judges_many`."""
        return nan_last(self._judge.errors(individuals), math.inf) if individuals else []

    def node_errors_of(self, individuals: Sequence[Individual]) -> list[list[float]]:
        """Only for a judge that `ranks_many`."""
        return self._judge.node_errors_of(individuals)

    def node_errors(self, individual: Individual) -> list[float] | None:
        """Return the nodes' errors, or None if only scoring the network without each could tell."""
        genotype = self._genotype
        if self.ranks_many:
            return self.node_errors_of([individual])[0]
        if self._learner_ranks and (places := genotype.hidden_places(individual)) is not None:
            errors = genotype.learner.node_errors(genotype.read(individual))
            return [0.0 if place is None else errors[place] for place in places]
        return [0.0] * len(individual) if len(individual) <= genotype.min_nodes else None


def _has_own_network(genotype: Genotype) -> bool:
    """A judge reads the genes itself, so it cannot speak for a subclass's own `network`."""
    order = type(genotype).__mro__
    network, read = (
        next(i for i, each in enumerate(order) if name in vars(each))
        for name in ("network", "read")
    )
    return network < read < order.index(Genotype)


def refuse_own_scoring(genotype: Genotype) -> None:
    """Refuse a genotype that defines a method which looks like scoring, but is never called."""
    for name in ("assess", "score", "fitnesses", "node_errors"):
        if hasattr(genotype, name):
            raise InputError(
                f"the genotype {type(genotype).__name__} defines {name!r}, but a genotype does not "
                "score: give it a `judge` with a method score(model), or a `learner`"
            )
