"""A table model's prediction intervals, which widen where a row is unlike the training rows."""

from typing import TYPE_CHECKING

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.files.features import Readings
from pnn_deap.files.features.kinds import Number, Text

if TYPE_CHECKING:
    from pnn_deap.table_models.model import TableModel

_SPREADS_IN_A_RANGE = 3.5  # standard deviations, for evenly spread values


def intervals(model: "TableModel", rows: Floats, readings: Readings, level: float) -> Floats:
    """Return (rows, 2) bounds for these inputs, or (rows, outputs, 2) for several outputs."""
    assert model.noise
    outputs = model.network.forward(model.scaling.rows(rows))
    means, beyond = model.scaling.predictions(outputs), _beyond(model, rows, readings)
    codes = [readings[place] for place in model.features.learned] if readings else []
    widening = np.hypot(1.0, beyond.max(axis=1) / _SPREADS_IN_A_RANGE)
    bounds = np.empty((*outputs.shape, 2))
    for k, noise in enumerate(model.noise):
        # Past the data, a column's trend is trusted no more than its absence.
        doubt = np.hypot.reduce(beyond * noise.reach, axis=1)
        doubt *= means[:, k] if model.scaling.link == "log" else 1.0
        size = np.hypot(widening * noise.size(rows, codes, outputs[:, k]), doubt)
        bounds[:, k] = means[:, k, None] + np.outer(size, noise.bounds(level))
    if model.scaling.link == "log":
        bounds = np.maximum(bounds, 0.0)
    return bounds[:, 0] if model.scaling.n_outputs == 1 else bounds


def _beyond(model: "TableModel", rows: Floats, readings: Readings) -> Floats:
    """Return how far each used column lies past the training rows, in standard deviations."""
    low, high = model.scaling.input_range
    excess = np.maximum(np.maximum(low - rows, rows - high), 0.0) / model.scaling.input_scale
    beyond = excess[:, [at.start for at in model.features.slices]]
    beyond[:, [isinstance(column, Text) for column in model.features.used]] = 0.0
    for place, (column, values) in enumerate(zip(model.features.used, readings)):
        # A cell that was guessed to be average is about one deviation from that.
        if isinstance(column, Text):
            beyond[values < 0, place] = 1.0
        elif not (isinstance(column, Number) and column.flag_missing):
            beyond[np.isnan(values), place] = 1.0
    return beyond
