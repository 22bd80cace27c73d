"""A local learning rule (Sandoval's section 3.5)."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from pnn_deap.checks import whole_number
from pnn_deap.encodings.field import Encoding, Field
from pnn_deap.errors import InputError
from pnn_deap.genotypes.graph.base import MOST_MATRIX_NODES, GraphGenotype
from pnn_deap.genotypes.graph.lessons import Examiner, Lesson
from pnn_deap.genotypes.graph.presets import simple_ga
from pnn_deap.genotypes.individual import Individual
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.graph.local_rule import VARIABLES
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.settings import Count, use


class Rule(GraphGenotype):
    """A local learning rule, scored by the network that it trains.

    Each item of the list is the coefficient of one of `terms` in Δw, and `shared` is the rate.

    The terms are x (input), y (output), t (target), w (weight) and their products of up to `order`
    factors. Only outputs have a target, so the rule trains their weights: from the inputs, and
    from `hidden` fixed random nodes. It is scored on the problem and on any further `tasks`.
    If the fitness is penalised, a term is switched on or off by a gene, and has a price.
    """

    trains_to_express = True

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        *,
        tasks: Sequence[Problem] = (),
        hidden: int = 0,
        order: int = 2,
        updates: Count = 2000,
        penalised: bool = True,
    ) -> None:
        if not isinstance(tasks, Sequence):
            raise InputError(f"tasks is {tasks!r}; pass a list of problems")
        self.hidden = whole_number("hidden", hidden, 0, MOST_MATRIX_NODES)
        self.tasks, self.updates, self.penalised = tuple(tasks), updates, penalised
        lengths = range(1, 1 + whole_number("order", order, 1, len(VARIABLES)))
        self.terms = ["".join(term) for n in lengths for term in combinations(VARIABLES, n)]
        switch = [Field("used", choices=2)] if penalised else []
        super().__init__(
            problem,
            encoding,
            fields=[Field("theta", -1, 1), *switch],
            shared_fields=[Field("rate", 0.003, 3, log=True)],
            min_nodes=len(self.terms),
            max_nodes=len(self.terms),
        )
        self._lessons  # noqa: B018  (refuses an unfit task now)

    @classmethod
    def presets(cls, problem: Problem) -> dict[str, Preset]:
        paper = simple_ga(0.01, 300, penalised=False)
        hybrid = replace(
            paper,
            encoding="real",
            encoding_settings={"bits": 12},
            mate=[use("blend", rate=0.7, alpha=0.3)],
            mutate=[use("point_mutation", rate=0.15, scales={"used": 0.5})],
            select=use("tournament", size=2),
            survive="plus",
            population_size=30,
            generations=200,
            patience=15,
            tolerance=0.015,
            genotype_settings={"hidden": 12},
        )
        return {"hybrid": hybrid, "paper": paper}

    def coefficients(self, individual: Individual) -> dict[str, float]:
        """Return each term's coefficient. The delta rule is {"xt": 1, "xy": -1}."""
        return {term: math.prod(self.values(node)) for term, node in zip(self.terms, individual)}

    def teach(self, individual: Individual, problem: Problem) -> GraphNetwork:
        """Return the network that the individual's rule trains on any other problem."""
        return self._taught(individual, [Lesson(problem, self.hidden)])[0]

    def wiring(self, individual: Individual) -> GraphNetwork:
        return self._taught(individual, self._lessons[:1])[0]

    def size(self, individual: Individual) -> int:
        return self.hidden

    def read(self, individual: Individual) -> tuple[list[GraphNetwork], int]:
        terms = sum(node[1] for node in individual) if self.penalised else 0
        return self._taught(individual, self._lessons), terms

    @cached_property
    def judge(self) -> Examiner:
        return Examiner(self._lessons)

    def _taught(self, individual: Individual, lessons: list[Lesson]) -> list[GraphNetwork]:
        theta, (rate,) = np.zeros((2,) * len(VARIABLES)), self.shared_values(individual)
        theta[self._term_places] = list(self.coefficients(individual).values())
        return [lesson.network(theta, rate, self.updates) for lesson in lessons]

    @cached_property
    def _term_places(self) -> tuple[np.ndarray, ...]:
        """Where each term lies in the array that `apply_rule` takes."""
        return tuple(np.array([[int(each in term) for term in self.terms] for each in VARIABLES]))

    @cached_property
    def _lessons(self) -> list[Lesson]:
        return [Lesson(problem, self.hidden) for problem in (self.problem, *self.tasks)]
