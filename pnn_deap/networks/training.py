"""The trainers. Each works on any network that can state its loss and derivatives."""

from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg.lapack import dposv

from pnn_deap.checks import Floats
from pnn_deap.kernels.threads import one_blas_thread
from pnn_deap.networks.blocks import Block, BlockDiagonal


class Trainable(Protocol):
    """A network's loss on fixed data, as a function of one flat vector of its parameters."""

    def loss(self, parameters: Floats) -> float: ...

    def gradient(self, parameters: Floats) -> Floats: ...

    def normal_equations(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Return the gradient and the Gauss–Newton approximation of the Hessian."""
        ...


class Smooth(Protocol):
    """What `quasi_newton` needs of a network's loss."""

    def loss_and_gradient(self, parameters: Floats) -> tuple[float, Floats]: ...


class Trained(NamedTuple):
    """What a trainer returns: the `parameters` that it reached, and their `loss`."""

    parameters: Floats
    loss: float  # without the weight decay
    damping: float = 0.0  # where Levenberg–Marquardt would go on from
    converged: bool = False


def levenberg_marquardt(
    model: Trainable,
    parameters: Floats,
    *,
    steps: int,
    decay: Floats | float = 0.0,
    centre: Floats | float = 0.0,
    damping: float = 1e-2,
    tolerance: float = 1e-6,
    least_gain: float = 0.0,
    bounds: tuple[Floats, Floats] | None = None,
) -> Trained:
    """Minimise loss + ½ Σ decay·(parameter - centre)² by damped Gauss–Newton steps.

    `damping` is relative to the mean curvature, and follows Nielsen's (1999) gain-ratio rule.
    Training ends early once a step gains less than `tolerance` of what is minimised, or less than
    `least_gain`. `bounds` are the lowest and highest values of each parameter.
    """

    def penalty(point: Floats) -> float:
        offset = point - centre
        return 0.5 * float(offset @ (decay * offset))

    with one_blas_thread:
        if bounds:
            parameters = np.clip(parameters, *bounds)
        loss = model.loss(parameters)
        cost = loss + penalty(parameters)
        for _ in range(steps if parameters.size else 0):
            gradient, curvature = model.normal_equations(parameters)
            gradient = gradient + decay * (parameters - centre)
            diagonal = curvature.diagonal()
            # Between Levenberg's identity and Marquardt's diagonal: a saturated node has no
            # curvature of its own, and would be thrown far away by the latter alone.
            unit = np.sqrt((diagonal + 1e-30) * (diagonal.sum() / len(diagonal) + 1e-30))
            unit += 1e-2 * unit.sum() / len(unit)
            if bounds:  # a parameter that is pressed against its bound stays there
                held = np.where(gradient > 0, parameters <= bounds[0], parameters >= bounds[1])
                unit[held] *= 1e20
            for growth in (2, 4, 8, 16, 32, 64, 128, 256):
                step = solve(curvature, decay + damping * unit, gradient)
                if step is not None:
                    trial = np.clip(parameters - step, *bounds) if bounds else parameters - step
                    trial_loss = model.loss(trial)
                    gain = cost - trial_loss - penalty(trial)
                    if gain > 0:
                        break
                damping *= growth
            else:
                return Trained(parameters, loss, 1e-2, True)
            assert step is not None
            promised = 0.5 * float(step @ (gradient + damping * unit * step))
            agreement = gain / promised if promised > gain else 1.0
            damping = max(damping * max(0.2, 1 - (2 * agreement - 1) ** 3), 1e-12)
            parameters, loss, cost = trial, trial_loss, cost - gain
            if gain < max(tolerance * cost, least_gain):
                return Trained(parameters, loss, damping, True)
    return Trained(parameters, loss, damping)


def solve(matrix: Floats, added_diagonal: Floats | float, right: Floats) -> Floats | None:
    """Solve a symmetric system by Cholesky's method. None if it is not positive definite."""
    system = matrix.copy()
    system.reshape(-1)[:: len(system) + 1] += added_diagonal
    _, solution, failed = dposv(system.T, right, lower=True, overwrite_a=True)
    return None if failed else solution


def quasi_newton(
    model: Smooth,
    parameters: Floats,
    roots: list[Block],
    steps: int,
    decay: Floats,
    centre: Floats,
) -> Trained:
    """Minimise what `levenberg_marquardt` does by L-BFGS, which needs only gradients.

    `roots` are blocks R whose RᵀR is about the inverse of the curvature. The search runs in the
    coordinates that they whiten, where it has little left to learn.
    """
    from scipy.optimize import minimize

    whitening = BlockDiagonal(roots)

    def cost(whitened: Floats) -> tuple[float, Floats]:
        point = parameters + whitening.transposed_times(whitened)
        pull = decay * (point - centre)
        loss, gradient = model.loss_and_gradient(point)
        return loss + 0.5 * float(pull @ (point - centre)), whitening.times(gradient + pull)

    with one_blas_thread:
        options = {"maxiter": steps, "maxfun": 2 * steps}
        found = minimize(cost, 0 * parameters, jac=True, method="L-BFGS-B", options=options)
        reached = parameters + whitening.transposed_times(found.x)
        penalty = 0.5 * float((decay * (reached - centre)) @ (reached - centre))
        return Trained(reached, found.fun - penalty, converged=bool(found.success))


def backpropagation(
    model: Trainable, parameters: Floats, *, epochs: int, rate: float = 0.02
) -> Trained:
    """Descend the full-batch gradient with Adam (Kingma and Ba, 2015); return the best point."""
    best = Trained(parameters, model.loss(parameters))
    mean, square = np.zeros_like(parameters), np.zeros_like(parameters)
    with one_blas_thread:
        for epoch in range(1, epochs + 1):
            gradient = model.gradient(parameters)
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            size = rate * (1 - 0.999**epoch) ** 0.5 / (1 - 0.9**epoch)
            parameters = parameters - size * mean / (np.sqrt(square) + 1e-12)
            loss = model.loss(parameters)
            if loss < best.loss:
                best = Trained(parameters, loss)
    return best
