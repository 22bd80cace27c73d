"""The map between the user's units, names and labels and the numbers inside a network."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pnn_deap.checks import Floats, expect_shape, finite_array
from pnn_deap.errors import InputError
from pnn_deap.limits import MAX_INPUTS, MAX_OUTPUTS
from pnn_deap.losses.links import inverse_link

Label = bool | int | float | str


@dataclass(frozen=True, eq=False, kw_only=True)
class Scaling:
    """The map between the user's units, names and labels and the numbers inside a network.

    An input x is clipped to `input_limits`, and enters as (x - input_offset) / input_scale.
    An output y leaves as y * output_scale + output_offset.

    With `classes` the outputs are logits: one for two classes, else one for each class.
    With the `link` "log" they are logarithms of the predictions.
    """

    input_offset: Floats
    input_scale: Floats
    output_offset: Floats
    output_scale: Floats
    input_range: Floats  # (2, inputs): the lowest and highest ordinary values seen in training
    # (2, inputs), or None: values beyond these count as these. An open side is infinite.
    input_limits: Any = None
    input_names: tuple[str, ...] | None = None
    output_names: tuple[str, ...] | None = None
    classes: tuple[Label, ...] | None = None
    flat_output: bool = True  # a single output is returned as (rows,), not (rows, 1)
    link: Literal["identity", "log"] = "identity"
    output_limits: Any = None  # like input_limits, for predictions: a controller's legal actions

    def __post_init__(self) -> None:
        for name in ("input_limits", "output_limits"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _checked_limits(name, getattr(self, name)))
        inputs, outputs = self.input_offset.size, self.output_offset.size
        if not (1 <= inputs <= MAX_INPUTS and 1 <= outputs <= MAX_OUTPUTS):
            raise InputError(
                f"{inputs:,} inputs and {outputs:,} outputs; "
                f"a network has 1 to {MAX_INPUTS:,} inputs and 1 to {MAX_OUTPUTS:,} outputs"
            )
        for name, shape in {
            "input_offset": (inputs,),
            "input_scale": (inputs,),
            "output_offset": (outputs,),
            "output_scale": (outputs,),
            "input_range": (2, inputs),
            "input_limits": (2, inputs),
            "output_limits": (2, outputs),
            "input_names": (inputs,),
            "output_names": (outputs,),
        }.items():
            if getattr(self, name) is not None:
                expect_shape(name, np.asarray(getattr(self, name)), shape)
        if (self.input_scale <= 0).any() or (self.output_scale <= 0).any():
            raise InputError("scales must be positive")
        if self.classes is not None and len(self.classes) != max(outputs, 2):
            raise InputError(f"{len(self.classes)} classes do not fit {outputs} outputs")

    @classmethod
    def identity(cls, n_inputs: int, n_outputs: int = 1, **fields: Any) -> "Scaling":
        """Return a scaling that changes nothing, for inputs of about -1 to 1."""
        neutral: dict[str, Any] = {
            "input_offset": np.zeros(n_inputs),
            "input_scale": np.ones(n_inputs),
            "output_offset": np.zeros(n_outputs),
            "output_scale": np.ones(n_outputs),
            "input_range": np.outer([-1.0, 1.0], np.ones(n_inputs)),
        }
        return cls(**neutral | fields)

    @property
    def n_inputs(self) -> int:
        return len(self.input_offset)

    @property
    def n_outputs(self) -> int:
        return len(self.output_offset)

    @property
    def input_labels(self) -> tuple[str, ...]:
        return self.input_names or tuple(f"x{i + 1}" for i in range(self.n_inputs))

    @property
    def output_labels(self) -> tuple[str, ...]:
        if self.classes:
            return tuple(f"logit of {label}" for label in self.classes[-self.n_outputs :])
        numbered = tuple(f"y{k + 1}" for k in range(self.n_outputs))
        return self.output_names or (numbered if self.n_outputs > 1 else ("y",))

    @property
    def link_labels(self) -> tuple[str, ...]:
        """The names of the outputs as `Network.forward` gives them."""
        if self.link == "log":
            return tuple(f"log({label})" for label in self.output_labels)
        return self.output_labels

    def predictions(self, outputs: Floats) -> Floats:
        """Undo the link on what `Network.forward` gives, and apply the limits. Logits stay."""
        values, limits = inverse_link(self.link, outputs), self.output_limits
        return values if limits is None else np.minimum(np.maximum(values, limits[0]), limits[1])

    def rows(self, X: Any) -> Floats:
        """Return X as a checked (rows, inputs) array. A DataFrame's columns are found by name."""
        if self.input_names and hasattr(X, "columns") and isinstance(X.columns[0], str):
            missing = [name for name in self.input_names if name not in X.columns]
            if missing:
                raise InputError(f"X lacks the column {missing[0]!r}, which the network needs")
            if tuple(X.columns) != self.input_names:
                X = X[list(self.input_names)]
        rows = finite_array("X", X)
        if rows.ndim == 1:
            rows = rows[:, None] if self.n_inputs == 1 else rows[None]
        if rows.ndim != 2 or rows.shape[1] != self.n_inputs:
            raise InputError(f"X has shape {np.shape(X)}; pass rows of {self.n_inputs} inputs")
        return rows

    def scale_inputs(self, rows: Floats) -> Floats:
        if self.input_limits is not None:
            rows = np.clip(rows, *self.input_limits)
        scaled = rows - self.input_offset
        scaled /= self.input_scale
        return scaled


def _checked_limits(name: str, limits: Any) -> Floats:
    """JSON has no infinity, so an open side comes back from a file as None."""
    try:
        low, high = np.array(limits, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be two rows of numbers") from None
    return np.array([np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)])
