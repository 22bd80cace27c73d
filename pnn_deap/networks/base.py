"""What every network offers its user."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.errors import InputError
from pnn_deap.losses.links import probabilities
from pnn_deap.networks.scaling import Scaling


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Network(ABC):
    """A fitted model. Its dataclass fields are exactly what `save` stores.

    `kind` names its class in a saved file, and `scaling` maps the user's units to its own.
    """

    kind: ClassVar[str]
    scaling: Scaling

    @property
    @abstractmethod
    def n_hidden(self) -> int:
        """The number of hidden nodes."""

    @property
    @abstractmethod
    def n_parameters(self) -> int:
        """Every fitted number but the scaling."""

    @abstractmethod
    def forward(self, rows: Floats) -> Floats:
        """Map checked (rows, inputs) to (rows, outputs): values, their logarithms, or logits."""

    @abstractmethod
    def describe(self) -> str:
        """Return the network in words, in the user's units."""

    def predict(self, X: Any) -> np.ndarray:
        """Return a value, a row of values or a class label for each row of X."""
        outputs = self.scaling.predictions(self.forward(self.scaling.rows(X)))
        single = outputs.shape[1] == 1
        if self.scaling.classes is None:
            return outputs[:, 0] if single and self.scaling.flat_output else outputs
        winners = (outputs[:, 0] > 0).astype(np.intp) if single else outputs.argmax(axis=1)
        return np.asarray(self.scaling.classes)[winners]

    def predict_proba(self, X: Any) -> Floats:
        """Return (rows, classes) probabilities, in the order of `scaling.classes`."""
        if self.scaling.classes is None:
            raise InputError("this network predicts numbers, not classes; use predict")
        return probabilities(self.forward(self.scaling.rows(X)))

    def step(self, observation: Any) -> Floats:
        """Return the (outputs,) for one time step. A network with feedback keeps its state."""
        row = self.scaling.rows(np.reshape(observation, (1, -1)))
        return self.scaling.predictions(self.forward(row)[0])

    def reset(self) -> None:  # noqa: B027  (a network without feedback has nothing to forget)
        """Forget the state that `step` has built up."""

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {self.scaling.n_inputs} inputs, {self.n_hidden} hidden "
            f"nodes, {self.scaling.n_outputs} outputs, {self.n_parameters} parameters>"
        )
