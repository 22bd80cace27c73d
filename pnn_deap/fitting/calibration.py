"""Measures a fitted network on its rows: how far it misses, and how much each column matters."""

from dataclasses import replace
from functools import cached_property

import msgspec
import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.deadlines import Deadline
from pnn_deap.files.features import Features
from pnn_deap.fitting.additive import Additive
from pnn_deap.fitting.families import GAMMA
from pnn_deap.fitting.rows import Rows
from pnn_deap.fitting.terms import choose_knots, curve_terms, level_term
from pnn_deap.networks.base import Network
from pnn_deap.table_models.attribution import shares
from pnn_deap.table_models.model import TableModel
from pnn_deap.table_models.noise import CHANCES, Curve, Noise

MOST_ROWS = 5000  # they place a 90% interval to within half a point
_EXPLAINED_ROWS = 1000  # they place an importance to within a few percent of itself
_SKETCHED_ROWS = 100  # for each of the many other sizes, which are seldom looked at
_FOLDS = 4
_MOST_CURVES = (
    40  # of a wider table, only the likeliest inputs are tried for an effect on the noise
)
_LEAST_GAIN = 8.0  # in deviance; a column without effect on the noise seldom shows so much
_ROUNDING = 1e-9  # of the target's spread: the least noise that is assumed


class Calibration:
    """Makes whole models of the networks that were fitted to X, whose other form is `rows`.

    The shape of the noise is learned once, from the first network, and scaled for any other.
    Well past the `deadline`, only the prediction itself may shape it, and no column.
    """

    def __init__(
        self, features: Features, rows: Rows, X: Floats, power: float, deadline: Deadline
    ) -> None:
        self._deadline = deadline
        sample = rows.sample(MOST_ROWS)
        self._features, self._n_rows, self._power = features, len(rows), power
        self._rows, self._X = rows.take(sample), X[sample]
        self._shapes: list[tuple[Noise, Floats]] = []

    def other_model(self, network: Network) -> TableModel:
        """Like `model`, with rougher importances."""
        return self.model(network, _SKETCHED_ROWS)

    def model(self, network: Network, explained_rows: int = _EXPLAINED_ROWS) -> TableModel:
        """Return the network with its columns, their importances and, for numbers, its noise."""
        features, scaling = self._features, network.scaling
        X = self._X[self._rows.sample(explained_rows)]
        parts = shares(network, X, features.slices)[0] / scaling.output_scale[:, None]
        parts -= parts.mean(axis=0)
        by_name = dict(zip([c.name for c in features.used], np.abs(parts).mean(axis=(0, 1))))
        total = sum(by_name.values()) or 1.0
        importances = [float(by_name.get(name, 0.0) / total) for name in features.column_names]
        if scaling.classes:
            return TableModel(features, network, importances)
        outputs = network.forward(self._X)
        misses = self._rows.Y - scaling.predictions(outputs)
        if not self._shapes:
            self._shapes = [self._shape(*each) for each in zip(misses.T, outputs.T)]
        reaches = parts.std(axis=0) * scaling.output_scale[:, None]
        noise = [
            msgspec.structs.replace(
                shape, quantiles=self._quantiles(miss / sizes, network), reach=reach.tolist()
            )
            for (shape, sizes), miss, reach in zip(self._shapes, misses.T, reaches)
        ]
        return TableModel(features, network, importances, noise)

    def _quantiles(self, scaled_misses: Floats, network: Network) -> list[float]:
        # New rows miss by more than fitted ones, as in Akaike's final prediction error (1970).
        fitted = min(network.n_parameters / network.scaling.n_outputs / self._n_rows, 0.5)
        optimism = np.sqrt((1 + fitted) / (1 - fitted))
        return (optimism * np.quantile(scaled_misses, CHANCES, method="weibull")).tolist()

    def _shape(self, misses: Floats, outputs: Floats) -> tuple[Noise, Floats]:
        """Fit the log of the size of the misses. Also return each row's size, as held out."""
        rows, trend = self._rows, np.exp(self._power * outputs)
        sizes = np.abs(misses) / trend
        sizes += _ROUNDING * (np.abs(rows.Y).max() / trend.max() or 1.0)
        Y = replace(rows, Y=sizes[:, None]).tamed
        unit = Y.mean() * sizes.max()
        in_a_hurry = self._deadline.overdue
        inputs = [] if in_a_hurry else self._likeliest_inputs(Y[:, 0])
        categories = [] if in_a_hurry else list(map(level_term, rows.codes, rows.n_levels))
        numbers = {i: self._X[:, i] for i in inputs} | {-1: outputs}
        knots = {i: self._knots[i] for i in inputs} | {-1: choose_knots(outputs)}
        curves = [(i, term) for i in numbers for term in curve_terms(numbers[i], knots[i])]
        terms = [*categories, *(term for _, term in curves)]
        model = Additive(terms, Y / Y.mean(), rows.weights, GAMMA, least_gain=_LEAST_GAIN)
        effects = [effect[:, 0] for effect in model.effects()]
        levels: list[list[float]] = [[] for _ in rows.codes]
        for place, effect in enumerate(effects[: len(categories)]):
            if effect.any():
                levels[place] = effect.tolist()
        kept = []
        for (i, term), effect in zip(curves, effects[len(categories) :]):
            if effect.any():
                order = np.argsort(numbers[i])
                at_knots = np.interp(knots[i], numbers[i][order], (term.matrix @ effect)[order])
                kept.append(Curve(i, knots[i].tolist(), at_knots.tolist()))
        intercept = float(model.intercept[0] + np.log(unit))
        noise = Noise(self._power, intercept, kept, levels, [0.0] * len(CHANCES), [])
        return noise, model.held_out_means(rows.folds(_FOLDS))[:, 0] * unit * trend

    @cached_property
    def _knots(self) -> dict[int, Floats]:
        """The knots of each input that is not a category's learned value."""
        learned = {column.name for column in self._features.learned.values()}
        sources = enumerate(self._features.sources)
        return {i: choose_knots(self._X[:, i]) for i, source in sources if source not in learned}

    def _likeliest_inputs(self, sizes: Floats) -> list[int]:
        """Return the inputs between whose knots the mean size of the misses differs most."""
        if len(self._knots) <= _MOST_CURVES:
            return list(self._knots)
        centred = sizes - sizes.mean()

        def evidence(i: int) -> float:
            bins = np.searchsorted(self._knots[i], self._X[:, i])
            counts = np.bincount(bins)
            between = (np.bincount(bins, centred) ** 2 / np.maximum(counts, 1)).sum()
            by_chance = (np.count_nonzero(counts) - 1) * centred.var()
            return float(between - by_chance)

        return sorted(sorted(self._knots, key=evidence)[-_MOST_CURVES:])
