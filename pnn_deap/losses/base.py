"""What a loss offers the trainers. It knows nothing of networks."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.losses.links import inverse_link


class Loss(ABC):
    """The cost of an output, given its target. Subclasses give `values` and `derivatives`.

    Arrays are (outputs, rows). Targets are in the user's units, and so are outputs, on the scale
    of the `link`: under "log", an output is the logarithm of the prediction.

    With `has_noise_scale`, the size of the noise is estimated from the fit, so a constant factor
    in the loss changes nothing. Without it, the loss must be a negative log likelihood.
    `degree` is the power of a small miss that the loss grows with: 2 for squares, 1 for distances.
    `error_name` is what logs and reports call the error.
    """

    link: Literal["identity", "log", "logit"] = "identity"
    error_name: str = "loss"
    has_noise_scale: bool = True
    degree: int = 2

    @property
    def is_squared(self) -> bool:
        """Whether this is plain squared error, for which trainers have shortcuts."""
        return False

    @abstractmethod
    def values(self, outputs: Floats, targets: Floats) -> Floats:
        """Return the loss of each output: 0 for a perfect one, and never negative."""

    @abstractmethod
    def derivatives(self, outputs: Floats, targets: Floats) -> tuple[Floats, Floats]:
        """Return the slope of `values` by each output, and a positive curvature.

        Where the second derivative is 0, negative or undefined, give a stand-in such as
        slope / (output - target). It sets the length of training steps, not where they end.
        """

    def mean(self, outputs: Floats) -> Floats:
        """Return the predictions that the outputs stand for."""
        return inverse_link(self.link, outputs)

    def error(self, outputs: Floats, targets: Floats, weights: Floats) -> float:
        """Return the number that logs and reports call `error_name`. `weights` is (rows,)."""
        values = self.fitted_to(outputs, targets, weights).values(outputs, targets)
        return float(np.einsum("kn,n->", values, weights / weights.sum())) / len(values)

    def fitted_to(self, outputs: Floats, targets: Floats, weights: Floats) -> "Loss":
        """Return the loss to use on these rows. Override it to fit a width to their misses."""
        return self

    def check(self, targets: Floats) -> None:  # noqa: B027  (most losses take any target)
        """Raise an `InputError` if the loss is not defined for these targets."""

    def __repr__(self) -> str:
        settings = (f"{name}={value!r}" for name, value in vars(self).items() if name[0] != "_")
        return f"{type(self).__name__}({', '.join(settings)})"
