"""A model's loss and derivatives on fixed rows, as functions of one flat vector of its weights."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.networks.blocks import Block
from pnn_deap.networks.precision import TINY, single
from pnn_deap.networks.projection.model import FAINT, Model, Rows
from pnn_deap.networks.projection.training_kernels import node_derivatives, node_outputs

_LOG_H_LIMIT = 6.0  # beyond it a sphere is flat, or a point


@dataclass
class Pass:
    """One run of the network over the rows."""

    network: tuple[Any, ...]  # the leading arguments of the kernels
    features: np.ndarray  # (nodes + linear inputs + 1, rows): what the readout sees
    readout: np.ndarray  # (outputs, features)
    sums: np.ndarray  # (outputs, rows): their product, in float32
    _outputs: Floats | None = None

    @property
    def outputs(self) -> Floats:
        if self._outputs is None:
            self._outputs = self.sums.astype(np.float64)
        return self._outputs


class ProjectionFit:
    """A `Trainable` over the links that exist.

    The vector holds the nodes' weights, node by node; log h; the relevances; and the readout,
    output by output. A `coupled` fit has one matrix for its curvature. Otherwise each node and
    each output has its own, which is far cheaper for many outputs, and the relevances stay fixed.
    Training steps take their curvature from the first `curvature_rows` rows.
    """

    def __init__(self, model: Model, rows: Rows, coupled: bool, curvature_rows: int) -> None:
        self.model, self.rows, self.coupled = model, rows, coupled
        self._samples, self._head = rows.samples, min(curvature_rows, len(rows))
        links = model.nodes != 0
        links[:, -1] = True
        self.owners, self.columns = map(np.ascontiguousarray, np.nonzero(links))
        self._starts = np.searchsorted(self.owners, np.arange(len(links) + 1))
        self._on_sphere = (rows.trends == 0).astype(float)
        self.tuned = np.flatnonzero(links[:, :-2].any(axis=0) & (rows.trends == 0) & coupled)
        self.direct = np.flatnonzero(model.linear.any(axis=1))
        self.n_links = len(self.owners)
        self.n_shared = self.n_links + 1 + len(self.tuned)
        self._slots = np.full(len(model.relevance), -1)
        self._slots[self.tuned] = np.arange(self.n_links + 1, self.n_shared)
        readout = np.concatenate([model.v, model.linear[self.direct], model.bias[None]]).T
        parts = model.nodes[links], [math.log(model.h)], model.relevance[self.tuned]
        self.start = np.concatenate([*parts, readout.ravel()])
        self._features = np.empty((readout.shape[1], len(rows)), np.float32)
        self._features[len(links) : -1], self._features[-1] = rows.plain[self.direct], 1
        # Trainers ask for the loss, then the derivatives, at one point; and again after a pause.
        self._last: tuple[Floats, Pass] | None = None
        self._equations: tuple[Floats, tuple[Floats, Floats]] | None = None
        self._curvature: tuple[Floats, int, list[Block]] | None = None

    def model_at(self, parameters: Floats) -> Model:
        model, hidden = self.model, len(self.model.nodes)
        nodes, linear = np.zeros(model.nodes.shape), np.zeros(model.linear.shape)
        nodes[self.owners, self.columns] = parameters[: self.n_links]
        readout = parameters[self.n_shared :].reshape(len(model.bias), -1).T
        linear[self.direct] = readout[hidden:-1]
        relevance, h = self._spheres(parameters)
        v, bias = readout[:hidden], readout[-1]
        return model._replace(nodes=nodes, v=v, linear=linear, bias=bias, relevance=relevance, h=h)

    @cached_property
    def bounds(self) -> tuple[Floats, Floats] | None:
        """The lowest and highest weights that keep the required trends; None if there are none.

        A node that reads an input with a trend keeps the sign of its output weights.
        """
        model, trends = self.model, self.rows.trends
        if not trends.any():
            return None
        facing = np.where(model.v.sum(axis=1) < 0, -1, 1) * model.reads[:, trends != 0].any(axis=1)
        links = np.append(trends, [0, 0])[self.columns] * facing[self.owners]
        readout = np.tile(np.concatenate([facing, trends[self.direct], [0]]), len(model.bias))
        signs = np.concatenate([links, np.zeros(self.n_shared - self.n_links), readout])
        return np.where(signs > 0, FAINT, -np.inf), np.where(signs < 0, -FAINT, np.inf)

    def run(self, parameters: Floats) -> Pass:
        """Return the pass at these weights. The next pass overwrites its features."""
        if self._last is None or self._last[0] is not parameters:
            relevance, h = self._spheres(parameters)
            table = self._starts, self.columns, parameters[: self.n_links]
            network = self.rows.seen, *table, relevance, self._on_sphere, h
            node_outputs(*network, self._features)
            readout = parameters[self.n_shared :].reshape(len(self.model.bias), -1)
            readout = readout.astype(np.float32)
            self._last = (
                parameters,
                Pass(network, self._features, readout, readout @ self._features),
            )
        return self._last[1]

    def loss(self, parameters: Floats) -> float:
        return self._samples.total_loss(self.run(parameters).outputs)

    def gradient(self, parameters: Floats) -> Floats:
        return self.loss_and_gradient(parameters)[1]

    def loss_and_gradient(self, parameters: Floats) -> tuple[float, Floats]:
        now = self.run(parameters)
        loss, slopes = self._samples.loss_and_slopes(now.sums)
        return loss, self._gradient(now, slopes)

    def normal_equations(self, parameters: Floats) -> tuple[Floats, Floats]:
        if self._equations is None or self._equations[0] is not parameters:
            now = self.run(parameters)
            slopes, bends = self._samples.derivatives(now.outputs)
            if len(slopes) == 1 and self._head == len(self.rows):  # one Jacobian serves for both
                roots = np.sqrt(bends + TINY)
                jacobian = self.jacobian(now, roots)
                gradient = jacobian @ single(slopes[0] / roots[0])
                equations = gradient.astype(np.float64), _gram(jacobian)
            else:
                equations = self._gradient(now, single(slopes)), self._whole(now, bends, self._head)
            self._equations = parameters, equations
        return self._equations[1]

    def curvature(self, parameters: Floats, *, all_rows: bool = False) -> list[Block]:
        """Return the Gauss–Newton curvature, as blocks along its diagonal."""
        count = len(self.rows) if all_rows else self._head
        if self.coupled and count == self._head:
            return [Block(slice(0, len(parameters)), self.normal_equations(parameters)[1])]
        if self._curvature and self._curvature[0] is parameters and self._curvature[1] == count:
            return self._curvature[2]
        now = self.run(parameters)
        bends = self._samples.derivatives(now.outputs)[1]
        if self.coupled:
            blocks = [Block(slice(0, len(parameters)), self._whole(now, bends, count))]
        else:
            blocks = list(self._blocks(now, bends, count))
        self._curvature = parameters, count, blocks
        return blocks

    def jacobian(self, now: Pass, directions: Floats) -> np.ndarray:
        """Return (weights, rows) derivatives of the outputs along each row's own direction."""
        directions = single(directions)
        outputs, count = directions.shape
        result = np.zeros((len(self.start), count), np.float32)
        self._through_nodes(now, self._pulls(now, directions), False, result)
        own = result[self.n_shared :].reshape(outputs, -1, count)
        np.multiply(directions[:, None], now.features[:, :count], out=own)
        return result

    def _gradient(self, now: Pass, slopes: np.ndarray) -> Floats:
        shared = np.zeros((self.n_shared, 1), np.float32)
        self._through_nodes(now, self._pulls(now, slopes), True, shared)
        return np.concatenate([shared[:, 0], (slopes @ now.features.T).ravel()], dtype=np.float64)

    def _whole(self, now: Pass, bends: Floats, count: int) -> Floats:
        total = np.zeros((len(self.start), len(self.start)))
        for directions in self._roots(now, bends[:, :count] * self._share(count)):
            jacobian = self.jacobian(now, directions)
            total += jacobian @ jacobian.T
        return total

    def _roots(self, now: Pass, bends: Floats) -> Iterator[Floats]:
        """Yield directions whose outer products add up to each row's curvature by its outputs."""
        if len(bends) == 1:
            yield np.sqrt(bends)
            return
        axes, count = np.eye(len(bends))[:, :, None], bends.shape[1]
        if not self._samples.classify:
            yield from axes * np.sqrt(bends)
            return
        shares = self._samples.expected(now.outputs[:, :count])
        masses = shares * (self._samples.weights[:count] * self._share(count))
        for axis, mass in zip(axes, masses):  # a softmax has diag(p) - p pᵀ
            yield (axis - shares) * np.sqrt(mass)

    def _blocks(self, now: Pass, bends: Floats, count: int) -> Iterator[Block]:
        bends, v = bends[:, :count] * self._share(count), now.readout[:, : len(self.model.nodes)].T
        if self._samples.classify:
            shares = self._samples.expected(now.outputs[:, :count])
            through = (v * v) @ shares - (v @ shares) ** 2
            through *= self._samples.weights[:count] * self._share(count)
        else:
            through = (v * v) @ bends
        jacobian = np.zeros((self.n_shared, count), np.float32)
        self._through_nodes(now, single(np.sqrt(np.maximum(through, 0))), False, jacobian)
        for first, last in pairwise([*self._starts, self.n_shared]):
            yield Block(slice(first, last), _gram(jacobian[first:last]))
        width, roots = len(now.features), single(np.sqrt(bends))
        for k in range(len(roots)):
            if k == 0 or not self._samples.loss.is_squared:  # under which all outputs bend alike
                gram = _gram(now.features[:, :count] * roots[k])
            first = self.n_shared + k * width
            yield Block(slice(first, first + width), gram)

    def _through_nodes(self, now: Pass, pulls: Any, summed: bool, result: np.ndarray) -> None:
        node_derivatives(*now.network, now.features, pulls, self._slots, summed, result)

    def _pulls(self, now: Pass, directions: np.ndarray) -> np.ndarray:
        v = now.readout[:, : len(self.model.nodes)].T
        return np.ascontiguousarray(v * directions if len(directions) == 1 else v @ directions)

    def _share(self, count: int) -> float:
        """Return how many rows each of the first `count` stands for."""
        weights = self._samples.weights
        return 1.0 if count == len(weights) else float(weights.sum() / weights[:count].sum())

    def _spheres(self, parameters: Floats) -> tuple[Floats, float]:
        relevance = self.model.relevance.copy()
        relevance[self.tuned] = parameters[self.n_links + 1 : self.n_shared]
        return relevance, math.exp(min(max(parameters[self.n_links], -_LOG_H_LIMIT), _LOG_H_LIMIT))


def _gram(rows: np.ndarray) -> Floats:
    return (rows @ rows.T).astype(np.float64)
