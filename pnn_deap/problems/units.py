"""The scalings that suit rows of data: one for training, and the paper's."""

import math
from typing import Any

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.networks.scaling import Scaling
from pnn_deap.problems.ranges import InputUnits, centre_and_scale, input_units

# Under the log link, a line beyond the data is an exponential. It stops this many ranges out.
_LOG_LINK_REACH = 1.0
_PAPERS_HEIGHTS = 0.25, 2.0  # targets that peak between these suit the paper's weights as they are


def standard_scaling(
    X: Floats, Y: Floats, weights: Floats, link: str, meaning: dict[str, Any]
) -> Scaling:
    """Standardise the inputs, and the targets on the scale of the link."""
    inputs = _under_log_link(X, Y, weights) if link == "log" else input_units(X, Y, weights)
    offset, scale = _output_units(Y, weights, link)
    return Scaling(**inputs._asdict(), output_offset=offset, output_scale=scale, **meaning)


def paper_scaling(
    X: Floats, Y: Floats, weights: Floats, link: str, meaning: dict[str, Any]
) -> Scaling:
    """Let the inputs span -1 to 1. Targets keep their zero, and peak near 1."""
    low, high = np.array([(column.min(), column.max()) for column in X.T]).T
    if link == "log":
        offset, scale = _output_units(Y, weights, link)
    else:
        peak, (lowest, highest) = np.abs(Y).max(axis=0), _PAPERS_HEIGHTS
        suits = (peak == 0) | ((peak > lowest) & (peak < highest))
        offset, scale = np.zeros(len(peak)), np.where(suits, 1.0, peak)
    return Scaling(
        input_range=np.array([low, high]),
        input_offset=low / 2 + high / 2,
        input_scale=np.where(high > low, high / 2 - low / 2, np.maximum(1.0, abs(low))),
        output_offset=offset,
        output_scale=scale,
        **meaning,
    )


def _under_log_link(X: Floats, Y: Floats, weights: Floats) -> InputUnits:
    inputs = input_units(X, np.arcsinh(Y / Y.mean(axis=0)), weights)  # a logarithm that takes 0
    reach = _LOG_LINK_REACH * np.ptp(inputs.input_range, axis=0)
    limits = inputs.input_range + np.array([-reach, reach])
    if inputs.input_limits is not None:
        limits = np.clip(limits, *inputs.input_limits)
    return inputs._replace(input_limits=limits)


def _output_units(Y: Floats, weights: Floats, link: str) -> Floats:
    """Return a row of offsets and a row of scales."""
    return np.array([_units_of(y, weights, link) for y in Y.T]).T.copy()


def _units_of(y: Floats, weights: Floats, link: str) -> tuple[float, float]:
    if link == "logit":
        return 0.0, 1.0
    mean, deviation = centre_and_scale(y, weights)
    if link == "log":  # as for a log-normal variable with these moments
        return math.log(mean), math.sqrt(math.log1p((deviation / mean) ** 2)) or 1.0
    return mean, deviation
