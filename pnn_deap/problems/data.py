"""Problems given as rows of data."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from pnn_deap.checks import Floats, Integers, finite_matrix, whole_number
from pnn_deap.errors import InputError
from pnn_deap.limits import MAX_INPUTS, MAX_OUTPUTS
from pnn_deap.losses.links import LARGEST_LOG
from pnn_deap.losses.log_loss import LogLoss
from pnn_deap.losses.lookup import make_loss
from pnn_deap.losses.standardised import Standardised
from pnn_deap.networks.base import Network
from pnn_deap.networks.samples import Samples
from pnn_deap.networks.scaling import Scaling
from pnn_deap.problems import units
from pnn_deap.problems.base import Problem
from pnn_deap.problems.distinct import distinct_rows, row_blocks
from pnn_deap.problems.weights import as_observations, levelled, relative_weights


class DataProblem(Problem):
    """A problem given as rows: `X` is (rows, inputs), and `Y` is (rows, outputs).

    The rows' `weights` are relative, and rows of weight zero are left out. `loss` is the `Loss`
    that training follows. `exact` says that the targets hold no noise, as in a truth table.
    An array of floats is not copied, so leave it unchanged while the problem is in use.
    """

    classify = False
    starts: Integers | None = None

    def __init__(
        self,
        X: Any,
        Y: Floats,
        *,
        loss: Any = "squared",
        exact: bool = False,
        sample_weight: Any,
        input_names: Any,
        **meaning: Any,
    ) -> None:
        if not isinstance(exact, bool | np.bool_):
            raise InputError(f"exact is {exact!r}; pass True or False")
        loss = make_loss(loss)
        self.loss, self.error_name, self.exact = loss, loss.error_name, bool(exact)
        names = _names(X) if input_names is None else tuple(map(str, input_names))
        self._meaning = {"input_names": names, **meaning}
        self.X, self.Y = finite_matrix("X", X), Y
        if len(self.X) != len(Y):
            raise InputError(f"X has {len(self.X)} rows and y has {len(Y)}; they must match")
        self.n_inputs = whole_number("the number of inputs", self.X.shape[1], 1, MAX_INPUTS)
        if names is not None and len(names) != self.n_inputs:
            raise InputError(f"input_names has {len(names)} names for {self.n_inputs} inputs")
        self.n_outputs = whole_number("the number of outputs", Y.shape[1], 1, MAX_OUTPUTS)
        self.weights = relative_weights(sample_weight, len(Y))
        if not self.weights.all():
            kept = self.weights > 0
            self.X, self.Y, self.weights = self.X[kept], Y[kept], self.weights[kept]
        loss.check(self.Y.T)
        if loss.link == "log":
            if not (self.Y.mean(axis=0) > 0).all():
                raise InputError(f"the {self.error_name} needs a target whose mean is above 0")
            self._meaning["link"] = "log"

    def error_of(self, outputs: Floats) -> float:
        """Return the error of (rows, outputs) on the scale of the link."""
        return self.loss.error(outputs.T, self.Y.T, self.weights)

    def check_searchable(self) -> None:
        for name in ("error", "error_of"):
            if getattr(getattr(self, name), "__func__", None) is not getattr(DataProblem, name):
                raise InputError(
                    f"{type(self).__name__} overrides `{name}`, which training cannot follow. "
                    "Pass loss= a subclass of pnn_deap.Loss, or wrap a function of the whole "
                    "network in an Objective"
                )

    def outputs(self, network: Network) -> Floats:
        """Return the network's (rows, outputs) on the scale of this problem's link.

        Under the log link, a prediction of 0 or less counts as a vanishingly small one.
        """
        outputs, own = self._forward(network), self._foreign_scaling(network)
        if own is None:
            return outputs
        predictions = own.predictions(outputs)
        if self.loss.link == "log":
            return np.log(np.maximum(predictions, math.exp(-LARGEST_LOG)))
        return predictions

    def error(self, network: Network) -> float:
        return self.error_of(self.outputs(network))

    def residuals(self, network: Network) -> Floats:
        """Return target - prediction as (rows, outputs); for classes, in probabilities."""
        if own := self._foreign_scaling(network):
            return self.Y - own.predictions(self._forward(network))
        return self.Y - self.loss.mean(self.outputs(network).T).T

    def _forward(self, network: Network) -> Floats:
        return network.forward(self.X)

    def _foreign_scaling(self, network: Network) -> Scaling | None:
        """Return the network's scaling if its outputs are not what this problem's loss takes."""
        own: Scaling | None = getattr(network, "scaling", None)  # a rival's model has none
        if own is None:
            return None
        classes = self._meaning.get("classes")
        gives_logits = classes and not own.classes and own.link == "identity"  # if built by hand
        if own.n_outputs != self.n_outputs or not (own.classes == classes or gives_logits):
            raise InputError(
                f"the network predicts {_targets_in_words(own.classes, own.n_outputs)}, "
                f"but the problem has {_targets_in_words(classes, self.n_outputs)}"
            )
        is_alike = classes or (own.link == self.loss.link and own.output_limits is None)
        return None if is_alike else own

    @cached_property
    def scaling(self) -> Scaling:
        weights = levelled(self.weights)
        return units.standard_scaling(self.X, self.Y, weights, self.loss.link, self._meaning)

    @cached_property
    def paper_scaling(self) -> Scaling:
        weights = levelled(self.weights)
        return units.paper_scaling(self.X, self.Y, weights, self.loss.link, self._meaning)

    def scaled(self, scaling: Scaling) -> Samples:
        """Return the rows in their given order, as a network with this scaling sees them."""
        inputs = np.empty(self.X.shape[::-1])
        for block in row_blocks(*self.X.shape):
            inputs[:, block] = scaling.scale_inputs(self.X[block]).T
        return replace(self._without_inputs(scaling), inputs=inputs)

    @cached_property
    def samples(self) -> Samples:
        """What trainers fit, under `scaling`: distinct rows in a shuffled order, or sequences."""
        if self.starts is None:
            return self._distinct(None)
        return replace(self.scaled(self.scaling), weights=as_observations(self.weights))

    def first_samples(self, most: int) -> Samples:
        """Return the first of `samples`, without building the rest. Sequences stay whole."""
        if len(self.X) <= most or self.starts is not None:
            return self.samples
        if most not in self._first_samples:
            self._first_samples[most] = self._distinct(most)
        return self._first_samples[most]

    @cached_property
    def _first_samples(self) -> dict[int, Samples]:
        return {}

    def _distinct(self, most: int | None) -> Samples:
        rest = replace(self._without_inputs(self.scaling), weights=as_observations(self.weights))
        return distinct_rows(self.X, self.scaling, rest, most)

    def _without_inputs(self, scaling: Scaling) -> Samples:
        loss = Standardised(
            self.loss, scaling.output_offset[:, None], scaling.output_scale[:, None]
        )
        targets = np.ascontiguousarray(loss.scale_targets(self.Y.T))
        return Samples(
            np.empty((0, len(self.X))),
            targets,
            self.weights,
            loss.relative_to_constant(targets, levelled(self.weights)),
            self.starts,
            self.exact,
        )

    def __getstate__(self) -> dict[str, Any]:
        rebuilt = "samples", "_first_samples"
        return {key: value for key, value in vars(self).items() if key not in rebuilt}


class Regression(DataProblem):
    """Predict y, of shape (rows,) or (rows, outputs), from X.

    `loss` is "squared" (the error is then the RMSE), "absolute", "huber", "poisson", "gamma",
    `use("quantile", q=0.9)` or a plugin. Weights are relative. `exact` says that y holds no noise.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        loss: Any = "squared",
        sample_weight: Any = None,
        input_names: Any = None,
        exact: bool = False,
    ) -> None:
        loss = make_loss(loss)
        if loss.link not in ("identity", "log"):
            raise InputError(
                f"the {loss.error_name} has the link {loss.link!r}, and Regression takes "
                "'identity' or 'log'; for labels, use Classification"
            )
        super().__init__(
            X,
            finite_matrix("y", y),
            loss=loss,
            exact=exact,
            sample_weight=sample_weight,
            input_names=input_names,
            output_names=_names(y),
            flat_output=np.ndim(y) == 1,
        )


class Classification(DataProblem):
    """Predict one of two or more labels from X. The error is the log loss.

    `classes` holds the distinct labels, in the order of `predict_proba`'s columns.
    Weights are relative. `exact` says that no label is left to chance, as in a truth table.
    """

    classify = True

    def __init__(
        self,
        X: Any,
        labels: Any,
        *,
        sample_weight: Any = None,
        input_names: Any = None,
        exact: bool = False,
    ) -> None:
        self.classes, codes = _classes(labels)
        one_hot = codes[:, None] == np.arange(len(self.classes))
        Y = (one_hot[:, 1:] if len(self.classes) == 2 else one_hot).astype(np.float64)
        super().__init__(
            X,
            Y,
            loss=LogLoss(),
            exact=exact,
            sample_weight=sample_weight,
            input_names=input_names,
            classes=self.classes,
        )
        self.codes = (self.Y[:, 0] if self.n_outputs == 1 else self.Y.argmax(axis=1)).astype(int)


class Sequences(Regression):
    """Lists of arrays, one row a time step. Each sequence starts from a zero state."""

    feedback = True

    def __init__(
        self,
        inputs: Iterable[Any],
        targets: Iterable[Any],
        *,
        loss: Any = "squared",
        exact: bool = False,
    ) -> None:
        inputs, targets = list(inputs), list(targets)
        if not inputs or len(inputs) != len(targets):
            raise InputError(
                f"got {len(inputs)} input sequences and {len(targets)} target sequences; "
                "pass two lists of the same length, with at least one array in each"
            )
        xs = [finite_matrix(f"input sequence {i}", x) for i, x in enumerate(inputs)]
        ys = [finite_matrix(f"target sequence {i}", y) for i, y in enumerate(targets)]
        for i, (x, y) in enumerate(zip(xs, ys)):
            if len(x) != len(y) or x.shape[1] != xs[0].shape[1] or y.shape[1] != ys[0].shape[1]:
                raise InputError(
                    f"sequence {i} has inputs {x.shape} and targets {y.shape}; each needs equally "
                    f"many rows, with {xs[0].shape[1]} inputs and {ys[0].shape[1]} targets"
                )
        Y = np.vstack(ys)
        super().__init__(
            np.vstack(xs), Y[:, 0] if np.ndim(targets[0]) == 1 else Y, loss=loss, exact=exact
        )
        self._meaning |= {"input_names": _names(inputs[0]), "output_names": _names(targets[0])}
        self._bounds = np.cumsum([0, *map(len, xs)], dtype=np.int64)
        self.starts = self._bounds[:-1]

    def _forward(self, network: Network) -> Floats:
        return np.vstack([network.forward(self.X[a:b]) for a, b in pairwise(self._bounds)])


def _targets_in_words(classes: tuple[Any, ...] | None, n_outputs: int) -> str:
    if classes:
        return f"the classes {classes}"
    return "one number" if n_outputs == 1 else f"{n_outputs} numbers"


def _names(table: Any) -> tuple[str, ...] | None:
    names = tuple(table.columns) if hasattr(table, "columns") else (getattr(table, "name", None),)
    usable = all(isinstance(name, str) for name in names) and len(set(names)) == len(names)
    return tuple(map(str, names)) if usable else None


def _classes(labels: Any) -> tuple[tuple[Any, ...], Integers]:
    labels = np.asarray(labels)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or labels.size == 0:
        raise InputError(f"labels has shape {labels.shape}; pass one label for each row")
    try:
        unique, codes = np.unique(labels, return_inverse=True)
    except TypeError:
        raise InputError("labels are of mixed types, or some are missing") from None
    classes = tuple(c.item() if isinstance(c, np.generic) else c for c in unique)
    for label in classes:
        if not (
            isinstance(label, int | str) or (isinstance(label, float) and math.isfinite(label))
        ):
            raise InputError(f"labels holds {label!r}; a label is a finite number or a string")
    if len(classes) == 1:
        raise InputError(f"labels holds only one class, {classes[0]!r}; at least two are needed")
    if len(classes) > MAX_OUTPUTS:
        raise InputError(f"{len(classes):,} classes is over the limit of {MAX_OUTPUTS:,}")
    return classes, codes
