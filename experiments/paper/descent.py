"""Error backpropagation (EBP) on the paper's own network: R = h = 1 and no bias."""

import numpy as np

import pnn_deap as pnn
from pnn_deap.networks.training import backpropagation


class SquaredError:
    """The mean squared error on f1 or f2, as a function of a flattened table of nodes.

    A row is (w1, w2, w3, log μ, β, v). μ spans 0 to 100, so its logarithm suits one step size.
    """

    def __init__(self, problem, *, free_beta):
        self.points = _unit_rows(np.column_stack([problem.X, np.ones(len(problem.X))])).T.copy()
        self.y, self.free_beta = problem.Y[:, 0], free_beta
        self._at = None

    def loss(self, parameters):
        w, mu, beta, v = _columns(parameters)
        self._sums = mu[:, None] * (_unit_rows(w) @ self.points - beta[:, None])
        self._outputs = 0.5 + 0.5 * np.tanh(0.5 * self._sums)
        self._errors, self._at = v @ self._outputs - self.y, parameters.copy()
        return self._errors @ self._errors / len(self.y)

    def gradient(self, parameters):
        if not np.array_equal(parameters, self._at):  # else the forward pass is at hand
            self.loss(parameters)
        w, mu, _, v = _columns(parameters)
        pull = 2 * self._errors / len(self.y)
        deltas = self._outputs * (1 - self._outputs) * pull
        unit, by_unit = _unit_rows(w), (v * mu)[:, None] * (deltas @ self.points.T)
        across = by_unit - unit * (unit * by_unit).sum(axis=1, keepdims=True)
        by_w = across / np.linalg.norm(w, axis=1, keepdims=True)
        by_mu = v * np.einsum("jn,jn->j", deltas, self._sums)
        by_beta = -v * mu * deltas.sum(axis=1) * self.free_beta
        return np.column_stack([by_w, by_mu, by_beta, self._outputs @ pull]).ravel()


def _unit_rows(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _columns(parameters):
    table = parameters.reshape(-1, 6)
    return table[:, :3], np.exp(table[:, 3]), table[:, 4], table[:, 5]


def flattened(network):
    log_mu = np.log(np.maximum(network.mu, 1e-3))  # a gene can hold μ = 0
    return np.column_stack([network.w, log_mu, network.beta, network.v]).ravel()


def descend(problem, network, *, epochs, rate=0.02, free_beta=True):
    """Return the best network that full-batch descent with Adam passes through."""
    model = SquaredError(problem, free_beta=free_beta)
    trained = backpropagation(model, flattened(network), epochs=epochs, rate=rate)
    return pnn.ProjectionNetwork.from_nodes(*_columns(trained.parameters))
