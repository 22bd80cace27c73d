"""CMA-ES with restarts, on the values of a network whose structure stays as it is."""

from dataclasses import replace
from random import Random
from typing import Annotated, Any

from msgspec import Meta

from pnn_deap.context import Context
from pnn_deap.genotypes.base import Genotype
from pnn_deap.genotypes.stages import objective_preset
from pnn_deap.methods.cma.around import begin_around, last_child, maker
from pnn_deap.methods.cma.attempt import Attempt
from pnn_deap.methods.cma.normal import usual_children
from pnn_deap.methods.vector_space import coordinates, neutral, range_steps, shaken
from pnn_deap.operators import needs
from pnn_deap.operators.generation import Generation
from pnn_deap.operators.ranking import ranked
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem

Sigma = Annotated[float, Meta(gt=0, le=1000)]
Children = Annotated[int, Meta(ge=4, le=10_000)]
_TOLERANCE = 1e-9  # it is the method for exact answers, so nearly any gain keeps a search going
# An input is mostly far smaller than the constant 1, which would drown it. Every other search
# therefore starts with short steps for the biases.
_BIAS_SHARE = 0.25
_RESTART_GROWTH, _MOST_GROWTH = 1.5, 16  # more children see past more local minima


@needs("values")
def cma(
    generation: Generation,
    *,
    sigma: Sigma = 1.0,
    children: Children | None = None,
    state: dict[str, Any],
    rng: Random,
    context: Context,
) -> None:
    """Draw the children from a normal distribution that learns from how the last ones fared.

    It starts from weights of 0, or from the fittest of a given population, with steps of `sigma`
    sixteenths of each field's range. After a stall it restarts with the structure of a new
    individual, and more children (Auger and Hansen, 2005).
    """
    if not context.in_run:
        generation.children = shaken(context, generation.children, rng)
        return
    attempt, like = Attempt(state, context), last_child(generation, state, context)
    if like is None or not attempt.learn(generation, _window(state), _TOLERANCE):
        restarts = state["restarts"] = state.get("restarts", -1) + 1
        like = context.new_individual(rng) if restarts else ranked(generation.population)[0]
        warm = context.starters_given and not restarts
        origin = coordinates(context, like) if warm else neutral(context, like)
        steps = range_steps(context, like)
        if restarts % 2 == 0:
            steps[context.biases(like)] *= _BIAS_SHARE
        growth = min(_RESTART_GROWTH ** min(restarts, 10), _MOST_GROWTH)
        count = round((children or usual_children(len(steps))) * growth / 2) * 2
        begin_around(attempt, state, origin, sigma * steps, count)
    attempt.ask(generation, maker(state, context, like), rng)


def _window(state: dict[str, Any]) -> float:
    """Return Hansen's number of generations in which a covariance can turn."""
    return 10 + 30 * len(state["mean"]) / state["children"]


def cma_preset(genotype: type[Genotype], problem: Problem) -> Preset | None:
    """CMA-ES with restarts: the weights of a fixed network.

    Its own steps use no gradients. On rows of data the genotype `pnn` trains every new individual,
    the first included; for a search without any training, choose the genotype `weights`.
    """
    if genotype.trains_to_express:  # then its genes are not the network's weights
        return None
    return replace(
        objective_preset(problem, mutations=[]),
        encoding_settings={"bits": 24},
        mutate=["cma"],
        as_population={},
        tolerance=_TOLERANCE,
    )
