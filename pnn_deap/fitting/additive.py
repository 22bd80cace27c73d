"""A quick additive model, in which the evidence decides how far each term is shrunk.

It learns the values of categories, chooses the link and models the noise. Each term has a normal
prior, whose width follows MacKay's update (1992, "Bayesian Interpolation"). The solver is
conjugate gradients on sparse columns, so the cost is linear in the rows and in the levels.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from pnn_deap.checks import Floats, Integers
from pnn_deap.fitting.families import Family
from pnn_deap.fitting.terms import Term

_ROUNDS = 8
_SOLVER_STEPS = 40
_SOLVER_TOLERANCE = 0.01  # of the first residual; each solve starts from the last one
_LEAST_PENALTY = 1e-4  # in rows; it keeps exact data solvable
_DROPPED = 1e12  # the penalty of a term that was left out


class Additive:
    """Fits (rows, outputs) targets of about unit size. An `offset` takes the intercept's place.

    A term is left out if it lowers the deviance by less than `least_gain` times the dispersion.
    """

    def __init__(
        self,
        terms: Sequence[Term],
        Y: Floats,
        weights: Floats,
        family: Family,
        *,
        offset: Floats | None = None,
        start: Sequence[Floats] = (),
        least_gain: float = 1.0,
    ) -> None:
        self.Y, self.family, self.weights = Y, family, (weights / weights.mean())[:, None]
        blocks = [sparse.csr_array(np.ones((len(Y), 1))), *(term.matrix for term in terms)]
        self._matrix = sparse.hstack(blocks, format="csr")
        self._transposed = self._matrix.T
        squares = self._matrix.data**2, self._matrix.indices, self._matrix.indptr  # no new indices
        self._squares = sparse.csr_array(squares, self._matrix.shape).T
        self._widths = [block.shape[1] for block in blocks]
        self._starts = np.cumsum([0, *self._widths[:-1]])
        self._sums_to_one = np.array([False, *(term.sums_to_one for term in terms)])[:, None]
        self._offset = 0.0 if offset is None else offset
        self._penalties = np.ones((len(blocks), Y.shape[1]))
        self._penalties[0] = _LEAST_PENALTY if offset is None else _DROPPED
        self._coefficients = np.zeros((self._matrix.shape[1], Y.shape[1]))
        if start:
            self._coefficients[1:] = np.vstack(start)
        if offset is None:
            usual = family.mean(family.link(np.average(Y, axis=0, weights=weights) + 1e-12))
            self._coefficients[0] = family.link(usual)
        for _ in range(_ROUNDS):
            self._newton_step()
            gains = self._update_penalties()
        dropped = gains < least_gain
        dropped[0] = False
        self._penalties[dropped] = _DROPPED
        self._kept = self._by_column(~dropped)
        self._coefficients *= self._kept
        self._newton_step()
        self._coefficients *= self._kept

    @property
    def intercept(self) -> Floats:
        return self._coefficients[0]

    def effects(self, coefficients: Floats | None = None) -> list[Floats]:
        """Return each term's (columns, outputs) coefficients."""
        chosen = self._coefficients if coefficients is None else coefficients
        return np.split(chosen, self._starts[1:])[1:]

    def sums(self, coefficients: Floats | None = None) -> Floats:
        """Return the (rows, outputs) predictions on the link's scale."""
        chosen = self._coefficients if coefficients is None else coefficients
        return self._matrix @ chosen + self._offset

    def working(self) -> tuple[Floats, Floats]:
        """Return each cell's weight, and that weight times its residual on the link's scale."""
        mean = self.family.mean(self.sums())
        slope = self.family.slope(mean)
        factor = self.weights * slope / self.family.variance(mean)
        return factor * slope, factor * (self.Y - mean)

    def without_each(self, folds: Integers) -> Iterator[tuple[Integers, Floats]]:
        """Yield each fold's rows, and the coefficients that the other rows give."""
        weights, pulls = self.working()
        for fold in np.unique(folds):
            others = (folds != fold)[:, None]
            step = self._solve(weights * others, pulls * others)
            has_rows = self._squares @ others > 0
            yield np.flatnonzero(~others), (self._coefficients + step) * self._kept * has_rows

    def held_out_means(self, folds: Integers) -> Floats:
        """Return each row's prediction by the fit that left its fold out."""
        sums = np.empty(self.Y.shape)
        for rows, coefficients in self.without_each(folds):
            sums[rows] = self.sums(coefficients)[rows]
        return self.family.mean(sums)

    def _by_column(self, by_term: np.ndarray) -> np.ndarray:
        return np.repeat(by_term, self._widths, axis=0)

    def _by_term(self, by_column: Floats) -> Floats:
        return np.add.reduceat(by_column, self._starts, axis=0)

    def _solve(self, weights: Floats, pulls: Floats) -> Floats:
        """Return the Newton step. Columns are scaled alike, so that rare levels converge too."""
        penalties, shape = self._by_column(self._penalties), self._coefficients.shape
        scale = (self._squares @ weights + penalties) ** -0.5

        def curvature(flat: Floats) -> Floats:
            step = flat.reshape(shape) * scale
            product = self._transposed @ (weights * (self._matrix @ step)) + penalties * step
            return (product * scale).ravel()

        gradient = (self._transposed @ pulls - penalties * self._coefficients) * scale
        operator = LinearOperator((scale.size, scale.size), curvature, dtype=np.float64)
        step, _ = cg(operator, gradient.ravel(), rtol=_SOLVER_TOLERANCE, maxiter=_SOLVER_STEPS)
        return step.reshape(shape) * scale

    def _newton_step(self) -> None:
        step, before = self._solve(*self.working()), self._cost(self._coefficients)
        for length in 0.5 ** np.arange(8):
            if self._cost(self._coefficients + length * step) <= before:
                self._coefficients += length * step
                return

    def _cost(self, coefficients: Floats) -> float:
        deviance = self.family.deviance(self.Y, self.family.mean(self.sums(coefficients)))
        prior = self._by_column(self._penalties) * coefficients**2
        return float((self.weights * deviance).sum() + prior.sum())

    def _update_penalties(self) -> Floats:
        """Set each prior's width by the evidence, and return what each term gains."""
        weights, pulls = self.working()
        information = self._squares @ weights
        settled = information / (information + self._by_column(self._penalties))
        freedom = self._by_term(settled)
        freedom -= self._sums_to_one * self._by_term(settled**2) / (freedom + 1e-300)
        self.dispersion = np.ones(self.Y.shape[1])
        if self.family.has_dispersion:
            spare = np.maximum(len(self.Y) - freedom.sum(axis=0), len(self.Y) / 10)
            self.dispersion = (pulls**2 / weights).sum(axis=0) / spare + 1e-12
        penalties = self.dispersion * freedom / (self._by_term(self._coefficients**2) + 1e-30)
        self._penalties[1:] = np.clip(penalties[1:], _LEAST_PENALTY, _DROPPED)
        return self._by_term(information * self._coefficients**2) / self.dispersion
