"""The trade between two objectives."""

from typing import Any

import numpy as np

from pnn_deap.errors import InputError
from pnn_deap.plots.figures import axes, literal
from pnn_deap.plots.scales import count_ticks, error_scale
from pnn_deap.running.result import Result, objective_names


def plot_pareto(result: Any, ax: Any = None) -> Any:
    """Draw the first objective of each member of `result.pareto` over its second."""
    if not isinstance(result, Result) or len(result.individual.fitness.values) < 2:
        raise InputError(
            "plot_pareto draws what evolve returns for two or more objectives; give make_toolbox "
            "objectives=('error', 'nodes'), or draw error against size with plot_front"
        )
    ax = axes(ax)
    names = objective_names(result)
    values = np.array(sorted(each.fitness.values[1::-1] for each in result.pareto))
    # With more objectives the members do not form a staircase in these two.
    steps = "-" if len(names) == 2 else ""
    ax.plot(*values.T, f"o{steps}", drawstyle="steps-post")
    if names[0] == "error":
        error_scale(ax, values[:, 1])
    for name, axis in zip(names, (ax.yaxis, ax.xaxis)):
        if name in ("nodes", "parameters"):
            count_ticks(axis)
        axis.set_label_text(literal(result.problem.error_name if name == "error" else name))
    return ax
