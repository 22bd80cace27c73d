"""What the plots need of a fitted model: an estimator, a table model or a bare network."""

from typing import Any

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats
from pnn_deap.errors import InputError
from pnn_deap.files.features import Features
from pnn_deap.files.features.kinds import Number
from pnn_deap.networks.base import Network
from pnn_deap.plots.arguments import check_same_rows
from pnn_deap.table_models.model import TableModel

_MOST_ROWS = 1500  # more dots would only darken a panel


def table_model(model: Any) -> TableModel:
    """Return the `TableModel` that a fitted model is, holds or amounts to."""
    model = getattr(model, "model_", model)
    if isinstance(model, Network):
        columns: Any = [Number(name, 0.0, False, None, "") for name in model.scaling.input_labels]
        return TableModel(Features(model.scaling.output_labels[0], columns, True), model)
    if not isinstance(model, TableModel):
        raise InputError(f"{type(model).__name__} is not a fitted model; fit or load one first")
    return model


def some_rows(X: Any, y: Any = None) -> tuple[Any, Any]:
    """Return a fixed sample of the rows."""
    if y is not None:
        check_same_rows(X=X, y=y)
    rows = np.random.default_rng(0).permutation(len(X))[:_MOST_ROWS]
    X = X.iloc[rows] if isinstance(X, pd.DataFrame) else np.asarray(X)[rows]
    return X, None if y is None else np.asarray(y)[rows]


def importances(model: TableModel, X: Any = None) -> dict[str, float]:
    """Return each used column's part in how predictions vary over the rows, greatest first.

    The rows are those of training or, for a model that does not store importances, those of X.
    """
    shares = model.importances
    if shares is None:
        if X is None:
            raise InputError("this model stores no importances; pass rows as X")
        parts = model.explain(some_rows(X)[0], output=(outputs(model)[-1])).iloc[:, :-1]
        sizes = (parts - parts.mean()).abs().mean()
        shares = (sizes / (sizes.sum() or 1.0)).tolist()
    by_name = dict(zip(model.features.column_names, shares))
    used = sorted((column.name for column in model.features.used), key=lambda name: -by_name[name])
    return {name: by_name[name] for name in used}


def outputs(model: TableModel) -> list[str]:
    """Return the names of what `responses` gives. Of two classes, that is the second."""
    scaling = model.scaling
    classes = [str(label) for label in scaling.classes or ()]
    return classes[-scaling.n_outputs :] or list(scaling.output_labels)


def responses(model: TableModel, inputs: Floats) -> Floats:
    """Return (rows, outputs) predictions or probabilities, from the network's own inputs."""
    network = model.network
    predict = network.predict_proba if model.scaling.classes else network.predict
    return predict(inputs).reshape(len(inputs), -1)[:, -model.scaling.n_outputs :]


def response_name(model: TableModel) -> str:
    """Return the label of an axis of `responses`."""
    names = outputs(model)
    if model.scaling.classes:
        return f"probability of {names[0][:24]}" if len(names) == 1 else "probability"
    return names[0][:40] if len(names) == 1 else "prediction"
