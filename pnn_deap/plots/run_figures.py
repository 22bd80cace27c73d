"""The figures in a run's folder."""

from pathlib import Path

from pnn_deap.evolution.result import Result
from pnn_deap.plots.figures import png
from pnn_deap.plots.fit import plot_confusion, plot_predicted
from pnn_deap.plots.front import plot_front
from pnn_deap.plots.learning import plot_learning_curve
from pnn_deap.plots.surface import plot_surfaces
from pnn_deap.problems.data import Classification, DataProblem


def save_run_figures(result: Result, folder: Path) -> None:
    """Write learning.png, front.png and, where the problem has rows, fit.png."""
    problem, network = result.problem, result.network
    with png(folder / "learning.png") as figure:
        plot_learning_curve(result, figure.subplots())
    with png(folder / "front.png") as figure:
        errors = [problem.error(each) for each in result.front]
        name = problem.error_name
        plot_front(result.front, errors, figure.subplots(), chosen=network, error_name=name)
    if isinstance(problem, Classification):
        with png(folder / "fit.png", 4.8) as figure:
            actual = [problem.classes[code] for code in problem.codes]
            plot_confusion(actual, network.predict(problem.X), figure.subplots())
    elif isinstance(problem, DataProblem):
        outputs, names = problem.outputs(network), network.scaling.input_labels
        if (problem.n_inputs, problem.n_outputs, problem.feedback) == (2, 1, False):
            with png(folder / "fit.png", 10.5, 3.3) as figure:
                plot_surfaces(problem.X, problem.Y, outputs, figure.subplots(1, 3), names=names)
        else:
            with png(folder / "fit.png", 4.8) as figure:
                plot_predicted(problem.Y, outputs, figure.subplots())
