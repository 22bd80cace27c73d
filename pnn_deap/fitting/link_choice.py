"""Chooses between a plain target and a log link, by how well each predicts held-out rows."""

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.deadlines import Deadline
from pnn_deap.errors import InputError
from pnn_deap.fitting.additive import Additive
from pnn_deap.fitting.families import GAMMA, NORMAL, POISSON, Family
from pnn_deap.fitting.link_trial import left_out_error
from pnn_deap.fitting.rows import Rows

FAMILIES = {"squared": NORMAL, "poisson": POISSON, "gamma": GAMMA}

_FOLDS = 4
_MOST_ROWS = 2000  # more would seldom change the choice
_LEAST_SKEW = 0.5  # below this, a log link has nothing to straighten and is not tried
_LEAST_EVIDENCE = 4.0, 0.005  # the log likelihood that a log link must gain: in all, and a row
_GAMMA_EVIDENCE = 0.05  # the log likelihood a row that gamma must gain over Poisson
_ABOUT_EQUAL = 1.05  # as a ratio of held-out squared errors
_CLEARLY_WORSE = 2.0  # standard errors of a difference in loss
_A_TIE = 1.01  # as a ratio of RMSEs; it goes to the log link, whose predictions are positive
_TRIALS_COST = 10  # the short searches take at most about this many times the additive fits
_TRIAL_SHARE = 0.1  # of a time limit, for each of the two short searches

_REASONS = {
    "squared": "squared error",
    "poisson": "Poisson, with a log link: effects multiply, and the variance grows with the mean",
    "gamma": "gamma, with a log link: effects multiply, and the noise is a share of the mean",
}


def choose_loss(rows: Rows, deadline: Deadline) -> tuple[str, str]:
    """Return "squared", "poisson" or "gamma", and the reason in words.

    A quick additive model may propose a log link. But a network can multiply effects without one,
    so the link must also hold its own in a short search. Without time for that, it is not taken.
    """
    sample, loss = rows.take(rows.sample(_MOST_ROWS)), "squared"
    started = deadline.elapsed
    if deadline.left > 0 and not (rows.Y < 0).any() and _is_skewed(sample.tamed):
        loss = _likeliest(sample, may_be_gamma=bool(rows.Y.all()))
    has_time = deadline.allows(_TRIALS_COST * (deadline.elapsed - started))
    if loss != "squared" and not (has_time and _serves_a_network(sample, loss, deadline)):
        loss = "squared"
    return loss, _REASONS[loss]


def _serves_a_network(sample: Rows, loss: str, deadline: Deadline) -> bool:
    """Return whether a network would miss new rows by no more than under squared error."""
    seconds = None if deadline.seconds is None else max(deadline.left * _TRIAL_SHARE, 0.0)
    try:
        plain, linked = (
            left_out_error(sample, each, FAMILIES[each], seconds) for each in ("squared", loss)
        )
    except InputError:  # the table is too wide for the default network
        return False
    return linked < _A_TIE * plain


def _likeliest(sample: Rows, may_be_gamma: bool) -> str:
    """Return the loss under which an additive model finds held-out rows likeliest.

    That is squared error if its means are clearly the better, by its own measure or the other's.
    """
    Y, weights = sample.targets(POISSON), sample.weights  # the same units for every family

    def held_out(family: Family) -> Floats:
        return Additive(sample.terms, Y, weights, family).held_out_means(sample.folds(_FOLDS))

    def is_better(family: Family, means: Floats) -> bool:
        judges = (NORMAL, family) if plain.min() > 0 else (NORMAL,)
        harms = [(judge.deviance(Y, means) - judge.deviance(Y, plain)).sum(1) for judge in judges]
        gain = _likelihood(family, Y, means, weights) - _likelihood(NORMAL, Y, plain, weights)
        return gain > least_gain and not any(_is_clear(harm * weights) for harm in harms)

    in_all, a_row = _LEAST_EVIDENCE
    least_gain, plain, poisson = max(in_all, a_row * len(Y)), held_out(NORMAL), held_out(POISSON)
    name, means = "poisson", poisson
    if may_be_gamma and _gamma_serves(Y, gamma := held_out(GAMMA), poisson, weights):
        name, means = "gamma", gamma
    return name if is_better(FAMILIES[name], means) else "squared"


def _gamma_serves(Y: Floats, gamma: Floats, poisson: Floats, weights: Floats) -> bool:
    """Gamma attends most to small targets, so it must prove itself on the large ones too."""
    gain = _likelihood(GAMMA, Y, gamma, weights) - _likelihood(POISSON, Y, poisson, weights)
    squares = [(weights @ (Y - means) ** 2).sum() for means in (gamma, poisson)]
    return gain > _GAMMA_EVIDENCE * len(Y) and squares[0] < _ABOUT_EQUAL * squares[1]


def _is_clear(harm: Floats) -> bool:
    return bool(harm.mean() > _CLEARLY_WORSE * harm.std() / np.sqrt(len(harm)))


def _is_skewed(Y: Floats) -> bool:
    centred = Y - Y.mean(axis=0)
    return bool(((centred**3).mean(axis=0) > _LEAST_SKEW * centred.std(axis=0) ** 3).all())


def _likelihood(family: Family, Y: Floats, means: Floats, weights: Floats) -> float:
    """Score the means, and how the noise follows them.

    Every family's noise is given one shape, Laplace's, so that a few large misses do not decide.
    """
    spreads = np.sqrt(family.variance(means))
    sizes = spreads * (np.average(np.abs(Y - means) / spreads, axis=0, weights=weights) + 1e-9)
    return float(-len(Y) * np.average(np.log(sizes).sum(axis=1), weights=weights))
