"""The figures in a run's folder."""

from pathlib import Path
from typing import Any, cast

from pnn_deap.plots.figures import png
from pnn_deap.plots.fit import plot_confusion, plot_predicted
from pnn_deap.plots.front import plot_front
from pnn_deap.plots.learning import plot_learning_curve
from pnn_deap.plots.pareto import plot_pareto
from pnn_deap.plots.rollout import plot_rollout, rollout_panels
from pnn_deap.plots.surface import plot_surfaces
from pnn_deap.problems.control.base import Control
from pnn_deap.problems.data import Classification, DataProblem
from pnn_deap.running.result import Result


def save_run_figures(result: Result, folder: Path, seconds: float | None = None) -> None:
    """Write learning.png, front.png, fit.png of rows, a graph's wiring.png, and rollout.png.

    front.png shows the sizes that can be built in `seconds`, and needs at least two.
    """
    problem, network = result.problem, result.network
    with png(folder / "learning.png") as figure:
        plot_learning_curve(result, _axes(figure))
    if len(front := result.front_within(seconds)) > 1:
        with png(folder / "front.png") as figure:
            errors = [result.error if each is network else problem.error(each) for each in front]
            plot_front(front, errors, _axes(figure), chosen=network, error_name=problem.error_name)
    if len(result.individual.fitness.wvalues) > 1:
        with png(folder / "pareto.png") as figure:
            plot_pareto(result, _axes(figure))
    if network.kind == "graph":
        from pnn_deap.plots.wiring import plot_wiring  # it loads the graph kernels

        with png(folder / "wiring.png") as figure:
            plot_wiring(cast(Any, network), figure.subplots())
    if isinstance(problem, Control):
        panels = rollout_panels(problem)
        with png(folder / "rollout.png", 7.5, 1.2 + 0.9 * panels) as figure:
            plot_rollout(problem, network, figure.subplots(panels, sharex=True))
    elif isinstance(problem, Classification):
        with png(folder / "fit.png", 4.8) as figure:
            actual = [problem.classes[code] for code in problem.codes]
            plot_confusion(actual, network.predict(problem.X), figure.subplots())
    elif isinstance(problem, DataProblem):
        outputs = network.scaling.predictions(problem.outputs(network))
        names = network.scaling.input_labels
        if (problem.n_inputs, problem.n_outputs, problem.feedback) == (2, 1, False):
            with png(folder / "fit.png", 10.5, 3.3) as figure:
                panels = _axes(figure, 3, left=0.06, right=0.92, bottom=0.15, top=0.9, wspace=0.16)
                plot_surfaces(problem.X, problem.Y, outputs, panels, names=names)
        else:
            with png(folder / "fit.png", 4.8) as figure:
                plot_predicted(problem.Y, outputs, figure.subplots())


def _axes(figure: Any, columns: int = 1, **margins: float) -> Any:
    """Return axes within fixed margins. An automatic layout would draw the figure twice."""
    figure.set_layout_engine("none")
    usual = {"left": 0.14, "right": 0.91, "bottom": 0.12, "top": 0.95}
    return figure.subplots(1, columns, gridspec_kw=usual | margins)
