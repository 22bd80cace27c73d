"""The learning curve: error and size over the generations."""

from typing import Any

import numpy as np

from pnn_deap.errors import InputError
from pnn_deap.plots.figures import axes, literal
from pnn_deap.plots.scales import count_ticks, error_scale


def plot_learning_curve(result: Any, ax: Any = None) -> Any:
    """Draw the error of the best network so far and, on a second axis, the hidden nodes.

    `result` is what `evolve` returns, or a fitted estimator.
    """
    if hasattr(result, "logbook_"):
        logbook, name, target = result.logbook_, "error", None
    elif hasattr(result, "logbook"):
        logbook, name = result.logbook, literal(result.problem.error_name)
        target = result.settings.get("target")
    else:
        raise InputError(
            f"this {type(result).__name__} has no log; pass what evolve returns, or an estimator "
            "that was just fitted"
        )
    ax = axes(ax)
    generation, error, best_size, mean_size = np.array(
        logbook.select("gen", "error", "n_hidden", "nodes"), float
    )
    style = {"marker": "." if len(generation) <= 50 else None}
    lines = ax.plot(generation, error, color="C0", linewidth=2, label=name, **style)
    if target:
        lines.append(ax.axhline(target, color="C0", linestyle=":", label="target"))
    error_scale(ax, error)
    ax.set_xlabel("generation")
    ax.set_ylabel(f"{name} of the best network", color="C0")
    sizes = ax.twinx()
    lines += sizes.plot(generation, best_size, color="C1", label="nodes of the best", **style)
    lines += sizes.plot(generation, mean_size, color="C1", alpha=0.35, label="mean nodes", **style)
    most = max(best_size.max(), mean_size.max(), 1)
    sizes.set_ylim(-0.05 * most, 1.25 * most)  # a line at 0 must not lie on the frame
    sizes.set_ylabel("hidden nodes", color="C1")
    ax.set_zorder(1)  # the error lies on top
    ax.patch.set_visible(False)
    count_ticks(ax.xaxis)
    count_ticks(sizes.yaxis)
    ax.legend(handles=lines, loc="upper right", ncols=4, frameon=False, fontsize="small")
    return ax
