"""The rows that trainers fit, with the loss on them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.losses.base import Loss
from pnn_deap.losses.squared import Squared
from pnn_deap.networks.precision import single
from pnn_deap.networks.softmax import softmax_loss

_WILD_MISS = 5.0  # times the miss that three rows in four stay within
_LEAST_TAME_SHARE = 0.1  # a fit that is exact on most rows must still pay for its size


@dataclass(frozen=True, eq=False)
class Samples:
    """Scaled training data. Arrays are (columns, rows), so that kernels run along the rows.

    A problem scales its loss so that outputs of 0 have a mean loss of about 1 / `loss.degree`,
    as standardised targets have under squared error.
    """

    inputs: Floats
    targets: Floats  # for classes, 0 or 1 for each logit
    weights: Floats  # (rows,): how many observations each row stands for
    loss: Loss = field(default_factory=Squared)
    starts: Integers | None = None  # the first row of each sequence, if rows are time steps
    exact: bool = False  # the problem says that its targets hold no noise

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def classify(self) -> bool:
        return self.loss.link == "logit"

    def take(self, rows: slice | np.ndarray) -> "Samples":
        """Return some of the rows, as independent samples."""
        return replace(
            self,
            inputs=np.ascontiguousarray(self.inputs[:, rows]),
            targets=np.ascontiguousarray(self.targets[:, rows]),
            weights=np.ascontiguousarray(self.weights[rows]),
            starts=None,
        )

    def total_loss(self, outputs: Floats) -> float:
        """Return the weighted sum of the loss of (outputs, rows)."""
        values = self._fitted(outputs).values(outputs, self.targets)
        return float(np.einsum("kn,n->", values, self.weights))

    def row_losses(self, outputs: Floats) -> Floats:
        """Return each row's part of `total_loss`."""
        return self._fitted(outputs).values(outputs, self.targets).sum(axis=0) * self.weights

    def derivatives(self, outputs: Floats) -> tuple[Floats, Floats]:
        """Return the slope of `total_loss` by each output, and a positive curvature."""
        slopes, curvatures = self._fitted(outputs).derivatives(outputs, self.targets)
        return slopes * self.weights, curvatures * self.weights

    def loss_and_slopes(self, outputs: np.ndarray) -> tuple[float, np.ndarray]:
        """Return `total_loss` and its slopes, for a trainer that works in float32."""
        if self.classify and len(outputs) > 1:
            slopes = np.empty_like(outputs)
            return softmax_loss(outputs, self._classes, self.weights, slopes), slopes
        if self.loss.is_squared:
            misses = outputs - self.targets
            slopes = misses * self.weights
            return 0.5 * float(np.vdot(misses, slopes)), single(slopes)
        outputs = outputs.astype(np.float64)
        return self.total_loss(outputs), single(self.derivatives(outputs)[0])

    def dispersion(self, outputs: Floats) -> float:
        """Return what `total_loss` must be divided by to weigh like a negative log likelihood.

        It is the slopes' variance over the mean curvature: under squared error, the noise's
        variance. A prior of variance s² is a weight decay of dispersion / s².
        """
        if not self.loss.has_noise_scale:
            return 1.0
        slopes, curvatures = self._fitted(outputs).derivatives(outputs, self.targets)
        variance = np.einsum("kn,kn,n->", slopes, slopes, self.weights)
        return float(variance / np.einsum("kn,n->", curvatures, self.weights))

    def error(self, outputs: Floats) -> float:
        """Return the problem's error on these rows, in the user's units."""
        return self.loss.error(outputs, self.targets, self.weights)

    def relative_error(self, total_loss: float) -> float:
        """Return the size of the misses, as a share of those of the best constant."""
        mean = total_loss / (float(self.weights.sum()) * len(self.targets))
        return (self.loss.degree * mean) ** (1 / self.loss.degree)

    def tame_share(self, outputs: Floats) -> float:
        """Return the share of the loss that is left when no row costs more than a wild miss.

        Under a robust loss, wild targets add a large cost that no network can lower. A charge
        for size that is in proportion to the error should fall on the rest alone.
        """
        if self.loss.is_squared or not self.loss.has_noise_scale:
            return 1.0
        values = self._fitted(outputs).values(outputs, self.targets)
        wild = _WILD_MISS**self.loss.degree * np.quantile(values, 0.75, axis=1, keepdims=True)
        total, tame = (
            float((each @ self.weights).sum()) for each in (values, values.clip(0, wild))
        )
        return max(tame / total, _LEAST_TAME_SHARE) if total > 0 else 1.0

    def in_error_units(self, relative_error: float) -> float:
        """Convert a `relative_error`, which may hold a penalty, to the units of `error`."""
        power = 1 if self.loss.is_squared else self.loss.degree  # only the RMSE takes a root
        return self._error_unit * relative_error**power

    @cached_property
    def _classes(self) -> Integers:
        return self.targets.argmax(axis=0)

    @cached_property
    def _error_unit(self) -> float:
        if self.loss.is_squared:
            one_miss = np.ones((len(self.targets), 1))
            return self.loss.error(one_miss, 0 * one_miss, np.ones(1))
        zeros = np.zeros(self.targets.shape)
        relative = self.relative_error(self.total_loss(zeros)) ** self.loss.degree
        return self.error(zeros) / relative if relative else 1.0

    def expected(self, outputs: Floats) -> Floats:
        """Return the predictions in the form of the targets; for classes, as probabilities."""
        return self.loss.mean(outputs)

    def _fitted(self, outputs: Floats) -> Loss:
        return self.loss.fitted_to(outputs, self.targets, self.weights)
