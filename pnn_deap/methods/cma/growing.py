"""CMA-ES that starts from the simplest policy, and adds memory or nodes when it stalls."""

import math
from functools import partial
from random import Random
from typing import Any

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.context import Context
from pnn_deap.genotypes.individual import Individual
from pnn_deap.genotypes.stages import Stage
from pnn_deap.methods.cma.around import begin_around, last_child, maker
from pnn_deap.methods.cma.attempt import Attempt, gains
from pnn_deap.methods.cma.normal import usual_children
from pnn_deap.methods.vector_space import coordinates, own_steps, shaken
from pnn_deap.operators import needs
from pnn_deap.operators.generation import Generation
from pnn_deap.operators.ranking import ranked

_TOLERANCE = 0.03  # of a search's whole gain: anything less is a plateau, and a restart is cheaper
_NOISY_TOLERANCE = 0.1  # smaller gains between retests are mostly chance
_WORTH_REVISITING = 0.15  # the same share, for a new record to be searched around again
_WINDOWS = (8, 40)  # generations without that gain: within these, one for each dimension
_REVISIT_SPREAD = 0.7  # wide enough to leave a local minimum, but not its neighbourhood
_KEPT_SPREAD = 0.2  # of the weights that a larger network inherits
_MOST_DOUBLINGS = 3
_NEW_NODE_RATE = 0.1  # outside `evolve`


@needs("stages")
def growing_cma(
    generation: Generation, *, state: dict[str, Any], rng: Random, context: Context
) -> None:
    """Adapt the weights by CMA-ES. On a plateau, restart, or move on to a larger network.

    A larger network starts as the best so far. If it does no better, the search returns to the
    best size with twice the children. Given a network to start from, it refines that first.
    """
    if not context.in_run:
        generation.children = shaken(context, generation.children, rng)
        for place in generation.pick(_NEW_NODE_RATE, rng):
            if len(generation[place]) < context.max_nodes:
                generation[place].append(context.random_node(rng))
        return
    if state and state["noisy"] != context.noisy:  # what it has learned may have been luck
        state.clear()
    attempt, stages = Attempt(state, context), context.stages
    window = np.clip(len(state.get("mean", ())), *_WINDOWS)
    tolerance = _NOISY_TOLERANCE if context.noisy else _TOLERANCE
    goes_on = bool(state) and attempt.learn(generation, window, tolerance)
    if not state and context.starters_given:
        like = ranked(generation.population)[0]
        steps = own_steps(context, like)
        begin_around(attempt, state, coordinates(context, like), steps, usual_children(len(steps)))
        attempt.ask(generation, maker(state, context, like), rng)
    elif goes_on and (refined := last_child(generation, state, context)) is not None:
        attempt.ask(generation, maker(state, context, refined), rng)
    else:
        if not goes_on or "stage" not in state:
            _begin_next(attempt, state, stages)
        attempt.ask(generation, partial(_individual, context, stages[state["stage"]]), rng)


def _begin_next(attempt: Attempt, state: dict[str, Any], stages: list[Stage]) -> None:
    """Take in the search that has stalled, and choose the next one's stage and start.

    `tried` counts the searches of the present stage, and `rounds` the returns to the record's
    stage. `record` is the lowest error so far, and `worst` the first search's first error.
    """
    if "stage" not in state:
        state.pop("origin", None)
        state.update(stage=0, tried=0, rounds=0, worst=None)
        state.update(record=math.inf, record_stage=0, record_point=np.zeros(stages[0].dimensions))
        gained = False
    else:
        if state["worst"] is None:
            state["worst"] = state["first"]
        gained = gains(state["record"], attempt.level, state["worst"], _WORTH_REVISITING)
        if attempt.level < state["record"]:
            state.update(
                record=attempt.level, record_stage=state["stage"], record_point=attempt.best
            )

    place = state["stage"]
    record_spread = None  # if it is set, the next search starts around the record, this widely
    # The first stage is quicker to search afresh, and a stage's first search began at the record.
    if gained and place > 0 and state["tried"] > 1:
        record_spread = _REVISIT_SPREAD
    elif state["tried"] < stages[place].attempts:
        state["tried"] += 1
    elif place < min(len(stages) - 1, state["record_stage"] + 1 + state["rounds"]):
        state.update(stage=place + 1, tried=1)
        record_spread = _KEPT_SPREAD
    else:
        state.update(stage=state["record_stage"], tried=1, rounds=state["rounds"] + 1)

    stage = stages[state["stage"]]
    children = usual_children(stage.dimensions) * 2 ** min(state["rounds"], _MOST_DOUBLINGS)
    if record_spread is None:
        attempt.begin(np.zeros(stage.dimensions), 1.0, children)
    else:
        mean = stage.carried(state["record_point"], stages[state["record_stage"]])
        attempt.begin(mean, np.where(mean == 0, 1.0, record_spread), children)


def _individual(context: Context, stage: Stage, point: Floats) -> Individual:
    return context.adopt(context.genotype.individual_of(stage.network(point)))
