"""A table model's shares and slopes, as tables with the user's own columns."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats, unknown
from pnn_deap.files.features.kinds import Number
from pnn_deap.table_models.attribution import shares, slopes

if TYPE_CHECKING:
    from pnn_deap.table_models.model import TableModel


def share_table(model: "TableModel", X: Any, output: Any) -> pd.DataFrame:
    """Return each column's share of each prediction, and the baseline."""
    rows = model.scaling.rows(model.inputs(X))
    parts, baseline = shares(model.network, rows, model.features.slices)
    parts = np.dstack([_by_column(model, parts), np.broadcast_to(baseline, parts.shape[:2])])
    names = [f"{n} (input)" if n == "baseline" else n for n in model.features.column_names]
    return _table(model, X, rows, parts, [*names, "baseline"], output)


def slope_table(model: "TableModel", X: Any, output: Any) -> pd.DataFrame:
    """Return each prediction's slope by each column of numbers."""
    rows = model.scaling.rows(model.inputs(X))
    numbers = {c.name: at.start for c, at in model.features.blocks() if isinstance(c, Number)}
    found = slopes(model.network, rows, list(numbers.values()))
    if model.scaling.link == "log":
        found = found * model.scaling.predictions(model.network.forward(rows))[:, :, None]
    return _table(model, X, rows, found, list(numbers), output)


def _by_column(model: "TableModel", by_used: Floats) -> Floats:
    used = {column.name for column in model.features.used}
    is_used = [name in used for name in model.features.column_names]
    by_column = np.zeros((*by_used.shape[:-1], len(is_used)))
    by_column[..., is_used] = by_used
    return by_column


def _table(
    model: "TableModel", X: Any, rows: Floats, values: Floats, names: list[str], output: Any
) -> pd.DataFrame:
    """Turn (rows, outputs, names) into a DataFrame for the chosen output."""
    index = X.index if isinstance(X, pd.DataFrame) else None
    classes = model.scaling.classes
    labels = [str(label) for label in classes or model.scaling.output_labels]
    if output is not None:
        if str(output) not in labels:
            raise unknown("output", output, labels)
        if values.shape[1] < len(labels):  # one logit serves both classes
            values = np.concatenate([-values, values], axis=1)
        return pd.DataFrame(values[:, labels.index(str(output))], index, names)
    if values.shape[1] == 1 or classes:
        likeliest = model.network.forward(rows).argmax(axis=1)
        return pd.DataFrame(values[np.arange(len(rows)), likeliest], index, names)
    columns = pd.MultiIndex.from_product([labels, names])
    return pd.DataFrame(values.reshape(len(rows), -1), index, columns)
