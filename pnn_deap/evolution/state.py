"""Everything that a run has found so far, and needs in order to go on."""

import math
from dataclasses import dataclass, field
from typing import Any

from pnn_deap.evaluation.rating import Ratings
from pnn_deap.genotypes.individual import Individual
from pnn_deap.operators.generation import Outcomes

Population = list[Individual]


@dataclass
class State:
    """A step makes a new state and leaves the old one whole, so it can be abandoned at any time."""

    generation: int = 0
    population: Population = field(default_factory=list)
    evaluations: int = 0
    busy_at: int = 0  # the last generation that made an evaluation
    noisy: bool = False  # whether the objective is known to be
    retested_at: int = 0  # the count of evaluations after the last retest under noise

    front: dict[int, Individual] = field(default_factory=dict)  # the fittest ever seen, by size
    pareto: Population = field(default_factory=list)  # under several objectives
    best: Individual | None = None  # the fittest
    winner: Individual | None = None  # the smallest that meets the target
    validated: Individual | None = None  # the best on the validation problem...
    validated_error: float = math.inf  # ...and its error there
    improved_at: int = 0  # the last generation that gained more than the tolerance
    improved_to: float = math.inf
    row: dict[str, Any] = field(default_factory=dict)  # this generation's, for the log

    remembered: Ratings = field(default_factory=dict)  # what the evaluator need not ask again
    operator_states: dict[str, dict[str, Any]] = field(default_factory=dict)
    outcomes: Outcomes = ()  # this generation's (parent, child) pairs
    hidden_state: str | None = None  # an operator that was seen to keep state of its own

    @property
    def champion(self) -> Individual:
        """The individual that the run would return now."""
        if self.winner is not None:
            return self.winner
        assert self.best is not None
        return self.best if self.validated is None else self.validated

    def successor(self) -> "State":
        state = object.__new__(State)
        vars(state).update(vars(self), generation=self.generation + 1, front=self.front.copy())
        return state
