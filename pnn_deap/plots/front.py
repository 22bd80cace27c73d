"""Error against size."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pnn_deap.plots.arguments import check_same_rows
from pnn_deap.plots.figures import axes, literal
from pnn_deap.plots.scales import count_ticks, error_scale


def plot_front(
    networks: Sequence[Any],
    errors: Sequence[float],
    ax: Any = None,
    *,
    chosen: Any = None,
    error_name: str = "error",
    label: str = "best of each size",
) -> Any:
    """Draw each network's error over its hidden nodes, and ring the size of the `chosen` one."""
    check_same_rows(networks=networks, errors=errors)
    ax = axes(ax)
    sizes, values = np.array([each.n_hidden for each in networks]), np.array(errors, float)
    (dots,) = ax.plot(sizes, values, "o", label=literal(label))
    if chosen is not None:
        at = sizes == chosen.n_hidden
        ring = {"markersize": 14, "markerfacecolor": "none", "markeredgewidth": 2}
        ax.plot(sizes[at], values[at], "o", color="C3", label="chosen", **ring)
    # A size that the search only passed through says little, so the line leaves it out.
    order = np.argsort(sizes, kind="stable")
    gaining = order[values[order] <= np.fmin.accumulate(values[order])]
    ax.plot(sizes[gaining], values[gaining], color=dots.get_color(), zorder=1)
    error_scale(ax, values)
    count_ticks(ax.xaxis)
    ax.set(xlabel="hidden nodes", ylabel=literal(error_name))
    ax.legend(frameon=False)
    return ax
