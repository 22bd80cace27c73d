"""A graph network's loss and derivatives, for the trainers."""

from typing import Any

import numpy as np

from pnn_deap.checks import Floats, expect_shape, whole_number
from pnn_deap.limits import MAX_TRAINED_PARAMETERS
from pnn_deap.networks.graph import GraphNetwork, kernels
from pnn_deap.networks.samples import Samples

_JACOBIAN_CELLS = 60_000  # held at a time, so that they stay in the processor's cache
_LEAST_JACOBIAN_ROWS = 256  # fewer make matrix products slow
_CURVATURE_ROWS, _CURVATURE_ROWS_A_WEIGHT = 500, 10  # a rough curvature needs no more
RUNAWAY = 1e100  # linear feedback can take outputs beyond this


class GraphTrainable:
    """The loss of a network's wiring on the samples, as a function of its `weights`.

        trained = levenberg_marquardt(GraphTrainable(network, samples), network.weights, steps=50)
        network = network.with_weights(trained.parameters)

    With feedback the rows are time steps, in one sequence unless `samples.starts` says otherwise,
    and derivatives go through time. An instance holds work arrays: use it in one thread.

    A `rough` curvature is summed in single precision, over some of the rows. That changes the
    length of steps, but not where they end.
    """

    def __init__(self, network: GraphNetwork, samples: Samples, *, rough: bool = False) -> None:
        inputs, outputs, rows = network.scaling.n_inputs, network.scaling.n_outputs, len(samples)
        expect_shape("the samples' inputs", samples.inputs, (inputs, rows))
        expect_shape("the samples' targets", samples.targets, (outputs, rows))
        self.samples, self._tables = samples, network.tables
        self._fresh = np.zeros(rows * network.has_feedback, bool)
        if network.has_feedback:
            self._fresh[0] = True
            self._fresh[0 if samples.starts is None else samples.starts] = True
        self._slopes = np.empty((len(network.transfers), rows))
        self._values = np.empty((1 + inputs + len(self._slopes), rows))
        self._values[0], self._values[1 : 1 + inputs] = 1.0, samples.inputs
        self._outputs = self._values[-outputs:]
        self.rough = rough
        self._at: bytes | None = None

    def values(self, parameters: Floats) -> Floats:
        """Return every signal, as (signals, rows). The next call overwrites the array."""
        if self._at != (at := parameters.tobytes()):
            expect_shape("parameters", parameters, (len(self._tables[1]),))
            kernels.propagate(*self._tables, parameters, self._fresh, self._values, self._slopes)
            self._at = at
        return self._values

    def outputs(self, parameters: Floats) -> Floats:
        """Return the scaled (outputs, rows). The next call overwrites the array."""
        self.values(parameters)
        return self._outputs

    def loss(self, parameters: Floats) -> float:
        """Return the total loss over the samples, or infinity if an output runs away."""
        outputs = self.outputs(parameters)
        # Linear feedback can run away.
        return self.samples.total_loss(outputs) if np.abs(outputs).max() < RUNAWAY else np.inf

    def gradient(self, parameters: Floats) -> Floats:
        """Return the derivative of `loss` by each parameter."""
        return self._gradient(parameters, self.samples.derivatives(self.outputs(parameters))[0])

    def _gradient(self, parameters: Floats, slopes: Floats) -> Floats:
        deltas, gradient = np.zeros(self._slopes.shape), np.zeros(len(parameters))
        deltas[-len(slopes) :] = slopes
        kernels.backpropagate(
            *self._tables, parameters, self._fresh, self._values, self._slopes, deltas, gradient
        )
        return gradient

    def normal_equations(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Return the gradient and the Gauss–Newton approximation of the Hessian."""
        count, samples = len(parameters), self.samples
        if count > MAX_TRAINED_PARAMETERS:
            whole_number("the number of weights to train", count, 0, MAX_TRAINED_PARAMETERS)
        slopes, curvatures = samples.derivatives(self.outputs(parameters))
        outputs, rows = slopes.shape
        softmax = samples.classify and outputs > 1
        if softmax:  # its curvature is diag(p) - p pᵀ: that of the Jacobian less its mean
            expected = samples.expected(self._outputs)
            curvatures = samples.weights * expected
        used = self._curvature_rows(count, curvatures)
        roots = np.sqrt(
            curvatures * (curvatures.sum() / curvatures[:, :used].sum() if used < rows else 1)
        )
        width = min(
            used, max(_JACOBIAN_CELLS // max(count, 1), _LEAST_JACOBIAN_ROWS) // outputs + 1
        )
        state: tuple[np.ndarray, ...] = self._values, self._slopes, roots
        if len(self._fresh):
            kernel, state = kernels.differentiate_in_time, (self._fresh, *state)
            scratch = np.empty((2, len(self._slopes), count))
        else:
            kernel, scratch = kernels.differentiate, np.empty((len(self._slopes), width))
        precision: Any = np.float32 if self.rough and not len(self._fresh) else np.float64
        curvature = np.zeros((count, count))
        for first in range(0, used, width):
            jacobian = np.empty((count, outputs, min(width, used - first)), precision)
            kernel(first, *self._tables, parameters, *state, scratch, jacobian)
            if softmax:
                shares = np.sqrt(expected[:, first : first + jacobian.shape[2]], dtype=precision)
                jacobian -= np.einsum("pkn,kn->pn", jacobian, shares)[:, None] * shares
            flat = jacobian.reshape(count, outputs * jacobian.shape[2])
            curvature += flat @ flat.T
        return self._gradient(parameters, slopes), curvature

    def _curvature_rows(self, n_weights: int, curvatures: Floats) -> int:
        """Return how many of the first rows give the curvature. Unequal rows each say less."""
        rows = curvatures.shape[1]
        wanted = max(_CURVATURE_ROWS, _CURVATURE_ROWS_A_WEIGHT * n_weights)
        if not self.rough or len(self._fresh) or rows <= wanted:
            return rows
        unevenness = np.mean(curvatures**2) / np.mean(curvatures) ** 2
        return int(wanted * unevenness) if wanted * unevenness < rows else rows
