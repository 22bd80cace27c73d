"""The normal distribution that CMA-ES adapts.

Source: Hansen (2016), The CMA Evolution Strategy: A Tutorial, with its negative weights. Steps
come in mirrored pairs that are orthogonal to each other. The libraries' versions keep their state
in objects that a checkpoint cannot hold, and cannot gain a dimension.
"""

import math
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from pnn_deap.checks import Floats

_WIDEST_CONDITION = 1e14  # of the covariance; beyond it, rounding decides the short axes
_MOST_CORRELATED = 100  # dimensions; with more, only variances are learned (Ros and Hansen, 2008)
_SIGMA_RANGE = (1e-12, 1e6)  # outside it, a search has converged or is running away


def usual_children(dimensions: int) -> int:
    """Return the tutorial's 4 + 3 ln n, rounded down to whole pairs, and at least 8."""
    return max(8, (4 + int(3 * math.log(dimensions))) // 2 * 2)


@dataclass
class Normal:
    """N(mean, sigma² · covariance), its evolution paths, and the draws that await their errors."""

    mean: Floats
    sigma: float
    covariance: Floats  # (dimensions, dimensions), or just its diagonal
    sigma_path: Floats
    covariance_path: Floats
    updates: int
    draws: Floats  # (children, dimensions), standard normal
    steps: Floats  # the same, shaped by the covariance

    @classmethod
    def around(cls, mean: Floats, spread: float | Floats = 1.0) -> Self:
        """Return a new distribution, with one standard deviation or one for each dimension."""
        n = len(mean)
        none = np.zeros((0, n))
        variances = np.ones(n) * np.square(spread)
        covariance = np.diag(variances) if n <= _MOST_CORRELATED else variances
        return cls(np.array(mean, float), 1.0, covariance, np.zeros(n), np.zeros(n), 0, none, none)

    @classmethod
    def stored_in(cls, state: dict[str, Any]) -> Self:
        """Return the distribution after `state.update(vars(normal))`."""
        return cls(*(state[field.name] for field in fields(cls)))

    def ask(self, count: int, rng: np.random.Generator) -> Floats:
        """Return (count, dimensions) points."""
        halves = _orthogonal(rng.standard_normal(((count + 1) // 2, len(self.mean))))
        self.draws = np.stack([halves, -halves], axis=1).reshape(-1, len(self.mean))[:count]
        if self.covariance.ndim == 1:
            self.steps = self.draws * np.sqrt(self.covariance)
        else:
            variances, axes = np.linalg.eigh(self.covariance)
            lengths = np.sqrt(np.maximum(variances, variances[-1] / _WIDEST_CONDITION))
            self.steps = (self.draws @ axes * lengths) @ axes.T
        return self.mean + self.sigma * self.steps

    def tell(self, errors: Floats) -> None:
        """Move towards those of the last points that had the lower errors."""
        n, rates = len(self.mean), _rates(len(self.mean), len(errors))
        weights = _shared_among_ties(rates.weights, errors)
        pull = _shared_among_ties(np.maximum(rates.weights, 0), errors)
        step, draw = pull @ self.steps, pull @ self.draws
        self.mean = self.mean + self.sigma * step
        self.updates += 1

        # A pair's two halves cancel, so under random ranks the mean moves less than usual.
        mass = rates.mirrored_mass
        self.sigma_path = _faded(self.sigma_path, rates.sigma_path, math.sqrt(mass) * draw)
        length = math.sqrt(self.sigma_path @ self.sigma_path) / rates.usual_length
        self.sigma *= math.exp(min(1.0, rates.sigma_path / rates.damping * (length - 1)))

        # While sigma is far too small, the covariance's path would grow in its place.
        warmed_up = math.sqrt(1 - (1 - rates.sigma_path) ** (2 * self.updates))
        steady = length / warmed_up < 1.4 + 2 / (n + 1)
        fade = rates.covariance_path
        path = self.covariance_path = _faded(
            self.covariance_path, fade, steady * math.sqrt(mass) * step
        )
        stalled_path = 0.0 if steady else fade * (2 - fade)  # the variance that it then lacks
        kept = 1 - rates.rank_one * (1 - stalled_path) - rates.rank_mu * weights.sum()
        # A long step with a negative weight could otherwise make a variance negative.
        bounded = np.where(weights < 0, weights * n / (self.draws**2).sum(axis=1), weights)
        moves = np.vstack([path, self.steps])
        shares = np.r_[rates.rank_one, rates.rank_mu * bounded]
        learned = shares @ moves**2 if self.covariance.ndim == 1 else (moves.T * shares) @ moves
        self.covariance = kept * self.covariance + learned

    @property
    def is_spent(self) -> bool:
        """Whether the steps have become too short or too long to be of use."""
        longest = self.sigma * math.sqrt(self.covariance.max())
        return not _SIGMA_RANGE[0] < longest < _SIGMA_RANGE[1]


class _Rates(NamedTuple):
    weights: Floats  # best first; the positive ones add up to 1
    mirrored_mass: float
    sigma_path: float
    covariance_path: float
    rank_one: float
    rank_mu: float
    damping: float
    usual_length: float  # of a standard normal vector


@lru_cache(64)
def _rates(n: int, count: int) -> _Rates:
    """Return the tutorial's default parameters (its table 1)."""
    raw = math.log((count + 1) / 2) - np.log(np.arange(1, count + 1))
    good, bad = raw[raw > 0], raw[raw < 0]
    mass, bad_mass = (each.sum() ** 2 / (each @ each) for each in (good, bad))
    haste = 2 if n <= _MOST_CORRELATED else 2 * (n + 2) / 3  # a diagonal has less to learn
    rank_one = haste / ((n + 1.3) ** 2 + mass)
    rank_mu = min(1 - rank_one, haste * (mass - 1.75 + 1 / mass) / ((n + 2) ** 2 + mass))
    push = min(
        1 + rank_one / rank_mu,
        1 + 2 * bad_mass / (mass + 2),
        (1 - rank_one - rank_mu) / (n * rank_mu),
    )
    sigma_path = (mass + 2) / (n + mass + 5)
    return _Rates(
        weights=np.where(raw > 0, raw / good.sum(), push * raw / -bad.sum()),
        mirrored_mass=1 / (1 / mass - (1 - 1 / mass) / (count - 1)),
        sigma_path=sigma_path,
        covariance_path=(4 + mass / n) / (n + 4 + 2 * mass / n),
        rank_one=rank_one,
        rank_mu=rank_mu,
        damping=1 + sigma_path + 2 * max(0, math.sqrt((mass - 1) / (n + 1)) - 1),
        usual_length=math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n)),
    )


def _faded(path: Floats, rate: float, step: Floats) -> Floats:
    return (1 - rate) * path + math.sqrt(rate * (2 - rate)) * step


def _orthogonal(draws: Floats) -> Floats:
    """Turn as many rows as can be to right angles with each other. They keep their lengths."""
    first = draws[: draws.shape[1]]
    axes, triangle = np.linalg.qr(first.T)
    first[:] = (axes * np.sign(triangle.diagonal()) * np.linalg.norm(first, axis=1)).T
    return draws


def _shared_among_ties(by_rank: Floats, errors: Floats) -> Floats:
    """Return each point's weight. Equal errors get equal weights, whatever their order."""
    order = np.argsort(errors)
    _, group, sizes = np.unique(errors, return_inverse=True, return_counts=True)
    return (np.bincount(group[order], by_rank) / sizes)[group]
