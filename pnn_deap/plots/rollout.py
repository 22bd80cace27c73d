"""An episode of control: what the controller saw, and what it did."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pnn_deap.errors import InputError
from pnn_deap.plots.figures import literal
from pnn_deap.problems.control.base import Control, Controller

MOST_OBSERVATIONS = 8  # panels; more would be too low to read


def rollout_panels(problem: Control) -> int:
    """Return how many axes `plot_rollout` draws on."""
    return min(problem.n_inputs, MOST_OBSERVATIONS) + 1


def plot_rollout(problem: Control, controller: Controller, ax: Sequence[Any] | None = None) -> Any:
    """Draw an episode on a column of axes: one for each observation, then one for the actions."""
    if not isinstance(problem, Control):
        raise InputError(f"plot_rollout draws a control problem, not a {type(problem).__name__}")
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(rollout_panels(problem), sharex=True, layout="constrained")[1]
    rollout, scaling = problem.rollout(controller), problem.scaling
    *above, bottom = ax
    for panel, values, name in zip(above, rollout.observations.T, scaling.input_labels):
        panel.plot(values, linewidth=1.2)
        panel.set_ylabel(literal(name), rotation=0, ha="right", va="center")
        panel.grid(alpha=0.3)
    names = ["action"] if scaling.classes else scaling.output_labels
    for k, (values, name) in enumerate(zip(rollout.actions.T, names)):
        steps = np.arange(len(values))
        bottom.step(steps, values, f"C{k + 1}", where="post", linewidth=0.8, label=literal(name))
    if scaling.classes:
        bottom.yaxis.get_major_locator().set_params(integer=True)
    if len(names) > 1:
        bottom.legend(ncols=4, fontsize="x-small")
    label = "actions" if len(names) > 1 else literal(names[0])
    bottom.set_ylabel(label, rotation=0, ha="right", va="center")
    bottom.set_xlabel("step")
    bottom.grid(alpha=0.3)
    above[0].set_title(literal(rollout.outcome))
    bottom.figure.align_ylabels(ax)
    return ax
