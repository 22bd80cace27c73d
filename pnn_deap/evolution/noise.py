"""Care for a noisy objective: no individual is believed on the strength of one episode.

A generation is scored on one new episode. Only an individual that has been retested, on fixed
episodes, enters the front, becomes the champion or meets the target.
"""

import math
from collections.abc import Sequence

import numpy as np

from pnn_deap.evaluation.rating import Rating, Ratings
from pnn_deap.evolution.run import Run
from pnn_deap.evolution.scoring import evaluate
from pnn_deap.evolution.state import Population, State
from pnn_deap.genotypes.individual import Individual, nan_last
from pnn_deap.networks.learner import Score
from pnn_deap.operators.ranking import ranked
from pnn_deap.problems.objective import RETEST_EPISODES

MOST_EPISODES = 5 * RETEST_EPISODES  # where it stays unclear whether the target is met
_CLEAR = 2.0  # standard errors
_FEWEST_TO_DISMISS = 3  # episodes, before a lucky child's retest may be cut short
_RETEST_GAP = 5 * RETEST_EPISODES  # evaluations without a retest, before the fittest gets one
_PROBED_GENERATIONS = (0, 3, 15, 63)  # more than one, as two noisy counts may happen to be equal


def rescored(run: Run, population: Population) -> Population:
    """Return the population as scored on this generation's episode, where that matters."""
    toolbox = run.toolbox
    survival = toolbox.steps("survive").operators[0].function
    if not toolbox.context.noisy or getattr(survival, "forgets_parents", False):
        return population
    copies = evaluate(run, [toolbox.clone(each) for each in population])
    return copies + population[len(copies) :]


def believable(
    run: Run, state: State, evaluated: Population, nominees: Sequence[Individual]
) -> Population:
    """Return the individuals that the run may take in: without noise, all that were evaluated."""
    context = run.toolbox.context
    if not state.noisy:
        if not _shows_noise(run, state, evaluated):
            return evaluated
        state.noisy, state.remembered, state.front, state.pareto = True, {}, {}, []
        state.best = state.winner = state.validated = None
        state.validated_error = state.improved_to = math.inf

    fittest = ranked(evaluated, 1)
    rating = context.evaluator.known(fittest[0]) if fittest else None
    lucky = rating is not None and context.meets_target(rating.score.error)
    believed: Ratings = {each.genes: state.remembered[each.genes] for each in _held(state)}
    retested = [each for each in nominees if _retest(run, each, believed, hasty=False)]
    overdue = context.evaluator.count - state.retested_at >= _RETEST_GAP
    due = not retested and (overdue or state.best is None)
    copies = [run.toolbox.clone(each) for each in fittest if due or lucky]
    confirmed = [each for each in copies if _retest(run, each, believed, hasty=not due)]
    if retested or due:
        state.retested_at = context.evaluator.count
    context.evaluator.believe(believed)
    return retested + confirmed


def _held(state: State) -> Population:
    held = *state.front.values(), state.winner, state.validated
    return [each for each in held if each is not None and each.genes in state.remembered]


def _shows_noise(run: Run, state: State, evaluated: Population) -> bool:
    """Ask an objective that does not say whether it is noisy about one network again."""
    context, evaluator = run.toolbox.context, run.toolbox.context.evaluator
    if (
        run.toolbox.problem.noisy is not None
        or state.generation not in _PROBED_GENERATIONS
        or evaluator.affordable(RETEST_EPISODES + 1) <= RETEST_EPISODES
    ):
        return False
    for fittest in ranked(evaluated, 1):
        first = evaluator.known(fittest)
        if first is None or (state.generation and context.meets_target(first.score.error)):
            return False
        again = evaluator.second_opinion(fittest).score.error
        return math.isfinite(again) and not math.isclose(again, first.score.error, rel_tol=1e-6)
    return False


def _retest(run: Run, individual: Individual, believed: Ratings, *, hasty: bool) -> bool:
    """Give it its mean fitness over the fixed episodes. Return whether the retest was finished.

    A `hasty` retest ends as soon as the target looks out of reach.
    """
    context, evaluator = run.toolbox.context, run.toolbox.context.evaluator
    merits: list[tuple[float, ...]] = []
    ratings: list[Rating] = []
    errors: list[float] = []
    while len(merits) < RETEST_EPISODES or _is_unclear(run, errors):
        evaluator.use_episode(len(merits))
        if not evaluate(run, [individual]):
            break
        merits.append(individual.fitness.wvalues)
        # The caller's own `evaluate` may never ask the evaluator.
        cost = -individual.fitness.wvalues[0]
        ratings.append(evaluator.known(individual) or Rating(Score(cost, cost), (cost,)))
        errors.append(ratings[-1].score.error)
        if hasty and _FEWEST_TO_DISMISS <= len(errors) < RETEST_EPISODES:
            mean, doubt = _mean_and_doubt(errors)
            if not context.meets_target(mean - doubt):
                return False
    if len(merits) < RETEST_EPISODES:  # the budget is spent
        return False
    if not run.toolbox.problem.noisy:
        merits, ratings = _without_failures(merits, ratings)
    individual.fitness.wvalues = tuple(nan_last(list(_means(merits))))
    scores, values = zip(*ratings)
    believed[individual.genes] = Rating(Score(*_means(scores)), _means(values))
    return True


def _without_failures(
    merits: list[tuple[float, ...]], ratings: list[Rating]
) -> tuple[list[tuple[float, ...]], list[Rating]]:
    """Count each call that gave no finite number as the worst of those that did.

    An objective that takes no seed may fail at random, and would then fail every retest.
    """
    finite = [place for place, each in enumerate(ratings) if math.isfinite(each.score.error)]
    if not finite:
        return merits, ratings
    worst = min(finite, key=merits.__getitem__)
    places = [place if place in finite else worst for place in range(len(merits))]
    return [merits[place] for place in places], [ratings[place] for place in places]


def _is_unclear(run: Run, errors: list[float]) -> bool:
    """Return whether the mean meets the target by too little to be believed yet."""
    if len(errors) % RETEST_EPISODES:
        return True
    meets, (mean, doubt) = run.toolbox.context.meets_target, _mean_and_doubt(errors)
    return len(errors) < MOST_EPISODES and meets(mean) and not meets(mean + _CLEAR * doubt)


def _mean_and_doubt(errors: list[float]) -> tuple[float, float]:
    with np.errstate(all="ignore"):
        return float(np.mean(errors)), float(np.std(errors, ddof=1)) / math.sqrt(len(errors))


def _means(rows: Sequence[Sequence[float]]) -> tuple[float, ...]:
    return tuple(sum(column) / len(column) for column in zip(*rows))
