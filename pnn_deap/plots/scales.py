"""Axis scales that several figures share."""

from typing import Any

import numpy as np

from pnn_deap.checks import Floats


def error_scale(ax: Any, errors: Floats) -> None:
    """Make the y axis logarithmic where the errors are positive and span a wide range."""
    from matplotlib.ticker import LogLocator, NullLocator

    finite = errors[np.isfinite(errors)]
    if finite.size and 0 < 10 * finite.min() < finite.max():
        ax.set_yscale("log")
        wide = finite.max() > 1000 * finite.min()
        ax.yaxis.set_major_locator(LogLocator(subs=(1,) if wide else (1, 2, 5)))
        ax.yaxis.set_minor_locator(NullLocator())
        ax.yaxis.set_major_formatter("{x:g}")  # plain text spares loading the maths parser
    ax.margins(y=0.12)


def count_ticks(axis: Any) -> None:
    """Put ticks on whole numbers only."""
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
