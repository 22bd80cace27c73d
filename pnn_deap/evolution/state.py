"""Everything that a run has found so far."""

import math
from dataclasses import dataclass, field

from deap import tools

from pnn_deap.evolution.loop import Population
from pnn_deap.genotypes.base import Genotype
from pnn_deap.genotypes.individual import Individual


def rank(context: Genotype, individual: Individual) -> tuple[float, int]:
    """Return (fitness, size), lower being better. Reversed, it orders those that meet a target."""
    return -individual.fitness.wvalues[0], context.size(individual)


@dataclass
class State:
    generation: int = 0
    population: Population = field(default_factory=list)
    front: dict[int, Individual] = field(default_factory=dict)  # the fittest ever seen, by size
    winner: Individual | None = None  # the smallest that meets the target
    best: Individual | None = None
    improved_at: int = 0  # the last generation that gained more than the tolerance
    improved_to: float = math.inf
    logbook: tools.Logbook = field(default_factory=tools.Logbook)

    @property
    def champion(self) -> Individual:
        """The individual that the run would return now."""
        assert self.best is not None
        return self.best if self.winner is None else self.winner

    def record(
        self, context: Genotype, population: Population, evaluated: Population, tolerance: float
    ) -> None:
        """Take in the generation just made, and the individuals that were evaluated for it."""
        self.population = population
        front, size_of = self.front, context.size
        any_may_win = context.target is not None and context.penalises
        for individual in evaluated:
            size = size_of(individual)
            held = front.get(size)
            if held is None or individual.fitness.wvalues > held.fitness.wvalues:
                front[size] = individual
                self._consider(context, individual)
            elif any_may_win:
                self._consider(context, individual)
        assert self.best is not None
        lowest = -self.best.fitness.wvalues[0]
        if lowest + tolerance * abs(lowest) < self.improved_to:
            self.improved_at, self.improved_to = self.generation, lowest
        merits = [individual.fitness.wvalues[0] for individual in population]
        self.logbook.append(
            {
                "gen": self.generation,
                "evals": len(evaluated),
                "min": -max(merits),
                "mean": -sum(merits) / len(merits),
                "nodes": sum(map(size_of, population)) / len(population),
                "error": context.score(self.champion).error,
                "n_hidden": size_of(self.champion),
            }
        )

    def _consider(self, context: Genotype, individual: Individual) -> None:
        own = rank(context, individual)
        if self.best is None or own < rank(context, self.best):
            self.best = individual
        target = context.target
        if target is None or (
            self.winner is not None and own[::-1] >= rank(context, self.winner)[::-1]
        ):
            return
        # The score's error may be an estimate, so the exact one has the last word.
        if context.score(individual).error < target and (
            context.problem.error(context.network(individual)) < target
        ):
            self.winner = individual
