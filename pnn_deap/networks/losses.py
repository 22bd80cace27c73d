"""The rows that trainers fit, and the loss on them: squared error, or log loss for classes."""

from dataclasses import dataclass, replace

import numpy as np

from pnn_deap.checks import Floats, Integers


def probabilities(logits: Floats) -> Floats:
    """Map (rows, outputs) logits to (rows, classes). A single logit is the second class's."""
    return np.exp(log_probabilities(logits))


def log_probabilities(logits: Floats) -> Floats:
    if logits.shape[1] == 1:
        return -np.logaddexp(0.0, logits * [1.0, -1.0])
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Samples:
    """Scaled training data. Arrays are (columns, rows), so that kernels run along the rows."""

    inputs: Floats
    targets: Floats  # for classes, 0 or 1 for each logit
    weights: Floats  # (rows,): how many observations each row stands for
    classify: bool
    starts: Integers | None = None  # the first row of each sequence, if rows are time steps

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: slice | np.ndarray) -> "Samples":
        """Return some of the rows, as independent samples."""
        return replace(
            self,
            inputs=np.ascontiguousarray(self.inputs[:, rows]),
            targets=np.ascontiguousarray(self.targets[:, rows]),
            weights=np.ascontiguousarray(self.weights[rows]),
            starts=None,
        )

    def loss(self, outputs: Floats) -> float:
        """Return the weighted sum of ½(output - target)², or of the log loss."""
        if not self.classify:
            errors = outputs - self.targets
            return 0.5 * float(np.einsum("kn,kn,n->", errors, errors, self.weights))
        if len(outputs) == 1:
            losses = np.logaddexp(0.0, outputs[0] * (1 - 2 * self.targets[0]))
        else:
            losses = -(log_probabilities(outputs.T).T * self.targets).sum(axis=0)
        return float(np.einsum("n,n->", losses, self.weights))

    def expected(self, outputs: Floats) -> Floats:
        """Return the outputs in the form of the targets: as they are, or as probabilities.

        For both losses, the derivative by an output is weight * (expected - target).
        """
        if not self.classify:
            return outputs
        return np.ascontiguousarray(probabilities(outputs.T).T[-len(outputs) :])
