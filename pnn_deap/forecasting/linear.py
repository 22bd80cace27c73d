"""The linear part: each term's coefficient is a smooth curve over the day.

A curve is a sum of cosine waves. The prior favours slow waves, and each term's share of it is set
by the evidence (MacKay, 1992).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky
from scipy.linalg.lapack import dtrtri

from pnn_deap.checks import Floats, Integers, expect_shape
from pnn_deap.errors import InputError

MAX_WAVES = 24
_PASSES = 4
_OBSERVATIONS_A_DAY = 12  # errors within a day are alike, so finer steps tell no more


def cosines(period: int) -> Floats:
    """Return (steps of the day, waves), each wave with a mean square of 1."""
    waves = np.cos(np.pi / period * np.outer(np.arange(period) + 0.5, np.arange(MAX_WAVES)))
    return waves * np.where(np.arange(MAX_WAVES) > 0, np.sqrt(2), 1)


def _numbering(waves: Integers) -> tuple[Integers, Integers]:
    """Return the term and the wave of each coefficient."""
    term = np.repeat(np.arange(len(waves)), waves)
    return term, np.arange(len(term)) - (np.cumsum(waves) - waves)[term]


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearPart:
    names: tuple[str, ...]
    waves: Integers  # (terms,): how many coefficients each has
    coefficients: Floats
    intercepts: Floats  # (steps of the day,)
    lowest: Floats  # (terms,): values beyond these count as these
    highest: Floats

    def __post_init__(self) -> None:
        for name in ("waves", "lowest", "highest"):
            expect_shape(name, getattr(self, name), (len(self.names),))
        if ((self.waves < 1) | (self.waves > MAX_WAVES)).any():
            raise InputError(f"a term has 1 to {MAX_WAVES} waves")
        expect_shape("coefficients", self.coefficients, (int(self.waves.sum()),))

    @property
    def n_parameters(self) -> int:
        return self.coefficients.size + self.intercepts.size

    def curves(self) -> Floats:
        """Return the coefficients as (steps of the day, terms)."""
        table = np.zeros((len(self.names), MAX_WAVES))
        table[_numbering(self.waves)] = self.coefficients
        return cosines(len(self.intercepts)) @ table.T

    def predict(self, values: Floats) -> Floats:
        """Map (days, steps of the day, terms) to (days, steps of the day)."""
        values = np.clip(values, self.lowest, self.highest)
        return (values * self.curves()).sum(axis=2) + self.intercepts


def blended(parts: list[tuple[float, LinearPart]]) -> LinearPart:
    """Return the weighted sum of the parts. A term's limits are those of the first that has it."""
    limits: dict[str, tuple[float, float]] = {}
    for _, part in parts[::-1]:
        limits |= zip(part.names, zip(part.lowest, part.highest))
    names = list(dict.fromkeys(name for _, part in parts for name in part.names))
    table, waves = np.zeros((len(names), MAX_WAVES)), np.zeros(len(names), np.int64)
    for weight, part in parts:
        rows = np.array([names.index(name) for name in part.names], np.int64)
        term, wave = _numbering(part.waves)
        table[rows[term], wave] += weight * part.coefficients
        waves[rows] = np.maximum(waves[rows], part.waves)
    lowest, highest = np.array([limits[name] for name in names]).T
    return LinearPart(
        names=tuple(names),
        waves=waves,
        coefficients=table[_numbering(waves)],
        intercepts=np.sum([weight * part.intercepts for weight, part in parts], axis=0),
        lowest=lowest,
        highest=highest,
    )


class LinearFit:
    """A robust fit with every candidate wave, from which smaller ones are cut."""

    def __init__(self, names: list[str], values: Floats, goal: Floats, waves: Integers) -> None:
        """`values` is (days, steps of the day, terms); `goal` is NaN where it is missing."""
        known, period = ~np.isnan(goal), goal.shape[1]
        self.names = names
        low, high = values[known].min(axis=0), values[known].max(axis=0)
        # A heat wave may beat the record, but a wild value must not wreck the next day.
        self._limits = low - 0.3 * (high - low), high + 0.3 * (high - low)
        spread = np.sqrt(values.var(axis=0).mean(axis=0))
        self.waves = np.where(spread > 1e-9, waves, 0)
        self._spread = np.where(spread > 1e-9, spread, 1)
        # As (steps of the day, days, terms and then the goal), for quick products at each step.
        table = np.dstack([values / self._spread, np.where(known, goal, 0)])
        self._table = np.ascontiguousarray(table.swapaxes(0, 1))
        self._cosines = cosines(period)
        self._term, self._wave = _numbering(self.waves)
        # A few weeks understate how much each term can vary, so their prior is firmer.
        self._prior = (0.5 + 0.3 * self._wave**2) * max(365 / len(goal), 1) ** 0.5
        self.decay, self._weights = self._prior, known.astype(np.float64)
        observations = min(period, _OBSERVATIONS_A_DAY) * known.sum() / period
        # The first pass only finds robust weights. The next two also learn the prior, and the
        # last leaves the equations, the shares and the noise that follow from both.
        for stage in range(_PASSES):
            self.gram, self.moments, means = self._equations(slice(None), self.waves)
            solution = _ridge(self.gram, self.decay, self.moments)
            part = self._part(self.waves, solution, means)
            errors = goal - part.predict(values[..., self.waves > 0])
            if stage > 0:
                self.shares = _determined(self.gram, self.decay)
                freedom = max(observations - self.shares.sum(), 0.2 * observations)
                self.optimism = observations / freedom  # new errors over the fitted ones
                self.noise = max(np.nansum(self._weights * errors**2) / period / freedom, 1e-20)
            if stage < _PASSES - 1:
                self._weights = _robust_weights(errors)
                if stage > 0:
                    self.decay = self._evident_decay(solution)

    def _evident_decay(self, solution: Floats) -> Floats:
        """Rescale the prior of each term's two slowest waves, and of its others."""
        groups = 2 * self._term + (self._wave > 1)
        size = np.bincount(groups, solution**2 * self._prior) / self.noise
        count = np.bincount(groups, self.shares)
        return self._prior * np.maximum((count + 0.5) / (size + 0.25), 0.01)[groups]

    def precisions(self) -> dict[str, float]:
        """Return the prior's precision for each term's mean over the day."""
        first = self._wave == 0
        return {self.names[t]: float(d) for t, d in zip(self._term[first], self.decay[first])}

    def kept(self, waves: Integers) -> Integers:
        """Return the places, among all candidates, of each term's first `waves` coefficients."""
        return np.flatnonzero(self._wave < waves[self._term])

    def waves_above(self, share: float) -> Integers:
        """Return each term's number of waves of which the data fix more than this share."""
        return np.bincount(self._term[self.shares > share], minlength=len(self.waves))

    def fitted(self, waves: Integers) -> LinearPart:
        """Return the part with these waves."""
        gram, moments, means = self._equations(slice(None), waves)
        return self._part(waves, _ridge(gram, self.decay[self.kept(waves)], moments), means)

    def fitted_on(self, days: np.ndarray) -> LinearPart:
        """Return a part to test on the other days, which chose neither its waves nor its prior."""
        gram, moments, means = self._equations(days, self.waves)
        return self._part(self.waves, _ridge(gram, self._prior, moments), means)

    def _equations(
        self, days: np.ndarray | slice, waves: Integers
    ) -> tuple[Floats, Floats, Floats]:
        """Return the normal equations, and the means at each step, which the intercepts absorb."""
        used, weights = waves > 0, self._weights[days]
        term, wave = _numbering(waves[used])
        period = len(self._cosines)
        products, means = np.empty((period, used.sum() + 1, used.sum() + 1)), []
        for step in range(period):
            rows, weight = self._table[step][days][:, np.append(used, True)], weights[:, step]
            means.append(weight @ rows / max(weight.sum(), 1e-30))
            rows = (rows - means[-1]) * np.sqrt(weight / period)[:, None]
            products[step] = rows.T @ rows
        basis, gram = self._cosines[:, wave], np.empty((len(term), len(term)))
        for each, end in enumerate(np.cumsum(waves[used])):
            own = slice(end - waves[used][each], end)
            gram[own] = basis[:, own].T @ (products[:, each].take(term, axis=1) * basis)
        return gram, (products[:, -1, term] * basis).sum(axis=0), np.array(means)

    def _part(self, waves: Integers, solution: Floats, means: Floats) -> LinearPart:
        used = waves > 0
        term, wave = _numbering(waves[used])
        return LinearPart(
            names=tuple(name for name, use in zip(self.names, used) if use),
            waves=waves[used],
            coefficients=solution / self._spread[used][term],
            intercepts=means[:, -1] - (means[:, term] * self._cosines[:, wave]) @ solution,
            lowest=self._limits[0][used],
            highest=self._limits[1][used],
        )


def _ridge(gram: Floats, decay: Floats, moments: Floats) -> Floats:
    return cho_solve(cho_factor(gram + np.diag(decay), check_finite=False), moments)


def _determined(gram: Floats, decay: Floats) -> Floats:
    """Return for each coefficient the share, 0 to 1, that the data fix rather than the prior."""
    factor = cholesky(gram + np.diag(decay), lower=True, check_finite=False)
    inverse = dtrtri(factor, lower=True)[0] if len(decay) else factor
    return np.maximum(1 - decay * (inverse**2).sum(axis=0), 0)


def usual_error(errors: Floats) -> Floats:
    """Return the mean absolute error at each step of the day, kept away from zero."""
    known = ~np.isnan(errors)
    usual = np.nansum(np.abs(errors), axis=0) / np.maximum(known.sum(axis=0), 1)
    return np.maximum(usual, max(0.2 * usual.mean(), 1e-12))


def _robust_weights(errors: Floats) -> Floats:
    """Huber's weights, with errors measured against what is usual at their time of day."""
    usual = usual_error(errors)
    weights = np.nan_to_num(1 / np.maximum(np.abs(errors) / usual, 1) / usual**2)
    return weights / weights[weights > 0].mean()
