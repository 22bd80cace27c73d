"""Fits projection networks to one set of rows: regularised training, scoring, growth, pruning."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.networks.evidence import posterior
from pnn_deap.networks.losses import Samples
from pnn_deap.networks.projection_derivatives import ProjectionFit, Weights
from pnn_deap.networks.projection_growth import Readout
from pnn_deap.networks.projection_kernels import bent
from pnn_deap.networks.threads import one_blas_thread
from pnn_deap.networks.training import Trained, levenberg_marquardt

T = dict(init=0, rounds=3, fast=.9, ev=.5, cev=.5, sprec=3, csprec=1, hprec=5, h=1.5, ta=1.0,tq=0.3,tc=2.0,tv=.4,tl=0.1, ctv=3.0, ctl=1.0, steps=12, pop=6, off=0.5, gens=25, pat=8, tol=0.003, damp=1e-2, grow=0.7, prune=0.4, share=0.5, tour=3, cap=500, curv=4096, maxn=32, mate=0.0, belief=30, cbelief=30, node=.001, cnode=.002, ard=0, sb=1, price=1.3, mute=.02, skew=.7, revive=.3, cgens=12, cpat=5, csteps=10, floor=1e-3, tries=2, shrink=16)
GROUPS = ("slope", "curvature", "offset", "v", "linear")
_SEARCH_ROWS = 20_480  # past this many rows, more hardly change which network is best
_GROWTH_ROWS = 2048
_RELEVANCE, _HEIGHT, _BIAS = range(len(GROUPS), len(GROUPS) + 3)
_STRETCH_POWERS = np.array([-1, -2, 0, 0, 0, 1, 0, 0])  # for each group

Method = TypeVar("Method", bound=Callable[..., Any])


def _repeatable(method: Method) -> Method:
    @wraps(method)
    def on_one_blas_thread(*arguments: Any) -> Any:
        with one_blas_thread:
            return method(*arguments)

    return cast(Method, on_one_blas_thread)


class Model(NamedTuple):
    """`weights` has a column for every input; one of relevance 0 is muted and costs nothing."""

    weights: Weights
    spreads: Floats  # the prior's standard deviation for each of GROUPS
    noise: float  # the standard deviation of the scaled targets' noise; 1 for classes


class Learner:
    def __init__(self, samples: Samples, bend: Floats) -> None:
        inputs, curved = len(bend), np.flatnonzero(bend)
        self.sources = np.arange(inputs)
        self.sources[curved] = inputs + np.arange(len(curved))
        if len(curved):
            extra = [bent(samples.inputs[i], bend[i]) for i in curved]
            samples = replace(samples, inputs=np.vstack([samples.inputs, *extra]))
        self._all = samples
        self._rows = samples.take(slice(_SEARCH_ROWS))
        self._few = samples.take(slice(_GROWTH_ROWS))
        self._count = float(self._rows.weights.sum())
        if not samples.classify:
            self._count *= len(samples.targets)
        self.c = c = "c" * samples.classify
        self.typical_spreads = np.array([T["ta"], T["tq"], T["tc"], T[c + "tv"], T[c + "tl"]])
        self.typical_h = T["h"] * math.sqrt(inputs)
        self.typical_noise = 1.0 if samples.classify else 0.3

    def blank(self) -> Model:
        """Return the model without nodes: a linear fit."""
        return self._blank

    @cached_property
    def _blank(self) -> Model:
        inputs, outputs = len(self.sources), len(self._rows.targets)
        weights = Weights(
            np.empty((0, inputs + 2)),
            np.ones(inputs),
            np.log([self.typical_h]),
            np.zeros((outputs, inputs + 1)),
            self.sources,
        )
        return self.solved(Model(weights, self.typical_spreads, self.typical_noise))

    @_repeatable
    def trained(self, model: Model, steps: int) -> Model:
        """Train in rounds of half the steps, estimating the priors and the noise in between.

        There are two rounds, and a few more while the loss is still falling fast.
        """
        weights, live = _without_muted(model.weights)
        fit, groups = ProjectionFit(weights, self._rows, T["curv"]), _groups(weights)
        reached = Trained(self._balanced(model, weights, groups), math.inf, T["damp"])
        for turn in range(T["rounds"]):
            if turn:
                model = self._reestimated(model, fit, reached, groups)
            before, reached = reached, levenberg_marquardt(
                fit,
                reached.parameters,
                steps=(steps + 1) // 2,
                decay=self._decay(model, groups),
                centre=self._centre(groups),
                damping=reached.damping,
                tolerance=1e-4,
            )
            if self._rows.classify and turn or not reached.loss < T["fast"] * before.loss:
                break
        weights = weights.like(reached.parameters.copy())
        slopes = np.linalg.norm(weights.nodes[:, :-2], axis=0)
        effect = abs(weights.relevance) * (slopes + abs(weights.relevance))
        weights.relevance[(effect < T["mute"] * model.noise) & (effect < 0.01 * effect.max())] = 0
        return model._replace(weights=self._with_muted(weights, live))

    @_repeatable
    def finished(self, model: Model) -> Model:
        """Return the model after a few steps on every row, if the search saw only some."""
        if len(self._all) == len(self._rows):
            return model
        weights, live = _without_muted(model.weights)
        fit, groups = ProjectionFit(weights, self._all, _SEARCH_ROWS), _groups(weights)
        decay, centre = self._decay(model, groups), self._centre(groups)
        best = levenberg_marquardt(
            fit, weights.flat(), steps=3, decay=decay, centre=centre, damping=1e-3, tolerance=1e-4
        )
        return model._replace(weights=self._with_muted(weights.like(best.parameters), live))

    @_repeatable
    def scored(self, model: Model) -> tuple[float, Floats]:
        """Return the penalised error, and the plain one of each output, on the scaled targets.

        The first is the negative log evidence per observation, in the units of the error.
        """
        weights, _ = _without_muted(model.weights)
        fit, groups = ProjectionFit(weights, self._rows, T["curv"]), _groups(weights)
        parameters, decay, rows = weights.flat(), self._decay(model, groups), self._rows
        loss, offsets = fit.loss(parameters), parameters - self._centre(groups)
        if not math.isfinite(loss):
            return math.inf, np.full(len(rows.targets), math.inf)
        cost = (loss + 0.5 * float(offsets @ (decay * offsets))) / self._count
        occam = posterior(fit.normal_equations(parameters)[1], decay).occam_cost()
        occam *= T[self.c + "ev"] / self._count
        bulk = 1 + T[self.c + "node"] * len(weights.nodes)
        if rows.classify:
            return (cost + occam) * bulk, np.array([loss / self._count])
        squares = np.average((fit.outputs(parameters) - rows.targets) ** 2, 1, rows.weights)
        return math.sqrt(2 * cost + T["floor"] ** 2) * math.exp(min(occam, 100)) * bulk, np.sqrt(squares)

    @_repeatable
    def saliencies(self, model: Model) -> Floats:
        return self._readout(model, _without_muted(model.weights)[0], self._few).saliencies()

    @_repeatable
    def without(self, model: Model, node: int) -> Model:
        weights, live = _without_muted(model.weights)
        weights = self._readout(model, weights, self._few).without(node)
        return model._replace(weights=self._with_muted(weights, live))

    @_repeatable
    def solved(self, model: Model) -> Model:
        weights, live = _without_muted(model.weights)
        weights = self._readout(model, weights, self._rows).solved()
        return model._replace(weights=self._with_muted(weights, live))

    @_repeatable
    def grown(self, model: Model, count: int, generator: np.random.Generator) -> Model:
        relevance = model.weights.relevance.copy()
        if abs(relevance).max() < 0.3:  # the present nodes are idle, and new ones would be too
            relevance[:] = 1.0
        muted = np.flatnonzero(relevance == 0)
        if len(muted) and generator.random() < T["revive"]:  # new nodes may have a use for them
            relevance[generator.permutation(muted)[:4]] = 0.5
        weights, live = _without_muted(model.weights._replace(relevance=relevance))
        for _ in range(count):
            weights = self._readout(model, weights, self._few).grown(generator)
        weights = weights.like(self._balanced(model, weights, _groups(weights)))
        return model._replace(weights=self._with_muted(weights, live))

    def _balanced(self, model: Model, weights: Weights, groups: Integers) -> Floats:
        """Return the parameters of the same function that the prior likes best.

        Stretching the relevances and h changes nothing if the slopes and curvatures shrink to
        match. That is a curved valley, which Levenberg–Marquardt would crawl along.
        """
        stretch = np.linspace(-1.5, 1.5, 31)[:, None]
        options = weights.flat() * np.exp(stretch * _STRETCH_POWERS[groups])
        options += stretch * (groups == _HEIGHT)
        costs = (options - self._centre(groups)) ** 2 @ self._decay(model, groups)
        return options[costs.argmin()]

    def _reestimated(
        self, model: Model, fit: ProjectionFit, reached: Trained, groups: Integers
    ) -> Model:
        curvature = fit.normal_equations(reached.parameters)[1]
        shares = posterior(curvature, self._decay(model, groups)).determined()
        counts, squares = (
            np.bincount(groups, each)[: len(GROUPS)] for each in (shares, reached.parameters**2)
        )
        belief = T[self.c + "belief"]
        spreads = np.sqrt((squares + belief * self.typical_spreads**2) / (counts + belief))
        return model._replace(spreads=spreads, noise=self._noise(reached.loss, float(shares.sum())))

    def _readout(self, model: Model, weights: Weights, rows: Samples) -> Readout:
        decay = (model.noise / model.spreads[GROUPS.index("v")]) ** 2
        return Readout(weights, rows, decay * rows.weights.sum() / self._rows.weights.sum())

    def _decay(self, model: Model, groups: Integers) -> Floats:
        fixed = [T[self.c + "sprec"], T["hprec"], 1e-2]
        return (model.noise**2 * np.append(model.spreads**-2.0, fixed))[groups]

    def _centre(self, groups: Integers) -> Floats:
        return (groups == _HEIGHT) * math.log(self.typical_h)

    def _noise(self, loss: float, determined: float) -> float:
        """Estimate the error on new rows, by generalised cross-validation."""
        if self._rows.classify:
            return 1.0
        unused = max(1 - T["price"] * determined / self._count, 0.1)
        return min(math.sqrt(2 * loss / self._count) / unused + 1e-6, 1.0)

    def _with_muted(self, weights: Weights, live: Integers) -> Weights:
        inputs = len(self.sources)
        nodes, relevance = np.zeros((len(weights.nodes), inputs + 2)), np.zeros(inputs)
        nodes[:, live] = weights.nodes[:, :-2] * (weights.relevance != 0)
        nodes[:, -2:], relevance[live] = weights.nodes[:, -2:], weights.relevance
        return weights._replace(nodes=nodes, relevance=relevance, sources=self.sources)


def _without_muted(weights: Weights) -> tuple[Weights, Integers]:
    live = np.flatnonzero(weights.relevance)
    if len(live) in (0, len(weights.relevance)):
        return weights, np.arange(len(weights.relevance))
    nodes = np.ascontiguousarray(weights.nodes[:, np.append(live, [-2, -1])])
    relevance, sources = weights.relevance[live], weights.sources[live]
    return weights._replace(nodes=nodes, relevance=relevance, sources=sources), live


def _groups(weights: Weights) -> Integers:
    """Return each flat parameter's place in GROUPS, or its place after them."""
    hidden, sources = len(weights.nodes), len(weights.sources)
    slope, curvature, offset, v, linear = range(len(GROUPS))
    node = [slope] * sources + [curvature, offset]
    output = [v] * hidden + [linear] * (weights.readout.shape[1] - hidden - 1) + [_BIAS]
    geometry = [_RELEVANCE] * sources + [_HEIGHT]
    return np.array(node * hidden + geometry + output * len(weights.readout))


def tail_bends(samples: Samples) -> Floats:
    """Return for each input the mildest bend that removes its skew; 0 if it has little."""
    rows = samples.take(slice(_SEARCH_ROWS))

    def skew(x: Floats) -> float:
        x = x - np.average(x, weights=rows.weights)
        square, cube = (np.average(x**power, weights=rows.weights) for power in (2, 3))
        return float(cube / square**1.5) if square > 0 else 0.0

    bends = np.zeros(len(rows.inputs))
    for i, x in enumerate(rows.inputs):
        lean = skew(x)
        if abs(lean) < T["skew"] or len(np.unique(x)) < 5:
            continue
        short_side = x.min() if lean > 0 else x.max()
        for nearest in (0.8, 0.6, 0.45, 0.3, 0.2, 0.12, 0.07):  # 1 + bend·x at the short side
            bends[i] = (nearest - 1) / short_side
            if skew(bent(x, bends[i])) * np.sign(lean) < 0.2:
                break
    return bends
