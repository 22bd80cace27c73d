"""Brings a checkpoint of format version 1 up to date."""

import math
import re

from pnn_deap.evolution.island import within_generation
from pnn_deap.evolution.log import Log
from pnn_deap.evolution.recording import rank
from pnn_deap.evolution.run import Run
from pnn_deap.evolution.state import State
from pnn_deap.genotypes.individual import nan_last
from pnn_deap.problems.data import DataProblem

# What a preset chooses may differ between releases. These the caller chooses, or the data does.
_NEVER_FROM_A_PRESET = {"problem", "genotype", "preset", "seed", "islands", "inputs", "outputs"}


def names_to_compare(stored: dict[str, str], current: dict[str, str], chosen: set[str]) -> set[str]:
    """Return the parts of the identity that must be as version 1 stored them."""
    names = _NEVER_FROM_A_PRESET | {"data", "objectives", "validation", "stats"} | chosen
    for name in names & current.keys():
        # Version 1 named a `partial` by its function alone.
        without_settings = re.sub(r"\([^()]*\)", "", current[name])
        if stored.setdefault(name, "None") == without_settings and name in chosen:
            stored[name] = current[name]
    return names


def is_reweighted(run: Run) -> bool:
    """Version 1 hashed weights as given. They are relative now, and hash otherwise."""
    problem = run.toolbox.problem
    return isinstance(problem, DataProblem) and bool((problem.weights != 1).any())


def upgrade(run: Run, states: list[State], log: Log) -> None:
    """Add the count and the log's last row, and score again, since the fitness may have changed."""
    whole, *islands = states
    total = log.rows[-1]["evaluations"]
    for place, island in enumerate(islands):
        island.evaluations = total // len(islands) + (place < total % len(islands))
    whole.evaluations = total
    if run.toolbox.context.evaluator.on_rows:
        within_generation(run, 0, State(), 0, lambda: _rescore(run, states))
    for state in states:
        state.busy_at, state.row = state.generation, dict(log.rows[-1])
        state.row["evaluations"] = state.evaluations


def _rescore(run: Run, states: list[State]) -> None:
    toolbox = run.toolbox
    toolbox.context.evaluator.end_run()  # this is no part of the search, so no budget applies
    for state in states:
        members = [*state.population, *state.front.values(), state.champion]
        for individual in {id(each): each for each in members}.values():
            (value,) = toolbox.evaluate(individual)
            individual.fitness.values = nan_last([value], math.inf)
        state.improved_to = min(rank(run, each)[0][0] for each in members)
